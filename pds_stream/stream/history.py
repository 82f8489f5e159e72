"""Looking back at one team, without disturbing the daemon."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from pds_stream.errors import PdsError
from pds_stream.records.events import Event, Reconfiguration
from pds_stream.settings.kafka import KafkaSettings
from pds_stream.stream.archive import Archive
from pds_stream.stream.checkpoints import read_checkpoints
from pds_stream.stream.connection import explained
from pds_stream.stream.fold import Teams
from pds_stream.stream.journal import Entry, entry_of
from pds_stream.stream.snapshots import load_snapshot, read_manifest
from pds_stream.stream.topics import Topics, find_topics

if TYPE_CHECKING:
    from pds_stream.team import Team


def load_team(kafka: KafkaSettings, name: str) -> Team:
    """The team as it stands: its latest snapshot, and then the journal's tail."""
    topics, teams = find_topics(kafka, create=False), Teams()
    with explained(kafka), Archive(kafka) as archive:
        store = topics.snapshots.partition_of(name)
        manifest = read_manifest(archive, store)
        start = manifest.offset
        if shelf := manifest.teams.get(name):
            stored = load_snapshot(archive, store, shelf, partial(teams.load, name))
            start = stored.resume if stored else shelf.born
        if start < archive.start(topics.journal.partition_of(name)):
            raise _gone(name)
        for entry in _entries(archive, topics, name, start):
            teams.step(entry)
    if name not in teams.by_name:
        raise _unknown(topics, name)
    return teams.by_name[name]


def read_timeline(kafka: KafkaSettings, name: str, allow_partial: bool = False) -> Iterator[Event]:
    """The team's events in the order of processing, and each change of its settings."""
    topics = find_topics(kafka, create=False)
    with explained(kafka), Archive(kafka) as archive:
        manifest = read_manifest(archive, topics.snapshots.partition_of(name))
        born = shelf.born if (shelf := manifest.teams.get(name)) else manifest.offset
        first = archive.start(topics.journal.partition_of(name))
        if born < first and not allow_partial:
            raise PdsError(
                f"retention has deleted the first entries of team {name!r}, so a replay would give "
                "other messages. --partial saves what is left."
            )
        entry = None
        settings: dict[str, object] = {}
        for entry in _entries(archive, topics, name, max(born, first)):
            if entry.settings != settings:
                settings = entry.settings
                yield Reconfiguration(team=name, time=entry.event.time, settings=settings)
            yield entry.event
    if entry is None:
        raise _unknown(topics, name)


@dataclass(slots=True)
class Opening:
    """Where a program that folds the journal itself must begin, to agree with the daemon.

    `teams` has the snapshot, and the offset to resume from, of each team whose first entries are
    gone. `skipped` has the partition and offset of each entry to leave out.
    """

    teams: dict[str, tuple[bytes, int]] = field(default_factory=dict)
    skipped: set[tuple[int, int]] = field(default_factory=set)


def opening(kafka: KafkaSettings) -> Opening:
    topics, found = find_topics(kafka), Opening()
    with explained(kafka), Archive(kafka) as archive:
        checkpoints = read_checkpoints(archive, topics, topics.journal.partitions)
        found.skipped = {(p.partition, at) for p, c in checkpoints.items() for at in c.skipped}
        for journal, store in zip(
            topics.journal.partitions, topics.snapshots.partitions, strict=True
        ):
            start = archive.start(journal)
            for name, shelf in read_manifest(archive, store).teams.items():
                if shelf.born < start:
                    payloads: list[bytes] = []
                    stored = load_snapshot(archive, store, shelf, payloads.append)
                    if stored is None or stored.resume < start:
                        raise _gone(name)
                    found.teams[name] = payloads[-1], stored.resume
    return found


def _entries(archive: Archive, topics: Topics, name: str, start: int) -> Iterator[Entry]:
    partition, key = topics.journal.partition_of(name), name.encode()
    end = archive.end(partition)
    checkpoint = read_checkpoints(archive, topics, [partition]).get(partition)
    skipped = checkpoint.skipped if checkpoint else ()
    for record in archive.read(partition, start, end):
        if record.key == key and record.offset not in skipped and (entry := entry_of(record)):
            yield entry


def _unknown(topics: Topics, name: str) -> PdsError:
    return PdsError(f"{topics.journal.name} has no events of team {name!r}. Check --team.")


def _gone(name: str) -> PdsError:
    return PdsError(f"retention has deleted entries of team {name!r} that no snapshot holds")
