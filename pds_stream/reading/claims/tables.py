"""Counts in a table pasted as text: a line of measures, then a line for each place."""

import csv
import re
from dataclasses import dataclass

from pds_stream.reading.claims.cues import Cue, Match
from pds_stream.reading.claims.nouns import FAMILIES
from pds_stream.reading.claims.sentences import Sentence

_RULES = re.compile(r" *[\t|;] *| {2,}")
_COMMAS = re.compile(",")
_FIGURE = re.compile(r"\d{1,3}(?:[, ]\d{3}){1,3}|\d{1,10}")
_BLANK = re.compile(
    r"[-–—?]+|n[/.]?[ad]|nil|none|unknown|pending|tb[cd]|no (?:data|reports?)", re.IGNORECASE
)
_LONGEST_TITLE = 5  # words of a heading for each of its columns


@dataclass(frozen=True, slots=True)
class Column:
    measure: str
    unit: str


@dataclass(frozen=True, slots=True)
class Heading:
    """`cells` has the column of each cell; with no `divider` but spaces, only the measures."""

    cells: tuple[Column | None, ...]
    divider: re.Pattern[str] | None


def read_heading(sentence: Sentence, cues: list[Match[Cue]]) -> Heading | None:
    start, line = _line(sentence)
    is_title = len(sentence) <= _LONGEST_TITLE * (len(cues) + 1) and not line.endswith(".")
    if not cues or not is_title or any(word.low[:1].isdigit() for word in sentence.words):
        return None
    divider = next((divider for divider in (_RULES, _COMMAS) if divider.search(line)), None)
    breaks = [start + gap.end() for gap in divider.finditer(line)] if divider else []
    cells: list[Column | None] = [None] * (len(breaks) + 1)
    columns = []
    for cue in cues:
        cell = sum(offset <= sentence[cue.first].start for offset in breaks)
        beside = {
            word.low
            for word in sentence.words[max(cue.first - 1, 0) : cue.stop + 2]
            if sum(offset <= word.start for offset in breaks) == cell
        }
        unit = "houses" if cue.meaning.houses else "families" if FAMILIES & beside else "people"
        columns.append(Column(cue.meaning.measure, unit))
        cells[cell] = columns[-1]
    return Heading(tuple(cells if divider else columns), divider)


def read_row(sentence: Sentence, heading: Heading) -> list[tuple[Column, float]] | None:
    """None if the line is no row of this table, which it then ends. A ruled line is empty, and
    so is a row with no figures or with cells left out."""
    _, line = _line(sentence)
    if heading.divider is _COMMAS:
        cells = [cell.strip() for cell in next(csv.reader([" ".join(line.split())]))]
    elif heading.divider:
        cells = heading.divider.split(line)
    else:
        cells = line.split()
        label = max((i for i, cell in enumerate(cells) if not _is_cell(cell)), default=-1)
        cells = cells[label + 1 :] if 0 <= label < _LONGEST_TITLE else []
    if len(cells) != len(heading.cells):
        is_short_row = len(cells) > 1 and all(not cell or _is_cell(cell) for cell in cells[1:])
        return [] if is_short_row or not any(map(str.isalpha, line)) else None
    measured = [cell for column, cell in zip(heading.cells, cells, strict=True) if column]
    if not any(map(_FIGURE.fullmatch, cells)):
        is_blank = all(not cell or _BLANK.fullmatch(cell) for cell in measured)
        return [] if is_blank or not any(map(str.isalpha, line)) else None
    return [
        (column, float(re.sub(r"\D", "", cell)))
        for column, cell in zip(heading.cells, cells, strict=True)
        if column and _FIGURE.fullmatch(cell)
    ]


def _line(sentence: Sentence) -> tuple[int, str]:
    first = int(sentence[0].low == "|" and len(sentence) > 1)
    return sentence[first].start, sentence.report[sentence[first].start : sentence.words[-1].end]


def _is_cell(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text) or _BLANK.fullmatch(text))
