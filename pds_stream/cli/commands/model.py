"""`pds-stream model`."""

import json

import click
import msgspec

from pds_stream.cli.kafka import configured, team_option
from pds_stream.settings.configuration import Configuration


@click.command("model")
@click.argument("commander")
@configured
@team_option
def command(config: Configuration, commander: str, team: str) -> None:
    """Print, as JSON, what the daemon has learned of one commander."""
    from pds_stream.stream.history import load_team

    model = load_team(config.kafka, team).advisor.export(commander)
    click.echo(json.dumps(msgspec.to_builtins(model), indent=2))
