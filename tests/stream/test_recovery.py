"""Taking over, including each way in which users of other stream libraries saw it fail."""

import json

import pytest
from kafka.admin import ConfigResource
from msgspec.structs import replace

from pds_stream.records.events import Erasure
from pds_stream.stream.archive import Archive
from pds_stream.stream.connection import open_admin
from pds_stream.stream.envelope import seal
from pds_stream.stream.history import load_team, opening
from pds_stream.stream.publisher import publish
from pds_stream.stream.snapshots import read_manifest
from pds_stream.stream.topics import find_topics
from pds_stream.stream.transactions import Outgoing, Writer
from tests.broker import address, until
from tests.stream.helpers import (
    SABOTEUR,
    await_idle,
    decisions,
    delete_records,
    published,
    records,
    replayed,
    send_raw,
)


@pytest.fixture
def start(workers):
    return lambda *flags, **variables: workers(*flags, program=SABOTEUR, **variables)


def work(kafka, worker, events):
    publish(kafka, events)
    await_idle(kafka, worker)
    return events


def compact(kafka, topic):
    """Have Kafka's cleaner remove every replaced value."""
    eager = {"segment.ms": "100", "min.cleanable.dirty.ratio": "0", "max.compaction.lag.ms": "100"}
    with open_admin(kafka) as admin:
        admin.alter_configs([ConfigResource("topic", topic.name, eager)])

    def clean():
        for partition in topic.partitions:
            send_raw(kafka, partition, b"", key=b"roll")  # Only a write closes a segment.
        keys = [(r.partition, r.key) for r in records(kafka, topic) if r.key != b"roll"]
        return len(keys) == len(set(keys))

    until(clean, "compaction", pause=1)


def test_a_killed_workers_open_transaction_neither_shows_nor_holds_up_the_takeover(kafka, start):
    first = start(DAEMON_SNAPSHOT_EVENTS=25, DAEMON_BATCH_EVENTS=7)
    events = work(kafka, first, decisions(70))
    assert first.lines("saved snapshots")
    first.kill()
    topics = find_topics(kafka)
    zombie = Writer(kafka, topics.journal.partition_of("red"))
    zombie.write(
        [
            Outgoing(topics.snapshots.partition_of("red"), b"manifest/0", b"half"),
            Outgoing(topics.checkpoints.partition(0), b"half", b"half"),
            Outgoing(
                topics.recommendations.partition_of("red"), b"red", published(kafka)["red"][0]
            ),
        ]
    )
    # A backlog of many batches waits all through the restore.
    publish(kafka, backlog := decisions(300, start=70))
    await_idle(kafka, start(DAEMON_BATCH_EVENTS=7))
    with pytest.raises(Exception, match=r"Fenced|Epoch"):
        zombie.commit()
    zombie.close()
    assert published(kafka) == replayed(events + backlog)


def test_erasure_reaches_snapshots_and_compacted_snapshots_stand_in_for_the_journal(
    kafka, start, cli
):
    first = start(DAEMON_SNAPSHOT_EVENTS=10, DAEMON_BATCH_EVENTS=10)
    events = [replace(e, commander=e.commander * 4) for e in decisions(60, ["red"])]
    work(kafka, first, events)
    topics = find_topics(kafka)
    assert any(b"anaanaanaana" in (r.value or b"") for r in records(kafka, topics.snapshots))
    saves = len(first.lines("saved snapshots"))
    events += work(
        kafka, first, [Erasure(id="x", time=events[-1].time, team="red", commander="ana" * 4)]
    )
    first.await_lines("saved snapshots", saves + 1)
    assert first.stop() == 0

    compact(kafka, topics.snapshots)
    stored = b"".join(record.value or b"" for record in records(kafka, topics.snapshots))
    assert b"benbenbenben" in stored
    assert b"anaanaanaana" not in stored

    compact(kafka, topics.checkpoints)
    for topic in (topics.journal, topics.actions):
        delete_records(kafka, topic)
    with open_admin(kafka) as admin:  # As when a group's offsets expire.
        admin.delete_groups([f"{kafka.prefix}.reading", f"{kafka.prefix}.learning"])
    events += work(kafka, start(), decisions(20, start=60))
    assert published(kafka) == replayed(events)
    payload, resume = opening(kafka).teams["red"]
    assert b"benbenbenben" in payload
    with Archive(kafka) as archive:
        assert resume >= archive.start(topics.journal.partition_of("red")) > 0
    assert "--partial" in cli("record", "--team", "red", *address(kafka)).stderr


def test_a_snapshot_with_a_piece_missing_falls_back_to_the_one_before(kafka, start):
    first = start(DAEMON_SNAPSHOT_EVENTS=20)
    events = work(kafka, first, decisions(20, ["red"]))
    first.await_lines("saved snapshots")
    events += work(kafka, first, decisions(10, ["red"], start=20))
    assert first.stop() == 0
    topics = find_topics(kafka)
    store = topics.snapshots.partition_of("red")
    with Archive(kafka) as archive:
        newest, older = read_manifest(archive, store).teams["red"].snapshots
    send_raw(kafka, store, b"rot", key=f"team/{newest.slot}/0/red".encode())
    send_raw(kafka, store, seal("rot")[:-1], key=b"manifest/0")
    compact(kafka, topics.snapshots)
    delete_records(kafka, topics.journal, {topics.journal.partition_of("red"): older.resume})

    second = start()
    events += work(kafka, second, decisions(10, ["red"], start=30))
    assert second.lines("passing over a damaged snapshot")
    assert published(kafka) == replayed(events)
    assert second.stop() == 0
    with Archive(kafka) as archive:
        assert read_manifest(archive, store).teams["red"].snapshots[1].chunks == older.chunks


def test_a_second_worker_shares_the_load_though_it_joins_during_a_slow_restore(kafka, start):
    teams = [f"team {number}" for number in range(6)]
    events = decisions(60, teams)
    events[30] = replace(events[30], id="learning-dawdles")
    first = start(DAEMON_SESSION_SECONDS=6)
    work(kafka, first, events)
    assert len(first.lines("took over")) == 2  # Work longer than the session cost it nothing.

    for child in first.children():  # The tail has to be folded again, slow event and all.
        child.kill()
    second = start()
    events += work(kafka, first, decisions(60, teams, start=60))
    taken = [p for line in second.await_lines("took over", 2) for p in line["partitions"]]
    assert any("journal" in partition for partition in taken)
    events += work(kafka, second, decisions(60, teams, start=120))
    assert first.process.poll() is None
    assert published(kafka) == replayed(events)


def test_input_lost_to_retention_stops_the_worker_until_the_loss_is_accepted(kafka, start):
    first = start("--stage", "reading")
    first.await_lines("took over")
    assert first.stop() == 0
    publish(kafka, decisions(4))
    delete_records(kafka, find_topics(kafka).actions)
    stopped = start("--stage", "reading")
    assert until(stopped.process.poll, "the worker to stop") == 1
    assert f"data was lost: {kafka.prefix}.actions partition 0 offset 0" in stopped.log
    assert "Traceback" not in stopped.log
    events = work(kafka, start("--accept-loss"), decisions(10, start=4))
    assert published(kafka) == replayed(events)


def test_a_recording_replays_to_the_same_messages_across_a_change_of_settings(
    kafka, start, cli, tmp_path
):
    events = decisions(20, ["red"])
    first = start()
    work(kafka, first, events)
    assert first.stop() == 0
    # With so short a memory for ids, the same events count again.
    work(kafka, start(ID_WINDOW=1), [*decisions(2, ["red"], start=20), *events])
    assert len(published(kafka)["red"]) == 34

    cli("record", file := tmp_path / "red.jsonl", "--team", "red", *address(kafka))
    assert json.loads(file.read_text().splitlines()[20])["settings"] == {"id_window": 1}
    assert cli("replay", file, "--json").stdout.encode().splitlines() == published(kafka)["red"]
    assert load_team(kafka, "red").settings.id_window == 1


def remake(kafka, topic):
    with open_admin(kafka) as admin:
        admin.delete_topics([topic.name])
        until(lambda: topic.name not in admin.list_topics(), "the topic to go")
    find_topics(kafka)


def complaint(worker):
    assert until(worker.process.poll, "the worker to stop") == 1
    return worker.log


def test_an_input_topic_made_anew_is_not_read_from_the_old_offset(kafka, start):
    first = start()
    events = work(kafka, first, decisions(4))
    assert first.stop() == 0
    remake(kafka, find_topics(kafka).actions)
    publish(kafka, later := decisions(10, start=4))
    assert "actions was deleted and made anew" in complaint(start("--stage", "reading"))
    await_idle(kafka, start("--accept-loss"))
    assert published(kafka) == replayed(events + later)


@pytest.mark.parametrize(
    ("harm", "role", "words"),
    [(delete_records, "journal", "is needed next"), (remake, "checkpoints", "snapshots are ahead")],
)
def test_state_that_cannot_be_rebuilt_stops_the_worker(kafka, start, harm, role, words):
    first = start(DAEMON_SNAPSHOT_EVENTS=10, DAEMON_SESSION_SECONDS=3)
    work(kafka, first, decisions(10, ["red"]))
    first.await_lines("saved snapshots")
    work(kafka, first, decisions(2, ["red"], start=10))
    first.kill()
    harm(kafka, getattr(find_topics(kafka), role))
    assert words in complaint(start("--stage", "learning"))


@pytest.mark.parametrize("compacted", [False, True])
def test_damaged_checkpoints_stop_the_worker_until_the_loss_is_accepted(kafka, start, compacted):
    first = start()
    events = work(kafka, first, decisions(10))
    assert first.stop() == 0
    topics = find_topics(kafka)
    for key in {record.key for record in records(kafka, topics.checkpoints)}:
        send_raw(kafka, topics.checkpoints.partition(0), b"rot", key=key)
    if compacted:
        compact(kafka, topics.checkpoints)
    assert "is damaged. To go on" in complaint(start("--stage", "reading"))

    forgiving = start("--accept-loss")
    forgiving.await_lines("took over", 2)
    events += work(kafka, forgiving, decisions(10, start=10))
    assert forgiving.stop() == 0
    events += work(kafka, start(), decisions(10, start=20))
    assert published(kafka) == replayed(events)
