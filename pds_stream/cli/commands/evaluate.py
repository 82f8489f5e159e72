"""`pds-stream evaluate`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import msgspec

from pds_stream.cli.inputs import input_options, open_inputs
from pds_stream.cli.options import config_option
from pds_stream.cli.outputs import Rejects
from pds_stream.cli.progress import Progress
from pds_stream.records.events import EPOCH, Event
from pds_stream.settings.configuration import load_settings


@click.command("evaluate")
@input_options
@click.option("--json", "as_json", is_flag=True, help="Print it all as one JSON object.")
@config_option
def command(sources: tuple[str, ...], as_json: bool, config: Path | None, **flags: Any) -> None:
    """Score the advice on your own log, beside simple baselines.

    Each decision is predicted from earlier events alone, and only then learned.
    """
    from pds_stream.cli.tables import show_tables
    from pds_stream.study.evaluation import evaluate
    from pds_stream.study.evaluation_tables import evaluation_tables

    settings, rejects, progress = load_settings(config), Rejects(), Progress()

    def events() -> Iterator[Event]:
        for event in rejects.set_aside(open_inputs(sources, settings, **flags)):
            progress.advance(event.time or EPOCH)
            yield event

    try:
        evaluation = evaluate(events(), settings)
    finally:
        progress.clear()
        rejects.report()
    if as_json:
        sys.stdout.buffer.write(msgspec.json.encode(evaluation) + b"\n")
    else:
        show_tables(evaluation_tables(evaluation))
