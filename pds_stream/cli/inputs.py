"""The arguments and options of every command that reads users' files."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC
from typing import Any

import click

from pds_stream.cli.options import Moment
from pds_stream.formats.options import DESK, FORMATS, InputOptions, Item
from pds_stream.records.validation import zoned
from pds_stream.settings.engine import Settings

_COLUMNS = {
    "case": "each decision's task, place or incident: its episode",
    "activity": "what was done",
    "time": "when it happened",
    "actor": "who did it, kept as context",
    "commander": "whose habits to learn, such as the actor's",
    "target": "what the action was aimed at",
    "score": "how well the case ended",
    "text": "a message's text",
    "source": "a message's source",
    "team": "the team",
    "id": "ids that no other event shares",
}
_DEFAULTS = {
    "team": "The team of events that name none.",
    "commander": f"The commander of a log that names none.  [default: {DESK}]",
    "incident": "The incident of reports that name none.",
    "source": "The source of reports that name none.",
}


def _encoding(ctx: click.Context, param: click.Parameter, name: str | None) -> str | None:
    try:
        "a".encode(name or "utf-8")
    except LookupError, UnicodeError:
        raise click.BadParameter(f"{name!r} is unknown; try cp1252, latin-1 or utf-16") from None
    return name


def _name(ctx: click.Context, param: click.Parameter, name: str | None) -> str | None:
    if name is not None and not (0 < len(name) <= 500 and name.isprintable()):
        raise click.BadParameter("a name has 1 to 500 printable characters")
    return name


def _conditions(ctx: click.Context, param: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    if not all("=" in condition for condition in given):
        raise click.BadParameter("write it as NAME=VALUE, such as lifecycle:transition=complete")
    return dict(condition.split("=", 1) for condition in given)


_FLAGS = [
    click.option("--input-format", type=click.Choice(FORMATS), help="Read every file as this."),
    click.option("--encoding", callback=_encoding, help="Of text that is not UTF-8."),
    click.option("--sheet", metavar="NAME", help="Read only this sheet of a workbook."),
    click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="Of 03/04/2013."),
    click.option("--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark."),
    *(
        click.option(f"--{role}-column", metavar="NAME", help=f"The column with {meaning}.")
        for role, meaning in _COLUMNS.items()
    ),
    click.option(
        "--where",
        metavar="NAME=VALUE",
        multiple=True,
        callback=_conditions,
        help="Read only the rows of a CSV, XLSX or XES log that have this. Repeat it.",
    ),
    *(
        click.option(f"--set-{field}", metavar="NAME", callback=_name, help=meaning)
        for field, meaning in _DEFAULTS.items()
    ),
    click.option("--set-time", type=Moment(), help="The time of events that state none."),
]


def input_options[Command: Callable[..., Any]](command: Command) -> Command:
    """Add `sources` and the reader's flags. The command takes the flags as `**flags`."""
    for flag in reversed(_FLAGS):
        command = flag(command)
    return click.argument("sources", nargs=-1, metavar="FILE...")(command)


def reader_options(settings: Settings, **flags: Any) -> InputOptions:
    given = {name: value for name, value in flags.items() if value is not None}
    if time := given.get("set_time"):
        given["set_time"] = zoned(time, settings.zone).astimezone(UTC)
    columns = {role: given.pop(f"{role}_column") for role in _COLUMNS if f"{role}_column" in given}
    fields = {name.removeprefix("set_").removeprefix("input_"): given[name] for name in given}
    return InputOptions(zone=settings.zone, columns=columns, **fields)


def open_inputs(sources: Sequence[str], settings: Settings, **flags: Any) -> Iterator[Item]:
    from pds_stream.formats.inputs import read_events

    if not sources:
        raise click.UsageError("Name a file, `haiyan` for the bundled timeline, or `-` for a pipe.")
    return read_events(sources, reader_options(settings, **flags))
