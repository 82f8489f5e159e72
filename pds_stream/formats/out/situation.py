"""The situation as CSV, as GeoJSON and as a briefing, each figure with its sources."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from pds_stream.formats.cells import whole
from pds_stream.formats.out.escaping import cell, json_text, markdown, web_link
from pds_stream.records.claims import Claim
from pds_stream.records.events import EPOCH, Document
from pds_stream.records.findings import Belief

SOURCES_CITED = 5
_LONGEST_QUOTE = 400
_SENTENCE_BREAK = re.compile(r"(?<=[\w)%][.!?])\s+(?=[^a-z])|\n\n")
_COLUMNS = (
    *("incident", "place", "place_kind", "latitude", "longitude", "measure", "estimate", "low"),
    *("high", "feared", "unit", "level", "unconfirmed", "disputed", "updated", "summary"),
)
_SOURCE_COLUMNS = {
    "id": "documents",
    "source": "sources",
    "time": "source_times",
    "url": "links",
    "note": "notes",
    "words": "words",
}


class Cited(Struct, frozen=True):
    """What a citation needs of one report: its heading, and the sentence behind each claim."""

    time: datetime | None
    source: str | None
    title: str | None
    url: str | None
    note: str | None
    claims: tuple[tuple[Claim, str], ...]


def cited(document: Document, claims: Iterable[Claim]) -> Cited:
    """`claims` are those read in the document, which `Step.report.reading` holds."""
    quoted = tuple((claim, _sentence(document.text, claim)) for claim in claims)
    return Cited(
        document.time, document.source, document.title, document.url, document.note, quoted
    )


def situation_csv(beliefs: Iterable[Belief], reports: Mapping[str, Cited]) -> str:
    """A row for each belief. Its sources are listed in step, parted by " | "."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*_COLUMNS, *_SOURCE_COLUMNS.values()])
    for belief in beliefs:
        sources = list(_sources(belief, reports))
        lists = [" | ".join(source[key] or "" for source in sources) for key in _SOURCE_COLUMNS]
        row = [*_figures(belief).values(), *lists]
        writer.writerow([cell(value) if isinstance(value, str) else value for value in row])
    return text.getvalue()


def situation_geojson(beliefs: Iterable[Belief], reports: Mapping[str, Cited]) -> str:
    """A feature for each belief. One whose place has no coordinates has no geometry."""
    features = []
    for belief in beliefs:
        properties = {**_figures(belief), "sources": list(_sources(belief, reports))}
        point = [properties.pop("longitude"), properties.pop("latitude")]
        geometry = None if None in point else {"type": "Point", "coordinates": point}
        features.append({"type": "Feature", "geometry": geometry, "properties": properties})
    collection = msgspec.json.encode({"type": "FeatureCollection", "features": features})
    return json_text(msgspec.json.format(collection, indent=1)).decode() + "\n"


def situation_briefing(
    beliefs: Sequence[Belief], reports: Mapping[str, Cited], as_of: datetime, notice: str = ""
) -> str:
    """Markdown: each incident's beliefs by place, gravest first, then the numbered sources."""
    lines = ["# Situation briefing", "", f"As of {_when(as_of)}.", ""]
    if notice:
        lines += [f"> {markdown(notice)}", ""]
    numbers: dict[tuple[str, str | None], int] = {}
    notes = []
    for incident, places in _grouped(beliefs).items():
        title = incident or "reports with no named incident"
        lines += [f"## {markdown(title[0].upper() + title[1:])}", ""]
        for held in places.values():
            place = held[0].place
            lines += [f"### {markdown(place.name) if place else 'No place named'}", ""]
            for belief in held:
                marks = []
                for source in _sources(belief, reports):
                    if (key := (str(source["id"]), source["words"])) not in numbers:
                        numbers[key] = len(numbers) + 1
                        notes.append(f"{numbers[key]}. {_note(source)}")
                    marks.append(str(numbers[key]))
                lines.append(_statement(belief, marks))
            lines.append("")
    ending = ["## Sources", "", *notes] if beliefs else ["No report gives a figure or a condition."]
    return "\n".join([*lines, *ending, ""])


def _grouped(beliefs: Iterable[Belief]) -> dict[str | None, dict[str | None, list[Belief]]]:
    groups: dict[str | None, dict[str | None, list[Belief]]] = {}
    for belief in beliefs:
        places = groups.setdefault(belief.incident, defaultdict(list))
        places[belief.place.id if belief.place else None].append(belief)
    return groups


def _statement(belief: Belief, marks: list[str]) -> str:
    if (more := len(belief.sources) - len(marks)) > 0:
        marks = [*marks, f"and {more} more"]
    citation = f" [{', '.join(marks)}]" if marks else ""
    return f"- {'**Disputed.** ' if belief.disputed else ''}{markdown(belief.text)}{citation}"


def _note(source: Mapping[str, str | None]) -> str:
    time = _when(datetime.fromisoformat(source["time"])) if source["time"] else "undated"
    heading = markdown(", ".join(filter(None, [source["source"], source["title"], time])))
    words = f": “{markdown(source['words'])}”" if source["words"] else ""
    link = f" <{source['url']}>" if source["url"] else ""
    which = ", ".join(filter(None, [source["note"], f"report {source['id']}"]))
    return f"{heading}{words}{link} ({markdown(which)})"


def _figures(belief: Belief) -> dict[str, Any]:
    place = belief.place
    where = (place.name, place.kind, place.latitude, place.longitude) if place else (None,) * 4
    counts = (belief.estimate, belief.low, belief.high, belief.feared)
    values = (
        *(belief.incident, *where, belief.measure),
        *(None if count is None else whole(float(count)) for count in counts),
        *(belief.unit, belief.level, belief.unconfirmed, belief.disputed),
        *(_iso(belief.updated), belief.text),
    )
    return dict(zip(_COLUMNS, values, strict=True))


def _sources(belief: Belief, reports: Mapping[str, Cited]) -> Iterator[dict[str, str | None]]:
    for id_ in belief.sources[:SOURCES_CITED]:
        report = reports.get(id_) or Cited(None, None, None, None, None, ())
        yield {
            "id": id_,
            "source": report.source,
            "title": report.title,
            "time": _iso(report.time),
            "url": web_link(report.url),
            "note": report.note,
            "words": _words(belief, report),
        }


def _words(belief: Belief, report: Cited) -> str | None:
    """The sentences about this measure: those on the very place, or else on places within it."""
    place = belief.place.id if belief.place else None
    about = [(claim, words) for claim, words in report.claims if claim.measure == belief.measure]
    here = [(c, words) for c, words in about if (c.location and c.location.id) == place]
    near = here or [
        (c, words) for c, words in about if not c.location or place in c.location.within
    ]
    agreeing = [w for c, w in near if (c.value, c.level) == (belief.estimate, belief.level)]
    return " … ".join(list(dict.fromkeys(agreeing or [words for _, words in near]))[:3]) or None


def _sentence(text: str, claim: Claim) -> str:
    """The claim's words with the rest of their sentence, which may hold a "feared" or a "not"."""
    before = text[max(0, claim.start - _LONGEST_QUOTE // 2) : claim.start]
    after = text[claim.end : claim.end + _LONGEST_QUOTE // 2]
    own = text[claim.start : claim.end] or claim.words
    lead = _SENTENCE_BREAK.split(before + own[:1])[-1][:-1]
    rest = _SENTENCE_BREAK.split(own[-2:] + after)[0].removeprefix(own[-2:])
    opening = "…" if lead == before and claim.start > len(before) else ""
    closing = "…" if rest == after and claim.end + len(after) < len(text) else ""
    return " ".join(f"{opening}{lead}{own}{rest}{closing}".split())


def _iso(time: datetime | None) -> str | None:
    return None if time in (None, EPOCH) else f"{time:%Y-%m-%dT%H:%M:%SZ}"


def _when(time: datetime) -> str:
    return "an unknown time" if time == EPOCH else f"{time:%Y-%m-%d %H:%M} UTC"
