"""`pds-stream token`."""

from pathlib import Path

import click

from pds_stream.cli.options import data_option


@click.command("token")
@click.argument("team")
@data_option
@click.option("--revoke", is_flag=True, help="End all of the team's tokens.")
def command(team: str, data: Path, revoke: bool) -> None:
    """Print a new token for one team's console and API.

    It is shown only this once. From the first token on, every request needs one.
    """
    from pds_stream.console.tokens import Tokens

    if not team.strip():
        raise click.BadParameter("a team needs a name, such as `default`.", param_hint="TEAM")
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    tokens = Tokens(data)
    click.echo(f"Tokens revoked: {tokens.revoke(team)}" if revoke else tokens.create(team))
