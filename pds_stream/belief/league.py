"""Keeping things in order of a score, so that the top few never need a scan."""

from bisect import bisect_left, insort
from collections.abc import Hashable, Iterator


class League[Division: Hashable, Entrant: (str, tuple[str, str])]:
    """Entrants by falling score within each division. Ties go by name, not by arrival."""

    def __init__(self) -> None:
        self._scores: dict[Division, dict[Entrant, float]] = {}
        self._orders: dict[Division, list[tuple[float, Entrant]]] = {}

    def place(self, division: Division, entrant: Entrant, score: float | None) -> None:
        """Enter or move an entrant; a score of None removes it."""
        scores = self._scores.setdefault(division, {})
        order = self._orders.setdefault(division, [])
        if entrant in scores:
            del order[bisect_left(order, (-scores.pop(entrant), entrant))]
        if score is not None:
            scores[entrant] = score
            insort(order, (-score, entrant))
        elif not scores:
            del self._scores[division], self._orders[division]

    def top(self, division: Division, low_first: bool = False) -> Iterator[tuple[Entrant, float]]:
        order = self._orders.get(division, [])
        return ((entrant, -score) for score, entrant in (reversed(order) if low_first else order))
