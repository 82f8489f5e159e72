"""Teams' snapshots in a compacted topic, two for each team, under a manifest for each partition."""

import hashlib
import logging
from collections.abc import Callable, Iterator

from kafka import TopicPartition
from msgspec import Struct
from msgspec.structs import replace

from pds_stream.stream.archive import Archive
from pds_stream.stream.envelope import intact, seal
from pds_stream.stream.record import origin_of
from pds_stream.stream.transactions import Outgoing, Writer

CHUNK_BYTES = 900_000  # Fits the limit that brokers have by default.
_MANIFEST_KEYS = (b"manifest/0", b"manifest/1")  # Two copies: it is the only way to the rest.

log = logging.getLogger(__name__)


class Stored(Struct, frozen=True, array_like=True):
    """One snapshot. It holds all of its team's journal entries before offset `resume`."""

    slot: int
    chunks: tuple[int, ...]
    sha256: bytes
    resume: int


class Shelf(Struct, frozen=True, array_like=True):
    """A team's snapshots, newest first, and the journal offset of its first entry."""

    born: int
    snapshots: tuple[Stored, ...] = ()


class Manifest(Struct, frozen=True):
    """Every team that has an entry before journal offset `offset`."""

    offset: int = 0
    teams: dict[str, Shelf] = {}


class Snapshot(Struct, frozen=True):
    """A changed team. If a commander was `erased`, no older snapshot may be kept."""

    team: str
    born: int
    payload: bytes
    erased: bool


def read_manifest(archive: Archive, partition: TopicPartition) -> Manifest:
    """With no readable manifest, the teams have to be learned from the journal's start."""
    for value in archive.latest(partition, set(_MANIFEST_KEYS)).values():
        if manifest := intact(value, Manifest):
            return manifest
    return Manifest()


def load_snapshot(
    archive: Archive, partition: TopicPartition, shelf: Shelf, load: Callable[[bytes], str | None]
) -> Stored | None:
    """Offer a team's snapshots to `load`, newest first, until it makes no complaint."""
    for stored in shelf.snapshots:
        records = archive.read(partition, stored.chunks[0], stored.chunks[-1] + 1)
        payload = b"".join(r.value or b"" for r in records if r.offset in stored.chunks)
        intact = hashlib.sha256(payload).digest() == stored.sha256
        if not (complaint := load(payload) if intact else "its checksum does not match"):
            return stored
        origin = origin_of(partition, stored.chunks[0])
        log.warning("passing over a damaged snapshot", extra={"origin": origin, "cause": complaint})
    return None


def write_snapshots(
    writer: Writer,
    partition: TopicPartition,
    manifest: Manifest,
    snapshots: list[Snapshot],
    offset: int,
) -> Manifest:
    """Add the changed teams and a new manifest to the writer's transaction."""
    teams = {name: _still_current(shelf, offset) for name, shelf in manifest.teams.items()}
    for snapshot in snapshots:
        old = manifest.teams.get(snapshot.team, Shelf(snapshot.born))
        kept = () if snapshot.erased else old.snapshots[:1]
        digest = hashlib.sha256(snapshot.payload).digest()
        slots = (0, 1) if snapshot.erased else (1 - kept[0].slot if kept else 0,)
        for slot in slots:
            records = list(_chunks(partition, snapshot, slot, old))
            offsets = zip(writer.write(records), records, strict=True)
            chunks = tuple(at for at, record in offsets if record.value is not None)
            kept = (Stored(slot, chunks, digest, offset), *kept)
        teams[snapshot.team] = Shelf(old.born, kept)
    manifest = Manifest(offset, teams)
    writer.write(Outgoing(partition, key, seal(manifest)) for key in _MANIFEST_KEYS)
    return manifest


def _still_current(shelf: Shelf, offset: int) -> Shelf:
    """An idle team's snapshot moves on with the journal, so that retention never passes it."""
    current = [replace(newest, resume=offset) for newest in shelf.snapshots[:1]]
    return Shelf(shelf.born, (*current, *shelf.snapshots[1:]))


def _chunks(
    partition: TopicPartition, snapshot: Snapshot, slot: int, old: Shelf
) -> Iterator[Outgoing]:
    """The payload's pieces, then tombstones for what is left of a longer one in this slot."""
    before = max((len(s.chunks) for s in old.snapshots if s.slot == slot), default=0)
    for number in range(max(before, -(-len(snapshot.payload) // CHUNK_BYTES))):
        piece = snapshot.payload[number * CHUNK_BYTES : (number + 1) * CHUNK_BYTES]
        yield Outgoing(partition, f"team/{slot}/{number}/{snapshot.team}".encode(), piece or None)
