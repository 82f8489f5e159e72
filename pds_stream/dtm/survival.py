"""What the episodes at a junction will come to, from those that have left and those that wait.

This is Aalen and Johansen's estimator over bands of waiting time: the episodes still waiting at
some age are shared out as those were that left at a greater age.
"""

from math import exp, inf, log2

import numpy as np
from msgspec import Struct

BANDS = 60  # Half an octave each, from a second to thirty years.
ENDED = 0  # The column of episodes that left with no decision. No action has it.
PRECEDENT = 30  # The whole record counts as this many of the latest episodes.
DOUBT = 4  # Added to those at risk, so that one old episode cannot settle the fate of all.
WATCHED = 0.07  # The horizon is the age that this share of the episodes have reached.
LATE = 4  # The bands before the horizon that show whether decisions are still coming.
LATENESS = 5  # A decision speaks for those beyond the horizon by this power of its wait.
FLOWING = 0.25  # Decisions are still coming above this late rate, in chances per horizon.
STALLED = 0.11  # They have stalled if any late band falls below this.

_BANDS = np.arange(BANDS + 1.0)
_EDGES = 2 ** (_BANDS[1:-1] / 2) - 1
_BACK = np.arange(LATE + 1.0)
_SPANS = -np.diff(2 ** (-_BACK / 2))  # Each late band's width, as a share of the horizon.


def band(seconds: float) -> int:
    return min(int(2 * log2(1 + seconds)), BANDS - 1) if seconds > 0 else 0


class Census(Struct):
    """`left` is (BANDS, columns), by how long they waited. `waiting` is (BANDS,), by age now."""

    left: np.ndarray
    waiting: np.ndarray


class Cohort(Struct, array_like=True):
    """The episodes that came `after` a time. `left` counts departures by column and band."""

    after: float = -inf
    left: dict[int, int] = {}

    def release(self, column: int) -> None:
        for key in [key for key in self.left if key // BANDS == column]:
            ended = ENDED * BANDS + key % BANDS
            self.left[ended] = self.left.get(ended, 0) + self.left.pop(key)

    def census(self, columns: int, marks: np.ndarray, waiting: np.ndarray) -> Census:
        """`waiting` counts the episodes still here that came by each of `marks`, which end now."""
        left = np.zeros(columns * BANDS)
        left[list(self.left)] = list(self.left.values())
        bands = _EDGES.searchsorted(marks[-1] - marks, "right")
        ages = np.bincount(bands, waiting * (marks > self.after), BANDS)
        return Census(left.reshape(columns, BANDS).T, ages)


class Fates(Struct):
    """`shares` of the episodes that will leave by each column, and the share `unexplained`.

    The unexplained have outlasted every decision seen. They are `stalled`, from 0 to 1, as far as
    the known actions have stopped coming: then they have ended, or wait for an action not yet seen.
    """

    shares: np.ndarray
    unexplained: float
    stalled: float


def fates(whole: Census, lately: Census) -> Fates:
    """`lately` covers the latest episodes. They set the shares for the ages they have reached."""
    leaving = whole.left.sum(axis=1)
    reached = _reached(leaving + whole.waiting)
    at_risk = reached - whole.waiting / 2 + DOUBT
    hazard = leaving / at_risk

    least = WATCHED * reached[0]
    last = int(np.count_nonzero(reached >= least)) - 1
    horizon = last + (reached[last] - least) / (leaving[last] + whole.waiting[last])
    so_far = np.interp(horizon - _BACK, _BANDS[1:], hazard.cumsum(), left=0.0)
    rates = ((so_far[:-1] - so_far[1:]) / _SPANS).tolist()

    lately_at_risk = _reached(lately.left.sum(axis=1) + lately.waiting) - lately.waiting / 2
    hazards = lately.left + whole.left * (PRECEDENT / at_risk)[:, None]
    hazards /= (lately_at_risk + PRECEDENT)[:, None]
    staying = (1 - hazards.sum(axis=1)).cumprod()
    shares = hazards[0] + staying[:-1].dot(hazards[1:])
    # While decisions are still coming, the rest will go the way of the slowest so far.
    if coming := 1 - exp(-((sum(rates[:-1]) / (LATE - 1) / FLOWING) ** 2)):
        lateness = np.exp2(np.minimum(_BANDS[:-1] - horizon, 0) * (LATENESS / 2))
        shares += lateness.dot(whole.left) * (staying[-1] * coming / lateness.dot(leaving))
    return Fates(shares, float((1 - hazard).prod()), exp(-((min(rates) / STALLED) ** 4)))


def _reached(by_age: np.ndarray) -> np.ndarray:
    return by_age[::-1].cumsum()[::-1]
