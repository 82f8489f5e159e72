"""Events to send, and ways to see what the daemon made of them."""

import random
from collections import defaultdict
from datetime import UTC, datetime, timedelta

import msgspec

from pds_stream.engine import Engine
from pds_stream.records.events import Action, Outcome
from pds_stream.stream.archive import Archive
from pds_stream.stream.checkpoints import read_checkpoints
from pds_stream.stream.connection import open_admin, open_producer
from pds_stream.stream.subscriber import stored_messages
from pds_stream.stream.topics import find_topics
from tests.broker import until

SABOTEUR = ("-m", "tests.stream.saboteur")
STEPS = ("survey", "airlift", "shelter", "clear road", "report")


def decisions(count, teams=("red", "blue"), start=0, seed=0):
    """Episodes of four actions and an outcome, whose advice depends on all that went before."""
    events = []
    for number in range(start, start + count):
        chance = random.Random(f"{seed}/{number}")
        turn, team = divmod(number, len(teams))
        episode, step = divmod(turn, 5)
        fields = {
            "id": f"e{number}",
            "time": datetime(2024, 1, 1, tzinfo=UTC) + timedelta(minutes=number),
            "team": teams[team],
            "commander": ("ana", "ben")[episode % 2],
            "episode": f"task {episode}",
        }
        if step == 4:
            events.append(Outcome(**fields, score=float(chance.randrange(3))))
        else:
            events.append(Action(**fields, action=STEPS[step + chance.randrange(2)]))
    return events


def by_team(messages):
    teams = defaultdict(list)
    for message in messages:
        teams[message.team].append(msgspec.json.encode(message))
    return dict(teams)


def replayed(events):
    engine = Engine()
    return by_team(
        message for event in events for message in engine.team(event.team).step(event).messages
    )


def published(kafka):
    return by_team(stored_messages(kafka, find_topics(kafka).recommendations))


def rejects(kafka):
    return list(stored_messages(kafka, find_topics(kafka).rejected))


def records(kafka, topic):
    with Archive(kafka) as archive:
        return [
            record
            for partition in topic.partitions
            for record in archive.read(partition, archive.start(partition), archive.end(partition))
        ]


def send_raw(kafka, partition, *values, key=None, **options):
    with open_producer(kafka, **options) as producer:
        for value in values:
            producer.send(partition.topic, value, key, partition=partition.partition).get(60)


def delete_records(kafka, topic, before=None):
    """Do what retention does."""
    with Archive(kafka) as archive, open_admin(kafka) as admin:
        admin.delete_records(before or archive.ends(topic.partitions))


def await_idle(kafka, *workers):
    """Wait until all input has passed through both stages."""
    topics = find_topics(kafka)

    def idle(archive, partitions):
        for worker in workers:
            assert worker.process.poll() is None, worker.log
        ends = {p: end for p, end in archive.ends(partitions).items() if end}
        found = read_checkpoints(archive, topics, partitions)
        return all(p in found and found[p].offset >= end for p, end in ends.items())

    with Archive(kafka) as archive:
        inputs = topics.documents.partitions + topics.actions.partitions
        for partitions in (inputs, topics.journal.partitions):
            until(lambda ps=partitions: idle(archive, ps), "the daemon to catch up", pause=0.5)
