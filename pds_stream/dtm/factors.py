"""The dMDP filled in from how each part of a state changes on its own.

With six parts, most pairs of a state and an action have been seen once or never. But each part
mostly answers to the action and to one or two others, and that has been seen hundreds of times.
"""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from pds_stream.dtm.abstraction import change
from pds_stream.dtm.mdp import Floats, Indices, Move, Path, numbered
from pds_stream.dtm.trees import Tree

MAX_VALUES = 65  # Of one part, and of actions.
REMOTE = 1e-3  # A move less likely than this is not imagined.
# The weights, in tries of a choice, at which the trees are set against the choice's own counts.
TRUSTING, DOUBTING = 30.0, 5.0


class TooLarge(Exception):
    """There are too many values or moves to imagine."""


class _Part:
    """A part's values, in numerical order, and the effects that lead from one to another."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = sorted(set(names), key=_by_number)
        if len(self.names) > MAX_VALUES:
            raise TooLarge
        self._codes = {name: code for code, name in enumerate(self.names)}
        size, pairs = len(self.names), product(self.names, repeat=2)
        kinds, effects = numbered("" if a == b else change(a, b) or b for a, b in pairs)
        self.effects = effects.reshape(size, size)  # By the old value and the new.
        # Bands have no common steps, but an action that lowers one band lowers the others too.
        rises = np.sign(np.arange(size) - np.arange(size)[:, None])
        self.directions = 1 + rises * any("<=" in name for name in self.names)
        # By effect and old value. A step that would lead out of range leaves the value as it is.
        self.results = np.tile(np.arange(size), (len(kinds), 1))
        self.results[self.effects, np.arange(size)[:, None]] = np.arange(size)

    def codes(self, names: Iterable[str]) -> Indices:
        return np.array([self._codes[name] for name in names], np.intp)


def _by_number(name: str) -> tuple[float, str]:
    """The number in "x=2" or in the band "2<=x<5". The lowest band, "x<2", sorts with the words."""
    try:
        return float(name.partition("<=")[0] if "<=" in name else name.rpartition("=")[2]), name
    except ValueError:
        return -np.inf, name


class Factors:
    """Trees for how often each action is taken, for each part's effect in turn, and for the end.

    A row holds the action and the state's parts, then each direction, effect and new value so far.
    Later trees see earlier effects, so parts that change together are imagined together.
    """

    def __init__(self, moves: Sequence[Move], counts: Floats) -> None:
        """All the moves' states have the same number of parts."""
        self._actions = _Part(move.action for move in moves)
        sources = list(zip(*(move.source for move in moves), strict=True))
        targets = list(zip(*(move.target for move in moves), strict=True))
        self._parts = [_Part(old + new) for old, new in zip(sources, targets, strict=True)]
        states = np.column_stack(list(map(_Part.codes, self._parts, sources, strict=False)))
        actions = self._actions.codes(move.action for move in moves)
        sizes = [len(part.names) for part in self._parts]
        self._seen = np.unique(states, axis=0)
        self._habits = [
            Tree(states, sizes, (actions == action).astype(np.intp), counts)
            for action in range(len(self._actions.names))
        ]
        rows, sizes = np.column_stack([actions, states]), [len(self._actions.names), *sizes]
        self._trees: list[list[Tree]] = []
        chances, every = np.ones(len(moves)), np.arange(len(moves))
        for part, old, names in zip(self._parts, states.T, targets, strict=True):
            new = part.codes(names)
            trees = []
            for table in (part.directions, part.effects):
                labels = table[old, new]
                trees.append(Tree(rows, sizes, labels, counts))
                chances *= trees[-1].chances(rows)[every, labels]
                rows, sizes = np.column_stack([rows, labels]), [*sizes, int(table.max()) + 1]
            self._trees.append(trees)
            rows, sizes = np.column_stack([rows, new]), [*sizes, len(part.names)]
        ended = np.array([move.ended for move in moves], np.intp)
        self._ending = Tree(rows, sizes, ended, counts)
        chances *= self._ending.chances(rows)[every, ended]
        self.faithful = _faithful(moves, counts, chances)

    def imagined(self, limit: int) -> dict[Move, float]:
        """The moves from every state within reach, each with its chance under habit."""
        found: dict[Move, float] = {}
        frontier, known = self._seen, set(self._paths(self._seen))
        width = len(self._parts)
        while len(frontier):
            rows, chances = self._onward(frontier, limit - len(found))
            ends = self._ending.chances(rows)
            at, ended = np.nonzero(ends * chances[:, None] > 0)
            rows, chances = rows[at], chances[at] * ends[at, ended]
            arrivals = rows[:, width + 3 :: 3]
            sources, targets = self._paths(rows[:, 1 : width + 1]), self._paths(arrivals)
            actions = [self._actions.names[code] for code in rows[:, 0].tolist()]
            moves = map(Move, sources, actions, targets, ended.astype(bool).tolist(), strict=False)
            fresh = []
            for index, (move, chance) in enumerate(zip(moves, chances.tolist(), strict=True)):
                found[move] = found.get(move, 0.0) + chance
                if not move.ended and move.target not in known:
                    known.add(move.target)
                    fresh.append(index)
            frontier = arrivals[fresh]
        return found

    def _onward(self, states: Indices, limit: int) -> tuple[Indices, Floats]:
        """A full row for each way to leave the states, and its chance."""
        habits = np.column_stack([tree.chances(states)[:, -1] for tree in self._habits])
        habits[habits.sum(axis=1) == 0] = 1.0
        habits /= habits.sum(axis=1, keepdims=True)
        at, actions = np.nonzero(habits)
        rows, shares = np.column_stack([actions, states[at]]), habits[at, actions]
        chances = np.ones(len(rows))
        for column, (part, trees) in enumerate(zip(self._parts, self._trees, strict=True), 1):
            for tree in trees:
                joint = chances[:, None] * tree.chances(rows)
                least = np.minimum(REMOTE, joint.max(axis=1, keepdims=True))
                at, labels = np.nonzero(joint >= least)
                if len(at) > limit:
                    raise TooLarge
                rows = np.column_stack([rows[at], labels])
                chances, shares = joint[at, labels], shares[at]
            rows = np.column_stack([rows, part.results[rows[:, -1], rows[:, column]]])
        return rows, chances * shares

    def _paths(self, states: Indices) -> list[Path]:
        names = (np.array(part.names, object) for part in self._parts)
        return list(zip(*(n[codes] for n, codes in zip(names, states.T, strict=True)), strict=True))


def _faithful(moves: Sequence[Move], counts: Floats, chances: Floats) -> bool:
    """Whether each move, when left out, is better foreseen the more the trees are trusted."""
    choices = numbered((move.source, move.action) for move in moves)[1]
    tries = np.bincount(choices, counts)[choices]
    trusting, doubting = (
        counts @ np.log((counts - 1 + weight * chances) / (tries - 1 + weight))
        for weight in (TRUSTING, DOUBTING)
    )
    return bool(trusting > doubting)
