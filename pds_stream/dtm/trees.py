"""A small decision tree that gives the chances of a label, from attributes coded as integers."""

from typing import NamedTuple

import numpy as np

from pds_stream.dtm.mdp import Floats, Indices

SPARSE = 0.3  # A Dirichlet prior under 1, since most effects are certain or impossible.
MAX_DEPTH = 16


class _Split(NamedTuple):
    """Rows go to `inside` if `values` is true at their value of the `attribute`."""

    attribute: int
    values: np.ndarray
    inside: _Split | Floats
    outside: _Split | Floats


class Tree:
    """Each split asks whether an attribute has some value, or at most that value.

    `attributes`: (rows, attributes), each from 0 to below its entry in `sizes`. A split is made
    only if it raises the marginal likelihood by more than the cost of naming it.
    """

    def __init__(
        self, attributes: Indices, sizes: list[int], labels: Indices, counts: Floats
    ) -> None:
        self._classes = int(labels.max()) + 1
        self._starts = np.cumsum([0, *sizes])
        self._owners = np.repeat(np.arange(len(sizes)), sizes)
        cells = (attributes + self._starts[:-1]) * self._classes + labels[:, None]
        self._root = self._grow(attributes, cells, counts, MAX_DEPTH)

    def chances(self, attributes: Indices) -> Floats:
        """(rows, labels). A label that was never seen in a leaf has no chance there."""
        chances = np.zeros((len(attributes), self._classes))
        waiting = [(self._root, np.arange(len(attributes)))]
        while waiting:
            node, rows = waiting.pop()
            if not isinstance(node, _Split):
                chances[rows] = node
            elif len(rows):
                inside = node.values[attributes[rows, node.attribute]]
                waiting += [(node.inside, rows[inside]), (node.outside, rows[~inside])]
        return chances

    def _grow(
        self, attributes: Indices, cells: Indices, counts: Floats, depth: int
    ) -> _Split | Floats:
        starts, owners = self._starts, self._owners
        weights = np.repeat(counts, cells.shape[1])
        flat = np.bincount(cells.ravel(), weights, starts[-1] * self._classes)
        equal = flat.reshape(-1, self._classes)
        total = equal[: starts[1]].sum(axis=0)
        leaf: Floats = total / total.sum()
        if not depth or np.count_nonzero(total) == 1:
            return leaf
        at_most = np.cumsum(equal, axis=0) - owners[:, None] * total
        sides, seen = np.vstack([at_most, equal])[:, total > 0], total[total > 0]
        gains = _likelihood(sides) + _likelihood(seen - sides) - _likelihood(seen)
        best = int(np.argmax(gains))
        if gains[best] <= np.log(len(owners)):
            return leaf
        exact, place = divmod(best, len(owners))
        attribute = int(owners[place])
        places = np.arange(starts[attribute], starts[attribute + 1])
        values = places == place if exact else places <= place
        inside = values[attributes[:, attribute]]
        first, second = (
            self._grow(attributes[rows], cells[rows], counts[rows], depth - 1)
            for rows in (inside, ~inside)
        )
        return _Split(attribute, values, first, second)


def _likelihood(counts: Floats) -> Floats:
    """The log marginal likelihood of each row of counts."""
    from scipy.special import gammaln

    prior = SPARSE * counts.shape[-1]
    each = (gammaln(counts + SPARSE) - gammaln(SPARSE)).sum(axis=-1)
    likelihood: Floats = each + gammaln(prior) - gammaln(counts.sum(axis=-1) + prior)
    return likelihood
