"""What earlier releases stored must stay readable.

`python -m tests.stream.test_formats` writes the fixture of the current format. Run it when
envelope.VERSION or SNAPSHOT_VERSION rises, and keep the older files.
"""

from datetime import UTC, datetime
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pds_stream.errors import Damaged, PdsError
from pds_stream.records.events import Document
from pds_stream.settings.engine import Settings
from pds_stream.stream import envelope
from pds_stream.stream.archive import Archive
from pds_stream.stream.checkpoints import Checkpoint
from pds_stream.stream.envelope import seal, unseal
from pds_stream.stream.fold import Teams
from pds_stream.stream.intake import Parser
from pds_stream.stream.journal import Entry
from pds_stream.stream.snapshots import (
    CHUNK_BYTES,
    Manifest,
    Shelf,
    Snapshot,
    Stored,
    load_snapshot,
    read_manifest,
    write_snapshots,
)
from pds_stream.stream.topics import find_topics
from pds_stream.stream.transactions import Writer
from pds_stream.team import SNAPSHOT_VERSION
from tests.stream.helpers import decisions, records

FIXTURES = Path(__file__).parent / "formats"
CHECKPOINT = Checkpoint(offset=41, journal_partitions=6, skipped=(7,))
MANIFEST = Manifest(40, {"red": Shelf(3, (Stored(1, (8, 9), b"s" * 32, 40),))})
REPORT = Document(
    id="d1",
    time=datetime(2024, 1, 1, tzinfo=UTC),
    team="red",
    text="Floods killed 12 people in Lima.",
)


def write_fixture():
    [parse] = Parser(Settings()).parse([REPORT])
    entries = [
        Entry(REPORT, parse),
        *(Entry(e, None, {"id_window": 9}) for e in decisions(10, ["red"])),
    ]
    stored = {"checkpoint": [CHECKPOINT], "manifest": [MANIFEST], "journal": entries}
    sealed = {name: list(map(seal, values)) for name, values in stored.items()}
    FIXTURES.mkdir(exist_ok=True)
    (FIXTURES / f"{envelope.VERSION}.msgpack").write_bytes(msgspec.msgpack.encode(sealed))
    teams = Teams()
    teams.fold(entries)
    (FIXTURES / f"team-{SNAPSHOT_VERSION}.msgpack").write_bytes(teams.snapshot("red"))


@pytest.mark.parametrize("version", range(1, SNAPSHOT_VERSION + 1))
def test_every_format_of_a_teams_snapshot_opens(version):
    teams = Teams()
    assert teams.load("red", (FIXTURES / f"team-{version}.msgpack").read_bytes()) is None
    team = teams.by_name["red"]
    assert team.ask("How many people died in Lima?").sources == ("d1",)
    assert team.recommend("ana", "next").transitions


@pytest.mark.parametrize("version", range(1, envelope.VERSION + 1))
def test_every_format_opens(version):
    sealed = msgspec.msgpack.decode((FIXTURES / f"{version}.msgpack").read_bytes())
    assert unseal(sealed["checkpoint"][0], Checkpoint) == CHECKPOINT
    assert unseal(sealed["manifest"][0], Manifest) == MANIFEST
    teams = Teams()
    teams.fold([unseal(value, Entry) for value in sealed["journal"]])
    team = teams.by_name["red"]
    assert team.settings.id_window == 9
    assert team.ask("How many people died in Lima?").sources == ("d1",)
    assert team.recommend("ana", "next").transitions


@given(st.data())
def test_any_damage_is_noticed(data):
    sealed = bytearray(seal(MANIFEST))
    at = data.draw(st.integers(0, len(sealed) - 1))
    with pytest.raises(Damaged):
        unseal(bytes(sealed[:at]), Manifest)
    sealed[at] ^= data.draw(st.integers(1, 255))
    with pytest.raises(Damaged):
        unseal(bytes(sealed), Manifest)


def test_a_later_format_asks_for_an_upgrade_and_is_not_taken_for_damage(monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(envelope, "VERSION", envelope.VERSION + 1)
        sealed = seal(CHECKPOINT)
    with pytest.raises(PdsError, match="Upgrade") as error:
        unseal(sealed, Checkpoint)
    assert not isinstance(error.value, Damaged)


def test_a_teams_snapshot_in_a_later_format_is_not_passed_over_as_damaged():
    assert "damaged" in Teams().load("red", b"rot")
    with pytest.raises(PdsError, match="upgrade"):
        Teams().load("red", msgspec.msgpack.encode({"version": SNAPSHOT_VERSION + 1}))


def test_large_snapshots_go_in_chunks_and_an_erasure_leaves_none_of_them(kafka):
    topics = find_topics(kafka)
    store = topics.snapshots.partition(0)
    writer, manifest = Writer(kafka, topics.journal.partition(0)), Manifest()
    payloads = [b"first " * (CHUNK_BYTES // 2), b"second" * (CHUNK_BYTES // 4), b"erased"]
    with Archive(kafka) as archive:
        for offset, payload in enumerate(payloads, 1):
            snapshot = Snapshot("red", 0, payload, erased=payload == b"erased")
            manifest = write_snapshots(writer, store, manifest, [snapshot], offset)
            writer.commit()
            loaded = []
            shelf = read_manifest(archive, store).teams["red"]
            assert load_snapshot(archive, store, shelf, loaded.append).resume == offset
            assert loaded == [payload]
    writer.close()
    latest = {record.key: record.value for record in records(kafka, topics.snapshots)}
    assert {value for key, value in latest.items() if key.startswith(b"team/")} == {b"erased", None}


if __name__ == "__main__":
    write_fixture()
