"""`pds-stream feed`."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from msgspec.structs import replace

from pds_stream.cli.account import describe
from pds_stream.cli.inputs import input_options, open_inputs, reader_options
from pds_stream.cli.kafka import configured, stop_on_signal
from pds_stream.cli.options import speed_option
from pds_stream.cli.pacing import paced
from pds_stream.cli.terminal import plain
from pds_stream.formats.options import Item
from pds_stream.records.events import EPOCH, Reconfiguration
from pds_stream.records.messages import Rejected
from pds_stream.settings.configuration import Configuration
from pds_stream.settings.kafka import KafkaSettings

if TYPE_CHECKING:
    from pds_stream.formats.live.follower import Follower
    from pds_stream.stream.publisher import Publisher

_REJECTS_SHOWN = 10
_RETRY_SECONDS = 2
_LOOK_AHEAD = 1_000


@click.command("feed")
@input_options
@configured
@speed_option
@click.option(
    "--unordered", is_flag=True, help="Spread reports over all workers, in no promised order."
)
@click.option("--follow", is_flag=True, help="Keep sending what is new in files, folders or URLs.")
@click.option(
    "--cursor",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where --follow keeps its place.  [default: in your state folder]",
)
@click.option(
    "--interval",
    type=click.FloatRange(min=1),
    default=60,
    show_default=True,
    help="Seconds between visits to a URL.",
)
def command(
    config: Configuration,
    sources: tuple[str, ...],
    speed: float | None,
    unordered: bool,
    follow: bool,
    cursor: Path | None,
    interval: float,
    **flags: Any,
) -> None:
    """Publish the events in files, or `haiyan`, to the daemon."""
    from pds_stream.formats.inputs import time_of
    from pds_stream.formats.live.follower import Follower, default_cursor
    from pds_stream.stream.publisher import Publisher

    if follow and speed:
        raise click.UsageError("--speed paces a finished timeline, so it cannot go with --follow.")
    kafka, feeder = config.kafka, _Feeder(ordered=not unordered)
    if follow:
        cursor = cursor or default_cursor(sources, f"{kafka.bootstrap} {kafka.prefix}")
        options = reader_options(config.settings, **flags)
        with Follower(sources, options, cursor, _say, interval) as follower:
            feeder.follow(kafka, follower)
    else:
        items = open_inputs(sources, config.settings, **flags)
        if all(Path(source).is_file() for source in sources):  # A pipe cannot be waited for.
            head = list(islice(items, _LOOK_AHEAD))
            feeder.dated = any(item.time != EPOCH for item in head)
            items = chain(head, items)
        with Publisher(kafka) as publisher:
            feeder.send(publisher, paced(items, speed, time_of))
    rejected = feeder.counts.pop("rejected", 0)
    where = " (see `pds-stream rejects`)" if rejected else ""
    _say(f"Events sent: {feeder.counts.total():,}. Rejected: {rejected:,}{where}.")


class _Feeder:
    """In a `dated` timeline, today's date on an undated first event would make the rest stale."""

    def __init__(self, ordered: bool) -> None:
        self.dated = False
        self.counts: Counter[str] = Counter()
        self._ordered = ordered

    def send(self, publisher: Publisher, items: Iterable[Item]) -> None:
        for item in items:
            if isinstance(item, Reconfiguration):
                _say("Left out a change of settings: the daemon's own apply.")
                continue
            if item.time == EPOCH and not self.dated and not isinstance(item, Rejected):
                item = replace(item, time=None)  # Nothing dated it, so the daemon will, on entry.
            publisher.send(item, self._ordered)
            self.counts[item.type] += 1
            if isinstance(item, Rejected) and self.counts["rejected"] <= _REJECTS_SHOWN:
                click.echo(describe(item), err=True)
        publisher.flush()

    def follow(self, kafka: KafkaSettings, follower: Follower) -> None:
        from pds_stream.stream.connection import Unreachable
        from pds_stream.stream.publisher import Publisher

        stop = stop_on_signal()
        while not stop.is_set():
            try:
                with Publisher(kafka) as publisher:
                    _say("Following. Ctrl-C ends.")
                    follower.run(partial(self.send, publisher), stop)
            except Unreachable as error:
                _say(f"Retrying: {error}")
                stop.wait(_RETRY_SECONDS)


def _say(line: str) -> None:
    click.echo(plain(line), err=True)
