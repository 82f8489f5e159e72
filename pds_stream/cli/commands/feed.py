"""`pds-stream feed`."""

from collections import Counter
from typing import Any

import click

from pds_stream.cli.account import describe
from pds_stream.cli.inputs import input_options, open_inputs
from pds_stream.cli.kafka import configured
from pds_stream.cli.options import speed_option
from pds_stream.cli.pacing import paced
from pds_stream.formats.inputs import time_of
from pds_stream.records.events import Reconfiguration
from pds_stream.records.messages import Rejected
from pds_stream.settings.configuration import Configuration

_REJECTS_SHOWN = 10


@click.command("feed")
@input_options
@configured
@speed_option
@click.option(
    "--unordered", is_flag=True, help="Spread reports over all workers, in no promised order."
)
def command(
    config: Configuration,
    sources: tuple[str, ...],
    speed: float | None,
    unordered: bool,
    **flags: Any,
) -> None:
    """Publish the events in files, or `haiyan`, to the daemon."""
    from pds_stream.stream.client import Publisher

    items = open_inputs(sources, config.settings, **flags)
    counts: Counter[str] = Counter()
    with Publisher(config.kafka) as publisher:
        for item in paced(items, speed, time_of):
            if isinstance(item, Reconfiguration):
                click.echo("Left out a change of settings: the daemon's own apply.", err=True)
                continue
            publisher.send(item, ordered=not unordered)
            counts[item.type] += 1
            if isinstance(item, Rejected) and counts["rejected"] <= _REJECTS_SHOWN:
                click.echo(describe(item), err=True)
    rejected = counts.pop("rejected", 0)
    where = " (see `pds-stream rejects`)" if rejected else ""
    click.echo(f"Events sent: {counts.total():,}. Rejected: {rejected:,}{where}.", err=True)
