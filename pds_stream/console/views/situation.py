"""Situation: places by severity, and each figure over time with its rivals."""

from datetime import datetime, timedelta

from msgspec import Struct

from pds_stream.advice.shelf import belief_key
from pds_stream.belief.beliefs import severity, urgency
from pds_stream.belief.measures import filed_under
from pds_stream.console.views.reports import Statement, statements_of
from pds_stream.console.views.scope import Scope
from pds_stream.records.claims import Claim
from pds_stream.records.events import EPOCH
from pds_stream.records.findings import Belief, Change
from pds_stream.records.packing import unpack
from pds_stream.records.places import Place

PLACES_SHOWN = 150
_POINTS_SHOWN = 100
_SILENCE = timedelta(hours=48)
_LIVE = timedelta(hours=24)
_HARD_HIT = 1.5


class SituationQuery(Struct):
    incident: str | None = None


class Spot(Struct):
    """A hard-hit place is `silent` once none of its beliefs has been renewed for 48 hours.

    The `whole` one holds the incident's totals: it is its main country, or has no place.
    """

    place: Place | None
    whole: bool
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


def situation(scope: Scope, query: SituationQuery) -> SituationView:
    """The worst-hit places of one incident; by default the gravest that is still in the news."""
    beliefs = scope.team.memory.situation()
    incidents = list(dict.fromkeys(belief.incident or "" for belief in beliefs))
    incident = query.incident if query.incident in incidents else _live_incident(beliefs)
    places: dict[Place | None, list[Belief]] = {}
    for belief in beliefs:
        if (belief.incident or "") == incident:
            places.setdefault(belief.place, []).append(belief)
    spots = [_spot(scope, place, held) for place, held in places.items()]
    spots.sort(key=_standing, reverse=True)
    return SituationView(incidents, incident, spots[:PLACES_SHOWN], len(spots))


def _live_incident(beliefs: list[Belief]) -> str | None:
    """Last month's disaster may have the higher toll, for now. `beliefs` come worst first."""
    latest = max((belief.updated for belief in beliefs), default=EPOCH)
    live = {belief.incident for belief in beliefs if latest - belief.updated < _LIVE}
    return next((belief.incident or "" for belief in beliefs if belief.incident in live), None)


def _spot(scope: Scope, place: Place | None, beliefs: list[Belief]) -> Spot:
    harm = severity({belief.measure: belief for belief in beliefs})
    updated = max(belief.updated for belief in beliefs)
    silent = harm >= _HARD_HIT and scope.team.now - updated > _SILENCE
    return Spot(place, _is_whole(scope, beliefs[0]), harm, updated, silent, beliefs)


def _standing(spot: Spot) -> tuple[bool, float, float]:
    """Among places hit alike, those that are cut off or in need come first."""
    return spot.whole, spot.severity, urgency({belief.measure: belief for belief in spot.beliefs})


def _is_whole(scope: Scope, belief: Belief) -> bool:
    """Another country that was hit as well is one place among the rest."""
    if belief.place is None or belief.place.kind != "country":
        return belief.place is None
    total, _ = scope.team.memory.filed(belief.incident or "", "", belief.measure)
    return total is not None and total.place == belief.place


def figure(scope: Scope, query: FigureQuery) -> FigureView:
    """One belief, its material changes, and the latest claims for and against it."""
    belief, filed = scope.team.memory.filed(query.incident, query.place, query.measure)
    key = belief_key(belief) if belief else "|".join([query.incident, query.place, query.measure])
    latest = "AND subject = ? ORDER BY number DESC LIMIT ?"
    rows = scope.rows("time, change", "changes", latest, key, _POINTS_SHOWN)
    history = [
        Point(datetime.fromisoformat(time), unpack(change, Change).after)
        for time, change in reversed(rows)
    ]
    history.sort(key=lambda point: point.time)  # Reports can arrive late.
    return FigureView(belief, history, _statements(scope, belief, filed))


def _statements(
    scope: Scope, belief: Belief | None, filed: list[tuple[str, int]]
) -> list[Statement]:
    """The claims filed under the belief, and those about a part of its place that it leans on."""
    positions: dict[str, set[int]] = {id_: set() for id_ in (belief.sources if belief else ())}
    for id_, position in filed:
        positions.setdefault(id_, set()).add(position)
    statements = []
    for document, reading in filter(None, map(scope.report, positions)):
        every = statements_of(scope, document, reading)
        own = [each for each in every if each.position in positions[document.id]]
        statements += own or [each for each in every if belief and _bears(each.claim, belief)]
    return sorted(statements, key=lambda statement: statement.report.time or EPOCH, reverse=True)


def _bears(claim: Claim, belief: Belief) -> bool:
    return filed_under(claim) == belief.measure and not claim.comparison
