"""Advice already given: what feedback refers to, and what a retraction withdraws."""

from collections.abc import Collection, Iterable

from msgspec import Struct

from pds_stream.records.windows import Recent


class Entry(Struct, frozen=True, array_like=True):
    """`basis` holds the reports that the advice rested on; `measure` is an alert's subject."""

    id: str
    commander: str | None
    episode: str | None
    action: str | None
    documents: tuple[str, ...]
    basis: tuple[str, ...]
    measure: str | None


class Ledger:
    def __init__(self, size: int, entries: Iterable[Entry] = ()) -> None:
        self._entries = Recent(size, ((entry.id, entry) for entry in entries))

    def record(self, entry: Entry) -> None:
        self._entries.put(entry.id, entry)

    def find(self, id_: str) -> Entry | None:
        return self._entries.get(id_)

    def withdraw(self, documents: Collection[str]) -> tuple[str, ...]:
        """Strike out the advice that rested on any of these reports, and return its ids."""
        if not documents:
            return ()
        lost = tuple(e.id for e in self._entries.values() if any(d in documents for d in e.basis))
        for id_ in lost:
            del self._entries[id_]
        return lost

    def erase(self, commander: str) -> None:
        for id_ in [entry.id for entry in self._entries.values() if entry.commander == commander]:
            del self._entries[id_]

    def entries(self) -> list[Entry]:
        return list(self._entries.values())
