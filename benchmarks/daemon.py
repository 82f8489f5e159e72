"""The daemon on a real broker: throughput beside `replay`, delay, recovery, and 100 teams.

python -m benchmarks.daemon [throughput] [recovery] [teams]

The broker, the worker and the producer share this machine. Needs PDS_DATA.
"""

import math
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import psutil
from msgspec.structs import replace

from pds_stream.formats.inputs import InputOptions, read_events
from pds_stream.records.events import Document, Observation
from pds_stream.settings.daemon import DaemonSettings
from pds_stream.settings.kafka import KafkaSettings
from pds_stream.stream.publisher import Publisher, publish
from pds_stream.stream.subscriber import follow_messages
from pds_stream.stream.topics import find_topics
from tests.broker import Broker, Worker, address, until
from tests.stream.helpers import decisions, records

COMMAND = [sys.executable, "-m", "pds_stream"]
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
        subprocess.run(
            [*COMMAND, "feed", file, *address(self.kafka)], check=True, capture_output=True
        )


def load(source, teams):
    events = list(read_events([str(source)], InputOptions()))
    return [replace(event, team=team) for team in teams for event in events]


def save(path, events):
    path.write_bytes(msgspec.json.Encoder().encode_lines(events))
    return path


def time_replay(*files):
    started = time.monotonic()
    subprocess.run([*COMMAND, "replay", "--json", *files], check=True, capture_output=True)
    return time.monotonic() - started


def throughput(broker, folder):
    recorded = Path(os.environ["PDS_DATA"]) / "haiyan" / "recorded.jsonl"
    first, rest = load(recorded, ["a"]), load(recorded, ["b", "c", "d"])
    replay_cold = time_replay(save(folder / "first.jsonl", first))
    replay_warm = time_replay(save(folder / "all.jsonl", first + rest)) - replay_cold
    save(folder / "rest.jsonl", rest)
    site = Deployment(broker)
    started = time.monotonic()
    with site.worker() as worker:
        site.feed(folder / "first.jsonl")
        cold = site.drain("a") - started
        started, cpu = time.monotonic(), cpu_seconds(worker)
        site.feed(folder / "rest.jsonl")
        warm, cpu = site.drain("bcd") - started, cpu_seconds(worker) - cpu
        rate = len(rest) / warm
        delays = measure_delays(site, load(recorded, ["e", "f"]), rate / 2)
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


def cpu_seconds(worker):
    processes = [psutil.Process(worker.process.pid), *worker.children()]
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def restart(site, teams):
    """Seconds from starting a worker with no disk to an answer for every team."""
    started = time.monotonic()
    with site.worker() as worker:
        seconds = site.drain(teams) - started
        worker.stop()
    return seconds


def recovery(broker, _folder):
    print(f"{'journal entries':>16}{'snapshot kB':>13}{'restart s':>11}{'first pass s':>14}")
    site, sent = Deployment(broker), 0
    for length in (10, 2_000, 20_000):
        publish(site.kafka, decisions(length - sent, ["red"], sent))
        sent, started = length, time.monotonic()
        with site.worker() as worker:
            seconds = site.drain(["red"]) - started
            worker.stop()
        state = worker.lines("saved snapshots")[-1]["bytes"]
        print(f"{length:16,}{state / 1000:13,.0f}{restart(site, ['red']):11.1f}{seconds:14.1f}")
    site.stop.set()


def teams(broker, _folder):
    site, names = Deployment(broker), [f"team {number}" for number in range(100)]
    events, peak = load("haiyan", names), [0]
    publish(site.kafka, events)

    def watch(worker):
        while worker.process.poll() is None:
            with suppress(psutil.Error):
                parent = psutil.Process(worker.process.pid)
                peak.append(sum(p.memory_info().rss for p in [parent, *parent.children()]))
            time.sleep(0.5)

    with site.worker() as worker:
        threading.Thread(target=watch, args=(worker,), daemon=True).start()
        site.drain(names)
        worker.stop()
    print(
        f"100 teams, each with the Haiyan timeline ({len(events):,} events): "
        f"peak {max(peak) / 1e6:,.0f} MB "
        f"over all the worker's processes (limit 2,000); restart {restart(site, names):.1f} s"
    )
    site.stop.set()


def main():
    parts = {part.__name__: part for part in (throughput, recovery, teams)}
    with Broker(heap="1g") as broker, tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](broker, Path(folder))
            print(flush=True)


if __name__ == "__main__":
    main()
