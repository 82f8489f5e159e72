"""What the commands that talk to Kafka have in common."""

import functools
import signal
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import msgspec

from pds_stream.cli.account import describe
from pds_stream.cli.options import config_option
from pds_stream.records.events import DEFAULT_TEAM
from pds_stream.records.messages import Message
from pds_stream.settings.configuration import load_configuration

team_option = click.option("--team", default=DEFAULT_TEAM, show_default=True, help="The team.")


def kafka_options[Command: Callable[..., Any]](command: Command) -> Command:
    """Add `bootstrap` and `prefix`. Each is None unless given, to let the configuration speak."""
    bootstrap = click.option(
        "--bootstrap", metavar="HOST:PORT", help="Kafka's address.  [default: 127.0.0.1:9092]"
    )
    prefix = click.option("--prefix", help="Names the topics and groups.  [default: pds]")
    return bootstrap(prefix(command))


def configured(command: Callable[..., None]) -> Callable[..., None]:
    """Add --config, --bootstrap and --prefix, and pass the Configuration that they make."""

    @kafka_options
    @config_option
    @functools.wraps(command)
    def run(config: Path | None, bootstrap: str | None, prefix: str | None, **rest: Any) -> None:
        kafka = {"bootstrap": bootstrap, "prefix": prefix}
        command(load_configuration(config, kafka=kafka), **rest)

    return run


def show(message: Message, as_json: bool) -> None:
    click.echo(msgspec.json.encode(message) if as_json else describe(message) + "\n")


def stop_on_signal() -> threading.Event:
    """An event that SIGTERM or Ctrl-C sets."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        # From a thread, as the signal may interrupt this one while it holds the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    return stop
