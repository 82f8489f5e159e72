"""What the rows of a pasted table say about each other's places."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import combinations

from msgspec.structs import replace

from pds_stream.reading.places.atlas import kilometres
from pds_stream.reading.places.spotter import Doubt, Spot
from pds_stream.records.claims import Claim
from pds_stream.records.places import Place, PlaceMention

Span = tuple[int, int]

_ROW = re.compile(
    r"[^|\t]*+[|\t].*|[^\d:]{1,60}[ ,;](?:[\d ,;\"?–—-]|n/?a)*+\r?|[ +=-]{3,}\r?", re.IGNORECASE
)
_TOTAL = re.compile(r"\W*(?:grand |sub-?)?total\W*\d", re.IGNORECASE)
_FAR = 500  # km
_TIMES_THE_SPREAD = 3
_LONGEST_TABLE = 300  # rows that are compared, each with every other


def find_tables(text: str, claims: Sequence[Claim]) -> list[Span]:
    """The runs of lines that are laid out as rows."""
    if not any(claim.value is not None and _ROW.fullmatch(claim.words) for claim in claims):
        return []
    tables: list[Span] = []
    for line in re.finditer(r".+", text):
        if _ROW.fullmatch(line[0]):
            runs_on = tables and tables[-1][1] + 1 == line.start()
            tables.append((tables.pop()[0] if runs_on else line.start(), line.end()))
    return tables


def with_rows_located(
    spots: Sequence[Spot], claims: Sequence[Claim], tables: Sequence[Span]
) -> list[Spot]:
    """A row's name is surely a place's. If it were dropped, the row would pass for the total."""
    rows = {c.mention for c in claims for start, end in tables if start <= c.start < end}
    return [
        replace(spot, doubt=Doubt.NONE, located=True) if at in rows and spot.key else spot
        for at, spot in enumerate(spots)
    ]


def strays(
    table: Span, mentions: Sequence[PlaceMention], is_well_known: Callable[[PlaceMention], bool]
) -> Iterator[tuple[PlaceMention, str]]:
    """Names that resolved far from all the other rows, each with those rows' country."""
    rows = [m for m in _inside(table, mentions)[:_LONGEST_TABLE] if _is_listed_part(m.place)]
    countries = Counter(m.place.within[-1] for m in rows)
    for home, count in countries.most_common(1):
        if count < 2 or 2 * count <= len(rows):
            return
        named = {m.place.id for m in mentions}
        for row in rows:
            is_abroad = row.place.within[-1] != home
            # "Mwanza, Tanzania", or the user's own table, leaves no doubt.
            if row.place.code or named & set(row.place.within) - {home}:
                continue
            others = [m.place for m in rows if m.place != row.place and home in m.place.within]
            is_suspect = is_abroad or (_point(row.place) and not is_well_known(row))
            if is_suspect and _is_far(row.place, others):
                yield row, home


def total_holder(
    total: Claim, claims: Sequence[Claim], tables: Sequence[Span], named: Container[str]
) -> str | None:
    """For a "Total" row, the narrowest division that holds all the other rows.

    Unless the report has `named` it, the placed rows must add up to the total.
    """
    if total.mention is not None or not _TOTAL.match(total.words):
        return None
    start, end = next((t for t in tables if t[0] <= total.start < t[1]), (0, 0))
    rows = [
        (claim, claim.location)
        for claim in claims
        if start <= claim.start < end and claim.mention is not None
        if claim.location and claim.location.kind != "unknown"
    ]
    places = list(dict.fromkeys(place for _, place in rows))
    if len(places) < 2:
        return None
    shared = [at for at in places[0].within[:-1] if all(at in place.within for place in places)]
    sums: dict[tuple[str, str | None], float] = defaultdict(float)
    for claim, _ in rows:
        sums[claim.measure, claim.unit] += claim.value or 0
    adds_up = all(sums[c.measure, c.unit] == c.value for c in claims if c.start == total.start)
    return next((at for at in shared if at in named), shared[0] if shared and adds_up else None)


def _inside(table: Span, mentions: Sequence[PlaceMention]) -> list[PlaceMention]:
    return [mention for mention in mentions if table[0] <= mention.start < table[1]]


def _is_listed_part(place: Place) -> bool:
    """No country is: a table of countries may span the world."""
    return bool(place.within) and not place.id.startswith("?")


def _point(place: Place) -> tuple[float, float] | None:
    if place.latitude is None or place.longitude is None:
        return None
    return place.latitude, place.longitude


def _is_far(place: Place, others: list[Place]) -> bool:
    here, points = _point(place), {point for other in others if (point := _point(other))}
    nearest = min((kilometres(here, point) for point in points if here), default=math.inf)
    return (
        len(points) > 1
        and nearest > _FAR
        and all(nearest > _TIMES_THE_SPREAD * kilometres(*pair) for pair in combinations(points, 2))
    )
