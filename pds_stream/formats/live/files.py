"""Following a file through growth and rotation, or every file in a folder."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from pds_stream.errors import PdsError
from pds_stream.formats.detection import format_of, glimpse, read_source
from pds_stream.formats.inputs import timed, unreadable
from pds_stream.formats.json_events import is_spread
from pds_stream.formats.live.cursor import Cursor
from pds_stream.formats.live.tail import Tail
from pds_stream.formats.options import InputOptions, Item
from pds_stream.formats.rows import event_tables
from pds_stream.formats.scratch import in_time_order
from pds_stream.formats.sources import GZIP_MAGIC, Source, blamed_on, files_in, source_at
from pds_stream.formats.stampers import FileStamper, tied_to_its_file
from pds_stream.records.windows import Recent

SETTLE_SECONDS = 2.0
FINISHED_SECONDS = 30.0
_TAILS_KEPT = 50


@dataclass(slots=True)
class _Seen:
    """A file's state, since when it has held, and how far it has been dealt with in that state."""

    state: str
    size: int
    since: float
    whole_rows_read: bool = False
    done: bool = False


class FileWatch:
    """`marks` collects what to save once all that `poll` gave has been delivered."""

    def __init__(
        self,
        path: Path,
        options: InputOptions,
        cursor: Cursor,
        clock: Callable[[], float],
        notify: Callable[[str], None],
    ) -> None:
        if not (path.is_file() or path.is_dir() or (path.parent.is_dir() and not path.exists())):
            raise PdsError(f"{path}: only a file, a folder or a URL can be followed")
        if not path.exists():
            notify(f"{path} does not exist yet; waiting for it.")
        self._path, self._options, self._cursor = path, options, cursor
        self._clock, self._notify = clock, notify
        self._seen: dict[Path, _Seen] = {}
        self._tails: Recent[Path, Tail] = Recent(_TAILS_KEPT)
        name, stem, suffix = map(re.escape, (path.name, path.stem, path.suffix))
        serial = r"[._-](?:\d[\dT:._-]*|old)"
        self._rotated = re.compile(rf"(?:{name}{serial}|{stem}{serial}{suffix})(?:\.gz)?")
        self.marks: dict[str, str] = {}

    def forget(self) -> None:
        """After a failed delivery: go by the cursor alone."""
        self._seen.clear()
        self._tails.clear()
        self.marks.clear()

    def poll(self) -> Iterator[Item]:
        """What may be new, in time order."""
        return in_time_order(self._changes())

    def _changes(self) -> Iterator[tuple[datetime, Item]]:
        files = self._files()
        self._seen = {path: self._seen[path] for path in files if path in self._seen}
        now = self._now()
        # A rotated file comes before its successor whatever their times say.
        reached = None if self._path.is_dir() else datetime.min.replace(tzinfo=UTC)
        for path, status in files.items():
            source = source_at(path)
            state = f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"
            if (seen := self._seen.get(path)) is None or seen.state != state:
                done = not status.st_size or self._cursor.mark(_key(path)) == state
                seen = self._seen[path] = _Seen(state, status.st_size, self._clock(), done=done)
            if seen.done:
                continue
            try:
                with blamed_on(source.name, self._options.encoding):
                    for time, item in self._read(source, seen, reached):
                        reached = reached and max(reached, time)
                        yield time, item
            except PdsError as error:
                self._tails.pop(path, None)
                if self._is_still(seen, SETTLE_SECONDS) and path.exists():
                    seen.done = True
                    yield now, unreadable(source.name, error, self._options, now)

    def _files(self) -> dict[Path, os.stat_result]:
        paths: list[Path] = []
        with suppress(OSError):  # A folder can vanish and return, as a network drive does.
            if self._path.is_dir():
                paths = list(files_in(self._path))
            else:
                siblings = self._path.parent.iterdir()
                paths = [path for path in siblings if self._rotated.fullmatch(path.name)]
                paths.append(self._path)
        found = {}
        for path in paths:
            with suppress(OSError):
                found[path] = path.stat()
        return found if self._path.is_dir() else self._since_the_start(found)

    def _since_the_start(self, found: dict[Path, os.stat_result]) -> dict[Path, os.stat_result]:
        """The file, after those of its rotated copies that were written to since we began."""
        name = f"newest old copy {_key(self._path)}"
        copies = {path: status for path, status in found.items() if path != self._path}
        if (newest := self._cursor.mark(name)) is None:
            newest = str(max((status.st_mtime_ns for status in copies.values()), default=0))
            self._cursor.save((), {name: newest})
        order = sorted(found, key=lambda path: (path == self._path, found[path].st_mtime_ns))
        return {p: found[p] for p in order if p not in copies or found[p].st_mtime_ns > int(newest)}

    def _read(
        self, source: Source, seen: _Seen, after: datetime | None
    ) -> Iterator[tuple[datetime, Item]]:
        # A rotated copy's name must change neither its format nor its date.
        named = source if self._path.is_dir() else replace(source, name=source_at(self._path).name)
        kind = format_of(named, self._options)
        if self._grows_by_lines(source, kind):
            items = self._new_rows(source, kind, seen)
        elif self._is_still(seen, SETTLE_SECONDS):
            items = self._whole(named, kind, seen)
        else:
            return
        for time, item in timed(items, kind, self._now()):
            yield max(time, after or time), item

    def _whole(self, source: Source, kind: str, seen: _Seen) -> Iterator[Item]:
        yield from read_source(source, kind, self._options, self._stamper(kind))
        self.marks[_key(source.path)], seen.done = seen.state, True

    def _new_rows(self, source: Source, kind: str, seen: _Seen) -> Iterator[Item]:
        path = source.path
        # A last line with no line end may be half written. Only a file left alone has finished it.
        left_alone = self._is_still(seen, FINISHED_SECONDS)
        finished = left_alone and path != self._path
        if seen.whole_rows_read and not finished:
            if left_alone:
                self._notify(f"{source.name}: its last row will be read once it has a line end.")
                seen.done = True
            return
        tail = self._tails.get(path)
        if tail is None or not tail.still_fits(source):
            tail = Tail(self._stamper(kind))
        self._tails.put(path, tail)
        separator = None
        if kind == "csv":
            tables = event_tables(source, self._options)
            separator = tables[0].separator if tables else ","
        part = tail.advance(source, separator, finished)
        if part.end != part.start:
            yield from read_source(part, kind, self._options, tail.stamper)
        seen.whole_rows_read = True
        if finished:
            del self._tails[path]
        if tail.offset == seen.size:
            self.marks[_key(path)], seen.done = seen.state, True

    def _grows_by_lines(self, source: Source, kind: str) -> bool:
        with source.path.open("rb") as file:
            head = file.read(4_096)
        if kind not in ("json", "csv") or head.startswith(GZIP_MAGIC) or b"\0" in head[:4]:
            return False
        return kind == "csv" or not is_spread(glimpse(head, self._options))

    def _is_still(self, seen: _Seen, seconds: float) -> bool:
        return self._clock() - seen.since >= seconds

    def _now(self) -> datetime:
        return datetime.fromtimestamp(self._clock(), UTC)

    def _stamper(self, kind: str) -> FileStamper:
        return FileStamper(kind, self._options, self._json_id, self._now)

    def _json_id(self, opening: str, id_: str) -> str:
        """The first file has the ids that it has when read alone. Later ones must differ."""
        name = f"first event {_key(self._path)}"
        if self._cursor.mark(name) is None:
            self._cursor.save((), {name: opening})
        return id_ if self._cursor.mark(name) == opening else tied_to_its_file(opening, id_)


def _key(path: Path) -> str:
    return ascii(str(path.absolute()))
