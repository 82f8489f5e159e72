"""Does splitting a set of merged states explain anything more about outcomes?"""

from collections.abc import Sequence
from math import sqrt

import numpy as np

from pds_stream.dtm.mdp import Floats, Indices

CAUTION = 2.0  # Imagined average episodes in each cell, so that a lone one says little.
NOT_WORTH_CHECKING = 2.0


def standard_scores(scores: Sequence[float]) -> tuple[Floats, float, float]:
    """Scores as (standardised, mean, deviation), after pulling in a few wild ones."""
    values = np.array(scores, dtype=float)
    low, high = np.quantile(values, [0.02, 0.98], method="nearest")
    if high > low:
        values = values.clip(low - 3 * (high - low), high + 3 * (high - low))
    mean, deviation = float(values.mean()), float(values.std())
    if deviation <= 1e-12 * abs(mean):
        return np.zeros(len(values)), mean, 0.0
    return (values - mean) / deviation, mean, deviation


def crossed(first: Indices, second: Indices) -> Indices:
    """A number from 0 for each pair of labels that occurs."""
    pairs = first * (second.max() + 1) + second
    if pairs.max() > 8 * len(pairs):
        return np.unique(pairs, return_inverse=True)[1]
    numbers: Indices = np.cumsum(np.bincount(pairs) > 0)[pairs] - 1
    return numbers


def cell_means(cells: Indices, values: Floats, caution: float = 0.0) -> Floats:
    """For each row, the mean of its cell."""
    means: Floats = np.bincount(cells, values)[cells] / (np.bincount(cells)[cells] + caution)
    return means


class Residuals:
    """What `cells` leave unexplained of a target. Rows come in order of their `episodes`."""

    def __init__(self, episodes: Indices, cells: Indices, target: Floats) -> None:
        self._cells = cells
        self._starts = np.searchsorted(episodes, np.arange(episodes[-1] + 2))
        residuals = target - cell_means(cells, target)
        # Calm cells are weighted up, or the last step's noise would drown all the others.
        spread = cell_means(cells, residuals**2) + 0.25 * np.mean(residuals**2) + 1e-3
        self._residuals = residuals / np.sqrt(spread)
        self._silent = bool(np.abs(residuals).max() < 1e-9)

    def evidence(self, labels: Indices) -> float:
        """How strongly rows that also share a label agree, as a normal deviate.

        Only pairs of rows from different episodes count, so neither an id, nor noise that lasts a
        whole episode, nor one lucky score is evidence.
        """
        from scipy.sparse import csr_array

        parts = crossed(self._cells, labels)
        sizes = np.bincount(parts)
        if self._silent or len(sizes) == len(np.flatnonzero(np.bincount(self._cells))):
            return 0.0
        weighted = self._residuals / np.sqrt(sizes[parts])
        sums = csr_array((weighted.copy(), parts.copy(), self._starts.copy()))
        sums.sum_duplicates()
        squares = np.bincount(sums.indices, sums.data**2)
        agreement = np.sum(np.bincount(parts, weighted) ** 2) - squares.sum()
        # Residuals sum to 0 within a cell, so by chance they disagree a little.
        others = 1 - 1 / np.bincount(sums.indices)
        share = np.zeros(len(sizes))
        share[parts] = sizes[parts] / np.bincount(self._cells)[self._cells]
        agreement += np.sum(squares * others * share)
        variance = 2 * (np.sum(squares**2) - np.sum(sums.data**4))
        if variance < 1e-12 or agreement < NOT_WORTH_CHECKING * sqrt(variance):
            return 0.0
        # The same episodes meet in many cells, which widens the spread.
        overlap = float(np.sum((sums.T @ sums).data ** 2))
        own = np.add.reduceat(sums.data**2, sums.indptr[:-1])
        variance = max(variance, 2 * (overlap - np.sum(own**2)))
        freedom = max(1.0, float(np.sum(squares * others)) ** 2 / overlap)
        return _normal_deviate(agreement / sqrt(variance), freedom)


def _normal_deviate(deviations: float, freedom: float) -> float:
    """Wilson and Hilferty's cube root takes out the long tail of a sum of few squares."""
    ratio = 1 + deviations * sqrt(2 / freedom)
    return float((ratio ** (1 / 3) - 1 + 2 / (9 * freedom)) / sqrt(2 / (9 * freedom)))


class Sample:
    """Scored episodes laid end to end, a row for each state; `actions` has one per decision."""

    def __init__(self, lengths: Sequence[int], actions: Indices, scores: Floats) -> None:
        self.episodes = np.repeat(np.arange(len(lengths)), np.array(lengths) + 1)
        self.ends = np.cumsum(np.array(lengths) + 1) - 1
        self.decisions = np.setdiff1d(np.arange(len(self.episodes)), self.ends)
        self.actions, self.scores = actions, scores

    def targets(self, cells: Indices) -> tuple[Floats, Floats]:
        """Two readings of what each decision led to.

        One is the usual score from the next state: steady, but blind to what states do not show.
        The other is the episode's score, less what its later choices usually add.
        """
        episodes, here = self.episodes[self.decisions], cells[self.decisions]
        scores = self.scores[episodes]
        usual = np.zeros(len(cells))
        usual[self.decisions] = cell_means(here, scores, CAUTION)
        usual[self.ends] = cell_means(cells[self.ends], self.scores, CAUTION / 4)
        added = cell_means(crossed(here, self.actions), scores - cell_means(here, scores), 10.0)
        so_far = np.cumsum(added)
        later = so_far[self.ends - np.arange(len(self.ends)) - 1][episodes] - so_far
        return usual[self.decisions + 1], scores - later

    def choices_matter(self, cells: Indices) -> float:
        """The evidence that, in like states, outcomes depend on the action."""
        episodes, here = self.episodes[self.decisions], cells[self.decisions]
        targets = self.targets(cells)[0], self.scores[episodes]
        return max(Residuals(episodes, here, target).evidence(self.actions) for target in targets)
