"""The dynamic MDP that a DTM maps onto, and its values."""

from collections.abc import Callable, Hashable, Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pds_stream.dtm.graph import Dtm, Node, Triple

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Path = tuple[str, ...]  # A state's parts, weightiest first: each prefix is a coarser state.
SETTLED = 1e-4


class Move(NamedTuple):
    """A triple between merged states."""

    source: Path
    action: str
    target: Path
    ended: bool

    @classmethod
    def of(cls, triple: Triple, path: Callable[[Node], Path]) -> Move:
        return cls(path(triple.source), triple.action, path(triple.target), triple.target.ended)


def full_path(node: Node) -> Path:
    return (node.action, node.question, node.memory, *node.context)


def numbered[Key: Hashable](keys: Iterable[Key]) -> tuple[list[Key], Indices]:
    """The distinct keys in order of appearance, and each given key's position among them."""
    positions: dict[Key, int] = {}
    indices = [positions.setdefault(key, len(positions)) for key in keys]
    return list(positions), np.array(indices, dtype=np.intp)


class Mdp:
    """States, choices (a state and an action) and moves, as arrays.

    Transition probabilities mirror the DTM's counts. An episode's end is worth 0, and so is a
    state that nobody has yet left.
    """

    def __init__(self, moves: list[Move], counts: Floats, depth: int | None = None) -> None:
        """With a `depth`, states that agree in so many parts are merged."""
        self.moves, self.counts = moves, counts
        self.choices, self.choice_of = numbered((m.source[:depth], m.action) for m in moves)
        self.states, self.state_of = numbered(state for state, _ in self.choices)
        position = {state: index for index, state in enumerate(self.states)}
        end = len(self.states)
        self.targets = np.array(
            [end if move.ended else position.get(move.target[:depth], end) for move in moves]
        )
        self.tries = np.bincount(self.choice_of, counts).astype(float)

    @classmethod
    def of(cls, dtm: Dtm, path: Callable[[Node], Path]) -> Mdp:
        counts: dict[Move, float] = {}
        path = cache(path)
        for triple, count in dtm.counts():
            move = Move.of(triple, path)
            counts[move] = counts.get(move, 0) + count
        return cls(list(counts), np.array(list(counts.values()), dtype=float))

    def expect(self, per_move: Floats) -> Floats:
        """The mean over each choice's moves."""
        means: Floats = np.bincount(self.choice_of, self.counts * per_move) / self.tries
        return means

    def usual(self, per_choice: Floats) -> Floats:
        """The mean over each state's choices, as often as they were made."""
        totals = np.bincount(self.state_of, self.tries * per_choice)
        means: Floats = totals / np.bincount(self.state_of, self.tries)
        return means

    def best(self, per_choice: Floats) -> Floats:
        """The greatest over each state's choices."""
        best = np.full(len(self.states), -np.inf)
        np.maximum.at(best, self.state_of, per_choice)
        return best

    def values(
        self,
        rewards: Floats,
        discount: float,
        sweeps: int,
        worth: Callable[[Floats], Floats] | None = None,
        start: Floats | None = None,
    ) -> Floats:
        """Value iteration, from the states' values at `start`, or from 0.

        `worth` turns the choices' values into their states' values; by default the best is taken.
        """
        worth = worth or self.best
        values = np.zeros(len(self.states)) if start is None else start
        for _ in range(sweeps):
            values, before = worth(self.expect(self.returns(rewards, discount * values))), values
            if np.abs(values - before).max() < SETTLED:
                break
        return values

    def returns(self, rewards: Floats, values: Floats) -> Floats:
        """Each move's reward plus the value of where it leads."""
        returns: Floats = rewards + np.append(values, 0.0)[self.targets]
        return returns
