"""`pds-stream record`."""

import shutil
import tempfile
from pathlib import Path

import click
import msgspec

from pds_stream.cli.kafka import configured, team_option
from pds_stream.settings.configuration import Configuration


@click.command("record")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True), default="-")
@configured
@team_option
@click.option("--partial", is_flag=True, help="Save what is left if retention took the start.")
def command(config: Configuration, file: str, team: str, partial: bool) -> None:
    """Save a team's journal as a timeline. Its replay gives the messages that the daemon gave."""
    from pds_stream.stream.history import read_timeline

    if file != "-" and Path(file).exists():
        raise click.BadParameter(f"{file} exists already", param_hint="FILE")
    # Nothing is written until all is read, so that half a timeline never passes for a whole one.
    with tempfile.TemporaryFile() as lines:
        count = 0
        for event in read_timeline(config.kafka, team, partial):
            lines.write(msgspec.json.encode(event) + b"\n")
            count += 1
        lines.seek(0)
        with click.open_file(file, "wb") as output:
            shutil.copyfileobj(lines, output)
    click.echo(f"Events saved: {count:,}.", err=True)
