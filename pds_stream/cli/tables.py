"""Tables on a terminal, or in a file."""

import sys
from collections.abc import Iterable
from typing import Any

import click
from rich.console import Console
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text

from pds_stream.cli.terminal import plain
from pds_stream.study.table import Table

_UNWRAPPED = 1_000  # The width of a file or a pipe, where a row stays on one line.


def show_tables(report: Iterable[Table]) -> None:
    console = Console(width=None if sys.stdout.isatty() else _UNWRAPPED)
    for table in report:
        console.print(Text(plain(table.title), "bold"))
        grid = Grid(box=None, header_style="underline", padding=(0, 0, 0, 2))
        for name in table.columns:
            side: Any = "right" if name.startswith(">") else "left"
            grid.add_column(name.removeprefix(">"), justify=side, overflow="fold")
        for row in table.rows:
            grid.add_row(*(Text(plain(cell)) for cell in row))
        with console.capture() as drawn:
            if table.rows:
                console.print(grid)
            for note in table.notes:
                console.print(Padding.indent(Text(plain(note), "dim"), 2))
        click.echo("".join(f"{line.rstrip()}\n" for line in drawn.get().splitlines()))
