"""Actions that a person would take for one, but that are learned as two."""

from collections import defaultdict
from collections.abc import Iterator

from pds_stream.formats.options import Item
from pds_stream.records.events import Action

_SHOWN = 3
_REMEMBERED = 10_000


class Spellings:
    def __init__(self) -> None:
        self._actions: set[str] = set()

    def see(self, item: Item) -> None:
        if isinstance(item, Action) and len(self._actions) < _REMEMBERED:
            self._actions.add(item.action)

    def notes(self) -> Iterator[str]:
        """Nothing, or one line."""
        groups = defaultdict(list)
        for action in sorted(self._actions):
            groups[" ".join(action.casefold().split()).rstrip(".")].append(repr(action))
        if twins := [" and ".join(alike[:_SHOWN]) for alike in groups.values() if len(alike) > 1]:
            shown = "; ".join(twins[:_SHOWN])
            more = f"; and {len(twins) - _SHOWN:,} more" if len(twins) > _SHOWN else ""
            yield f"Spelt differently, so learned as different actions: {shown}{more}."
