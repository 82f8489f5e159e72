"""`pds-stream check`."""

import json

import click
import msgspec

from pds_stream.cli.kafka import configured
from pds_stream.errors import PdsError
from pds_stream.settings.configuration import Configuration, changed_settings


@click.command("check")
@configured
@click.option("--offline", is_flag=True, help="Check the configuration alone.")
def command(config: Configuration, offline: bool) -> None:
    """Print the configuration in force, then try all that a worker needs."""
    in_force = {"kafka": config.kafka, "daemon": config.daemon}
    shown = msgspec.to_builtins(in_force, enc_hook=repr) | changed_settings(config.settings)
    click.echo(json.dumps(shown, indent=2))
    click.echo("The configuration is valid.", err=True)
    if offline:
        return

    from pds_stream.stream.intake import Parser
    from pds_stream.stream.readiness import worker_faults

    if faults := worker_faults(config.kafka):
        raise PdsError("\n".join(faults))
    click.echo(f"Kafka at {config.kafka.bootstrap} is ready for a worker.", err=True)
    Parser(config.settings)
    click.echo("The language model reads.", err=True)
