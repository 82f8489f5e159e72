"""A program that reads a PDF on standard input and prints its lines, under a memory limit."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

MAX_MEMORY_BYTES = 600_000_000
MAX_PAGES = 2_000
_MAX_CHARACTERS = 4_000_000
_GUTTER = 0.7  # In line heights. A space is about 0.25, and Word leaves 0.85 between cells.
_SPLIT_WORD = "\x02"  # PDFium's mark for a hyphen at the end of a line, which it joins to the next.


class Phrase(msgspec.Struct, array_like=True):
    """Words with no wide gap between them, and their box in points from the page's lower left."""

    text: str
    left: float
    bottom: float
    right: float
    top: float


class Line(msgspec.Struct, array_like=True):
    """`height` is that of its type. Sideways text has none, since its boxes say nothing."""

    phrases: list[Phrase]
    height: float

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)

    @property
    def top(self) -> float:
        return max(phrase.top for phrase in self.phrases)

    @property
    def bottom(self) -> float:
        return min(phrase.bottom for phrase in self.phrases)


class Page(msgspec.Struct):
    lines: list[Line]
    height: float


class Extracted(msgspec.Struct):
    pages: list[Page] = []
    title: str = ""
    created: str = ""
    problem: str | None = None


def _extract(content: bytes) -> Extracted:
    import pypdfium2

    try:
        pdf = pypdfium2.PdfDocument(content)
        if len(pdf) > MAX_PAGES:
            return Extracted(problem=f"the PDF has more than the limit of {MAX_PAGES:,} pages")
        pages, size = [], 0
        for page in pdf:
            characters = page.get_textpage()
            pages.append(Page(_rejoined(_lines(characters)), page.get_height()))
            size += characters.count_chars()
            page.close()
            if size > _MAX_CHARACTERS:
                break  # Already too long for an event, which the caller reports.
    except pypdfium2.PdfiumError as error:
        return Extracted(problem=f"not a readable PDF: {error}")
    title = created = ""
    with suppress(UnicodeError):
        created = pdf.get_metadata_value("CreationDate")
        title = pdf.get_metadata_value("Title")
    return Extracted(pages, title, created)


def _lines(characters: Any) -> Iterator[Line]:
    from pypdfium2.raw import FPDFText_GetCharAngle, FPDFText_GetUnicode

    # Read one by one, since the positions in a page's whole text are not those of its boxes.
    codes = (FPDFText_GetUnicode(characters.raw, at) for at in range(characters.count_chars()))
    text = "".join(chr(min(code, sys.maxunicode)) for code in codes)
    for line in re.finditer(r"\S[^\r\n]*", text):
        words = [
            _word(characters, word[0], line.start() + word.start())
            for word in re.finditer(r"\S+", line[0])
        ]
        upright = FPDFText_GetCharAngle(characters.raw, line.start()) == 0
        heights = sorted(word.top - word.bottom for word in words)
        height = heights[len(heights) // 2] if upright else 0.0
        phrases = words[:1]
        for word in words[1:]:
            last = phrases[-1]
            if height and abs(word.left - last.right) > _GUTTER * height:
                phrases.append(word)
            else:
                last.text, last.right = f"{last.text} {word.text}", word.right
                last.bottom = word.bottom
        yield Line(phrases, height)


def _rejoined(lines: Iterator[Line]) -> list[Line]:
    """PDFium may start a new line at a cell that stands far to the right of the last."""
    whole: list[Line] = []
    for line in lines:
        last = whole[-1].phrases[-1] if whole and line.height else None
        level = last and abs(last.bottom - line.phrases[0].bottom) < line.height / 4
        if last and level and line.phrases[0].left > last.right:
            whole[-1].phrases += line.phrases
        else:
            whole.append(line)
    return whole


def _word(characters: Any, text: str, start: int) -> Phrase:
    left, _, _, top = characters.get_charbox(start, loose=True)
    _, bottom, right, _ = characters.get_charbox(start + len(text) - 1, loose=True)
    paired = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return Phrase(paired.replace(_SPLIT_WORD, "-"), left, bottom, right, top)


if __name__ == "__main__":
    with suppress(ImportError, ValueError, OSError):  # Windows and macOS have no such limit.
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    sys.stdout.buffer.write(msgspec.json.encode(_extract(sys.stdin.buffer.read())))
