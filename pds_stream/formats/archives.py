"""Checks on a DOCX or XLSX file, made before a library unpacks it."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from pds_stream.formats.sources import MEGABYTE, Source, Unreadable

MAX_ARCHIVE_BYTES = 100 * MEGABYTE
MAX_UNPACKED_BYTES = 500 * MEGABYTE
MAX_PARTS = 10_000
_MAX_EXPANSION = 100
_PIECE = 4 * MEGABYTE
_ITEM_ENDS = (b"row>", b"si>", b":p>", b"</r>")
_BEFORE_XML = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"
_ENTITY = tuple("<!ENTITY".encode(encoding) for encoding in ("utf-8", "utf-16-le"))
ENTITIES_REFUSED = "it declares XML entities, which are refused: they can hide bombs or local files"


@contextmanager
def damage_reported(kind: str) -> Iterator[None]:
    """Parsers meet a damaged file with every kind of exception, and all mean the same."""
    try:
        yield
    except Unreadable, MemoryError:
        raise
    except Exception as error:
        raise Unreadable(f"not a readable {kind} file ({error!s:.200})") from None


def part_names(source: Source) -> list[str]:
    with damage_reported("DOCX or XLSX"):
        return _archive(source.read(MAX_ARCHIVE_BYTES)).namelist()


def checked_archive(source: Source) -> io.BytesIO:
    """The archive's bytes, once its parts are known to be of a safe size and shape."""
    content = source.read(MAX_ARCHIVE_BYTES)
    with damage_reported("DOCX or XLSX"), _archive(content) as archive:
        size = sum(part.file_size for part in archive.infolist())
        if size > min(MAX_UNPACKED_BYTES, max(2 * _PIECE, _MAX_EXPANSION * len(content))):
            raise Unreadable(
                f"it unpacks to {size // MEGABYTE:,} MB, as an archive bomb does; the limit is "
                f"{MAX_UNPACKED_BYTES // MEGABYTE} MB, and {_MAX_EXPANSION} times the file's size"
            )
        for part in archive.infolist():
            _check_part(archive, part)
    return io.BytesIO(content)


def _archive(content: bytes) -> zipfile.ZipFile:
    if content.count(b"PK\x01\x02") > MAX_PARTS:
        raise Unreadable(f"it has more than the limit of {MAX_PARTS:,} parts")
    return zipfile.ZipFile(io.BytesIO(content))


def _check_part(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> None:
    if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable(f"{part.filename} is compressed in a way that Office does not use")
    with archive.open(part) as stream:
        if stream.read(16).lstrip(_BEFORE_XML)[:1] not in b"<":
            return  # A picture or the like, which nothing here parses.
        stream.seek(0)
        while piece := stream.read(_PIECE):
            if any(entity in piece for entity in _ENTITY):
                raise Unreadable(ENTITIES_REFUSED)
            # Parsers hold a whole row, string or paragraph at a time.
            bulky = len(piece) == _PIECE and not part.filename.endswith("calcChain.xml")
            if bulky and not any(end in piece for end in _ITEM_ENDS):
                limit = _PIECE // MEGABYTE
                raise Unreadable(f"{part.filename} has an item over the limit of {limit} MB")
