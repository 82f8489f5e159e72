"""Each view's time with a tenth and all of the reports stored, and beside stalled browsers."""

import random
import socket
import statistics
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import click

from benchmarks.processes import Watch
from tests.broker import until
from tests.console.server import Console

TOWNS = ["Ormoc", "Guiuan", "Palo", "Baybay", "Tacloban", "Dulag", "Tanauan", "Basey", "Bogo"]
FORMS = [
    "{n} people were killed in {town}.",
    "{town} reports {n} injured.",
    "The road to {town} is blocked near post {n}.",
    "Convoy {n} has left for {town}.",
]
START = datetime(2013, 11, 8, tzinfo=UTC)
VIEWS = {
    "overview": {},
    "now": {"commander": "ops", "episode": "e1"},
    "situation": {},
    "figure": {"measure": "dead", "incident": "storm"},
    "report": {"id": "r1"},
    "ask": {"text": "How many people died in Ormoc?"},
    "model": {"commander": "ops"},
    "styles": {},
    "briefing": {},
    "land": {"west": 116, "south": 4, "east": 128, "north": 20},
}


def events(start, stop):
    """Reports, and a decision after every fifth, so that decisions pile up as well."""
    for number in range(start, stop):
        chance, moment = random.Random(number), (START + timedelta(minutes=number)).isoformat()
        town, source = chance.choice(TOWNS), f"Office {chance.randrange(40)}"
        text = chance.choice(FORMS).format(n=chance.randrange(2, 900), town=town)
        about = {"id": f"r{number}", "text": text, "source": source, "incident": "storm"}
        yield {"type": "document", "time": moment, **about}
        if number % 5 == 0:
            action = chance.choice(["survey", "airlift", "sealift"])
            step = {"commander": "ops", "episode": f"e{number // 30}", "action": action}
            yield {"type": "action", "time": moment, "target": town, **step}


def milliseconds(work, prepare=lambda: None):
    times = []
    for _ in range(15):
        prepare()
        started = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def look(console, view, query):
    console.http.get(f"/api/{view}", params=query).raise_for_status()


def time_views(console):
    """Styles are kept until the next decision, so they are timed just after one as well."""

    def decide():
        console.feed(
            {
                "type": "action",
                "commander": "ops",
                "episode": "e0",
                "action": "survey",
                "time": START.isoformat(),
            }
        )

    [spot, *_] = console.get("situation")["spots"]
    views = VIEWS | {"figure": VIEWS["figure"] | {"place": spot["place"]["id"]}}
    times = {view: milliseconds(partial(look, console, view, q)) for view, q in views.items()}
    return times | {"new styles": milliseconds(partial(look, console, "styles", {}), decide)}


def store(console, start, stop):
    for first in range(start, stop, 10_000):
        console.post(*events(first, min(stop, first + 10_000))).raise_for_status()
    until(lambda: not console.get("overview")["backlog"], "the reports", seconds=3_600, pause=2)


@click.command()
@click.option("--reports", default=30_000, show_default=True)
def main(reports):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        console = Console(Path(folder))
        stack.callback(console.kill)
        watch = Watch(console.process.pid)
        store(console, 0, reports // 10)
        small, small_peak = time_views(console), watch.peak()
        store(console, reports // 10, reports)
        large, large_peak = time_views(console), watch.peak()
        for _ in range(20):  # Each asks for every message, and reads none.
            stalled = stack.enter_context(socket.create_connection(("127.0.0.1", console.port)))
            stalled.sendall(b"GET /api/stream?after=0 HTTP/1.1\r\nHost: localhost\r\n\r\n")
        time.sleep(5)
        beside, last_peak = time_views(console), watch.peak()
    print(f"{'median ms':12}{reports // 10:>10,}{reports:>10,}{'ratio':>8}{'20 stalled':>12}")
    for view in small:
        ratio = large[view] / small[view]
        print(f"{view:12}{small[view]:10.1f}{large[view]:10.1f}{ratio:8.2f}{beside[view]:12.1f}")
    print(f"{'peak MB':12}{small_peak:10.0f}{large_peak:10.0f}{last_peak:20.0f}")


if __name__ == "__main__":
    main()
