"""A PDF's text as one report."""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

import msgspec

from pds_stream.errors import InvalidEvent
from pds_stream.formats import pdf_worker
from pds_stream.formats.options import InputOptions, Item
from pds_stream.formats.prose import file_report
from pds_stream.formats.sources import MEGABYTE, Source, Unreadable
from pds_stream.formats.times import TimeReader

MAX_PDF_BYTES = 100 * MEGABYTE
MAX_SECONDS = 60
_DATE = re.compile(r"(?:D:)?(\d{8})(\d{6}|\d{4})?(?:(Z)|([+-]\d\d)'?(\d\d)?)?")
_SENTENCE_END = re.compile(r"""[.!?:]["”’)]?$""")
_MID_SENTENCE = re.compile(r"(?:,|\b(?:the|an?|and|or|of|in|on|at|to|by|from|for|with|than))$")
_BULLET = re.compile(r"[•▪◦●■\uf0a7\uf0b7*–-]\s*")
_FULL_LINE = 0.7


def read_pdf(source: Source, options: InputOptions) -> Iterator[Item]:
    extracted = _extract(source.read(MAX_PDF_BYTES))
    if extracted.problem:
        raise Unreadable(extracted.problem)
    text = _reflowed("\n".join(extracted.pages))
    if not text.strip():
        raise Unreadable("the PDF has no text, so it may be a scan; run it through OCR first")
    saved = _time(extracted.created, options)
    yield file_report(source, text, options, saved=saved, title=extracted.title)


def _extract(content: bytes) -> pdf_worker.Extracted:
    """PDFium inflates streams with no limit, so it runs in a process that has limits."""
    command = [sys.executable, "-P", pdf_worker.__file__]
    try:
        done = subprocess.run(command, input=content, capture_output=True, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired:
        raise Unreadable(f"the PDF takes more than the limit of {MAX_SECONDS} s to read") from None
    if done.returncode:
        limit = pdf_worker.MAX_MEMORY_BYTES // MEGABYTE
        raise Unreadable(f"the PDF is damaged, or needs more than the limit of {limit} MB to read")
    return msgspec.json.decode(done.stdout, type=pdf_worker.Extracted)


def _reflowed(text: str) -> str:
    """Join the lines that the page's width broke, and keep headings and bullets apart.

    PDFium has already joined a word that was split by a hyphen, and marks the spot.
    """
    lines = [line.strip() for line in text.replace("\ufffe", "-").splitlines() if line.strip()]
    pieces = []
    for at, line in enumerate(lines):
        following = lines[at + 1] if at + 1 < len(lines) else ""
        width = max(map(len, lines[max(0, at - 2) : at + 3]))
        is_full = len(line) >= max(25, _FULL_LINE * width) and not _SENTENCE_END.search(line)
        runs_on = is_full or following[:1].islower() or _MID_SENTENCE.search(line[-10:])
        joined = runs_on and not _BULLET.match(following)
        pieces += [line.lstrip("•▪◦●■\uf0a7\uf0b7 "), " " if joined else "\n\n"]
    return "".join(pieces)


def _time(written: str, options: InputOptions) -> datetime | None:
    with suppress(InvalidEvent):
        if date := _DATE.match(written):
            day, clock, utc, hours, minutes = (part or "" for part in date.groups())
            return TimeReader(options).read(f"{day}T{clock or '00'}{utc}{hours}{minutes}")
    return None
