"""Situation: places by severity, and each figure over time with its rivals."""

from datetime import datetime, timedelta
from typing import Literal

from msgspec import Struct
from starlette.responses import Response

from pds_stream.advice.shelf import belief_key
from pds_stream.belief.beliefs import severity
from pds_stream.console.views.reports import Statement, statements_of
from pds_stream.console.views.scope import Scope
from pds_stream.formats.out import situation as exports
from pds_stream.records.claims import Claim
from pds_stream.records.events import EPOCH
from pds_stream.records.findings import Belief, Change
from pds_stream.records.packing import unpack
from pds_stream.records.places import Place

PLACES_SHOWN = 150
_POINTS_SHOWN, _STATEMENTS_SHOWN, _SOURCES_SHOWN = 100, 60, 10
_SILENCE = timedelta(hours=48)
_HARD_HIT = 1.5


class SituationQuery(Struct):
    incident: str | None = None


class Spot(Struct):
    """A hard-hit place is `silent` once none of its beliefs has been renewed for 48 hours."""

    place: Place | None
    severity: float
    updated: datetime
    silent: bool
    beliefs: list[Belief]


class SituationView(Struct):
    incidents: list[str]
    incident: str | None
    spots: list[Spot]
    places: int


class FigureQuery(Struct):
    measure: str
    incident: str = ""
    place: str = ""


class Point(Struct):
    time: datetime
    belief: Belief | None


class FigureView(Struct):
    belief: Belief | None
    history: list[Point]
    statements: list[Statement]


class BriefingQuery(Struct):
    format: Literal["markdown", "csv", "geojson"] = "markdown"
    incident: str | None = None


def situation(scope: Scope, query: SituationQuery) -> SituationView:
    """The worst-hit places of one incident; by default the gravest incident."""
    beliefs = scope.team.memory.situation()
    incidents = list(dict.fromkeys(belief.incident or "" for belief in beliefs))
    incident = query.incident if query.incident in incidents else next(iter(incidents), None)
    places: dict[Place | None, list[Belief]] = {}
    for belief in beliefs:
        if (belief.incident or "") == incident:
            places.setdefault(belief.place, []).append(belief)
    spots = [_spot(place, held, scope.team.now) for place, held in places.items()]
    spots.sort(key=lambda spot: -spot.severity)
    return SituationView(incidents, incident, spots[:PLACES_SHOWN], len(spots))


def _spot(place: Place | None, beliefs: list[Belief], now: datetime) -> Spot:
    harm = severity({belief.measure: belief for belief in beliefs})
    updated = max(belief.updated for belief in beliefs)
    return Spot(place, harm, updated, harm >= _HARD_HIT and now - updated > _SILENCE, beliefs)


def figure(scope: Scope, query: FigureQuery) -> FigureView:
    """One belief, its material changes, and the latest claims for and against it."""
    key = "|".join([query.incident, query.place, query.measure])
    beliefs = scope.team.memory.situation(query.incident or None)
    belief = next((belief for belief in beliefs if belief_key(belief) == key), None)
    latest = "AND subject = ? ORDER BY number DESC LIMIT ?"
    rows = scope.rows("time, change", "changes", latest, key, _POINTS_SHOWN)
    history = [
        Point(datetime.fromisoformat(time), unpack(change, Change).after)
        for time, change in reversed(rows)
    ]
    return FigureView(belief, history, _statements(scope, query, belief))


def _statements(scope: Scope, query: FigureQuery, belief: Belief | None) -> list[Statement]:
    # Claims that name no place are about the whole incident, as are those about its country.
    whole = belief is not None and (belief.place is None or belief.place.kind == "country")
    places = {query.place, ""} if whole else {query.place}
    latest = "AND incident = ? AND place = ? AND measure = ? ORDER BY rowid DESC LIMIT ?"
    sources = belief.sources[:_SOURCES_SHOWN] if belief else ()
    documents = dict.fromkeys(sources)
    for place in sorted(places):
        subject = query.incident, place, query.measure
        for [id_] in scope.rows("document", "claims", latest, *subject, _STATEMENTS_SHOWN):
            documents[id_] = None
    statements = []
    for document, reading in filter(None, map(scope.report, documents)):
        about = [s for s in statements_of(scope, document, reading) if _bears(s.claim, query)]
        here = [s for s in about if (s.claim.location.id if s.claim.location else "") in places]
        statements += here or (about if document.id in sources else [])
    return sorted(statements, key=lambda statement: statement.report.time or EPOCH, reverse=True)


def _bears(claim: Claim, query: FigureQuery) -> bool:
    return claim.measure == query.measure and not claim.comparison


def briefing(scope: Scope, query: BriefingQuery) -> Response:
    """The situation with its sources, as a Markdown briefing, a CSV table or a GeoJSON layer."""
    beliefs = scope.team.memory.situation(query.incident)
    ids = {id_ for belief in beliefs for id_ in belief.sources[:_SOURCES_SHOWN]}
    found = filter(None, map(scope.report, ids))
    cited = {document.id: exports.cited(document, reading.claims) for document, reading in found}
    if query.format == "csv":
        return _download(
            exports.situation_csv(beliefs, cited).encode("utf-8-sig"), "csv", "text/csv"
        )
    if query.format == "geojson":
        layer = exports.situation_geojson(beliefs, cited)
        return _download(layer.encode(), "geojson", "application/geo+json")
    text = exports.situation_briefing(beliefs, cited, scope.team.now, scope.notice)
    return _download(text.encode(), "md", "text/markdown")


def _download(content: bytes, suffix: str, kind: str) -> Response:
    disposition = {"content-disposition": f'attachment; filename="situation.{suffix}"'}
    return Response(content, headers=disposition, media_type=kind)
