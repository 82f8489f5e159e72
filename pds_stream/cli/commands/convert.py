"""`pds-stream convert`."""

import sys
from pathlib import Path
from typing import Any

import click
import msgspec

from pds_stream.cli.inputs import input_options, open_inputs
from pds_stream.cli.options import config_option
from pds_stream.cli.outputs import Rejects, out_option, output
from pds_stream.formats.out.escaping import json_text
from pds_stream.settings.configuration import load_settings


@click.command("convert")
@input_options
@click.option(
    "--to",
    type=click.Choice(["jsonl", "xes"]),
    help="Events as JSON Lines, or episodes as XES.  [default: by --out, else jsonl]",
)
@out_option
@config_option
def command(
    sources: tuple[str, ...], to: str | None, out: Path | None, config: Path | None, **flags: Any
) -> None:
    """Print any supported file as events. What cannot be read is listed on standard error."""
    rejects = Rejects()
    events = rejects.set_aside(open_inputs(sources, load_settings(config), **flags))
    with output(out) as file:
        if to == "xes" or (not to and out and out.suffix.lower() == ".xes"):
            from pds_stream.formats.out.xes import xes_lines

            file.writelines(f"{line}\n".encode() for line in xes_lines(events))
        else:
            encode, live = msgspec.json.Encoder().encode, "-" in sources or sys.stdout.isatty()
            for event in events:
                file.write(json_text(encode(event)) + b"\n")
                if live:
                    file.flush()
        rejects.report()
