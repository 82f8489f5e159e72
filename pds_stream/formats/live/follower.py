"""Following files, folders and feeds without repeating or skipping anything."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from threading import Event
from typing import Protocol, Self

import platformdirs

from pds_stream.errors import PdsError
from pds_stream.formats.live.cursor import Cursor
from pds_stream.formats.live.files import FileWatch
from pds_stream.formats.options import InputOptions, Item
from pds_stream.records.messages import stable_id

FEED_SECONDS = 60.0
_FILE_SECONDS = 0.25
_BATCH = 500
_URL = ("http://", "https://")

Deliver = Callable[[list[Item]], None]


class _Watch(Protocol):
    marks: dict[str, str]

    def poll(self) -> Iterator[Item]: ...

    def forget(self) -> None: ...


def default_cursor(sources: Sequence[str], destination: str) -> Path:
    """Where to keep the place of these sources, as sent to this destination."""
    names = sorted(s if s.startswith(_URL) else str(Path(s).absolute()) for s in sources)
    name = stable_id("cursor", destination, *names)
    return platformdirs.user_state_path("pds-stream") / f"{name}.sqlite"


class Follower:
    """Hands over what is new in its sources.

    The cursor moves only when `deliver` has returned. If the process dies between the two, that
    one batch is handed over again with the same ids, which the engine ignores.
    """

    def __init__(
        self,
        sources: Sequence[str],
        options: InputOptions,
        cursor: Path,
        notify: Callable[[str], None],
        interval: float = FEED_SECONDS,
        clock: Callable[[], float] = time.time,
    ) -> None:
        if not sources or "-" in sources:
            raise PdsError("Name a file, a folder or a URL to follow; a pipe needs no --follow.")
        self._cursor = Cursor(cursor)
        self._watches: list[_Watch] = []
        try:
            for source in sources:
                shared = (options, self._cursor, clock, notify)
                if source.startswith(_URL):
                    from pds_stream.formats.live.polling import FeedWatch

                    self._watches.append(FeedWatch(source, interval, *shared))
                else:
                    self._watches.append(FileWatch(Path(source), *shared))
        except PdsError:
            self._cursor.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._cursor.close()

    def run(self, deliver: Deliver, stop: Event) -> None:
        """Poll until `stop` is set."""
        while not stop.is_set():
            started = time.monotonic()
            delivered = self.poll(deliver, stop)
            # Looking through a vast folder in vain should not fill a core.
            idle = 0.0 if delivered else min(5.0, 10 * (time.monotonic() - started))
            stop.wait(max(_FILE_SECONDS, idle))

    def poll(self, deliver: Deliver, stop: Event | None = None) -> int:
        """Deliver all that is new, in batches, and count it. `deliver` raises if it fails."""
        count = 0
        for watch in self._watches:
            try:
                items = watch.poll()
                while batch := list(islice(items, _BATCH)):
                    if fresh := self._cursor.undelivered(batch):
                        deliver(fresh)
                        self._cursor.save(fresh, {})
                        count += len(fresh)
                    if stop and stop.is_set():
                        watch.forget()
                        return count
                self._cursor.save((), watch.marks)
                watch.marks.clear()
            except BaseException:
                watch.forget()
                raise
        return count
