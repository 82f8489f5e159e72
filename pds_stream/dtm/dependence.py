"""Does splitting a set of merged states explain anything more about outcomes?"""

from collections.abc import Sequence
from copy import copy
from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from pds_stream.dtm.mdp import Floats, Indices

CAUTION = 2.0  # Imagined average episodes in each cell, so that a lone one says little.
NOT_WORTH_CHECKING = 2.0
WELL_FILLED = 40  # Episodes.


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
        residuals = target - cell_means(cells, target)
        # Calm cells are weighted up, or the last step's noise would drown all the others.
        spread = cell_means(cells, residuals**2) + 0.25 * np.mean(residuals**2) + 1e-3
        self._residuals = np.where(np.abs(residuals) > 1e-9, residuals / np.sqrt(spread), 0.0)
        self._starts = np.searchsorted(episodes, np.arange(episodes[-1] + 2))
        self._group(cells)

    def pooled(self, cells: Indices) -> Residuals:
        """The same residuals in coarser cells, where a weak but widespread effect shows."""
        pooled = copy(self)
        pooled._group(cells)
        return pooled

    def evidence(self, labels: Indices) -> float:
        """How strongly rows of a cell agree more if they also share a label, as a normal deviate.

        This is a U-statistic over pairs of different episodes, so neither an id, nor noise that
        lasts a whole episode, nor one lucky score is evidence.
        """
        from scipy.sparse import csr_array

        parts = crossed(self._cells, labels)
        sizes = np.bincount(parts)
        cell_of = np.zeros(len(sizes), np.intp)
        cell_of[parts] = self._cells
        shares = sizes / np.bincount(self._cells)[cell_of]
        if shares.min() == 1:
            return 0.0
        fine, coarse = self._sums(parts), self._coarse
        squares = np.bincount(fine.indices, fine.data**2)
        own = np.bincount(cell_of, squares) - np.bincount(coarse.indices, coarse.data**2)
        # Residuals sum to 0 within a cell, which alone would look like a little agreement.
        chance = np.sum(own) + np.sum(own / np.maximum(1, np.bincount(coarse.indices) - 1))
        between = np.bincount(cell_of, fine.sum(axis=0) ** 2) - coarse.sum(axis=0) ** 2
        agreement = between.sum() - chance
        episodes = np.bincount(fine.indices)
        # A small part that a rare event has missed looks calm, so its cell's spread is a floor.
        typical = np.bincount(self._cells, self._residuals**2) / np.bincount(self._cells)
        splits = np.bincount(cell_of) - 1
        in_one_cell = _strongest_cell(between, np.maximum(own, typical * splits), cell_of, episodes)
        floor = 2 * np.sum(typical[cell_of] ** 2 * (1 - shares) * (1 - 1 / episodes))
        if agreement < 1e-6 + NOT_WORTH_CHECKING * sqrt(floor):
            return in_one_cell
        # The same episodes meet in many cells, which widens the spread.
        upward = csr_array((np.sqrt(shares), (cell_of, np.arange(len(sizes)))))
        products = fine.T @ fine
        overlap = (
            _power(products.data)
            - 2 * _power((upward @ products).data)
            + _power((coarse.T @ coarse).data)
        )
        variance = 2 * (overlap - _power((fine**2).sum(axis=1) - (coarse**2).sum(axis=1)))
        variance = max(variance, floor, 1e-6)
        freedom = max(1.0, own.sum() ** 2 / max(overlap, 1e-9))
        return max(in_one_cell, _normal_deviate(agreement / sqrt(variance), freedom))

    def _group(self, cells: Indices) -> None:
        self._cells = crossed(cells, np.zeros_like(cells))  # With no number left unused.
        self._coarse = self._sums(self._cells)

    def _sums(self, groups: Indices) -> Any:
        """Residuals by episode and group, over the root of the group's size: a sparse matrix."""
        from scipy.sparse import csr_array

        weighted = self._residuals / np.sqrt(np.bincount(groups))[groups]
        sums = csr_array((weighted, groups.copy(), self._starts.copy()))
        sums.sum_duplicates()
        return sums


def _strongest_cell(between: Floats, own: Floats, cell_of: Indices, episodes: Indices) -> float:
    """An effect in one cell drowns in a sum over all. So well-filled cells are tested alone."""
    from scipy.special import chdtrc, ndtri

    freedom = np.bincount(cell_of) - 1
    testable = (freedom > 0) & (np.bincount(cell_of, episodes < WELL_FILLED) == 0) & (own > 1e-9)
    if not testable.any():
        return 0.0
    freedom, between, own = freedom[testable], between[testable], own[testable]
    chance = chdtrc(freedom, np.maximum(between, 0) / own * freedom).min() * testable.sum()
    return float(-ndtri(np.clip(chance, 1e-9, 0.5)))


def _power(values: Floats) -> float:
    return float(np.sum(values**2))


def _normal_deviate(deviations: float, freedom: float) -> float:
    """Wilson and Hilferty's cube root takes out the long tail of a sum of few squares."""
    ratio = 1 + deviations * sqrt(2 / freedom)
    return float((ratio ** (1 / 3) - 1 + 2 / (9 * freedom)) / sqrt(2 / (9 * freedom)))


class Targets(NamedTuple):
    """What each `ending` was worth, and two readings of what each decision led to.

    `ahead` uses the usual worth of the next state: steady, but blind to what states do not show.
    `final` uses the episode's own score, less what its later choices usually add.
    """

    ending: Floats
    ahead: Floats
    final: Floats


class Sample:
    """Scored episodes laid end to end, a row for each state; `actions` has one per decision."""

    def __init__(self, lengths: Sequence[int], actions: Indices, scores: Floats) -> None:
        self.episodes = np.repeat(np.arange(len(lengths)), np.array(lengths) + 1)
        self.ends = np.cumsum(np.array(lengths) + 1) - 1
        self.decisions = np.setdiff1d(np.arange(len(self.episodes)), self.ends)
        self.actions, self.scores = actions, scores

    def targets(self, cells: Indices) -> Targets:
        """What is left to explain if states are told apart by `cells`.

        What an episode had already earned is taken off first, or every record of the past would
        seem to matter for the future.
        """
        episodes, here = self.episodes[self.decisions], cells[self.decisions]
        choices = crossed(here, self.actions)
        rewards, ending = self._rough_rewards(choices, cells)
        to_come = rewards + self._later(rewards) + ending[episodes]
        usual = np.zeros(len(cells))
        usual[self.decisions] = cell_means(here, to_come, CAUTION)
        usual[self.ends] = cell_means(cells[self.ends], ending, CAUTION / 4)
        added = cell_means(choices, to_come - cell_means(here, to_come), 5 * CAUTION)
        return Targets(ending, rewards + usual[self.decisions + 1], to_come - self._later(added))

    def choices_matter(self, cells: Indices) -> float:
        """The evidence that, in like states, scores depend on the action.

        No fitted reward is used here: one fitted to noise would vouch for itself.
        """
        episodes, here = self.episodes[self.decisions], cells[self.decisions]
        scores, usual = self.scores[episodes], np.zeros(len(cells))
        usual[self.decisions] = cell_means(here, scores, CAUTION)
        usual[self.ends] = self.scores
        targets = usual[self.decisions + 1], scores
        return max(Residuals(episodes, here, target).evidence(self.actions) for target in targets)

    def rules_out(self, here: Indices, labels: Indices) -> float:
        """The evidence that some action is never taken under some label, though it is in its cells.

        Both are given for each decision. None where m were to be expected has a chance of exp(-m).
        """
        from scipy.sparse import csr_array

        ones = np.ones(len(here))
        usual = csr_array((ones / np.bincount(here)[here], (here, self.actions)))
        expected = (csr_array((ones, (labels, here))) @ usual).toarray()
        expected[labels, self.actions] = 0.0
        return sqrt(2 * expected.max())

    def _rough_rewards(self, choices: Indices, cells: Indices) -> tuple[Floats, Floats]:
        """A quick ridge fit: each decision's share of its score, and the rest for the ending."""
        from scipy.sparse import csr_array
        from scipy.sparse.linalg import lsqr

        episodes = np.append(self.episodes[self.decisions], self.episodes[self.ends])
        terms = np.append(choices, choices.max() + 1 + cells[self.ends])
        scales = np.where(np.arange(len(terms)) < len(choices), 0.25, 1.0)
        weights = lsqr(csr_array((scales, (episodes, terms))), self.scores, 1.0, iter_lim=40)[0]
        rewards = scales[: len(choices)] * weights[choices]
        return rewards, self.scores - np.bincount(episodes[: len(choices)], rewards)

    def _later(self, per_decision: Floats) -> Floats:
        """For each decision, the sum over the rest of its episode."""
        so_far = np.cumsum(per_decision)
        totals = so_far[self.ends - np.arange(len(self.ends)) - 1]
        later: Floats = totals[self.episodes[self.decisions]] - so_far
        return later
