"""`pds-stream rejects`."""

from typing import BinaryIO

import click

from pds_stream.cli.account import describe, wrap
from pds_stream.cli.kafka import configured, show
from pds_stream.cli.options import json_option
from pds_stream.cli.terminal import plain
from pds_stream.errors import InvalidEvent, PdsError
from pds_stream.records.messages import Rejected
from pds_stream.settings.configuration import Configuration

_QUOTED = 300


@click.command("rejects")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@configured
@click.option("--team", help="Only this team's.")
@json_option
@click.option(
    "--save",
    type=click.File("xb", lazy=True),
    help="Write their inputs to this new file, one a line, to mend and `feed`.",
)
@click.option("--resend", is_flag=True, help="Send again those whose input is a valid event.")
def command(
    config: Configuration,
    ids: tuple[str, ...],
    team: str | None,
    as_json: bool,
    save: BinaryIO | None,
    resend: bool,
) -> None:
    """List rejected inputs (all, or those with these ids), save them, or send them again."""
    from pds_stream.stream.resending import whole_inputs
    from pds_stream.stream.subscriber import stored_messages
    from pds_stream.stream.topics import find_topic

    topic = find_topic(config.kafka, "rejected", create=False)
    rejects = {
        message.id: message
        for message in stored_messages(config.kafka, topic)
        if isinstance(message, Rejected)
        and team in (None, message.team)
        and (not ids or message.id in ids)
    }
    if unknown := [id_ for id_ in ids if id_ not in rejects]:
        raise PdsError(f"{topic.name} holds no reject {unknown[0]!r}")
    if save or resend:
        inputs = whole_inputs(config.kafka, rejects.values())
        if save:
            save.writelines(b" ".join(raw.splitlines()) + b"\n" for _, raw in inputs)
        if resend:
            _resend(config, inputs)
    else:
        for rejected in rejects.values():
            _list(rejected, as_json)
    click.echo(f"Rejects: {len(rejects):,}.", err=True)


def _list(rejected: Rejected, as_json: bool) -> None:
    if as_json:
        show(rejected, as_json)
    else:
        lines = [wrap(rejected.input[:_QUOTED], "Input: "), wrap(rejected.id, "Id: ")]
        click.echo("\n".join([describe(rejected), *lines, ""]))


def _resend(config: Configuration, inputs: list[tuple[Rejected, bytes]]) -> None:
    from pds_stream.stream.publisher import publish
    from pds_stream.stream.resending import revived

    events = []
    for rejected, raw in inputs:
        try:
            events.append(revived(rejected, raw, config))
        except InvalidEvent as error:
            click.echo(plain(f"{rejected.id} needs mending (use --save): {error}"), err=True)
    publish(config.kafka, events)
    click.echo(f"Sent again: {len(events):,}.", err=True)
