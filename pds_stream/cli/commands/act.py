"""`pds-stream act`."""

import threading
import time
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import click
import msgspec

from pds_stream.cli.kafka import configured, show, team_option
from pds_stream.cli.options import Moment, json_option
from pds_stream.records.events import Event
from pds_stream.records.messages import Message
from pds_stream.records.validation import validate
from pds_stream.settings.configuration import Configuration

if TYPE_CHECKING:
    from pds_stream.stream.subscriber import Placed


@click.command("act")
@click.argument("action")
@click.argument("target", required=False)
@click.option("--commander", "-c", required=True, envvar="PDS_COMMANDER", show_envvar=True)
@click.option("--episode", "-e", required=True, envvar="PDS_EPISODE", show_envvar=True)
@team_option
@click.option("--context", "pairs", multiple=True, metavar="NAME=VALUE", help="What is now known.")
@click.option("--document", "documents", multiple=True, metavar="ID", help="A report read for it.")
@click.option("--time", "moment", type=Moment(), help="When it was done.  [default: now]")
@click.option("--id", "id_", help="Give one to make a repeat harmless.")
@click.option(
    "--wait",
    type=click.FloatRange(min=0),
    default=10,
    show_default=True,
    help="Seconds to wait for the advice that follows.",
)
@configured
@json_option
def command(
    config: Configuration,
    pairs: tuple[str, ...],
    moment: datetime | None,
    id_: str | None,
    wait: float,
    as_json: bool,
    **fields: Any,
) -> None:
    """Log one decision, and print the advice that follows.

    \b
    pds-stream act survey Tacloban -c ops -e leyte --context airport=closed
    """
    from pds_stream.stream.publisher import publish
    from pds_stream.stream.subscriber import follow_messages

    stamp = {"id": id_ or f"act-{uuid.uuid4().hex[:20]}", "time": moment or datetime.now(UTC)}
    context = dict(map(_pair, pairs))
    event = validate(
        {"type": "action", "context": context, **stamp, **fields}, config.settings.zone
    )
    batches = follow_messages(config.kafka, None, threading.Event(), rejects=True)
    if wait:
        next(batches)
    publish(config.kafka, [event])
    click.echo(f"Logged as {event.id!a}.", err=True)
    if wait and (reply := _reply(batches, event, time.monotonic() + wait)):
        show(reply, as_json)
    elif wait:
        click.echo(f"No advice came in {wait:g} s. Is `pds-stream run` running?", err=True)


def _pair(text: str) -> tuple[str, object]:
    name, equals, value = text.partition("=")
    if not equals:
        raise click.BadParameter(f"{text!r} is not NAME=VALUE", param_hint="--context")
    try:
        return name.strip(), msgspec.json.decode(value, type=bool | int | float)
    except ValueError:
        return name.strip(), value.strip()


def _reply(
    batches: Iterator[list[Placed[Message]]], event: Event, deadline: float
) -> Message | None:
    while time.monotonic() < deadline:
        for placed in next(batches):
            if (placed.value.team, placed.value.cause) == (event.team, event.id):
                return placed.value
    return None
