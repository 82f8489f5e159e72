"""The staff desk: it follows each episode, and joins next steps with what to read."""

from collections.abc import Sequence
from datetime import datetime
from typing import Self

from msgspec import Struct, structs

from pds_stream.advice.advisor import Advisor
from pds_stream.advice.focus import Focus, features_read
from pds_stream.advice.interests import Interests, InterestsState
from pds_stream.advice.ledger import Entry, Ledger
from pds_stream.advice.restraint import Listener, measure_of
from pds_stream.advice.shelf import Card, Shelf, ShelfState, weight
from pds_stream.advice.wording import headlines
from pds_stream.belief.memory import Memory
from pds_stream.dtm.state import NO_CUES, Cues
from pds_stream.records.events import Action, Feedback
from pds_stream.records.findings import Change
from pds_stream.records.messages import Recommendation, Suggestion, stable_id
from pds_stream.records.windows import Recent
from pds_stream.settings.attention import AttentionSettings

_TEAM = ""  # The whole team, among the listeners. No commander has an empty name.
_FOLLOWED_WEIGHT = 0.25
_EPISODES_ALERTED = 3
_EPISODES_WATCHED = 200
_LIKING = {"accepted": 0.5, "dismissed": -0.25}


class Occasion(Struct, frozen=True):
    """The event that messages answer, and its place in the team's history."""

    team: str
    cause: str
    time: datetime
    number: int

    def message_id(self, prefix: str, *parts: object) -> str:
        return stable_id(prefix, self.team, self.cause, self.number, *parts)


class DeskState(Struct):
    shelf: ShelfState
    interests: InterestsState
    ledger: list[Entry]
    focuses: list[Focus]
    listeners: dict[str, Listener]
    accepted: dict[str, Entry]


class Desk:
    def __init__(self, settings: AttentionSettings, memory: Memory, advisor: Advisor) -> None:
        self._settings = settings
        self._memory = memory
        self._advisor = advisor
        self.shelf = Shelf(settings)
        self.interests = Interests(self.shelf)
        self._ledger = Ledger(settings.advice_window)
        self._focuses: Recent[tuple[str, str], Focus] = Recent(settings.episode_window)
        self._listeners: Recent[str, Listener] = Recent(settings.episode_window)
        self._accepted: Recent[str, Entry] = Recent(settings.episode_window)

    def focus(self, commander: str, episode: str) -> Focus:
        """The episode's focus, to be changed."""
        key = commander, episode
        focus = self._focuses.get(key) or Focus(commander=commander, episode=episode)
        return self._focuses.put(key, focus)

    def close(self, commander: str, episode: str) -> None:
        self._focuses.pop((commander, episode), None)

    def cues(self, commander: str | None, episode: str | None) -> Cues:
        focus = self._focuses.get((commander or "", episode or ""))
        newest = self.shelf.newest
        if newest is None:
            return Cues(question=focus.question) if focus and focus.question else NO_CUES
        place, incident = (focus.place, focus.incident) if focus else (None, None)
        own = (place.name,) if place else ()
        return Cues(
            question=focus.question if focus else "",
            memory=self._memory.node(place, incident or newest.incident),
            read=features_read(self.shelf.cards(focus.reading)) if focus else (),
            news=newest.features,
            targets=tuple(dict.fromkeys(own + self._memory.attention())),
        )

    def cite(self, focus: Focus, action: Action) -> None:
        if action.documents:
            focus.cite(action.documents)
        cards = self.shelf.cards(action.documents)
        focus.infer_question(cards)
        self.interests.read(focus.commander, cards)
        self.interests.needed(action.action, cards)

    def link(self, card: Card) -> None:
        """Join a report to the episodes that cited it before it arrived."""
        for focus in self._watched():
            if card.id in focus.cited:
                focus.infer_question([card])
                self.interests.read(focus.commander, [card])

    def independence(self, action: Action) -> float:
        """How much an action tells of its commander: little, if it only follows our advice."""
        entry = self._accepted.get(action.commander)
        if entry is None or entry.episode not in (None, action.episode):
            return 1.0
        del self._accepted[action.commander]
        return _FOLLOWED_WEIGHT if entry.action == action.action else 1.0

    def hear(self, feedback: Feedback, now: datetime) -> None:
        entry = self._ledger.find(feedback.recommendation)
        listeners = [feedback.commander, *([_TEAM] if entry and entry.commander is None else [])]
        for name in listeners:
            measure = entry.measure if entry else None
            self._listener(name).judge(feedback.verdict, measure, now, self._settings)
        if entry is None or feedback.verdict == "snoozed":
            return
        cards = self.shelf.cards(entry.documents)
        self.interests.read(feedback.commander, cards, _LIKING[feedback.verdict])
        if feedback.verdict == "accepted":
            self._accepted.put(feedback.commander, entry)
        elif entry.commander == feedback.commander and entry.episode and entry.action:
            self._advisor.dismiss(entry.commander, entry.episode, entry.action)

    def erase(self, commander: str) -> None:
        self.interests.erase(commander)
        self._ledger.erase(commander)
        self._listeners.pop(commander, None)
        self._accepted.pop(commander, None)
        for key in [key for key in self._focuses if key[0] == commander]:
            del self._focuses[key]

    def recommend(
        self,
        occasion: Occasion,
        commander: str | None,
        episode: str | None,
        cues: Cues,
        limit: int | None = None,
    ) -> Recommendation:
        """Advice as things stand. It changes nothing; `issue` does."""
        plan = self._advisor.advise(commander, episode, cues, limit)
        focus = self._focuses.get((commander or "", episode or ""))
        documents: tuple[Suggestion, ...] = ()
        find_out = None
        if self.shelf:
            step = plan.transitions[0] if plan.transitions else None
            count = self._settings.suggestions
            documents = self.interests.suggest(commander, focus, step, occasion.time, count)
            find_out = self._memory.find_out(commander) if commander else None
        return Recommendation(
            id=occasion.message_id("rec", commander, episode),
            time=occasion.time,
            team=occasion.team,
            cause=occasion.cause,
            commander=commander,
            episode=episode,
            transitions=plan.transitions,
            course=plan.course,
            basis=plan.basis,
            documents=documents,
            find_out=find_out,
            places=(focus.place.name,) if focus and focus.place else (),
            incident=focus.incident if focus else None,
        )

    def issue(self, advice: Recommendation, news: Change | None = None) -> Recommendation:
        """Note that the advice went out."""
        focus = self._focuses.get((advice.commander or "", advice.episode or ""))
        basis = (focus.reading if focus else ()) + ((advice.cause,) if news else ())
        action = advice.transitions[0].action if advice.transitions else None
        shown = tuple([document.id for document in advice.documents])
        measure = measure_of(news) if news else None
        self._ledger.record(
            Entry(advice.id, advice.commander, advice.episode, action, shown, basis, measure)
        )
        if shown and advice.commander:
            self.interests.shown(advice.commander, advice.documents)
        return advice

    def alerts(
        self, occasion: Occasion, card: Card | None, changes: Sequence[Change], lost: Sequence[str]
    ) -> list[Recommendation]:
        """Unasked advice after a report or a retraction. `lost` are the reports that have fallen.

        What is held back is not lost: its report stays on the shelf for the next recommendation.
        """
        withdrawn = self._ledger.withdraw(lost)
        changes = sorted(changes, key=weight, reverse=True)
        alerts = self._episode_alerts(occasion, card, changes)
        urgent = withdrawn or any(change.grave for change in changes)
        team = self._listeners.get(_TEAM) or Listener()
        if urgent or (not alerts and team.wants(changes, occasion.time, self._settings)):
            alert = self._alert(occasion, None, card, changes)
            headline = alert.headline or "A report that earlier advice rested on is withdrawn."
            alerts.insert(0, structs.replace(alert, headline=headline, withdraws=withdrawn))
        return alerts

    def _episode_alerts(
        self, occasion: Occasion, card: Card | None, changes: Sequence[Change]
    ) -> list[Recommendation]:
        alerts: list[Recommendation] = []
        grave = any(change.grave for change in changes)
        for focus in self._watched() if changes else ():
            news = [change for change in changes if focus.is_undermined_by(change)]
            if not news and not grave:  # Grave news goes to the whole team anyway.
                local = [change for change in changes if focus.is_at(change)]
                listener = self._listeners.get(focus.commander) or Listener()
                news = local if listener.wants(local, occasion.time, self._settings) else []
            if news:
                alerts.append(self._alert(occasion, focus, card, news))
            if len(alerts) == _EPISODES_ALERTED:
                break
        return alerts

    def _alert(
        self, occasion: Occasion, focus: Focus | None, card: Card | None, news: Sequence[Change]
    ) -> Recommendation:
        commander, episode = (focus.commander, focus.episode) if focus else (None, None)
        beliefs = [belief for change in news if (belief := change.after or change.before)]
        places = tuple(dict.fromkeys(belief.place.name for belief in beliefs if belief.place))
        cues = self.cues(commander, episode)
        if focus is None:
            local = [b.place.name for b in beliefs if b.place and b.place.kind != "country"]
            cues = structs.replace(cues, targets=tuple(dict.fromkeys([*local, *cues.targets])))
        advice = self.recommend(occasion, commander, episode, cues)
        readable = card is not None and card.id in self.shelf.shortlist
        advice = structs.replace(
            advice,
            headline=headlines(news),
            documents=(Suggestion(card.id, card.gist),) if card and readable else (),
            places=places,
            incident=beliefs[0].incident if beliefs else None,
        )
        self._listener(commander or _TEAM).told(occasion.time, self._settings)
        return self.issue(advice, news[0] if news else None)

    def _watched(self) -> list[Focus]:
        """The episodes that were active last, latest first."""
        latest = reversed(self._focuses.values())
        return [focus for focus, _ in zip(latest, range(_EPISODES_WATCHED), strict=False)]

    def _listener(self, name: str) -> Listener:
        return self._listeners.put(name, self._listeners.get(name) or Listener())

    def snapshot(self) -> DeskState:
        return DeskState(
            shelf=self.shelf.snapshot(),
            interests=self.interests.snapshot(),
            ledger=self._ledger.entries(),
            focuses=list(self._focuses.values()),
            listeners=dict(self._listeners.items()),
            accepted=dict(self._accepted.items()),
        )

    @classmethod
    def restore(
        cls, state: DeskState, settings: AttentionSettings, memory: Memory, advisor: Advisor
    ) -> Self:
        desk = cls(settings, memory, advisor)
        desk.shelf = Shelf.restore(state.shelf, settings)
        desk.interests = Interests.restore(state.interests, desk.shelf)
        desk._ledger = Ledger(settings.advice_window, state.ledger)
        desk._focuses.update(((f.commander, f.episode), f) for f in state.focuses)
        desk._listeners.update(state.listeners)
        desk._accepted.update(state.accepted)
        return desk
