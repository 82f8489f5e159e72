"""Seeded faults against real workers on a real broker: is anything lost or doubled?

python -m benchmarks.chaos [--faults 100] [--seed 0] [--minutes M]

The seed fixes the faults and the events. Where each fault lands depends on the machine.
"""

import argparse
import itertools
import math
import random
import signal
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import msgspec
import psutil
from kafka.errors import KafkaError
from msgspec.structs import replace

from pds_stream.errors import InvalidEvent, PdsError
from pds_stream.formats.inputs import InputOptions, read_events
from pds_stream.records.events import Document, Query
from pds_stream.records.validation import validate
from pds_stream.stream.archive import Archive
from pds_stream.stream.connection import discard, open_producer
from pds_stream.stream.history import read_timeline
from pds_stream.stream.record import origin_of
from pds_stream.stream.topics import find_topics
from tests.broker import Broker, Worker, until
from tests.stream.helpers import (
    SABOTEUR,
    await_idle,
    decisions,
    published,
    records,
    rejects,
    replayed,
)

TEAMS = ("north", "south", "east", "west")
EVENTS_A_SECOND = 8
SESSION_SECONDS = 4
# Each fault, and how often it is drawn.
FAULTS = {
    "kill_worker": 4,
    "kill_child": 4,
    "freeze_worker": 3,
    "join": 3,
    "leave": 3,
    "restart_broker": 1,
    "duplicates": 2,
    "invalid_input": 2,
    "poison": 1,
}


@dataclass
class Verdict:
    faults: Counter
    events: int
    messages: int
    problems: dict[str, int]


class Traffic(threading.Thread):
    """A careless producer: any key, either topic, and no retry after an outage."""

    def __init__(self, kafka, seed, reports):
        super().__init__(daemon=True)
        self.stop = threading.Event()
        self.extra, self.sent = [], []
        self._kafka, self._seed = kafka, seed
        self._chance = random.Random(seed)
        timeline = read_events(["haiyan"], InputOptions()) if reports else ()
        self._reports = [event for event in timeline if isinstance(event, Document | Query)]

    def run(self):
        topics, values = find_topics(self._kafka), self._values()
        partitions = topics.documents.partitions + topics.actions.partitions
        while not self.stop.is_set():
            with suppress(PdsError):
                producer = open_producer(self._kafka)
                with suppress(KafkaError):
                    while not self.stop.wait(1 / EVENTS_A_SECOND):
                        topic, number = self._chance.choice(partitions)
                        key = self._chance.choice([None, b"north", b"anything"])
                        producer.send(topic, next(values), key, partition=number).get(10)
                discard(producer)

    def _values(self):
        for number in itertools.count():
            while self.extra:
                yield self.extra.pop()
            [event] = decisions(1, TEAMS, number, self._seed)
            if self._reports and self._chance.random() < 0.3:
                report = self._reports[number // 8 % len(self._reports)]
                event = replace(report, id=event.id, team=event.team)
            self.sent.append(event)
            yield msgspec.json.encode(event)


class Cluster:
    def __init__(self, broker, seed, reports):
        self.kafka = broker.settings(partitions=3, timeout_seconds=15)
        self.traffic = Traffic(self.kafka, seed, reports)
        self.workers = []
        self._broker, self._reports = broker, reports
        self._topics = find_topics(self.kafka)
        self._chance = random.Random(seed)

    def join(self):
        if len(self.workers) == 3:
            self.leave()
        variables = {
            "DAEMON_SESSION_SECONDS": SESSION_SECONDS,
            "DAEMON_SNAPSHOT_EVENTS": 60,
            "KAFKA_TIMEOUT_SECONDS": 15,
        }
        self.workers.append(Worker(self.kafka, program=SABOTEUR, **variables))

    def leave(self):
        worker = self._remove()
        # A signal that comes before Python has started ends the process, with nothing to lose.
        assert worker.stop() in (0, -signal.SIGTERM), worker.log

    def kill_worker(self):
        self._remove().kill()

    def kill_child(self):
        children = until(lambda: [c for worker in self.workers for c in worker.children()])
        with suppress(psutil.NoSuchProcess):
            self._chance.choice(children).kill()

    def freeze_worker(self):
        """Stop a worker that has partitions until another has taken one, then wake it."""
        if len(self.workers) == 1:
            self.join()
        self.await_progress()
        sleeper = next(worker for worker in self.workers if worker.lines("took over"))
        sleeper.process.send_signal(signal.SIGSTOP)
        time.sleep(SESSION_SECONDS + 1)
        self.await_progress()
        sleeper.process.send_signal(signal.SIGCONT)

    def restart_broker(self):
        self._broker.stop(gently=self._chance.random() < 0.5)
        self._broker.start()

    def duplicates(self):
        self.traffic.extra += map(msgspec.json.encode, self._chance.choices(self.traffic.sent, k=5))

    def invalid_input(self):
        self.traffic.extra += [b"", b"\xff{", b'{"type":"action","team":"north"}', b"[]"]

    def poison(self):
        stage = self._chance.choice(["reading", "learning"] if self._reports else ["learning"])
        id_ = f"{stage}-{self._chance.choice(['dies', 'raises'])}-{len(self.traffic.sent)}"
        [event] = decisions(1, TEAMS)
        if stage == "reading":
            event = Document(team=event.team, text="Poison.")
        self.traffic.extra.append(msgspec.json.encode(replace(event, id=id_)))

    def await_progress(self):
        """Wait until the daemon publishes something, so that the next fault meets live work."""
        partitions = self._topics.recommendations.partitions
        with Archive(self.kafka) as archive:
            before = archive.ends(partitions)

            def moved():
                for worker in self.workers:
                    assert worker.process.poll() is None, worker.log
                return sum(archive.ends(partitions).values()) > sum(before.values()) + 8

            until(moved, "progress")

    def _remove(self):
        if len(self.workers) == 1:
            self.join()
        return self.workers.pop(self._chance.randrange(len(self.workers) - 1))


def run_chaos(broker, count, seed, reports=True, minutes=math.inf, say=lambda _: None):
    chance = random.Random(seed)
    plan = [*FAULTS, *chance.choices(list(FAULTS), list(FAULTS.values()), k=count)][:count]
    chance.shuffle(plan)
    cluster, done = Cluster(broker, seed, reports), Counter()
    deadline = time.monotonic() + 60 * minutes
    try:
        cluster.join()
        cluster.traffic.start()
        cluster.await_progress()
        for fault in itertools.takewhile(lambda _: time.monotonic() < deadline, plan):
            done[fault] += 1
            say(f"{done.total():3} {fault}")
            getattr(cluster, fault)()
            if chance.random() < 0.6:  # Otherwise the next fault lands on the recovery.
                cluster.await_progress()
            time.sleep(chance.random())
        until(lambda: not cluster.traffic.extra, "the last bad input to be sent")
        cluster.traffic.stop.set()
        cluster.traffic.join()
        await_idle(cluster.kafka, *cluster.workers)
    except BaseException:
        print(*(worker.log[-5000:] for worker in cluster.workers), sep="\n\n", file=sys.stderr)
        raise
    finally:
        cluster.traffic.stop.set()
        for worker in cluster.workers:
            worker.kill()
    return _judge(cluster.kafka, done)


def _judge(kafka, faults):
    """The input topics are the truth. Hold the journal to them, and the messages to its replay."""
    topics = find_topics(kafka)
    valid, bad = Counter(), Counter()
    for record in records(kafka, topics.documents) + records(kafka, topics.actions):
        try:
            id_ = validate(record.value).id
        except InvalidEvent:
            bad[origin_of(record, record.offset)] += 1
        else:
            (bad if id_.startswith(("reading-", "learning-")) else valid)[id_] += 1
    journal = [event for team in TEAMS for event in read_timeline(kafka, team)]
    expected, actual = replayed(journal), published(kafka)
    comparisons = {
        "events": (valid, Counter(event.id for event in journal)),
        "rejects": (bad, Counter(reject.cause or reject.origin for reject in rejects(kafka))),
        "messages": tuple(Counter(itertools.chain(*m.values())) for m in (expected, actual)),
    }
    problems = {
        "teams whose messages differ or are out of order": sum(
            expected[t] != actual.get(t) for t in TEAMS
        )
    }
    for name, (due, found) in comparisons.items():
        problems |= {
            f"{name} lost": (due - found).total(),
            f"{name} doubled": (found - due).total(),
        }
    return Verdict(faults, valid.total(), sum(map(len, actual.values())), problems)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--minutes", type=float, default=math.inf, help="start no fault after this")
    arguments = parser.parse_args()
    with Broker() as broker:
        verdict = run_chaos(
            broker,
            arguments.faults,
            arguments.seed,
            minutes=arguments.minutes,
            say=lambda line: print(line, flush=True),
        )
    print(f"\n{verdict.faults.total()} faults: {dict(verdict.faults)}")
    print(f"{verdict.events:,} valid events, {verdict.messages:,} messages")
    for name, count in verdict.problems.items():
        print(f"{count:6} {name}")
    return any(verdict.problems.values())


if __name__ == "__main__":
    sys.exit(main())
