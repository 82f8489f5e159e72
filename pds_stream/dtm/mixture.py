"""How merged states' rows combine into odds, and how a decision corrects them.

Odds are a prior from plain counts, times the exponent of the rows' summed weights. Each row is
scaled by its family's gate, so context that predicts nothing fades and context that does grows.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_array

from pds_stream.dtm.levels import FAMILIES
from pds_stream.dtm.table import TOTAL, Table

BACK_OFF = 6.0  # A merged state's own counts outweigh the coarser one's from this many on.
RATE = 0.04
RATE_DAMPING = 1.0
KEEP = 0.9985  # Of a weight, at each step that moves it, so that old habits can fade.
GATE_RATE = 0.22
MAX_STEP = 0.7  # The most that the gated rates of one decision may add up to.
GATE_FLOOR = 0.05

_CEILING = np.array(60, np.float32)  # Keeps the odds within single precision.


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
    """A forward pass over several states, which between them belong to the distinct `rows`.

    `members` is (states, rows), with 1 where a state belongs. `scores` is (states, width).
    """

    rows: np.ndarray
    members: csr_array
    cells: np.ndarray
    families: np.ndarray
    gates: np.ndarray
    scores: np.ndarray

    def places(self, position: int) -> np.ndarray:
        """Where among `rows` each state has its row at this position."""
        return np.asarray(self.members.indices[self.members.indptr[:-1] + position])


class Gates(Struct):
    """The gates that have moved. `values` holds, for each, its value and its sum of squares."""

    families: np.ndarray
    values: np.ndarray


class Mixture:
    def __init__(self) -> None:
        self._gates, self._squares = np.ones((2, FAMILIES), np.float32)

    def scores(self, table: Table, rows: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """Log-odds by column for the one state that belongs to these rows."""
        gates = self._gates.take(table.families.take(rows))
        scores: np.ndarray = gates.dot(cells)[: table.width]
        return scores

    def activate(self, table: Table, states: Sequence[bytes]) -> Activity:
        """Each of `states` holds its rows' numbers."""
        listed = np.frombuffer(b"".join(states), np.intp)
        rows, places = np.unique(listed, return_inverse=True)
        ends = np.cumsum([0, *map(len, states)]) // listed.itemsize
        ones = np.ones(len(listed), np.float32)
        members = csr_array((ones, places, ends), shape=(len(states), len(rows)))
        cells, families = table.cells.take(rows, axis=0), table.families[rows]
        gates = self._gates[families]
        scores = members @ (gates[:, None] * cells[:, : table.width])
        return Activity(rows, members, cells, families, gates, scores)

    def correct(
        self, table: Table, activity: Activity, errors: np.ndarray, weights: np.ndarray
    ) -> None:
        """One AdaGrad step. errors: (states, width), forecast minus what happened."""
        cells, by_row = activity.cells, activity.members.T
        cells[:, -1] += by_row @ np.vecdot(errors, errors)
        rates = RATE / np.sqrt(cells[:, -1] + RATE_DAMPING)
        # Many fresh rows at once would make one decision look like a law.
        paces = np.minimum(MAX_STEP / (activity.members @ (rates * activity.gates)), 1)
        errors = errors * (paces * weights)[:, None]
        learned = cells[:, : table.width]
        self._regate(activity, learned, errors)
        cells[:, : table.width] = KEEP * learned - rates[:, None] * (by_row @ errors)
        table.cells[activity.rows] = cells

    def _regate(self, activity: Activity, learned: np.ndarray, errors: np.ndarray) -> None:
        """Each state's blame is squared by itself, so that like misses move a gate further."""
        members = activity.members
        each = errors.repeat(np.diff(members.indptr), axis=0)
        blame = np.einsum("ij,ij->i", learned.take(members.indices, axis=0), each)
        families = activity.families.take(members.indices)
        self._squares += np.bincount(families, blame * blame, FAMILIES)
        self._gates -= GATE_RATE * np.bincount(families, blame, FAMILIES) / np.sqrt(self._squares)
        np.maximum(self._gates, GATE_FLOOR, out=self._gates)

    def snapshot(self) -> Gates:
        both = np.array([self._gates, self._squares])
        moved = np.flatnonzero((both != 1).any(axis=0))
        return Gates(moved, both[:, moved])

    @classmethod
    def restore(cls, state: Gates) -> Mixture:
        mixture = cls()
        mixture._gates[state.families], mixture._squares[state.families] = state.values
        return mixture


def odds_of(scores: np.ndarray, prior: np.ndarray) -> np.ndarray:
    odds: np.ndarray = np.exp(np.minimum(scores, _CEILING))
    odds *= prior
    return odds


def chances(scores: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Probabilities by state and column. All are zero where the prior rules every column out."""
    odds = odds_of(scores, prior)
    odds /= np.maximum(odds.sum(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    return odds
