"""A million mixed events through the running product: does its memory level off, within 2 GB?

python -m benchmarks.soak                    one worker on a real Kafka
python -m benchmarks.soak --through replay   one `replay --json -`, fed by a pipe
python -m benchmarks.soak --teams 1          one team, whose windows then all fill

Settings are the defaults. Memory and CPU time are summed over the product's processes, which
leaves out the broker and the sender. It fails on any reject, on a peak over 2 GB, and if the last
fifth of the run raises the peak by more than 5%.
"""

import argparse
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice

import msgspec

from benchmarks.processes import COMMAND, Watch
from benchmarks.traffic import Room, traffic
from pds_stream.records.events import Event
from pds_stream.records.messages import Message
from pds_stream.settings.daemon import DaemonSettings
from pds_stream.settings.kafka import KafkaSettings
from pds_stream.stream.publisher import Publisher
from pds_stream.stream.subscriber import follow_messages
from tests.broker import PATIENCE, Broker, Worker, until

# The first is busy enough to fill its window of 500,000 ids.
TEAMS = {"national": 0.7, "north": 0.1, "south": 0.1, "islands": 0.1}
LIMIT_MEGABYTES = 2_000
FLAT = 1.05
# So few are on their way that feedback names advice which the team still remembers.
_BATCH, _IN_FLIGHT = 500, 2_000

Product = tuple[subprocess.Popen, Callable[[list[dict]], None], Iterator[Message]]


@contextmanager
def daemon() -> Iterator[Product]:
    defaults, stop = DaemonSettings(), threading.Event()
    with Broker(heap="1g") as broker:
        kafka = broker.settings(partitions=KafkaSettings().partitions)
        batches = follow_messages(kafka, {}, stop, rejects=True)
        next(batches)
        worker = Worker(
            kafka, DAEMON_PARSERS=defaults.parsers, DAEMON_SESSION_SECONDS=defaults.session_seconds
        )
        try:
            with Publisher(kafka) as publisher:

                def send(events: list[dict]) -> None:
                    for event in msgspec.convert(events, list[Event]):
                        publisher.send(event)

                yield worker.process, send, (each.value for batch in batches for each in batch)
        finally:
            stop.set()
            worker.kill()
            if saved := [(s["bytes"] / 1e6, s["seconds"]) for s in worker.lines("saved snapshots")]:
                print("The largest snapshot: {:.0f} MB, saved in {} s.".format(*max(saved)))


@contextmanager
def replay() -> Iterator[Product]:
    command = [*COMMAND, "replay", "--json", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def send(events: list[dict]) -> None:
            process.stdin.write(msgspec.json.Encoder().encode_lines(events))
            process.stdin.flush()

        yield process, send, map(msgspec.json.Decoder(Message).decode, process.stdout)
        process.stdin.close()
        process.wait()


class Listener:
    """Counts messages, hands advice back to the rooms, and notes how far each team has got."""

    def __init__(self, rooms: dict[str, Room], messages: Iterator[Message]) -> None:
        self.counts: Counter[str] = Counter()
        self.reached = dict.fromkeys(rooms, 0)
        threading.Thread(target=self._listen, args=(rooms, messages), daemon=True).start()

    def _listen(self, rooms: dict[str, Room], messages: Iterator[Message]) -> None:
        for message in messages:
            self.counts[message.type] += 1
            if message.type == "recommendation":
                self.reached[message.team] = int(message.cause)
                if message.commander:
                    rooms[message.team].advice.append((message.commander, message.id))


def soak(product: Product, total: int, teams: int) -> tuple[list[float], Counter[str]]:
    """Prints each tenth as it ends. Gives their peaks of memory, and the count of each message."""
    process, send, messages = product
    rooms = {team: Room(team) for team in islice(TEAMS, teams)}
    events = traffic(list(rooms.values()), [TEAMS[team] for team in rooms])
    listener, watch = Listener(rooms, messages), Watch(process.pid, pause=0.25)

    def wait_for(number: int) -> None:
        def reached() -> bool:
            assert process.poll() is None, "the product has stopped"
            return min(listener.reached.values()) >= number

        until(reached, f"event {number:,}", 2 * PATIENCE, pause=0.02)

    print(f"{'events':>10}{'peak MB':>9}{'ms an event':>13}{'CPU ms':>8}")
    peaks, sent, tenth = [], 0, total // 10
    for end in range(tenth, total + 1, tenth):
        started, cpu = time.monotonic(), watch.cpu_seconds()
        while sent < end:
            send(batch := list(islice(events, min(_BATCH, end - sent))))
            sent += len(batch)
            wait_for(sent - _IN_FLIGHT)
        peaks.append(watch.peak())
        seconds, cpu = time.monotonic() - started, watch.cpu_seconds() - cpu
        costs = f"{1e3 * seconds / tenth:13.2f}{1e3 * cpu / tenth:8.2f}"
        print(f"{end:10,}{peaks[-1]:9,.0f}{costs}", flush=True)
    send(list(islice(events, _IN_FLIGHT)))  # Not every event is answered, so later ones tell.
    wait_for(sent)
    return peaks, listener.counts


def faults(peaks: list[float], rejected: int) -> list[str]:
    rise = max(peaks) / max(peaks[:-2])
    checks = {
        f"{rejected:,} events were rejected.": rejected > 0,
        f"The peak is over {LIMIT_MEGABYTES:,} MB.": max(peaks) > LIMIT_MEGABYTES,
        f"The last fifth raised the peak by {rise - 1:.0%}.": rise > FLAT,
    }
    return [fault for fault, found in checks.items() if found]


def main() -> None:
    products = {product.__name__: product for product in (daemon, replay)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--through", choices=products, default="daemon")
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--teams", type=int, choices=range(1, len(TEAMS) + 1), default=len(TEAMS))
    options = parser.parse_args()
    with products[options.through]() as product:
        peaks, counts = soak(product, options.events, options.teams)
    print("Messages:", ", ".join(f"{number:,} {kind}" for kind, number in sorted(counts.items())))
    if found := faults(peaks, counts["rejected"]):
        sys.exit(" ".join(found))
    print(f"Flat, at {max(peaks):,.0f} MB.")


if __name__ == "__main__":
    main()
