"""The user's own table of places, such as a list of P-codes."""

import csv
import re
from contextlib import suppress
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

import networkx as nx

from pds_stream.errors import PdsError
from pds_stream.reading.places.names import spellings
from pds_stream.records.places import PlaceKind

MAX_BYTES = 50_000_000
_COLUMNS = {
    "code": ("code", "pcode", "psgc", "id"),
    "name": ("name",),
    "level": ("level", "kind", "type", "adminlevel"),
    "parent": ("parent", "parentcode", "parentpcode", "parentid"),
    "aliases": ("aliases", "alias"),
    "population": ("population",),
    "latitude": ("lat", "latitude"),
    "longitude": ("lon", "lng", "longitude"),
}
_KINDS: dict[str, PlaceKind] = {
    **dict.fromkeys(("country", "0"), "country"),
    **dict.fromkeys(("region", "state", "1"), "region"),
    **dict.fromkeys(("province", "district", "county", "department", "2"), "province"),
    **dict.fromkeys(("feature", "site", "camp", "island", "facility"), "feature"),
}


@dataclass(frozen=True, slots=True)
class Row:
    """A `filler` only pads the hierarchy, as a pseudo-province does: it is no place."""

    code: str
    names: list[str]
    kind: PlaceKind
    parent: str
    filler: bool
    population: int
    latitude: float | None
    longitude: float | None


def read_table(path: Path) -> list[Row]:
    """The table's rows, each parent before its children."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over the limit of {MAX_BYTES:,} bytes")
        return _parents_first(_rows(path.read_text(encoding="utf-8-sig")))
    except UnicodeError:
        raise PdsError(f"The place table {path} is not UTF-8. Save it as CSV UTF-8.") from None
    except (OSError, ValueError, csv.Error) as error:
        raise PdsError(f"The place table {path} cannot be used: {error}") from None


def _rows(text: str) -> dict[str, Row]:
    for delimiter in ",;\t|":
        lines = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True)
        headers = (_columns(cells) for cells in lines)
        if columns := next((found for found in headers if {"code", "name"} <= set(found)), None):
            break
    else:
        raise ValueError("it needs a header row with the columns `code` (or `pcode`) and `name`")
    rows: dict[str, Row] = {}
    for cells in lines:
        cell = {name: cells[at].strip() for name, at in columns.items() if at < len(cells)}
        # A row of HXL tags, or the header again, may follow.
        if not any(cell.values()) or cells[0].startswith("#") or _columns(cells) == columns:
            continue
        try:
            row = _row(cell)
            if (
                not (row.filler and row.parent == row.code)
                and rows.setdefault(row.code, row) != row
            ):
                raise ValueError(f"the code {row.code} is used twice")
        except ValueError as error:
            raise ValueError(f"line {lines.line_num}: {error}") from None
    if not rows:
        raise ValueError("it has no places")
    return rows


def _columns(header: list[str]) -> dict[str, int]:
    titles = [re.sub("[^a-z]", "", title.lower()) for title in header]
    return {
        column: titles.index(title)
        for column, accepted in _COLUMNS.items()
        for title in reversed(accepted)
        if title in titles
    }


def _row(cell: dict[str, str]) -> Row:
    names = spellings(" ".join(cell.get("name", "").split()))
    if not cell.get("code") or not names:
        raise ValueError("a place needs a code and a name")
    level = re.sub(r"^adm(in)?\W*", "", cell.get("level", "").lower())
    population = re.sub(r"[.,]\d\d?$|\D", "", cell.get("population", ""))
    latitude, longitude = _degrees(cell, "latitude", 90), _degrees(cell, "longitude", 180)
    return Row(
        code=cell["code"],
        names=names + re.findall(r"[^;|\s][^;|]*", cell.get("aliases", "")),
        kind=_KINDS.get(level, "town"),
        parent=cell.get("parent", ""),
        filler=level.startswith("pseudo"),
        population=int(population or 0),
        latitude=None if longitude is None else latitude,
        longitude=None if latitude is None else longitude,
    )


def _degrees(cell: dict[str, str], column: str, limit: int) -> float | None:
    if not (text := cell.get(column, "").replace(",", ".").replace("−", "-")):
        return None
    with suppress(ValueError):
        if abs(degrees := float(text)) <= limit:
            return degrees
    raise ValueError(f"{column} {cell[column]!r} is not in degrees from -{limit} to {limit}")


def _parents_first(rows: dict[str, Row]) -> list[Row]:
    tree: nx.DiGraph[str] = nx.DiGraph()
    tree.add_nodes_from(rows)
    for row in rows.values():
        if row.parent and row.parent not in rows:
            raise ValueError(f"{row.names[0]} has the parent {row.parent}, which is no row's code")
        if row.parent:
            tree.add_edge(row.parent, row.code)
    if not nx.is_directed_acyclic_graph(tree):
        raise ValueError(f"{nx.find_cycle(tree)[0][0]} is among its own parents")
    if nx.dag_longest_path_length(tree) > 20:
        raise ValueError("its places are nested more than 20 deep")
    return [rows[code] for code in nx.topological_sort(tree)]
