"""The learning stage: fold the journal into each team's state, and publish what that causes."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from kafka import TopicPartition

from pds_stream.errors import Damaged
from pds_stream.records.events import Erasure
from pds_stream.settings.configuration import Configuration
from pds_stream.stream import metrics
from pds_stream.stream.archive import Archive
from pds_stream.stream.child import Child, Crashed
from pds_stream.stream.envelope import unseal
from pds_stream.stream.fold import Teams
from pds_stream.stream.journal import Entry, event_json
from pds_stream.stream.lease import Lease, Output
from pds_stream.stream.loss import report_loss, surviving
from pds_stream.stream.record import Record, origin_of, rejection
from pds_stream.stream.snapshots import (
    Manifest,
    Shelf,
    Snapshot,
    load_snapshot,
    read_manifest,
    write_snapshots,
)
from pds_stream.stream.topics import Topic, Topics

log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Book:
    """One partition's teams. Entries before a team's `resume` are in its snapshot already."""

    manifest: Manifest
    born: dict[str, int] = field(default_factory=dict)
    resume: dict[str, int] = field(default_factory=dict)
    changed: set[str] = field(default_factory=set)
    erased: set[str] = field(default_factory=set)
    unsaved: int = 0
    saved_at: float = field(default_factory=time.monotonic)


class Learning:
    name = "learning"

    def __init__(self, config: Configuration, accept_loss: bool) -> None:
        self._daemon = config.daemon
        self._accept_loss = accept_loss
        self._child: Child[Teams] | None = None
        self._books: dict[TopicPartition, _Book] = {}
        metrics.TEAMS.set_function(lambda: sum(len(b.born) for b in list(self._books.values())))

    @property
    def _teams(self) -> Child[Teams]:
        if self._child is None:
            self._child = Child(Teams, self._daemon.work_seconds)
        return self._child

    def inputs(self, topics: Topics) -> list[Topic]:
        return [topics.journal]

    def start(self) -> None:
        self._teams.wait_until_ready()

    def close(self) -> None:
        if self._child:
            self._child.close()
            self._child = None

    def take(self, lease: Lease, archive: Archive) -> int:
        store = lease.topics.snapshots.partition(lease.partition.partition)
        book = self._books[lease.partition] = _Book(read_manifest(archive, store))
        for name, shelf in book.manifest.teams.items():
            book.born[name] = shelf.born
            stored = load_snapshot(archive, store, shelf, partial(self._load, name))
            book.resume[name] = stored.resume if stored else shelf.born
            if stored and stored is not shelf.snapshots[0]:
                # The next snapshot is to replace the damaged one, and spare this one.
                book.manifest.teams[name] = Shelf(shelf.born, shelf.snapshots[::-1])
                book.changed.add(name)
        if ahead := book.manifest.offset > lease.checkpoint.offset:
            checkpoint = origin_of(lease.partition, lease.checkpoint.offset)
            cause = "the journal or the checkpoints were deleted"
            report_loss(f"the snapshots are ahead of {checkpoint}, so {cause}", self._accept_loss)
            book.manifest, book.resume = Manifest(0, book.manifest.teams), {}
        needed = min([book.manifest.offset, *book.resume.values()])
        position = surviving(archive, lease.partition, needed, self._accept_loss)
        if ahead or position != needed:
            book.saved_at = -float("inf")  # Once saved, an accepted loss is not met again.
        return position

    def release(self, lease: Lease) -> None:
        if book := self._books.pop(lease.partition, None):
            metrics.forget_teams(book.born)
            try:
                if self._child:
                    self._child.call(Teams.drop, list(book.born))
            except Crashed:
                pass  # The next call meets the dead child too, and has it replaced.

    def process(self, lease: Lease, records: Sequence[Record]) -> Output:
        book, output = self._books[lease.partition], Output([])
        entries: dict[int, Entry] = {}
        for record in records:
            if record.offset in lease.checkpoint.skipped:
                continue
            try:
                entry = unseal(record.value, Entry)
            except Damaged as error:
                if record.offset >= lease.checkpoint.offset:
                    output.messages += self.refuse(record, f"not a journal entry: {error}").messages
                    output.skipped += (record.offset,)
                continue
            if record.offset >= book.resume.get(entry.event.team, book.manifest.offset):
                entries[record.offset] = entry
        if entries:
            self._fold(book, entries, output, lease.checkpoint.offset)
        return output

    def refuse(self, record: Record, reason: str) -> Output:
        return Output([rejection(record, reason, event_json(record))], skipped=(record.offset,))

    def tend(self, lease: Lease, stopping: bool) -> None:
        """Save snapshots when they are due. They change no message, so the clock may decide."""
        book = self._books[lease.partition]
        moved = book.changed or lease.position > book.manifest.offset
        due = (
            (stopping and moved)
            or book.erased
            or book.unsaved >= self._daemon.snapshot_events
            # Even when idle: Kafka compacts a segment only once a later write has closed it.
            or time.monotonic() - book.saved_at >= self._daemon.snapshot_seconds
        )
        if due and lease.position >= lease.checkpoint.offset:
            self._save(lease, book)

    def _load(self, name: str, payload: bytes) -> str | None:
        return self._teams.call(Teams.load, name, payload)

    def _fold(self, book: _Book, entries: dict[int, Entry], output: Output, new_from: int) -> None:
        folded = self._teams.call(Teams.fold, list(entries.values()))
        for (offset, entry), messages in zip(entries.items(), folded.messages, strict=True):
            book.born.setdefault(entry.event.team, offset)
            book.changed.add(entry.event.team)
            if isinstance(entry.event, Erasure):
                book.erased.add(entry.event.team)
            if offset >= new_from:
                output.messages += messages
        book.unsaved += len(entries)
        metrics.note_learning(folded.solves, folded.hit_rates)

    def _save(self, lease: Lease, book: _Book) -> None:
        started = time.monotonic()
        snapshots = [
            Snapshot(
                name, book.born[name], self._teams.call(Teams.snapshot, name), name in book.erased
            )
            for name in sorted(book.changed)
        ]
        store = lease.topics.snapshots.partition(lease.partition.partition)
        manifest = write_snapshots(lease.writer, store, book.manifest, snapshots, lease.position)
        lease.writer.commit()
        self._books[lease.partition] = _Book(manifest, book.born)
        details = {
            "before": origin_of(lease.partition, lease.position),
            "teams": len(snapshots),
            "bytes": sum(len(snapshot.payload) for snapshot in snapshots),
            "seconds": round(time.monotonic() - started, 2),
        }
        log.log(logging.INFO if snapshots else logging.DEBUG, "saved snapshots", extra=details)
