"""A bounded table with one row for each merged state."""

from collections.abc import Callable
from functools import cache

import numpy as np
from msgspec import Struct

from pds_stream.dtm.levels import family
from pds_stream.dtm.state import Level

TEAM = ""
Scope = tuple[str, str | None]
"""Whose decisions a row holds (a commander or TEAM), and after which action (None for any)."""
Group = tuple[Scope, list[Level]]

BLANK = 0  # The row of a merged state never seen. It stays zero.
TOTAL = 0  # The column of the counts that holds all of a row's decisions.
FIRST_ROWS = 64
_NO_ROWS: dict[Level, int] = {}


class TableState(Struct):
    scopes: list[tuple[Scope, dict[Level, int]]]
    free: list[int]
    generation: int
    cells: np.ndarray
    families: np.ndarray
    discounted: np.ndarray


class Table:
    """A row of `cells` is `width` weights, `width` counts and a sum of squares.

    When the table is full, the quarter of its rows that were least used of late are dropped. Row
    numbers hold only until `generation` changes.
    """

    def __init__(self, limit: int) -> None:
        self.generation = 0
        self.width = 1
        self.cells = np.zeros((FIRST_ROWS, 3), np.float32)
        self.families = np.zeros(FIRST_ROWS, np.intp)
        self._discounted = np.zeros(FIRST_ROWS, np.float32)
        self._scopes: dict[Scope, dict[Level, int]] = {}
        self._owners: dict[str | None, dict[str, None]] = {}
        self._limit = limit
        self._free: list[int] = []
        self._end = BLANK + 1

    def __len__(self) -> int:
        return self._end - len(self._free)

    def counts(self, cells: np.ndarray) -> np.ndarray:
        return cells[:, self.width : -1]

    def tally(self, rows: np.ndarray, column: int, weight: float) -> None:
        decision, cells = _decision(self.width, column), self.cells.take(rows, axis=0)
        cells += decision if weight == 1 else weight * decision
        # Several times faster than indexing: each row is put back as one item.
        whole = _whole_row(self.width)
        self.cells.view(whole).put(rows, cells.view(whole))

    def rows(self, groups: list[Group], claim: bool = False) -> np.ndarray:
        """Each level's row. One that has none is BLANK, unless told to `claim` one for it."""
        scopes = self._scopes
        rows: list[int | None] = []
        for scope, levels in groups:
            rows += map(scopes.get(scope, _NO_ROWS).get, levels)
        if all(rows):
            return np.fromiter(rows, np.intp, len(rows))
        if not claim:
            return np.array([row or BLANK for row in rows], np.intp)
        end = 0
        for scope, levels in groups:
            start, end = end, end + len(levels)
            if not all(rows[start:end]):
                for position, level in enumerate(levels, start):
                    rows[position] = rows[position] or self._claim(scope, level)
        return np.fromiter(rows, np.intp, len(rows))

    def _claim(self, scope: Scope, level: Level) -> int:
        known = self._scopes.get(scope)
        if known is None:
            known = self._scopes[scope] = {}
            self._owners.setdefault(scope[1], {})[scope[0]] = None
        row = known[level] = self._new_row()
        self.families[row] = family(level, scope[0] != TEAM, scope[1] is not None)
        return row

    def _new_row(self) -> int:
        if self._free:
            return self._free.pop()
        if self._end == len(self.cells):
            more = min(self._end, max(self._limit - self._end, 0)) + FIRST_ROWS * 4
            self.cells = np.pad(self.cells, ((0, more), (0, 0)))
            self.families = np.pad(self.families, (0, more))
            self._discounted = np.pad(self._discounted, (0, more))
        self._end += 1
        return self._end - 1

    def widen(self) -> None:
        ends = [self.width, 2 * self.width]
        self.cells = np.insert(self.cells, ends, 0, axis=1)
        self.width += 1

    @property
    def full(self) -> bool:
        return self._end >= self._limit and len(self) >= self._limit

    def prune(self) -> None:
        use = self.counts(self.cells)[: self._end, TOTAL] - self._discounted[: self._end]
        self._discounted[: self._end] += use / 2
        use[[BLANK, *self._free]] = np.inf
        doomed = set(np.argsort(use, kind="stable")[: len(self) - self._limit * 3 // 4].tolist())
        self.drop(lambda _, known: [level for level, row in known.items() if row in doomed])

    def drop(self, choose: Callable[[Scope, dict[Level, int]], list[Level]]) -> None:
        """Free the levels that `choose` picks from each scope."""
        freed: list[int] = []
        for scope, known in list(self._scopes.items()):
            freed += map(known.pop, choose(scope, known))
            if not known:
                del self._scopes[scope], self._owners[scope[1]][scope[0]]
        self._owners = {last: owners for last, owners in self._owners.items() if owners}
        self.cells[freed] = self._discounted[freed] = self.families[freed] = 0
        self._free += freed
        self.generation += 1

    def clear(self, last: str, columns: list[int]) -> None:
        """Blank these columns after one action, since they are about to stand for others."""
        scopes = (self._scopes[owner, last] for owner in self._owners.get(last, ()))
        rows = [row for known in scopes for row in known.values()]
        cells = [offset + column for offset in (0, self.width) for column in columns]
        self.cells[np.array(rows, np.intp)[:, None], cells] = 0

    def copy_counts(self, person: str, wanted: Callable[[Level], bool]) -> None:
        """Credit the team's decisions so far to the one person who made them."""
        for (_, last), known in list(self._scopes.items()):
            levels = [*filter(wanted, known)]
            rows = self.rows([((person, last), levels)], claim=True)
            counts = self.counts(self.cells)
            counts[rows] = counts[[known[level] for level in levels]]

    def snapshot(self) -> TableState:
        return TableState(
            scopes=list(self._scopes.items()),
            free=self._free,
            generation=self.generation,
            cells=self.cells[: self._end],
            families=self.families[: self._end].astype(np.uint16),
            discounted=self._discounted[: self._end],
        )

    @classmethod
    def restore(cls, state: TableState, limit: int) -> Table:
        table = cls(limit)
        table._scopes, table._free = dict(state.scopes), state.free
        for owner, last in table._scopes:
            table._owners.setdefault(last, {})[owner] = None
        table.cells, table._discounted = state.cells, state.discounted
        table.families = state.families.astype(np.intp)
        table.generation = state.generation
        table._end, table.width = len(state.cells), state.cells.shape[1] // 2
        return table


@cache
def _whole_row(width: int) -> np.dtype[np.void]:
    return np.dtype((np.void, _decision(width, TOTAL).nbytes))


@cache
def _decision(width: int, column: int) -> np.ndarray:
    """What one decision adds to a row."""
    added = np.zeros(2 * width + 1, np.float32)
    added[[width + TOTAL, width + column]] = 1
    return added
