"""Files, folders and pipes as bytes and text, within stated limits."""

import codecs
import gzip
import io
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

from pds_stream.errors import PdsError

MEGABYTE = 1_000_000
MAX_EXPANSION = 200  # Real logs reach about 50; a bomb reaches 1,000.
GZIP_MAGIC = b"\x1f\x8b"
HEAD_BYTES = 65_536
_FREE_EXPANSION = 4 * MEGABYTE
_UNFINISHED = (".tmp", ".part", ".crdownload", ".swp", "~")
_DECLARATION = re.compile(
    rb"""(?:\A\s*<\?xml[^>]*encoding|<meta[^<>]*charset)\s*=\s*["']?([\w-]+)""", re.IGNORECASE
)
_CLUTTER = ("thumbs.db", "desktop.ini", "__macosx")


class Unreadable(PdsError):
    """A whole file cannot be read. The message says why, and the caller adds the file's name."""


def not_decodable(encoding: str | None) -> str:
    return (
        f"the text is not {encoding or 'UTF-8'}; name its encoding with --encoding, "
        "such as --encoding cp1252 or --encoding utf-16"
    )


@dataclass(frozen=True, slots=True)
class Source:
    """A file that can be read many times, under the `name` that messages give it.

    A growing file is read from byte `start`, where line `first_line` begins, up to byte `end`.
    """

    path: Path
    name: str
    start: int = 0
    end: int | None = None
    first_line: int = 1

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    def from_the_top(self) -> Source:
        return replace(self, start=0, first_line=1)

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The bytes, unzipped if they are gzip."""
        with self.path.open("rb") as file:
            if file.peek(2).startswith(GZIP_MAGIC):
                yield io.BufferedReader(_Unzipped(file), HEAD_BYTES)
            elif self.end is None:
                yield file
            else:
                file.seek(self.start)
                yield io.BufferedReader(_Slice(file, self.end - self.start), HEAD_BYTES)

    def head(self) -> bytes:
        with self.from_the_top().open() as stream:
            return stream.read(HEAD_BYTES)

    def read(self, limit: int) -> bytes:
        with self.open() as stream:
            content = stream.read(limit + 1)
        if len(content) > limit:
            raise Unreadable(f"larger than the limit of {limit // MEGABYTE} MB for this format")
        return content


def decode(content: bytes, encoding: str | None) -> str:
    try:
        return content.decode(encoding or "utf-8").removeprefix("\ufeff")
    except UnicodeError:
        raise Unreadable(not_decodable(encoding)) from None


def declared_encoding(head: bytes) -> str | None:
    """The encoding that an XML or HTML file states for itself."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    stated = None if head.startswith(codecs.BOM_UTF8) else _DECLARATION.search(head)
    name = stated[1].decode().lower() if stated else "utf-8"
    if name.startswith("utf"):  # A declaration that can be read as ASCII is not in UTF-16.
        return None
    try:
        "a".encode(name)
    except LookupError, UnicodeError:
        raise Unreadable(f"its stated encoding {name} is unknown; pass --encoding") from None
    return "cp1252" if name == "iso-8859-1" else name  # As browsers read it.


@contextmanager
def blamed_on(name: str, encoding: str | None = None) -> Iterator[None]:
    """Turn whatever stops a file from being read into an error that names it."""
    try:
        yield
    except Unreadable as error:
        raise PdsError(f"{name}: {error}") from None
    except UnicodeError:
        raise PdsError(f"{name}: {not_decodable(encoding)}") from None
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise PdsError(f"{name}: the compressed data is damaged or cut short ({error})") from None
    except OSError as error:
        raise PdsError(f"{name}: {error.strerror or error}") from None


def source_at(path: Path) -> Source:
    return Source(path, str(path).encode(errors="replace").decode())


def files_in(folder: Path) -> Iterator[Path]:
    """Every file below the folder, by name, but for hidden, unfinished and system files."""
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        name = entry.name.lower()
        if name.startswith((".", "~$")) or name.endswith(_UNFINISHED) or name in _CLUTTER:
            continue
        path = Path(entry.path)
        if entry.is_dir(follow_symlinks=False) and os.access(path, os.R_OK | os.X_OK):
            yield from files_in(path)
        elif entry.is_file() or entry.is_dir(follow_symlinks=False):
            yield path  # A locked folder fails like a locked file, so it is reported.


class _Unzipped(io.RawIOBase):
    def __init__(self, packed: BinaryIO) -> None:
        self._packed = packed
        self._file = gzip.GzipFile(fileobj=packed)
        self._size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._file.readinto1(buffer)
        self._size += count
        if self._size > max(_FREE_EXPANSION, MAX_EXPANSION * self._packed.tell()):
            raise Unreadable(
                f"it expands to more than the limit of {MAX_EXPANSION} times its size, as an "
                "archive bomb does; if you trust it, unzip it first"
            )
        return count


class _Slice(io.RawIOBase):
    def __init__(self, file: io.BufferedReader, size: int) -> None:
        self._file, self._left = file, size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._file.readinto(memoryview(buffer)[: self._left])
        self._left -= count
        return count
