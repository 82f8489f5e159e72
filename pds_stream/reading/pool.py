"""Parsing ahead of the core, in other processes."""

import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import msgspec

from pds_stream.records.events import Document
from pds_stream.settings.engine import Settings

if TYPE_CHECKING:
    from pds_stream.reading.parse import Parse


AHEAD_ITEMS = 2_048
AHEAD_CHARACTERS = 1_000_000
_BATCH_CHARACTERS = 12_000
# About what a worker parses in the time that another takes to start.
_CHARACTERS_PER_WORKER = 100_000
_MOST_WORKERS = 3


def parse_ahead[Item](
    items: Iterable[Item], settings: Settings
) -> Generator[tuple[Item, Parse | None]]:
    """Each item in order, with its parse if it is a document, as soon as that is ready.

    From the first document on, `items` is drawn from in another thread.
    """
    source = iter(items)
    for item in source:
        if isinstance(item, Document):
            yield from _Pool[Item](settings).run(chain([item], source))
            return
        yield item, None


@dataclass(slots=True)
class _Slot[Item]:
    item: Item
    size: int
    parse: Parse | None = None


class _Pool[Item]:
    """One thread draws items, and one for each worker feeds it batches."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._changed = threading.Condition()
        self._ahead: deque[_Slot[Item]] = deque()
        self._unparsed: deque[_Slot[Item]] = deque()
        self._characters = self._unparsed_characters = 0
        self._workers: list[subprocess.Popen[bytes]] = []
        self._allowed = _worker_count(settings)
        self._in_process = self._allowed == 0
        self._drawn = self._closed = False
        self._error: BaseException | None = None

    def run(self, items: Iterator[Item]) -> Iterator[tuple[Item, Parse | None]]:
        try:
            threading.Thread(target=self._draw, args=(items, sys.stdin), daemon=True).start()
            self._warm_up()
            while slot := self._next():
                yield slot.item, slot.parse
            if self._error:
                raise self._error
        finally:
            self._close()

    def _warm_up(self) -> None:
        """Loads what the core will need while the first worker loads spaCy."""
        from pds_stream.reading.model import locate_model
        from pds_stream.reading.places.gazetteer import open_gazetteer

        locate_model(self._settings.reading.model)
        with self._changed:
            self._hire()
        open_gazetteer(self._settings.reading.place_table)
        import gensim.models  # noqa: F401

    def _draw(self, items: Iterator[Item], _stdin: object) -> None:
        # Python aborts if it closes standard input while a thread reads it; this frame keeps it.
        try:
            for item in items:
                slot = _Slot(item, len(item.text) + 1 if isinstance(item, Document) else 0)
                with self._changed:
                    self._ahead.append(slot)
                    self._characters += slot.size
                    if slot.size:
                        self._unparsed.append(slot)
                        self._unparsed_characters += slot.size
                    self._changed.notify_all()
                    if not self._has_room(1):
                        self._changed.wait_for(lambda: self._closed or self._has_room(0.75))
                    if self._closed:
                        return
        except BaseException as error:  # Raised again in the caller's thread, in its turn.
            self._error = error
        finally:
            with self._changed:
                self._drawn = True
                self._changed.notify_all()

    def _has_room(self, share: float) -> bool:
        few = len(self._ahead) < share * AHEAD_ITEMS
        # However long the reports, each worker needs one in hand and one waiting.
        return few and (
            self._characters < share * AHEAD_CHARACTERS or len(self._ahead) <= 2 * self._allowed
        )

    def _next(self) -> _Slot[Item] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._ahead or self._drawn)
            if not self._ahead:
                return None
            slot = self._ahead[0]
            self._hire()
            self._changed.wait_for(lambda: not slot.size or slot.parse or self._in_process)
            batch = self._take_batch() if self._unparsed and self._unparsed[0] is slot else [slot]
        if slot.size and slot.parse is None:
            from pds_stream.reading.parser import parse_documents

            _fill(batch, parse_documents(_documents(batch), self._settings))
        with self._changed:
            was_full = not self._has_room(0.75)
            self._characters -= self._ahead.popleft().size
            if was_full and self._has_room(0.75):
                self._changed.notify_all()
        return slot

    def _take_batch(self) -> list[_Slot[Item]]:
        batch, size = [], 0
        while self._unparsed and size < _BATCH_CHARACTERS:
            batch.append(self._unparsed.popleft())
            size += batch[-1].size
        self._unparsed_characters -= size
        return batch

    def _hire(self) -> None:
        """Starts one more worker if there is enough waiting to repay its start."""
        busy = self._unparsed_characters >= _CHARACTERS_PER_WORKER * len(self._workers)
        if self._in_process or not busy or len(self._workers) >= self._allowed:
            return
        # Not multiprocessing: that would run the caller's main module again.
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", "pds_stream.reading.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        )
        self._workers.append(worker)
        threading.Thread(target=self._feed, args=(worker,), daemon=True).start()

    def _feed(self, worker: subprocess.Popen[bytes]) -> None:
        from pds_stream.reading.parse import Parse
        from pds_stream.reading.worker import receive, send

        assert worker.stdin and worker.stdout
        try:
            # If a worker dies, the caller's process goes on parsing, and reports any real fault.
            with suppress(EOFError, OSError, UnicodeError), worker.stdin, worker.stdout:
                send(worker.stdin, self._settings)
                receive(worker.stdout)
                while batch := self._wait_for_batch():
                    send(worker.stdin, _documents(batch))
                    parses = msgspec.msgpack.decode(receive(worker.stdout), type=list[Parse])
                    with self._changed:
                        _fill(batch, parses)
                        self._changed.notify_all()
        finally:
            with self._changed:
                self._in_process = True
                self._changed.notify_all()

    def _wait_for_batch(self) -> list[_Slot[Item]]:
        with self._changed:
            self._changed.wait_for(lambda: self._unparsed or self._closed)
            return [] if self._closed or self._in_process else self._take_batch()

    def _close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for worker in self._workers:
            worker.kill()
            worker.wait()


def _documents[Item](batch: list[_Slot[Item]]) -> list[Document]:
    return [slot.item for slot in batch if isinstance(slot.item, Document)]


def _fill[Item](batch: list[_Slot[Item]], parses: list[Parse]) -> None:
    for slot, parse in zip(batch, parses, strict=True):
        slot.parse = parse


def _worker_count(settings: Settings) -> int:
    if settings.reading.workers is not None:
        return settings.reading.workers
    cores = os.process_cpu_count() or 1
    return min(cores, _MOST_WORKERS) if cores > 1 else 0
