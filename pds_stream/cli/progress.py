"""Showing that a long run is alive."""

import sys
import time
from datetime import datetime

import click

_TERMINAL_SECONDS, _LOG_SECONDS = 0.1, 10.0


class Progress:
    """One line on standard error: rewritten in place on a terminal, and rare in a log."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._interval = _TERMINAL_SECONDS if self._terminal else _LOG_SECONDS
        self._started = self._shown = time.monotonic()
        self._count = 0
        self._visible = False

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def advance(self, moment: datetime) -> None:
        self._count += 1
        if time.monotonic() - self._shown >= self._interval:
            self.show(f"{self._count:,} events, now at {moment:%Y-%m-%d %H:%M}Z")

    def show(self, status: str) -> None:
        self.clear()
        click.echo(f"… {status}", err=True, nl=not self._terminal)
        self._shown, self._visible = time.monotonic(), self._terminal

    def clear(self) -> None:
        if self._visible:
            click.echo("\r\x1b[K", err=True, nl=False)
            self._visible = False
