"""Corrections for decisions that come long after the advice, as they do in overlapping episodes.

Slow actions are under-counted while episodes still wait for them, and they often come in batches
that say nothing about the next episode to arrive.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import add

import numpy as np
from msgspec import Struct, field

from pds_stream.dtm.dial import Dial
from pds_stream.dtm.state import COLUMNS
from pds_stream.dtm.steering import Steering
from pds_stream.dtm.survival import BANDS, ENDED, Cohort, Fates, band, fates

MAX_MARKS = 128
SMOOTHING = 5
REFRESH = 16
BATCH_KEEP = 0.6
BATCH_RATE = 0.3
COHORT = 96  # A new one starts after this many episodes, or a sixteenth of all if that is more.
SURVEYS, MAX_SURVEY_GAP = 8, 512  # The next is due once the episodes have grown by an eighth.
FEW_WAITING, NOTABLE = 16, 0.05  # It takes this many, and this share of the decisions, to matter.
# Steering is at half strength, and a decision has half its credit, with this many decisions
# outstanding plus these shares of those made.
FEW_OUTSTANDING, STEER_SHARE, JUDGE_SHARE = 60, 0.2, 1.0
MIN_STRENGTH = 0.1
# A few episodes that never go on are ordinary. Between these shares they become suspect.
SOME_UNKNOWN, MOST_UNKNOWN = 0.4, 0.65
UNSETTLED = 0.5  # The lowest that they can push the ceiling on a probability.
OVERDUE = 6  # An episode this many mean waits old has more likely ended than not.
LONG_OVERDUE = 8  # At this many times that age, the waiting are not worth a survey.
PATIENCE = 600  # Learning runs at half speed where this many decisions come between the two.
RECALLED = 8
_FADING = (1 - BATCH_KEEP) * BATCH_KEEP ** np.arange(RECALLED, dtype=np.float32)
_FLOOR = 0.01


class Queue(Struct, array_like=True):
    """The episodes that have come to one junction. `marks` are the times of every `stride`-th.

    `waiting` counts those still here up to each mark and after the last, and `cohorts` those that
    have left: of all episodes, then of the latest. The last survey found `outstanding` decisions
    yet to come, and set the `ceiling` on a probability. `unexplained` is the least share of the
    episodes that has ever been so: a backlog that comes later is of actions already known.
    `lag` sums, over its decisions, how many others came between the advice and the decision.
    `recent` has a byte for the column of each of the last decisions, the latest lowest, and
    `batching` is how far they repeat each other.
    """

    recent: int = 0
    entered: int = 0
    left: int = 0
    decisions: int = 0
    lag: int = 0
    marks: list[float] = []
    stride: int = 1
    batching: Dial = field(default_factory=Dial)
    waiting: list[int] = field(default_factory=lambda: [0])
    cohorts: list[Cohort] = field(default_factory=lambda: [Cohort()])
    next_cohort: int = 0
    next_survey: int = 0
    outstanding: float = 0.0
    unexplained: float = 1.0
    ceiling: float = 1.0
    steering: Steering | None = None

    @property
    def overlapping(self) -> bool:
        return self.lag > self.decisions

    def enter(self, time: float) -> None:
        self.entered += 1
        marks, waiting = self.marks, self.waiting
        waiting[bisect_left(marks, time)] += 1
        if self.entered % self.stride == 0:
            marks.append(max(time, marks[-1]) if marks else time)
            waiting.append(0)
            if len(marks) == MAX_MARKS:
                self.marks, self.stride = marks[1::2], 2 * self.stride
                self.waiting = [*map(add, waiting[:-1:2], waiting[1::2], strict=True), 0]

    def leave(self, column: int, since: float, time: float) -> None:
        self.left += 1
        self.waiting[bisect_left(self.marks, since)] -= 1
        key = column * BANDS + band(time - since)
        for cohort in self.cohorts:
            if since > cohort.after:
                cohort.left[key] = cohort.left.get(key, 0) + 1

    def end(self, since: float) -> None:
        self.leave(ENDED, since, self.marks[-1] if self.marks else since)

    def release(self, column: int) -> None:
        """The column's action is forgotten. Its episodes still count as having left."""
        for cohort in self.cohorts:
            cohort.release(column)
        self.steering, self.next_survey = None, 0

    def lift(self, times: int, wait: float) -> float:
        """How far an action's count falls short, given that it takes `wait` seconds to come."""
        waiting = self.entered - self.left - 1
        if waiting <= 0:
            return 1.0
        ripe = bisect_right(self.marks, self.marks[-1] - wait) * self.entered / len(self.marks)
        return min((self.entered + SMOOTHING) / (max(ripe, times) + SMOOTHING), 1 + waiting / times)

    def survey(self, time: float, wait: float) -> None:
        """Work out, now and then, what the waiting will do. `wait` is the mean so far."""
        waiting = self.entered - self.left
        if waiting < FEW_WAITING + NOTABLE * self.decisions or not self.decisions:
            self.clear()
            return
        if self.entered < self.next_survey:
            return
        self.next_survey = self.entered + min(self.entered // SURVEYS, MAX_SURVEY_GAP) + REFRESH + 1
        span = self.marks[-1] - self.marks[0]
        overdue = (self.marks[-1] - self.marks[len(self.marks) // 2]) / (OVERDUE * wait + 1)
        if overdue > LONG_OVERDUE or not span:
            self.clear()
            return
        found = self._fates(time)
        self.unexplained = min(self.unexplained, found.unexplained)
        unknown = min(found.unexplained * found.stalled, self.unexplained)
        self.ceiling = _ceiling(unknown, alive=1 / (1 + overdue**2))

        found.shares[ENDED] = 0
        deciding = float(found.shares.sum())
        self.outstanding = max(deciding * self.entered - self.decisions, 0.0)
        strength = 1 - self._settled(STEER_SHARE)
        if strength < MIN_STRENGTH:
            self.steering = None
        else:
            self.steering = self.steering or Steering(np.zeros(COLUMNS, np.float32))
            self.steering.aim(found.shares / deciding, strength)

    def _fates(self, time: float) -> Fates:
        cohorts = self.cohorts
        if self.entered >= self.next_cohort:
            self.next_cohort = self.entered + max(COHORT, self.entered // 16)
            cohorts[1:] = [*cohorts[1:][-1:], Cohort(self.marks[-1])]
        columns = max(cohorts[0].left, default=0) // BANDS + 1
        marks, waiting = np.array([*self.marks, time]), np.maximum(self.waiting, 0)
        return fates(*(cohort.census(columns, marks, waiting) for cohort in cohorts[:2]))

    def clear(self) -> None:
        """The waiting are too few to matter, or have ended."""
        self.unexplained = min(self.unexplained, 1 - self.left / (self.entered + FEW_WAITING))
        del self.cohorts[1:]
        self.next_cohort = 0
        self.steering, self.outstanding, self.ceiling = None, 0.0, 1.0

    def _settled(self, share: float) -> float:
        """From 1 to 0, and a half where the decisions to come are `share` of those made."""
        return 1 / (1 + (self.outstanding / (FEW_OUTSTANDING + share * self.decisions)) ** 2)

    def credit(self, arrival: int) -> float:
        """How far to judge the model by advice that it gave after `arrival` decisions.

        Less if that was on little of today's experience, or if mostly quick answers are in.
        """
        freshness = (arrival + SMOOTHING) / (self.decisions + SMOOTHING)
        return freshness * self._settled(JUDGE_SHARE) if self.outstanding else freshness

    def pace(self) -> float:
        """The share of the learning rate to use here: stale advice makes for noisy steps."""
        return 1 / (1 + self.lag / (self.decisions * PATIENCE + 1))

    def decide(self, column: int, arrival: int, since: float, time: float) -> None:
        self.lag += self.decisions - arrival
        self.decisions += 1
        self.leave(column, since, time)
        self.recent = self.recent % 256 ** (RECALLED - 1) * 256 + column


def batch_scores(recents: Sequence[int], counts: np.ndarray) -> np.ndarray:
    """How far each queue's `recent` decisions depart from its row of `counts`, in log-odds."""
    columns = np.array(recents, "<u8").view(np.uint8).reshape(-1, RECALLED)
    mixes = _FADING @ np.eye(counts.shape[1], dtype=np.float32)[columns]
    usual = counts / (counts[:, :1] + 1e-9)
    scores: np.ndarray = np.log((mixes + _FLOOR) / (usual + _FLOOR)) * (columns[:, :1] > 0)
    return scores


def _ceiling(unknown: float, alive: float) -> float:
    """The most that one action may get, if a share `unknown` may be waiting for an unseen one.

    Advice is about episodes that go on, so the unknown count only as far as they are `alive`.
    """
    known = 1 - unknown
    alive *= min(max((unknown - SOME_UNKNOWN) / (MOST_UNKNOWN - SOME_UNKNOWN), 0.0), 1.0)
    return max(known / (known + alive * unknown), UNSETTLED)
