"""Applying journal entries to teams: what the daemon, a live question and the console share."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import msgspec

from pds_stream.errors import Damaged, PdsError
from pds_stream.records.events import Reconfiguration
from pds_stream.records.messages import Message
from pds_stream.records.packing import unpack
from pds_stream.settings.engine import Settings
from pds_stream.stream.journal import Entry

# A worker's own process only names these methods to its child, and so need not load the core.
if TYPE_CHECKING:
    from pds_stream.reading.parse import Parse
    from pds_stream.team import Step, Team


@dataclass(slots=True)
class Folded:
    """Each entry's messages; each solve's team and seconds; each team's hits and predictions."""

    messages: list[Sequence[Message]] = field(default_factory=list)
    solves: list[tuple[str, float]] = field(default_factory=list)
    hit_rates: dict[str, tuple[int, int]] = field(default_factory=dict)


class Teams:
    def __init__(self) -> None:
        self.by_name: dict[str, Team] = {}
        self._changes: dict[str, Any] = {}
        self._settings = Settings()

    def step(self, entry: Entry) -> Step:
        return self._team_for(entry).step(entry.event, _parse_of(entry))

    def fold(self, entries: Sequence[Entry]) -> Folded:
        folded = Folded()
        for entry in entries:
            team = self._team_for(entry)
            solves, started = _solves(team), time.perf_counter()
            folded.messages.append(team.step(entry.event, _parse_of(entry)).messages)
            if _solves(team) > solves:
                folded.solves.append((entry.event.team, time.perf_counter() - started))
        for name in {entry.event.team for entry in entries}:
            folded.hit_rates[name] = self.by_name[name].advisor.hit_rate()
        return folded

    def load(self, name: str, payload: bytes) -> str | None:
        """Restore a team, or say why its snapshot is of no use."""
        from pds_stream.team import Team

        try:
            self.by_name[name] = Team.restore(payload)
        except Damaged as error:  # Not a newer format: older state must never replace that.
            return str(error)
        return None

    def snapshot(self, name: str) -> bytes:
        return self.by_name[name].snapshot()

    def drop(self, names: Sequence[str]) -> None:
        for name in names:
            self.by_name.pop(name, None)

    def _team_for(self, entry: Entry) -> Team:
        """The entry's team, running under the entry's settings."""
        from pds_stream.team import Team

        if entry.settings != self._changes:
            try:
                self._settings = msgspec.convert(entry.settings, Settings)
            except msgspec.ValidationError as error:
                raise PdsError(f"the journal has settings of another release: {error}") from None
            self._changes = entry.settings
        name = entry.event.team
        if (team := self.by_name.get(name)) is None:
            team = self.by_name[name] = Team(name, self._settings)
        elif team.settings != self._settings:
            team.step(Reconfiguration(team=name, settings=entry.settings))  # As its replay will.
        return team


def _solves(team: Team) -> int:
    counts = team.advisor.rewards.solves
    return counts.warm + counts.cold + counts.failed


def _parse_of(entry: Entry) -> Parse | None:
    """A parse by another release is left out, and the team parses the document afresh."""
    from pds_stream.reading.parse import VERSION, Parse

    try:
        parse = unpack(entry.parse, Parse) if entry.parse else None
    except msgspec.DecodeError:
        return None
    return parse if parse and parse.version == VERSION else None
