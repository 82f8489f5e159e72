"""`pds-stream run`."""

from pathlib import Path
from typing import Any

import click

from pds_stream.cli.kafka import kafka_options, stop_on_signal
from pds_stream.cli.options import config_option
from pds_stream.settings.configuration import load_configuration


@click.command("run")
@kafka_options
@config_option
@click.option("--partitions", type=int, help="For topics that have to be created.  [default: 6]")
@click.option(
    "--stage",
    type=click.Choice(["both", "reading", "learning"]),
    help="Run one stage alone, to scale it apart.  [default: both]",
)
@click.option("--parsers", type=int, help="Processes that parse reports.  [default: 2]")
@click.option("--metrics-port", type=int, help="Serve /metrics and /health on this port.")
@click.option("--metrics-host", help="The address to serve them on.  [default: 127.0.0.1]")
@click.option("--accept-loss", is_flag=True, help="Go on although data is deleted or damaged.")
def command(
    bootstrap: str | None,
    prefix: str | None,
    config: Path | None,
    partitions: int | None,
    accept_loss: bool,
    **daemon: Any,
) -> None:
    """Run the daemon on Kafka. Start more with the same prefix to share the load."""
    stop = stop_on_signal()

    from pds_stream.stream.daemon import run_worker
    from pds_stream.stream.logs import start_logging

    kafka = {"bootstrap": bootstrap, "prefix": prefix, "partitions": partitions}
    configuration = load_configuration(config, kafka=kafka, daemon=daemon)
    start_logging(configuration.daemon)
    run_worker(configuration, stop, accept_loss)
