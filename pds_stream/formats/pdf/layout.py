"""A PDF's lines as paragraphs and table rows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from pds_stream.formats.documents import row_text
from pds_stream.formats.pdf.grids import Grid, is_row, with_grids
from pds_stream.formats.pdf.worker import Line, Page
from pds_stream.formats.times import NAMED_MONTH

_Mark = tuple[int, str]

_SENTENCE_END = re.compile(r"""[.!?:]["”’)]?$""")
_MID_SENTENCE = re.compile(r"(?:,|\b(?:the|an?|and|or|of|in|on|at|to|by|from|for|with|than))$")
_SPLIT_DATE = re.compile(rf"\b\d\d?\n{NAMED_MONTH}\b", re.IGNORECASE)
_BULLETS = "•▪◦●■\uf0a7\uf0b7"
_FULL_LINE = 0.7  # Of the longest line nearby.
_MARGIN = 0.12  # Of the page's height.
_OTHER_TYPE = 1.2  # The ratio of heights that sets a heading apart.
_FAR = 1.5  # In line heights: more than double spacing leaves.


def running_text(pages: Sequence[Page]) -> str:
    """What the pages repeat comes once, before or after the rest, and so splits no sentence."""
    marks = [list(_marks(page, number)) for number, page in enumerate(pages, 1)]
    uses = Counter(mark for on_a_page in marks for mark in set(on_a_page))
    heads: dict[_Mark, str] = {}
    feet: dict[_Mark, str] = {}
    blocks: list[Line | Grid] = []
    for page, its_marks in zip(pages, marks, strict=True):
        body = []
        for line, mark in zip(page.lines, its_marks, strict=True):
            if mark is None or uses[mark] == 1:
                body.append(line)
            elif any(map(str.isalpha, line.text)):
                (heads if line.top > page.height / 2 else feet).setdefault(mark, line.text)
        blocks += with_grids(body)
    return "\n\n".join([*heads.values(), *_paragraphs(blocks), *feet.values()])


def _marks(page: Page, number: int) -> Iterator[_Mark | None]:
    """For each line in a margin, what it would have in common with those on other pages."""
    page_number = re.compile(rf"^{number}(?!\S)|\b{number}(?=(?: ?/ ?| of )\d+$|$)")
    for line, following in zip_longest(page.lines, page.lines[1:]):
        # A table's heading is repeated too, but the rows below it need it.
        heads_a_table = len(line.phrases) > 1 and following and is_row(following)
        if heads_a_table or _MARGIN < line.top / page.height < 1 - _MARGIN:
            yield None
        else:
            yield round(line.top), page_number.sub("", line.text, count=1)


def _paragraphs(blocks: list[Line | Grid]) -> Iterator[str]:
    lines: list[Line] = []
    for block in blocks:
        if isinstance(block, Line):
            lines.append(block)
        else:
            yield _reflowed(lines)
            yield from map(row_text, block)
            lines = []
    yield _reflowed(lines)


def _reflowed(lines: list[Line]) -> str:
    """Join the lines that the page's width broke, and keep headings and bullets apart."""
    texts, pieces = [line.text for line in lines], []
    for at, text in enumerate(texts):
        following = texts[at + 1] if at + 1 < len(texts) else ""
        width = max(map(len, texts[max(0, at - 2) : at + 3]))
        is_full = len(text) >= max(25, _FULL_LINE * width) and not _SENTENCE_END.search(text)
        runs_on = (
            (is_full and following and not _set_apart(lines[at], lines[at + 1]))
            or following[:1].islower()
            or _MID_SENTENCE.search(text[-10:])
            or _SPLIT_DATE.search(f"{text[-3:]}\n{following[:10]}")
        )
        joined = runs_on and not following.startswith((*_BULLETS, *"*–-"))
        pieces += [text.lstrip(f"{_BULLETS} "), " " if joined else "\n\n"]
    return "".join(pieces)


def _set_apart(line: Line, following: Line) -> bool:
    low, high = sorted((line.height, following.height))
    return low > 0 and (high > _OTHER_TYPE * low or line.bottom - following.top > _FAR * high)
