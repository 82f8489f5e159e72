"""The daemon on a real broker: throughput beside `replay`, delay, growth, recovery, and 100 teams.

python -m benchmarks.daemon [throughput] [growth] [recovery] [teams] [--share 0.1]

The broker, the worker and the producer share this machine. Needs PDS_DATA.
"""

import argparse
import math
import statistics
import tempfile
import threading
import time
import uuid
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from benchmarks.processes import COMMAND, Watch, measure, tenfold
from benchmarks.samples import data, save
from benchmarks.traffic import Room, traffic
from pds_stream.formats.inputs import InputOptions, read_events
from pds_stream.records.events import Document, Event, Observation
from pds_stream.settings.daemon import DaemonSettings
from pds_stream.settings.kafka import KafkaSettings
from pds_stream.stream.publisher import Publisher, publish
from pds_stream.stream.subscriber import follow_messages
from pds_stream.stream.topics import find_topics
from tests.broker import Broker, Worker, address, until
from tests.stream.helpers import decisions, records

DAY = 86_400


class Deployment:
    """Topics with the default settings, and the time at which each event was first answered."""

    def __init__(self, broker):
        self.kafka = broker.settings(partitions=KafkaSettings().partitions)
        self.answered = {}
        self.stop = threading.Event()
        batches = follow_messages(self.kafka, {}, self.stop)
        next(batches)
        threading.Thread(target=self._listen, args=(batches,), daemon=True).start()

    def _listen(self, batches):
        for batch in batches:
            for placed in batch:
                self.answered.setdefault((placed.value.team, placed.value.cause), time.monotonic())

    @contextmanager
    def worker(self, **variables):
        defaults = {"DAEMON_PARSERS": DaemonSettings().parsers}
        worker = Worker(self.kafka, **defaults | variables)
        try:
            yield worker
        finally:
            worker.kill()

    def drain(self, teams):
        """The time at which all that was sent to these teams had been processed."""
        id_ = uuid.uuid4().hex
        probe = {"id": id_, "commander": "probe", "episode": "probe", "context": {}}
        publish(self.kafka, [Observation(team=team, **probe) for team in teams])
        until(lambda: all((team, id_) in self.answered for team in teams), seconds=1800)
        return max(self.answered[team, id_] for team in teams)

    def feed(self, file):
        measure([*COMMAND, "feed", file, *address(self.kafka)])


def load(source, teams, share=1):
    events = list(read_events([str(source)], InputOptions()))
    del events[round(share * len(events)) :]
    return [replace(event, team=team) for team in teams for event in events]


def time_replay(file):
    return measure([*COMMAND, "replay", "--json", file]).seconds


def throughput(broker, folder, share):
    recorded = data("haiyan/recorded.jsonl")
    first, rest = load(recorded, "a", share), load(recorded, "bcd", share)
    replay_cold = time_replay(save(folder / "first.jsonl", first))
    replay_warm = time_replay(save(folder / "all.jsonl", first + rest)) - replay_cold
    save(folder / "rest.jsonl", rest)
    site = Deployment(broker)
    started = time.monotonic()
    with site.worker() as worker:
        site.feed(folder / "first.jsonl")
        cold = site.drain("a") - started
        watch = Watch(worker.process.pid)
        started, cpu = time.monotonic(), watch.cpu_seconds()
        site.feed(folder / "rest.jsonl")
        warm, cpu = site.drain("bcd") - started, watch.cpu_seconds() - cpu
        rate = len(rest) / warm
        delays = measure_delays(site, load(recorded, "ef", share), rate / 2)
    site.stop.set()

    print(f"{'events a second':34}{'Kafka':>8}{'replay':>8}{'ratio':>7}")
    for name, count, ours, theirs in [
        ("from process start", len(first), cold, replay_cold),
        ("once started", len(rest), warm, replay_warm),
    ]:
        label = f"{count:,} events, {name}"
        print(f"{label:34}{count / ours:8.0f}{count / theirs:8.0f}{theirs / ours:7.2f}")
    percentiles = statistics.quantiles(delays, n=100, method="inclusive")
    print(
        f"delay at {rate / 2:.0f} events a second, over {len(delays)} answered events: "
        f"median {percentiles[49] * 1000:.0f} ms, 99th percentile {percentiles[98] * 1000:.0f} ms"
    )
    size(site, [e for e in first if isinstance(e, Document)], rate, cpu / len(rest))


def measure_delays(site, events, rate):
    """From when each event was due to be sent, so that a slow sender hides nothing."""
    due = {}
    with Publisher(site.kafka) as publisher:
        started = time.monotonic()
        for number, event in enumerate(events):
            due[event.team, event.id] = moment = started + number / rate
            time.sleep(max(0, moment - time.monotonic()))
            publisher.send(event)
    site.drain({event.team for event in events})
    return [site.answered[key] - moment for key, moment in due.items() if key in site.answered]


def size(site, reports, rate, cpu):
    topics = find_topics(site.kafka)
    stored = [
        records(site.kafka, t) for t in (topics.actions, topics.journal, topics.recommendations)
    ]
    each = sum(len(record.value) for topic in stored for record in topic) / len(stored[0])
    words = statistics.mean(len(report.text.split()) for report in reports)
    peak = 10 * 1e6 / DAY
    print(
        f"a million such reports a day ({words:.0f} words each), peaking at ten times the mean "
        f"({peak:.0f} a second): {peak * cpu:.2f} cores; {math.ceil(peak / (rate / 2))} worker(s) "
        f"at half load, and a spare; "
        f"{each * 1e6 * 30 / 1e9:.0f} GB a replica for 30 days, uncompressed"
    )


def growth(broker, _folder, share):
    """Each size of mixed events goes to a new team. The first run only warms the worker."""
    site, seconds = Deployment(broker), []
    sizes = [0, round(share * 1_000), round(share * 10_000)]
    with site.worker() as worker:
        watch = Watch(worker.process.pid)
        for team, count in zip("abcd", [sizes[1], *sizes], strict=True):
            events = msgspec.convert(list(islice(traffic([Room(team)]), count)), list[Event])
            started = time.monotonic()
            publish(site.kafka, events)
            seconds.append(site.drain(team) - started)
    site.stop.set()
    print(
        f"Ten times the events ({sizes[1]:,} to {sizes[2]:,}, one team): "
        f"{tenfold(sizes, seconds[1:]):.1f} times the time, peak {watch.peak():,.0f} MB"
    )


def restart(site, teams):
    """Seconds from starting a worker with no disk to an answer for every team."""
    started = time.monotonic()
    with site.worker() as worker:
        seconds = site.drain(teams) - started
        worker.stop()
    return seconds


def recovery(broker, _folder, share):
    print(f"{'journal entries':>16}{'snapshot kB':>13}{'restart s':>11}{'first pass s':>14}")
    site, sent = Deployment(broker), 0
    for length in (10, round(share * 2_000), round(share * 20_000)):
        publish(site.kafka, decisions(length - sent, ["red"], sent))
        sent, started = length, time.monotonic()
        with site.worker() as worker:
            seconds = site.drain(["red"]) - started
            worker.stop()
        state = worker.lines("saved snapshots")[-1]["bytes"]
        print(f"{length:16,}{state / 1000:13,.0f}{restart(site, ['red']):11.1f}{seconds:14.1f}")
    site.stop.set()


def teams(broker, _folder, share):
    site, names = Deployment(broker), [f"team {number}" for number in range(round(share * 100))]
    events = load("haiyan", names)
    publish(site.kafka, events)
    with site.worker() as worker:
        watch = Watch(worker.process.pid, pause=0.5)
        site.drain(names)
        worker.stop()
    print(
        f"{len(names)} teams, each with the Haiyan timeline ({len(events):,} events): "
        f"peak {watch.peak():,.0f} MB "
        f"over all the worker's processes (limit 2,000); restart {restart(site, names):.1f} s"
    )
    site.stop.set()


def main():
    parts = {part.__name__: part for part in (throughput, growth, recovery, teams)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", choices=parts)
    parser.add_argument("--share", type=float, default=1, help="of each input's usual size")
    options = parser.parse_args()
    with Broker(heap="1g") as broker, tempfile.TemporaryDirectory() as folder:
        for name in options.parts or parts:
            parts[name](broker, Path(folder), options.share)
            print(flush=True)


if __name__ == "__main__":
    main()
