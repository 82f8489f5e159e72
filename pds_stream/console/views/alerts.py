"""Alerts that await a commander's verdict, and the changes of belief that they tell."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice

import msgspec
from msgspec import Struct, structs

from pds_stream.advice.shelf import belief_of
from pds_stream.advice.wording import headline
from pds_stream.console.views.scope import Scope
from pds_stream.records.findings import Belief, Change
from pds_stream.records.messages import Answer, Recommendation
from pds_stream.records.packing import unpack

_MESSAGES_READ, _SHOWN = 30, 12
_SUBJECTS_READ, _LINES_SHOWN = 200, 4


class News(Struct):
    """A change of `belief`, which is as it last stood if nothing supports it any longer."""

    time: datetime
    text: str
    grave: bool
    belief: Belief


class Alert(Struct):
    """`news` is the latest word on what it was about, and `more` counts the lines left out."""

    id: str
    time: datetime
    episode: str | None
    withdraws: bool
    documents: list[str]
    news: list[News]
    more: int


def news_of(scope: Scope, time: str, packed: bytes) -> News:
    """A stored change, brought up to date: a figure can creep on by steps too small to tell."""
    change = unpack(packed, Change)
    then, moment = belief_of(change), datetime.fromisoformat(time)
    place = then.place.id if then.place else ""
    current, _ = scope.team.memory.filed(then.incident or "", place, then.measure)
    if change.after and current and current.label != then.label:
        change, moment = structs.replace(change, after=current), max(moment, current.updated)
    return News(moment, headline(change), change.grave, belief_of(change))


def waiting_alerts(scope: Scope, commander: str | None) -> list[Alert]:
    """Newest first. Each belief shows once and as it now is: no old toll beside the new."""
    return list(islice(_waiting(scope, commander), _SHOWN))


def revised_answers(scope: Scope, commander: str | None) -> list[Answer]:
    """Standing questions whose latest word is a change of answer."""
    latest: dict[str, Answer] = {}
    for body in _latest(scope, "answer", commander):
        answer = msgspec.json.decode(body, type=Answer)
        latest.setdefault(answer.question, answer)
    revised = (answer for answer in latest.values() if answer.revised)
    return [answer for answer in revised if not _is_settled(scope, commander, answer.id)][:_SHOWN]


def _waiting(scope: Scope, commander: str | None) -> Iterator[Alert]:
    desk, told = scope.team.desk, set[str]()
    bodies = _latest(scope, "alert", commander)
    messages = [msgspec.json.decode(body, type=Recommendation) for body in bodies]
    withdrawals = {message.cause for message in messages if message.withdraws}
    for message in messages:
        entry = desk.ledger.find(message.id)
        muted = entry and not desk.audience.reaches(commander or "", entry, scope.team.now)
        if muted or (message.commander and message.cause in withdrawals):
            continue
        own = "AND cause = ? ORDER BY weight DESC LIMIT ?"
        subjects = [
            s for [s] in scope.rows("subject", "changes", own, message.cause, _SUBJECTS_READ)
        ]
        untold = [subject for subject in subjects if subject not in told]
        told.update(untold)
        if (untold or message.withdraws) and not _is_settled(scope, commander, message.id):
            yield Alert(
                id=message.id,
                time=message.time,
                episode=message.episode,
                withdraws=bool(message.withdraws),
                documents=[document.id for document in message.documents],
                news=[_last_word(scope, subject) for subject in untold[:_LINES_SHOWN]],
                more=len(untold[_LINES_SHOWN:]),
            )


def _last_word(scope: Scope, subject: str) -> News:
    last = "AND subject = ? ORDER BY number DESC LIMIT 1"
    [row] = scope.rows("time, change", "changes", last, subject)
    return news_of(scope, *row)


def _latest(scope: Scope, kind: str, commander: str | None) -> list[bytes]:
    """The latest messages of a kind for this commander or the team, newest first."""
    latest = "AND kind = ? AND commander IS ? ORDER BY number DESC LIMIT ?"
    rows = [
        row
        for owner in {commander, None}
        for row in scope.rows("number, body", "messages", latest, kind, owner, _MESSAGES_READ)
    ]
    return [body for _, body in sorted(rows, reverse=True)]


def _is_settled(scope: Scope, commander: str | None, id_: str) -> bool:
    """Whether it was judged or withdrawn. What was snoozed comes back when the snooze ends."""
    judged = "AND commander IN (?, '') AND message = ?"
    snoozing = scope.team.desk.audience.is_snoozing(commander or "", scope.team.now)
    verdicts = scope.rows("verdict", "verdicts", judged, commander, id_)
    return any(snoozing or verdict != "snoozed" for [verdict] in verdicts)
