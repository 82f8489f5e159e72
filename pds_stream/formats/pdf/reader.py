"""A PDF's text as one report."""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

import msgspec

from pds_stream.errors import InvalidEvent
from pds_stream.formats.file_reports import file_report
from pds_stream.formats.options import InputOptions, Item
from pds_stream.formats.pdf import worker
from pds_stream.formats.pdf.layout import running_text
from pds_stream.formats.sources import MEGABYTE, Source, Unreadable
from pds_stream.formats.times import TimeReader

MAX_PDF_BYTES = 100 * MEGABYTE
MAX_SECONDS = 60
_DATE = re.compile(r"(?:D:)?(\d{8})(\d{6}|\d{4})?(?:(Z)|([+-]\d\d)'?(\d\d)?)?")


def read_pdf(source: Source, options: InputOptions) -> Iterator[Item]:
    extracted = _extract(source.read(MAX_PDF_BYTES))
    if extracted.problem:
        raise Unreadable(extracted.problem)
    text = running_text(extracted.pages)
    if not text.strip():
        raise Unreadable("the PDF has no text, so it may be a scan; run it through OCR first")
    saved = _time(extracted.created, options)
    yield file_report(source, text, options, saved=saved, title=extracted.title)


def _extract(content: bytes) -> worker.Extracted:
    """PDFium inflates streams with no limit, so it runs in a process that has limits."""
    command = [sys.executable, "-P", worker.__file__]
    try:
        done = subprocess.run(command, input=content, capture_output=True, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired:
        raise Unreadable(f"the PDF takes more than the limit of {MAX_SECONDS} s to read") from None
    if done.returncode:
        limit = worker.MAX_MEMORY_BYTES // MEGABYTE
        raise Unreadable(f"the PDF is damaged, or needs more than the limit of {limit} MB to read")
    return msgspec.json.decode(done.stdout, type=worker.Extracted)


def _time(written: str, options: InputOptions) -> datetime | None:
    with suppress(InvalidEvent):
        if date := _DATE.match(written):
            day, clock, utc, hours, minutes = (part or "" for part in date.groups())
            return TimeReader(options).read(f"{day}T{clock or '00'}{utc}{hours}{minutes}")
    return None
