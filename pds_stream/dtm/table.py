"""A bounded table with one row for each merged state."""

from collections.abc import Callable
from itertools import repeat

import numpy as np
from msgspec import Struct

from pds_stream.dtm.state import Level

TEAM = ""
Scope = tuple[str, str | None]
"""Whose decisions a row holds (a commander or TEAM), and after which action (None for any)."""

BLANK = 0  # The row of a merged state never seen. It stays zero.
TOTAL = 0  # The column of `counts` that holds all of a row's decisions.
FIRST_ROWS = 64
COLUMN_STEP = 8
_NO_ROWS: dict[Level, int] = {}


class TableState(Struct):
    scopes: list[tuple[Scope, dict[Level, int]]]
    free: list[int]
    generation: int
    arrays: list[np.ndarray]


class Table:
    """`counts` tallies the decisions in each column, and `weights` holds what they taught.

    When it is full, the quarter of the rows that were least used of late are dropped. Row numbers
    hold only until `generation` changes.
    """

    def __init__(self, limit: int) -> None:
        self.scopes: dict[Scope, dict[Level, int]] = {}
        self.generation = 0
        self.counts = np.zeros((FIRST_ROWS, COLUMN_STEP), np.float32)
        self.weights = np.zeros((FIRST_ROWS, COLUMN_STEP), np.float32)
        self.squares = np.zeros(FIRST_ROWS, np.float32)
        self._discounted = np.zeros(FIRST_ROWS, np.float32)
        self._limit = limit
        self._free: list[int] = []
        self._end = BLANK + 1

    def find(self, scope: Scope, levels: list[Level]) -> list[int]:
        return list(map(self.scopes.get(scope, _NO_ROWS).get, levels, repeat(BLANK)))

    def claim(self, scope: Scope, levels: list[Level]) -> list[int]:
        """Like `find`, but gives a row to each level that has none."""
        rows = self.find(scope, levels)
        if BLANK not in rows:
            return rows
        known = self.scopes.setdefault(scope, {})
        for position, row in enumerate(rows):
            if row == BLANK:
                rows[position] = known[levels[position]] = self._new_row()
        return rows

    def _new_row(self) -> int:
        if self._free:
            return self._free.pop()
        if self._end == len(self.counts):
            more = self._end // 2 + FIRST_ROWS
            self.counts, self.weights = (np.pad(a, ((0, more), (0, 0))) for a in self._planes())
            self.squares = np.pad(self.squares, (0, more))
            self._discounted = np.pad(self._discounted, (0, more))
        self._end += 1
        return self._end - 1

    def _planes(self) -> tuple[np.ndarray, np.ndarray]:
        return self.counts, self.weights

    def widen(self) -> None:
        self.counts, self.weights = (np.pad(a, ((0, 0), (0, COLUMN_STEP))) for a in self._planes())

    def prune(self) -> None:
        if self._end - len(self._free) < self._limit:
            return
        totals = self.counts[: self._end, TOTAL]
        use = totals - self._discounted[: self._end]
        self._discounted[: self._end] += use / 2
        use[[BLANK, *self._free]] = np.inf
        doomed = set(np.argsort(use, kind="stable")[: self._limit // 4].tolist())
        self.drop(lambda _scope, _level, row: row in doomed)

    def drop(self, doomed: Callable[[Scope, Level, int], bool]) -> None:
        freed = []
        for scope, known in list(self.scopes.items()):
            gone = [level for level, row in known.items() if doomed(scope, level, row)]
            freed += map(known.pop, gone)
            if not known:
                del self.scopes[scope]
        for array in (*self._planes(), self.squares, self._discounted):
            array[freed] = 0
        self._free += freed
        self.generation += 1

    def clear(self, scopes: list[Scope], columns: list[int]) -> None:
        """Blank these columns, which are about to stand for other actions."""
        rows = [row for scope in scopes for row in self.scopes[scope].values()]
        for plane in self._planes():
            plane[np.ix_(rows, columns)] = 0

    def snapshot(self) -> TableState:
        arrays = [a[: self._end] for a in (*self._planes(), self.squares, self._discounted)]
        return TableState(list(self.scopes.items()), self._free, self.generation, arrays)

    @classmethod
    def restore(cls, state: TableState, limit: int) -> "Table":
        table = cls(limit)
        table.scopes, table._free, table.generation = (
            dict(state.scopes),
            state.free,
            state.generation,
        )
        table.counts, table.weights, table.squares, table._discounted = map(np.array, state.arrays)
        table._end = len(table.counts)
        return table
