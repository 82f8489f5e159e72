"""`pds-stream subscribe`."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import click

from pds_stream.cli.kafka import configured, show
from pds_stream.cli.options import json_option
from pds_stream.records.messages import Answer, Message, Recommendation, Rejected
from pds_stream.settings.configuration import Configuration
from pds_stream.settings.kafka import KafkaSettings


@dataclass(frozen=True, slots=True)
class Filter:
    """A message must pass every kind of filter that is given, by any one of its values."""

    teams: tuple[str, ...]
    commanders: tuple[str, ...]
    places: tuple[str, ...]
    incidents: tuple[str, ...]

    def passes(self, message: Message) -> bool:
        return (
            not isinstance(message, Rejected)
            and (not self.teams or message.team in self.teams)
            # Advice for the whole team is for each of its commanders.
            and (not self.commanders or message.commander in (None, *self.commanders))
            and _any_of(self.places, _places(message))
            and _any_of(self.incidents, [message.incident])
        )


def _places(message: Recommendation | Answer) -> list[str | None]:
    steps = message.transitions if isinstance(message, Recommendation) else ()
    return [*message.places, *(step.target for step in steps)]


def _any_of(wanted: tuple[str, ...], names: list[str | None]) -> bool:
    present = {name.casefold() for name in names if name}
    return not wanted or any(name.casefold() in present for name in wanted)


@click.command("subscribe")
@configured
@json_option
@click.option("--from-beginning", is_flag=True, help="Start with all that Kafka still holds.")
@click.option("--to-end", is_flag=True, help="Print all that Kafka holds now, and end.")
@click.option("--count", type=click.IntRange(min=1), help="End after this many messages.")
@click.option("--team", "teams", multiple=True, help="Only this team.")
@click.option("--commander", "commanders", multiple=True, help="Only theirs and the whole team's.")
@click.option("--place", "places", multiple=True, help="Only those that name this place.")
@click.option("--incident", "incidents", multiple=True, help="Only those about this incident.")
def command(
    config: Configuration,
    as_json: bool,
    from_beginning: bool,
    to_end: bool,
    count: int | None,
    **wanted: tuple[str, ...],
) -> None:
    """Print recommendations and answers as they come.

    Filters combine: a message must pass each kind. Repeat one to allow several values.
    """
    from pds_stream.stream.subscriber import stored_messages
    from pds_stream.stream.topics import find_topic

    if to_end:
        topic = find_topic(config.kafka, "recommendations", create=False)
        messages = stored_messages(config.kafka, topic)
    else:
        messages = _live(config.kafka, from_beginning, as_json)
    with suppress(KeyboardInterrupt):
        for message in islice(filter(Filter(**wanted).passes, messages), count):
            show(message, as_json)


def _live(kafka: KafkaSettings, from_beginning: bool, quiet: bool) -> Iterator[Message]:
    from pds_stream.stream.subscriber import follow_messages

    batches = follow_messages(kafka, {} if from_beginning else None, threading.Event())
    next(batches)
    if not quiet:
        click.echo(f"Listening to {kafka.prefix}.recommendations. Ctrl-C ends.", err=True)
    for batch in batches:
        yield from (placed.value for placed in batch)
