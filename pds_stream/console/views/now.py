"""Now: the next steps, what to read, and what has changed."""

from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from pds_stream.advice.wording import headline
from pds_stream.console.views.reports import Heading, heading_of
from pds_stream.console.views.scope import Scope
from pds_stream.records.events import Action, EpisodeEvent, Outcome
from pds_stream.records.findings import Belief, Change
from pds_stream.records.messages import Answer, Recommendation
from pds_stream.records.packing import unpack

_CHANGES_READ, _CHANGES_SHOWN = 200, 12
_ALERTS_READ, _ALERTS_SHOWN = 30, 4
_STEPS_SHOWN = 12


class NowQuery(Struct):
    """`since` is the `mark` of the last look."""

    commander: str | None = None
    episode: str | None = None
    since: Annotated[int, Meta(ge=0, lt=2**62)] = 0


class Precedent(Struct):
    episode: str
    steps: list[str]
    score: float | None


class News(Struct):
    time: datetime
    text: str
    grave: bool
    belief: Belief | None


class NowView(Struct):
    """`issued` is the message that feedback on the first step should name, if one advised it."""

    advice: Recommendation
    issued: str | None
    so_far: list[str]
    precedents: dict[str, Precedent]
    reports: dict[str, Heading]
    alerts: list[Recommendation]
    revised: list[Answer]
    news: list[News]
    more_news: bool
    mark: int


def now(scope: Scope, query: NowQuery) -> NowView:
    """Advice as things stand, alerts that await a verdict, and changes since the last look."""
    advice = scope.team.recommend(query.commander, query.episode)
    similar = dict.fromkeys(name for step in advice.transitions for name in step.similar)
    found = filter(None, (scope.report(document.id) for document in advice.documents))
    newest = "AND number > ? ORDER BY number DESC LIMIT ?"
    changes = scope.rows(
        "number, subject, time, change", "changes", newest, query.since, _CHANGES_READ
    )
    latest: dict[str, tuple[str, bytes]] = {}
    for _, subject, time, change in changes:
        latest.setdefault(subject, (time, change))
    news = [_news(time, unpack(change, Change)) for time, change in latest.values()]
    news.sort(key=lambda item: not item.grave)
    return NowView(
        advice=advice,
        issued=_issued(scope, advice),
        so_far=_precedent(scope, query.episode).steps if query.episode else [],
        precedents={name: _precedent(scope, name) for name in similar},
        reports={document.id: heading_of(document) for document, _ in found},
        alerts=_alerts(scope, query.commander),
        revised=_revised(scope, query.commander),
        news=news[:_CHANGES_SHOWN],
        more_news=len(news) > _CHANGES_SHOWN,
        mark=changes[0][0] if changes else query.since,
    )


def _news(time: str, change: Change) -> News:
    return News(datetime.fromisoformat(time), headline(change), change.grave, change.after)


def _issued(scope: Scope, advice: Recommendation) -> str | None:
    last = "AND kind = ? AND commander = ? AND episode = ? ORDER BY number DESC LIMIT 1"
    for [body] in scope.rows(
        "body", "messages", last, advice.type, advice.commander, advice.episode
    ):
        issued = msgspec.json.decode(body, type=Recommendation)
        firsts = [[step.action for step in each.transitions[:1]] for each in (issued, advice)]
        return issued.id if firsts[0] == firsts[1] else None
    return None


def _precedent(scope: Scope, episode: str) -> Precedent:
    latest = "AND episode = ? ORDER BY number DESC LIMIT ?"
    rows = scope.rows("event", "steps", latest, episode, 2 * _STEPS_SHOWN)
    events = [msgspec.msgpack.decode(event, type=EpisodeEvent) for [event] in reversed(rows)]
    scores = [event.score for event in events if isinstance(event, Outcome)]
    steps = [event.action for event in events if isinstance(event, Action)]
    return Precedent(episode, steps[-_STEPS_SHOWN:], scores[-1] if scores else None)


def _unjudged(scope: Scope, kind: str, commander: str | None) -> list[bytes]:
    """The latest messages of a kind for this commander or the team, less those dealt with."""
    latest = "AND kind = ? AND commander IS ? ORDER BY number DESC LIMIT ?"
    rows = [
        row
        for owner in {commander, None}
        for row in scope.rows("number, id, body", "messages", latest, kind, owner, _ALERTS_READ)
    ]
    judged = "AND commander IN (?, '') AND message = ?"
    return [
        body
        for _, id_, body in sorted(rows, reverse=True)
        if not scope.rows("1", "verdicts", judged, commander, id_)
    ]


def _alerts(scope: Scope, commander: str | None) -> list[Recommendation]:
    """Less those whose news has been overtaken: an old toll must not stand beside the new."""
    current = scope.team.desk.shelf.shortlist
    bodies = _unjudged(scope, "alert", commander)
    alerts = (msgspec.json.decode(body, type=Recommendation) for body in bodies)
    standing = [a for a in alerts if a.withdraws or all(d.id in current for d in a.documents)]
    return standing[:_ALERTS_SHOWN]


def _revised(scope: Scope, commander: str | None) -> list[Answer]:
    """Standing questions whose latest word is a change of answer."""
    latest: dict[str, Answer] = {}
    for body in _unjudged(scope, "answer", commander):
        answer = msgspec.json.decode(body, type=Answer)
        latest.setdefault(answer.question, answer)
    return [answer for answer in latest.values() if answer.revised][:_ALERTS_SHOWN]
