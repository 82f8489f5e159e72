"""`pds-stream replay`."""

import gc
import sys
from datetime import datetime
from pathlib import Path
from typing import Any

import click
import msgspec

from pds_stream.cli.account import describe
from pds_stream.cli.inputs import input_options, open_inputs
from pds_stream.cli.options import Moment, config_option, json_option, speed_option
from pds_stream.cli.progress import Progress
from pds_stream.formats.inputs import Item, time_of
from pds_stream.records.events import Action, Observation, Query
from pds_stream.settings.configuration import load_settings
from pds_stream.timelines import notices_of

_OBJECTS_A_SWEEP = 20_000  # Imports and events make few cycles, so frequent sweeps find nothing.


@click.command("replay")
@input_options
@click.option("--until", type=Moment(), help="Stop at this time, such as 2013-11-10T06:00Z.")
@speed_option
@json_option
@config_option
def command(
    sources: tuple[str, ...],
    until: datetime | None,
    speed: float | None,
    as_json: bool,
    config: Path | None,
    **flags: Any,
) -> None:
    """Run a timeline with no broker. `haiyan` names the bundled one."""
    gc.set_threshold(_OBJECTS_A_SWEEP)
    from pds_stream.cli.playback import play
    from pds_stream.cli.summary import Tally, beliefs
    from pds_stream.engine import Engine

    engine = Engine(load_settings(config))
    items = open_inputs(sources, engine.settings, **flags)
    notices = notices_of(sources)
    for notice in notices:
        click.echo(click.wrap_text(notice, width=100) + "\n", err=as_json)
    tally, progress, encoder = Tally(), Progress(), msgspec.json.Encoder()
    progress.show("reading")
    live = speed is not None or "-" in sources or sys.stdout.isatty()
    for item, step in play(engine, items, until, speed):
        tally.count(item, step)
        if step.messages:
            progress.clear()
            if as_json:
                sys.stdout.buffer.write(encoder.encode_lines(step.messages))
            else:
                for message in step.messages:
                    click.echo(describe(message, _occasion(item)) + "\n")
            if live:
                sys.stdout.flush()
        progress.advance(time_of(item))
    progress.clear()
    sys.stdout.flush()
    if not as_json:
        click.echo("\n".join(beliefs(engine)))
    click.echo("\n".join([*tally.lines(engine), f"Took {progress.seconds:.1f} s."]), err=as_json)
    if notices and not as_json:
        click.echo("This was a reconstruction, not a record: see the notice at the top.")


def _occasion(item: Item) -> str | None:
    match item:
        case Action():
            return f"{item.action} → {item.target}" if item.target else item.action
        case Observation():
            return "an observation"
        case Query():
            return "the question"
    return None
