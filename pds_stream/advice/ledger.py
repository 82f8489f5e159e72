"""Advice already given: what feedback refers to, and what a retraction withdraws."""

from collections.abc import Collection, Iterable

from msgspec import Struct, structs

from pds_stream.advice.restraint import Subject
from pds_stream.records.windows import Recent


class Entry(Struct, frozen=True, array_like=True, gc=False):
    """`action` is the first step advised, and `basis` the reports that the advice rested on.

    `measure` is what an alert was chiefly about. An alert that may be muted has `subjects`.
    """

    id: str
    commander: str | None
    episode: str | None
    action: str | None
    documents: tuple[str, ...]
    basis: tuple[str, ...]
    measure: str | None
    alternatives: tuple[str, ...] = ()
    subjects: tuple[Subject, ...] = ()


class Ledger:
    def __init__(self, size: int, entries: Iterable[Entry] = ()) -> None:
        self._entries = Recent(size, ((entry.id, entry) for entry in entries))

    def record(self, entry: Entry) -> None:
        self._entries.put(entry.id, entry)

    def find(self, id_: str) -> Entry | None:
        return self._entries.get(id_)

    def withdraw(self, documents: Collection[str]) -> tuple[str, ...]:
        """Strike out the advice that rested on any of these reports, and return its ids."""
        lost = tuple(entry.id for entry in self._resting_on(documents))
        for id_ in lost:
            del self._entries[id_]
        return lost

    def hand_over(self, documents: Collection[str], successor: str) -> None:
        """What rested on these reports now rests on the one that replaces them."""
        for entry in self._resting_on(documents):
            basis = (successor if id_ in documents else id_ for id_ in entry.basis)
            self._entries[entry.id] = structs.replace(entry, basis=tuple(basis))

    def _resting_on(self, documents: Collection[str]) -> list[Entry]:
        if not (wanted := set(documents)):
            return []
        return [entry for entry in self._entries.values() if not wanted.isdisjoint(entry.basis)]

    def erase(self, commander: str) -> None:
        for id_ in [entry.id for entry in self._entries.values() if entry.commander == commander]:
            del self._entries[id_]

    def entries(self) -> list[Entry]:
        return list(self._entries.values())
