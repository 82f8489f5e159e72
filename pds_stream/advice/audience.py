"""Who is told of a change of belief, unasked."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import islice

from msgspec import Struct

from pds_stream.advice.focus import Focus
from pds_stream.advice.ledger import Entry
from pds_stream.advice.restraint import Listener, Subject
from pds_stream.advice.shelf import belief_of, weight
from pds_stream.records.events import Feedback
from pds_stream.records.findings import Change
from pds_stream.records.windows import Recent
from pds_stream.settings.attention import AttentionSettings

_TEAM = ""  # It holds the team's budget, among the listeners. No commander has an empty name.
_COMMANDERS_HEARD = 50
_COURSES_WARNED = 3


class Notice(Struct, frozen=True):
    """`news`, weightiest first, for one episode or else for the whole team."""

    focus: Focus | None
    news: Sequence[Change]
    urgent: bool

    @property
    def subjects(self) -> tuple[Subject, ...]:
        return _subjects(self.news)


class Audience:
    """A snooze or a dismissal is one commander's own: it never silences a colleague's alerts."""

    def __init__(
        self, settings: AttentionSettings, listeners: Mapping[str, Listener] | None = None
    ) -> None:
        self._settings = settings
        self._listeners = Recent(settings.episode_window + 1, (listeners or {}).items())

    def join(self, commander: str) -> Listener:
        return self._listeners.put(commander, self._listeners.get(commander) or Listener())

    def hear(self, feedback: Feedback, entry: Entry | None, now: datetime) -> None:
        measure = entry.measure if entry else None
        self.join(feedback.commander).judge(feedback.verdict, measure, now, self._settings)

    def erase(self, commander: str) -> None:
        self._listeners.pop(commander, None)

    def is_snoozing(self, commander: str, now: datetime) -> bool:
        return self._listener(commander).is_snoozing(now)

    def reaches(self, commander: str, alert: Entry, now: datetime) -> bool:
        """Whether an alert that went out is one that this commander wants to see."""
        return not alert.subjects or self._listener(commander).wants(alert.subjects, now)

    def notify(
        self, changes: Iterable[Change], episodes: Iterable[Focus], now: datetime, withdrawal: bool
    ) -> list[Notice]:
        """Decide who hears, and charge it to their budgets. `episodes` come latest first."""
        news = sorted(changes, key=weight, reverse=True)
        urgent = withdrawal or any(change.grave for change in news)
        near = list(episodes) if news else []
        notices = _warnings(news, near)
        if not urgent:  # Urgent news goes to the whole team anyway.
            notices += self._local_news(news, near, _commanders(notices), now)
        if urgent or self._team_wants(news, _commanders(notices), now):
            notices.insert(0, Notice(None, news, urgent))
        for notice in notices:
            self.join(notice.focus.commander if notice.focus else _TEAM).told(now, self._settings)
        return notices

    def _local_news(
        self, news: Sequence[Change], episodes: Iterable[Focus], told: set[str], now: datetime
    ) -> list[Notice]:
        """One notice for each commander who has an episode at a place that changed."""
        notices: dict[str, Notice] = {}
        for focus in episodes:
            if focus.place is None or focus.commander in told or focus.commander in notices:
                continue
            if local := [change for change in news if focus.is_at(change)]:
                listener = self._listener(focus.commander)
                if listener.has_room(now, self._settings) and listener.wants(_subjects(local), now):
                    notices[focus.commander] = Notice(focus, _led_by(local, news), urgent=False)
        return list(notices.values())

    def _team_wants(self, news: Sequence[Change], told: set[str], now: datetime) -> bool:
        """Whether any recently active commander wants the news and has not been told."""
        if not self._listener(_TEAM).has_room(now, self._settings):
            return False
        active = list(islice(filter(None, reversed(self._listeners)), _COMMANDERS_HEARD))
        subjects = _subjects(news)
        untold = (name for name in active or [_TEAM] if name not in told)
        return any(self._listener(name).wants(subjects, now) for name in untold)

    def _listener(self, name: str) -> Listener:
        return self._listeners.get(name) or Listener()

    def snapshot(self) -> dict[str, Listener]:
        return dict(self._listeners.items())


def _warnings(news: Sequence[Change], episodes: Iterable[Focus]) -> list[Notice]:
    """Evidence against a course, for each commander's latest few episodes that it undermines."""
    notices, warned = [], Counter[str]()
    for focus in episodes:
        against = [change for change in news if focus.is_undermined_by(change)]
        if against and warned[focus.commander] < _COURSES_WARNED:
            warned[focus.commander] += 1
            notices.append(Notice(focus, _led_by(against, news), urgent=True))
    return notices


def _led_by(first: Sequence[Change], news: Sequence[Change]) -> list[Change]:
    """The rest of the news comes too, as it may be this commander's only word of the report."""
    leading = set(map(id, first))
    return [*first, *(change for change in news if id(change) not in leading)]


def _commanders(notices: Iterable[Notice]) -> set[str]:
    return {notice.focus.commander for notice in notices if notice.focus}


def _subjects(news: Iterable[Change]) -> tuple[Subject, ...]:
    """Each measure's largest change."""
    sizes: dict[str, float] = {}
    for change in news:
        measure = belief_of(change).measure
        sizes[measure] = max(change.size, sizes.get(measure, 0.0))
    return tuple(sizes.items())
