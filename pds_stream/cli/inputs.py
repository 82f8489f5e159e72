"""The arguments and options of every command that reads users' files."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import click

from pds_stream.formats.inputs import InputOptions, Item, read_events
from pds_stream.settings.engine import Settings

Command = TypeVar("Command", bound=Callable[..., Any])


def input_options(command: Command) -> Command:
    """Add `sources` and the reader's flags. The command takes the flags as `**flags`."""
    return click.argument("sources", nargs=-1, metavar="FILE...")(command)


def open_inputs(sources: Sequence[str], settings: Settings, **flags: Any) -> Iterator[Item]:
    if not sources:
        raise click.UsageError("Name a file, `haiyan` for the bundled timeline, or `-` for a pipe.")
    return read_events(sources, InputOptions(zone=settings.zone, **flags))
