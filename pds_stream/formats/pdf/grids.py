"""Tables of figures among a PDF's lines, so that an empty cell cannot shift a count's column."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from pds_stream.formats.pdf.worker import Line, Phrase

Grid = list[list[str]]
_Span = tuple[float, float]

_FIGURE = re.compile(r"[\d.,% ]*\d%?|[-–—]")
_TALLEST_HEADING = 5  # In lines.


def with_grids(lines: Sequence[Line]) -> Iterator[Line | Grid]:
    """One page's lines in order, with those of each table as its rows of cells."""
    above: list[Line] = []
    for are_rows, run in groupby(lines, is_row):
        if not are_rows:
            above = list(run)
            continue
        rows = list(run)
        columns = _columns(phrase for row in rows for phrase in row.phrases)
        heading = _heading(above, rows[0], columns)
        if (heading or len(rows) > 1) and (grid := _grid(heading, rows, columns)):
            yield from above[: len(above) - len(heading)]
            yield grid
        else:
            yield from above + rows
        above = []
    yield from above


def is_row(line: Line) -> bool:
    return any(_FIGURE.fullmatch(phrase.text) for phrase in line.phrases[1:])


def _columns(phrases: Iterable[Phrase]) -> list[_Span]:
    """From left to right, the stretches of the page's width that the phrases cover."""
    spans: list[_Span] = []
    for left, right in sorted((phrase.left, phrase.right) for phrase in phrases):
        if spans and left < spans[-1][1]:
            spans[-1] = spans[-1][0], max(right, spans[-1][1])
        else:
            spans.append((left, right))
    return spans


def _heading(above: list[Line], first_row: Line, columns: list[_Span]) -> list[Line]:
    """The last lines above a table that keep to its columns, but for a caption."""
    lines: list[Line] = []
    for line in reversed(above):
        near = 0 < line.top - first_row.top < _TALLEST_HEADING * first_row.height
        if not near or any(_covered(phrase, columns) > 1 for phrase in line.phrases):
            break
        lines.insert(0, line)
    tops = [phrase.top for line in lines for phrase in line.phrases if phrase.left > columns[0][1]]
    while lines and (not tops or lines[0].top - lines[0].height / 2 > max(tops)):
        del lines[0]
    return lines


def _covered(phrase: Phrase, columns: list[_Span]) -> int:
    return sum(left < phrase.right and phrase.left < right for left, right in columns)


def _grid(heading: list[Line], rows: list[Line], columns: list[_Span]) -> Grid:
    """No rows, if the phrases do not line up."""
    titles = sorted((p for line in heading for p in line.phrases), key=lambda title: -title.top)
    titled = _columns(titles)
    # A title set to the left does not stand over figures set to the right, so they pair in order.
    if len(titled) != len(columns) or titled[0][0] > columns[0][1]:
        titled = columns = _columns(titles + [phrase for row in rows for phrase in row.phrases])
    grid = [_cells(row.phrases, columns) for row in rows]
    if any(sum(map(bool, cells)) < len(row.phrases) for cells, row in zip(grid, rows, strict=True)):
        return []
    return [_cells(titles, titled), *grid] if titles else grid


def _cells(phrases: list[Phrase], columns: list[_Span]) -> list[str]:
    cells = [""] * len(columns)
    for phrase in phrases:
        at = bisect_right(columns, phrase.left, key=lambda span: span[0]) - 1
        cells[at] = f"{cells[at]} {phrase.text}".lstrip()
    return cells
