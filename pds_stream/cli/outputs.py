"""Where a command that converts files puts its result, and its rejects."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import click

from pds_stream.cli.spellings import Spellings
from pds_stream.cli.terminal import plain
from pds_stream.errors import PdsError
from pds_stream.formats.options import Item
from pds_stream.records.events import Event
from pds_stream.records.messages import Rejected
from pds_stream.timelines import notices_of

out_option = click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file."
)


@contextmanager
def output(path: Path | None) -> Iterator[BinaryIO]:
    """Standard output, or a file that is replaced only once it is whole."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
    else:
        target = path.resolve()
        draft = target.with_name(f".{target.name}.part")
        try:
            with draft.open("wb") as file:
                yield file
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def show_notices(sources: Sequence[str]) -> None:
    for notice in notices_of(sources):
        click.echo(click.wrap_text(notice, width=100) + "\n", err=True)


class Rejects:
    """Lists on standard error what could not be read, and what may have been read amiss."""

    def __init__(self) -> None:
        self._events = self._rejected = 0
        self._actions = Spellings()

    def set_aside(self, items: Iterable[Item]) -> Iterator[Event]:
        for item in items:
            if isinstance(item, Rejected):
                self.add(item)
            else:
                self._events += 1
                self._actions.see(item)
                yield item

    def add(self, reject: Rejected) -> None:
        self._rejected += 1
        click.echo(plain(f"Rejected {reject.origin}: {reject.reason}"), err=True)

    def report(self) -> None:
        """Sum up. It is an error if nothing at all could be read."""
        summary = f"Events read: {self._events:,}. Rejected: {self._rejected:,}."
        if self._rejected and not self._events:
            raise PdsError(summary)
        if self._rejected or not self._events:
            click.echo(summary, err=True)
        for note in self._actions.notes():
            click.echo(note, err=True)
