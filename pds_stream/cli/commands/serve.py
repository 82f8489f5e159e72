"""`pds-stream serve`."""

import socket
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pds_stream.cli.inputs import input_options, open_inputs
from pds_stream.cli.kafka import kafka_options
from pds_stream.cli.options import Moment, config_option, data_option
from pds_stream.cli.outputs import Rejects
from pds_stream.errors import PdsError
from pds_stream.formats.inputs import time_of
from pds_stream.records.validation import zoned
from pds_stream.settings.configuration import Configuration, load_configuration
from pds_stream.settings.engine import Settings
from pds_stream.timelines import notices_of

if TYPE_CHECKING:
    from pds_stream.console.player import Player
    from pds_stream.console.station import Station

_CONNECTIONS = 1_000


@click.command("serve")
@input_options
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other needs tokens.")
@click.option("--port", type=click.IntRange(0, 65_535), default=8080, show_default=True)
@click.option("--allow-host", "names", multiple=True, help="A proxy's host name. Needs tokens.")
@click.option("--until", type=Moment(), help="Open a timeline at this time, paused.")
@data_option
@click.option(
    "--embedded", is_flag=True, help="Keep an embedded log, though settings name a Kafka."
)
@kafka_options
@config_option
def command(
    sources: tuple[str, ...],
    host: str,
    port: int,
    names: tuple[str, ...],
    until: datetime | None,
    data: Path,
    embedded: bool,
    bootstrap: str | None,
    prefix: str | None,
    config: Path | None,
    **flags: Any,
) -> None:
    """Serve the web console and the HTTP API.

    It keeps an embedded log in --data. If a flag or a setting gives Kafka's address or prefix, it
    is a client of that deployment. Given a timeline, such as `haiyan`, it plays that and keeps
    nothing.
    """
    import uvicorn

    from pds_stream.console.app import application
    from pds_stream.console.guard import Access
    from pds_stream.console.tokens import Tokens

    if until and not sources:
        raise click.UsageError("--until needs a timeline, such as `haiyan`.")
    if embedded and (bootstrap or prefix):
        raise click.UsageError("--embedded cannot go with --bootstrap or --prefix.")
    if sources and (bootstrap or prefix):
        raise click.UsageError("A timeline plays without Kafka. To publish one, use `feed`.")
    configuration = load_configuration(config, kafka={"bootstrap": bootstrap, "prefix": prefix})
    on_kafka = configuration.names_kafka and not embedded
    access = Access(host, Tokens(data), [name.lower() for name in names])
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        source = (
            _player(sources, configuration.settings, until, flags)
            if sources
            else _station(data, configuration, on_kafka, stack)
        )
        address = f"[{host}]" if ":" in host else host
        kept = "Nothing is kept." if sources else _whereabouts(data, configuration, on_kafka)
        click.echo(f"The console is at http://{address}:{listener.getsockname()[1]}/  {kept}")
        if access.needs_token and not access.tokens.in_use():
            click.echo(f"It needs a token: pds-stream token default --data {data}")
        options = uvicorn.Config(
            application(source, access),
            log_level="warning",
            server_header=False,
            limit_concurrency=_CONNECTIONS,
            timeout_graceful_shutdown=1,
        )
        uvicorn.Server(options).run([listener])


def _whereabouts(data: Path, config: Configuration, on_kafka: bool) -> str:
    if not on_kafka:
        return f"Data is in {data}."
    return f"Events are in Kafka at {config.kafka.bootstrap}, and views in {data}."


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise PdsError(f"Cannot listen on {host}:{port} ({error.strerror}). Try --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _player(
    sources: tuple[str, ...], settings: Settings, until: datetime | None, flags: dict[str, Any]
) -> Player:
    from pds_stream.console.player import Player

    rejects = Rejects()
    timeline = list(rejects.set_aside(open_inputs(sources, settings, **flags)))
    rejects.report()
    if not timeline:
        raise PdsError("There is no event to play.")
    player = Player(timeline, settings, " ".join(notices_of(sources)))
    if until:
        end = zoned(until, settings.zone)
        later = (at for at, event in enumerate(timeline) if time_of(event) > end)
        player.steer(playing=False, position=next(later, len(timeline)))
    return player


def _station(data: Path, config: Configuration, on_kafka: bool, stack: ExitStack) -> Station:
    from filelock import FileLock, Timeout

    from pds_stream.console.embedded_log import EmbeddedLog
    from pds_stream.console.kafka_log import KafkaLog
    from pds_stream.console.station import Station

    # Each log has a folder of its own, so that one's history never shows under another.
    folder = data / f"kafka-{config.kafka.prefix}" if on_kafka else data
    for each in (data, folder):
        each.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        stack.enter_context(FileLock(folder / "serve.lock", timeout=0))
    except Timeout:
        raise PdsError(
            f"Another console is using {folder}. Give this one its own --data."
        ) from None
    if on_kafka:
        return Station(KafkaLog(config.kafka), folder, config.settings)
    log = EmbeddedLog(folder / "log.sqlite", config.settings)
    station = Station(log, folder, config.settings)
    if not log.reaches(station.projection.positions("projected")):
        raise PdsError(
            f"{folder / 'views.sqlite'} is ahead of the log, so new events would go unread. "
            "After restoring log.sqlite, remove views.sqlite: it is rebuilt from the log."
        )
    return station
