"""A user's table of traits: one row for each commander or episode, one column for each trait."""

from collections import defaultdict
from pathlib import Path

from pds_stream.errors import PdsError
from pds_stream.formats.cells import Value
from pds_stream.formats.options import InputOptions
from pds_stream.formats.tables import read_records
from pds_stream.study.traits import Subject, Trait

MAX_TRAITS = 200
COMMANDER_HEADINGS = ("commander", "actor", "resource", "org_resource", "participant", "name")
EPISODE_HEADINGS = ("episode", "episode_id", "case", "case_id", "caseid", "case_concept_name")
_HEADINGS = (*COMMANDER_HEADINGS, *EPISODE_HEADINGS)
_GAPS = frozenset(("na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "?", "."))
_ANSWERS = {"yes": 1.0, "no": 0.0}


def read_traits(path: Path, options: InputOptions | None = None) -> list[Trait]:
    """From CSV, TSV or XLSX. Yes and no count as 1 and 0; a column of words gives no values."""
    records = list(read_records(path, options or InputOptions(), _HEADINGS, text=_HEADINGS))
    headings = dict.fromkeys(heading for _, record in records for heading in record)
    keys = [
        next((heading for heading in usual if heading in headings), usual[0])
        for usual in (COMMANDER_HEADINGS, EPISODE_HEADINGS)
    ]
    if not any(key in headings for key in keys):
        raise PdsError(f"{path}: traits need rows under a column named `commander` or `episode`.")
    columns: dict[str, list[tuple[str, Subject, Value]]] = defaultdict(list)
    for origin, record in records:
        if unnamed := [key for key in keys if key in headings and key not in record]:
            raise PdsError(f"{origin}: the row names no {unnamed[0]}.")
        commander, episode = (str(record[key]) if key in record else None for key in keys)
        for heading, value in record.items():
            if heading and heading not in _HEADINGS and str(value).lower() not in _GAPS:
                columns[heading].append((origin, (commander, episode), value))
    if len(columns) > MAX_TRAITS:
        raise PdsError(f"{path}: {len(columns):,} traits is more than the limit of {MAX_TRAITS}.")
    traits = [_trait(heading, columns[heading]) for heading in headings if heading in columns]
    if not any(trait.values for trait in traits):
        raise PdsError(f"{path}: no column holds numbers, so there is no trait to correlate.")
    return traits


def _trait(name: str, cells: list[tuple[str, Subject, Value]]) -> Trait:
    numbers = [_ANSWERS.get(v.lower()) if isinstance(v, str) else float(v) for *_, v in cells]
    values: dict[Subject, float] = {}
    if all(number is None for number in numbers):
        return Trait(name, values)
    for (origin, subject, value), number in zip(cells, numbers, strict=True):
        if number is None:
            raise PdsError(
                f"{origin}: {name} is {value!r:.60}, but elsewhere it is a number. "
                "Write a plain number or leave the cell empty."
            )
        if values.setdefault(subject, number) != number:
            raise PdsError(
                f"{origin}: a second, different {name} for {' in '.join(filter(None, subject))}. "
                "Keep one row, or tell them apart with `commander` and `episode` columns."
            )
    return Trait(name, values)
