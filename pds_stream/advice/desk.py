"""The staff desk: it follows each episode, and joins next steps with what to read."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Self

from msgspec import Struct, structs

from pds_stream.advice.advisor import Advisor
from pds_stream.advice.audience import Audience, Notice
from pds_stream.advice.focus import Focus, features_read
from pds_stream.advice.interests import Interests, InterestsState
from pds_stream.advice.ledger import Entry, Ledger
from pds_stream.advice.restraint import Listener
from pds_stream.advice.shelf import Card, Shelf, ShelfState, belief_of
from pds_stream.advice.wording import headlines
from pds_stream.belief.memory import Memory
from pds_stream.dtm.state import NO_CUES, Cues
from pds_stream.records.events import Action, Feedback
from pds_stream.records.findings import Change
from pds_stream.records.messages import Recommendation, Suggestion, stable_id
from pds_stream.records.windows import Recent
from pds_stream.settings.attention import AttentionSettings

_FOLLOWED_WEIGHT = 0.25
_EPISODES_WATCHED = 200
_PREFIX = "rec"
_UNRECORDED = ""  # The id of advice that was only looked at, so that its steps are unknown.
_BASIS_WITHDRAWN = "A report that earlier advice rested on is withdrawn."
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
        self.audience = Audience(settings)
        self.ledger = Ledger(settings.advice_window)
        self._focuses: Recent[tuple[str, str], Focus] = Recent(settings.episode_window)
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
        followed = entry.id == _UNRECORDED or action.action in (entry.action, *entry.alternatives)
        return _FOLLOWED_WEIGHT if followed else 1.0

    def hear(self, feedback: Feedback, now: datetime) -> None:
        """A verdict on a recommendation, or on a report that one put forward."""
        commander, id_, verdict = feedback.commander, feedback.recommendation, feedback.verdict
        entry = self.ledger.find(id_)
        self.audience.hear(feedback, entry, now)
        if verdict == "snoozed":
            return
        if entry is None:
            self.interests.read(commander, self.shelf.cards([id_]), _LIKING[verdict])
            if verdict == "accepted" and id_.startswith(f"{_PREFIX}-"):
                self._accepted.put(commander, Entry(_UNRECORDED, None, None, None, (), (), None))
            return
        # An alert tells its report's news. Taking a step says nothing of the reading beside it.
        cards = self.shelf.cards(entry.documents)
        self.interests.read(commander, cards, _LIKING[verdict], finished=entry.measure is not None)
        if verdict == "accepted":
            self._accepted.put(commander, structs.replace(entry, commander=None))
        elif entry.commander == commander and entry.episode and entry.action:
            self._advisor.dismiss(commander, entry.episode, entry.action)

    def erase(self, commander: str) -> None:
        self.interests.erase(commander)
        self.ledger.erase(commander)
        self.audience.erase(commander)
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
            id=occasion.message_id(_PREFIX, commander, episode),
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

    def issue(self, advice: Recommendation, notice: Notice | None = None) -> Recommendation:
        """Note that the advice went out."""
        focus = self._focuses.get((advice.commander or "", advice.episode or ""))
        news = notice.news if notice else ()
        actions = [step.action for step in advice.transitions]
        entry = Entry(
            id=advice.id,
            commander=advice.commander,
            episode=advice.episode,
            action=actions[0] if actions else None,
            documents=tuple([document.id for document in advice.documents]),
            basis=(focus.reading if focus else ()) + ((advice.cause,) if news else ()),
            measure=belief_of(news[0]).measure if news else None,
            alternatives=() if notice else tuple(actions[1:]),
            subjects=notice.subjects if notice and not notice.urgent else (),
        )
        self.ledger.record(entry)
        if advice.commander:
            self.audience.join(advice.commander)
            self.interests.shown(advice.commander, advice.documents)
        return advice

    def alerts(
        self, occasion: Occasion, card: Card | None, changes: Sequence[Change], lost: Sequence[str]
    ) -> list[Recommendation]:
        """Unasked advice after a report or a retraction. `lost` are the reports that have fallen.

        What is held back is not lost: its report stays on the shelf for the next recommendation.
        """
        if card and not changes:  # An amendment that changes no belief takes nothing back.
            self.ledger.hand_over(lost, card.id)
            return []
        withdrawn = self.ledger.withdraw(lost)
        alerts = []
        for notice in self.audience.notify(
            changes, self._watched(), occasion.time, bool(withdrawn)
        ):
            alert = self._alert(occasion, notice, card, () if notice.focus else withdrawn)
            alerts.append(self.issue(alert, notice))
        return alerts

    def _alert(
        self, occasion: Occasion, notice: Notice, card: Card | None, withdrawn: tuple[str, ...]
    ) -> Recommendation:
        focus, beliefs = notice.focus, [belief_of(change) for change in notice.news]
        places = [belief.place for belief in beliefs if belief.place]
        commander, episode = (focus.commander, focus.episode) if focus else (None, None)
        cues = self.cues(commander, episode)
        if focus is None:
            local = [place.name for place in places if place.kind != "country"]
            cues = structs.replace(cues, targets=tuple(dict.fromkeys([*local, *cues.targets])))
        readable = card is not None and card.id in self.shelf.shortlist
        return structs.replace(
            self.recommend(occasion, commander, episode, cues),
            headline=headlines(notice.news) or _BASIS_WITHDRAWN,
            documents=(Suggestion(card.id, card.gist),) if card and readable else (),
            withdraws=withdrawn,
            places=tuple(dict.fromkeys(place.name for place in places)),
            incident=beliefs[0].incident if beliefs else None,
        )

    def _watched(self) -> Iterator[Focus]:
        """The episodes that were active last, latest first."""
        return islice(reversed(self._focuses.values()), _EPISODES_WATCHED)

    def snapshot(self) -> DeskState:
        return DeskState(
            shelf=self.shelf.snapshot(),
            interests=self.interests.snapshot(),
            ledger=self.ledger.entries(),
            focuses=list(self._focuses.values()),
            listeners=self.audience.snapshot(),
            accepted=dict(self._accepted.items()),
        )

    @classmethod
    def restore(
        cls, state: DeskState, settings: AttentionSettings, memory: Memory, advisor: Advisor
    ) -> Self:
        desk = cls(settings, memory, advisor)
        desk.shelf = Shelf.restore(state.shelf, settings)
        desk.interests = Interests.restore(state.interests, desk.shelf)
        desk.ledger = Ledger(settings.advice_window, state.ledger)
        desk._focuses.update(((f.commander, f.episode), f) for f in state.focuses)
        desk.audience = Audience(settings, state.listeners)
        desk._accepted.update(state.accepted)
        return desk
