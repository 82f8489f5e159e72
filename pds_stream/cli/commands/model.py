"""`pds-stream model`."""

import json

import click
import msgspec

from pds_stream.cli.kafka import configured, team_option
from pds_stream.errors import PdsError
from pds_stream.settings.configuration import Configuration


@click.command("model")
@click.argument("commander")
@configured
@team_option
def command(config: Configuration, commander: str, team: str) -> None:
    """Print, as JSON, what the daemon has learned of one commander: habits and rewards."""
    from pds_stream.stream.history import load_team

    advisor = load_team(config.kafka, team).advisor
    profile = advisor.export(commander)
    if not profile.decisions and not profile.open_episodes:
        raise PdsError(f"Team {team!r} holds nothing about a commander {commander!r}.")
    transitions = [
        {"state": state, "next_state": next_state, **facts}
        for state, next_state, facts in advisor.rewards.graph(commander).edges(data=True)
    ]
    click.echo(json.dumps(msgspec.to_builtins(profile) | {"transitions": transitions}, indent=2))
