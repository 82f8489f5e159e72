"""Now: the next steps, what to read, and what has changed."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from pds_stream.console.views.alerts import Alert, News, news_of, revised_answers, waiting_alerts
from pds_stream.console.views.reports import Heading, heading_of
from pds_stream.console.views.scope import Scope
from pds_stream.records.events import Action, EpisodeEvent, Outcome
from pds_stream.records.messages import Answer, Recommendation

_CHANGES_READ, _CHANGES_SHOWN = 200, 40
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


class NowView(Struct):
    """`issued` is the message that advised these same steps, if one did: feedback names it."""

    advice: Recommendation
    issued: str | None
    so_far: list[str]
    precedents: dict[str, Precedent]
    reports: dict[str, Heading]
    alerts: list[Alert]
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
    news = [news_of(scope, time, change) for time, change in latest.values()]
    news.sort(key=lambda item: (item.grave, item.time), reverse=True)
    return NowView(
        advice=advice,
        issued=_issued(scope, advice),
        so_far=_precedent(scope, query.episode).steps if query.episode else [],
        precedents={name: _precedent(scope, name) for name in similar},
        reports={document.id: heading_of(document) for document, _ in found},
        alerts=waiting_alerts(scope, query.commander),
        revised=revised_answers(scope, query.commander),
        news=news[:_CHANGES_SHOWN],
        more_news=len(news) > _CHANGES_SHOWN or len(changes) == _CHANGES_READ,
        mark=changes[0][0] if changes else query.since,
    )


def _issued(scope: Scope, advice: Recommendation) -> str | None:
    last = "AND kind = ? AND commander = ? AND episode = ? ORDER BY number DESC LIMIT 1"
    for [body] in scope.rows(
        "body", "messages", last, advice.type, advice.commander, advice.episode
    ):
        issued = msgspec.json.decode(body, type=Recommendation)
        then, still = ([step.action for step in each.transitions] for each in (issued, advice))
        return issued.id if then == still else None
    return None


def _precedent(scope: Scope, episode: str) -> Precedent:
    latest = "AND episode = ? ORDER BY number DESC LIMIT ?"
    rows = scope.rows("event", "steps", latest, episode, 2 * _STEPS_SHOWN)
    events = [msgspec.msgpack.decode(event, type=EpisodeEvent) for [event] in reversed(rows)]
    scores = [event.score for event in events if isinstance(event, Outcome)]
    steps = [event.action for event in events if isinstance(event, Action)]
    return Precedent(episode, steps[-_STEPS_SHOWN:], scores[-1] if scores else None)
