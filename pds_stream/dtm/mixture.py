"""How merged states' rows combine into odds, and how a decision corrects them.

Odds are a prior from plain counts, times the exponent of the rows' summed weights. Each row is
scaled by its family's gate, so context that predicts nothing fades and context that does grows.
A few rectified hidden weights in each row let levels matter in combination.
"""

from random import Random

import numpy as np
from msgspec import Struct

from pds_stream.dtm.junctions import COLUMNS
from pds_stream.dtm.levels import FAMILIES
from pds_stream.dtm.table import HIDDEN, TOTAL

BACK_OFF = 6.0  # A merged state's own counts outweigh the coarser one's from this many on.
RATE = 0.04
RATE_DAMPING = 0.27
GATE_RATE = 0.22
MAX_STEP = 0.7  # The most that the gated rates of one decision may add up to.
GATES_SETTLED, GATE_STRIDE = 3_000, 3  # Gates move slowly, so later a sample is enough.
GATE_FLOOR = 0.05
NEGLIGIBLE = 0.003  # A squared error below this teaches too little to be worth the time.

_random = Random(0)
_SPREAD = np.array([[_random.uniform(-1, 1) for _ in range(COLUMNS)] for _ in range(HIDDEN)])
_PROJECTION = np.vstack([_SPREAD, np.eye(COLUMNS)]).astype(np.float32)
_FLOORS = np.array([0] * HIDDEN + [-np.inf] * COLUMNS, np.float32)
_DAMPING = np.array(RATE_DAMPING, np.float32)  # A Python number is converted at every use.
_CEILING = np.array(60, np.float32)  # Keeps the odds within single precision.
_BY_WIDTH = [
    (_PROJECTION[: HIDDEN + width, :width].copy(), _FLOORS[: HIDDEN + width])
    for width in range(COLUMNS + 1)
]


def prior_odds(counts: np.ndarray, floor: float) -> np.ndarray:
    """Each row's shares, backed off to those of the row before.

    counts: (levels, width), coarsest first. The root halves the prior's say in log-odds, since
    the weights learn from the same decisions.
    """
    shares, left = [], 1.0
    for total in reversed(counts[:, TOTAL].tolist()):
        left /= total + BACK_OFF
        shares.append(left)
        left *= BACK_OFF
    shares.reverse()
    prior: np.ndarray = np.array(shares, np.float32).dot(counts)
    if floor:
        prior += floor
    prior[TOTAL] = 0
    np.sqrt(prior, prior)
    return prior


class Activity(Struct, gc=False):
    """One forward pass: each row's gate, the gated sums of the rows, and a score by column."""

    families: np.ndarray
    gates: np.ndarray
    sums: np.ndarray
    scores: np.ndarray


class Gates(Struct):
    """The gates that have moved. `values` holds, for each, its value and its sum of squares."""

    families: np.ndarray
    values: np.ndarray
    corrections: int


class Mixture:
    def __init__(self) -> None:
        self._gates, self._squares = np.ones((2, FAMILIES), np.float32)
        self._corrections = 0

    def activate(self, cells: np.ndarray, families: np.ndarray, width: int) -> Activity:
        projection, floors = _BY_WIDTH[width]
        gates = self._gates.take(families)
        sums = gates.dot(cells)[: HIDDEN + width]
        return Activity(families, gates, sums, np.maximum(sums, floors).dot(projection))

    def correct(
        self, cells: np.ndarray, activity: Activity, error: np.ndarray, weight: float
    ) -> None:
        """One AdaGrad step on `cells`, in place. error: (width,), forecast minus what happened."""
        size = float(error.dot(error))
        if size < NEGLIGIBLE:
            return
        projection, floors = _BY_WIDTH[len(error)]
        slope = projection.dot(error)
        slope *= activity.sums >= floors
        weights, squares = cells[:, : len(slope)], cells[:, -1]
        self._corrections += 1
        if self._corrections < GATES_SETTLED or self._corrections % GATE_STRIDE == 0:
            self._regate(activity.families, weights @ slope, weight)
        squares += size
        rates = np.reciprocal(np.sqrt(squares + _DAMPING))
        # Many fresh rows at once would make one decision look like a law.
        rate = min(RATE, MAX_STEP / float(rates.dot(activity.gates)))
        slope *= rate * weight
        weights -= rates[:, None].dot(slope[None])

    def _regate(self, families: np.ndarray, blame: np.ndarray, weight: float) -> None:
        np.add.at(self._squares, families, blame * blame)
        blame *= -GATE_RATE * weight
        np.add.at(self._gates, families, blame / np.sqrt(self._squares.take(families)))
        self._gates[families] = np.maximum(self._gates.take(families), GATE_FLOOR)

    def snapshot(self) -> Gates:
        both = np.array([self._gates, self._squares])
        moved = np.flatnonzero((both != 1).any(axis=0))
        return Gates(moved, both[:, moved], self._corrections)

    @classmethod
    def restore(cls, state: Gates) -> Mixture:
        mixture = cls()
        mixture._gates[state.families], mixture._squares[state.families] = state.values
        mixture._corrections = state.corrections
        return mixture


def odds_of(scores: np.ndarray, prior: np.ndarray) -> np.ndarray:
    odds: np.ndarray = np.exp(np.minimum(scores, _CEILING))
    odds *= prior
    return odds


def chances(scores: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Probabilities by column. All are zero where the prior rules every column out."""
    odds = odds_of(scores, prior)
    odds /= sum(odds.tolist()) or 1.0
    return odds
