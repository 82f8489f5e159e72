"""What a commander cares about, and so what to read next."""

import heapq
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import repeat
from typing import Self

from msgspec import Struct

from pds_stream.advice.focus import Focus
from pds_stream.advice.shelf import SHORTLIST, Card, Shelf
from pds_stream.advice.wording import headline
from pds_stream.records.messages import Suggestion
from pds_stream.records.transitions import Transition
from pds_stream.records.windows import Recent

_TERMS, _PROFILES = 128, 1_000
_FADE = 0.9
_WORTH_READING = 0.3
_STALE = 0.05
_INTEREST, _NEED, _SAME_PLACE = 0.6, 0.4, 2.0
_REPEAT = 0.5  # Each showing halves a report's claim to be shown again.


class Profile(Struct):
    """Fading weights on concepts and topics, and the share of each report that is still unread."""

    terms: dict[str, float] = {}
    unread: dict[str, float] = {}

    def learn(self, terms: Iterable[str], amount: float) -> None:
        weights = {term: weight * _FADE for term, weight in self.terms.items()}
        for term in terms:
            weights[term] = max(-1.0, min(1.0, weights.get(term, 0.0) + amount))
        self.terms = dict(heapq.nlargest(_TERMS, weights.items(), key=lambda item: abs(item[1])))

    def match(self, card: Card) -> float:
        """The weighted share of the card's concepts and topics that the profile holds."""
        if not (self.terms and card.terms):
            return 0.0
        return sum(map(self.terms.get, card.terms, repeat(0.0))) / len(card.terms)

    def mark(self, id_: str, share_left: float) -> None:
        self.unread[id_] = self.unread.pop(id_, 1.0) * share_left
        if len(self.unread) > 8 * SHORTLIST:
            del self.unread[next(iter(self.unread))]


class InterestsState(Struct):
    commanders: dict[str, Profile]
    actions: dict[str, Profile]


class Interests:
    """A profile for each commander, and one for each action: what is read before taking it."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._commanders: Recent[str, Profile] = Recent(_PROFILES)
        self._actions: Recent[str, Profile] = Recent(_PROFILES)

    def read(
        self, commander: str, cards: Sequence[Card], liking: float = 0.5, finished: bool = True
    ) -> None:
        """The commander cited, accepted or dismissed these reports, or advice that named them."""
        for card in cards:
            profile = _profile(self._commanders, commander)
            profile.learn(card.terms, liking)
            if finished:
                profile.mark(card.id, 0.0)

    def needed(self, action: str, cards: Sequence[Card]) -> None:
        for card in cards:
            _profile(self._actions, action).learn(card.terms, 0.5)

    def asked(self, commander: str, terms: Iterable[str]) -> None:
        _profile(self._commanders, commander).learn(terms, 1.0)

    def shown(self, commander: str, suggestions: Sequence[Suggestion]) -> None:
        for suggestion in suggestions:
            _profile(self._commanders, commander).mark(suggestion.id, _REPEAT)

    def erase(self, commander: str) -> None:
        self._commanders.pop(commander, None)

    def suggest(
        self,
        commander: str | None,
        focus: Focus | None,
        step: Transition | None,
        now: datetime,
        limit: int,
    ) -> tuple[Suggestion, ...]:
        """Unread reports, best first. No dislike can hide grave news or contrary evidence."""
        profile = self._commanders.get(commander or "") or Profile()
        need = (self._actions.get(step.action) if step else None) or Profile()
        ranked = []
        for card in self._shelf.shortlist.values():
            appeal = self._shelf.freshness(card, now) * profile.unread.get(card.id, 1.0)
            if appeal < _STALE:
                continue
            worth, why = _worth(card, focus, profile.match(card), need.match(card), step)
            if worth >= _WORTH_READING:
                ranked.append((worth * appeal, card, why))
        best = heapq.nlargest(limit, ranked, key=lambda entry: entry[0])
        return tuple(Suggestion(card.id, _explain(card, why)) for _, card, why in best)

    def snapshot(self) -> InterestsState:
        return InterestsState(dict(self._commanders.items()), dict(self._actions.items()))

    @classmethod
    def restore(cls, state: InterestsState, shelf: Shelf) -> Self:
        interests = cls(shelf)
        interests._commanders.update(state.commanders)
        interests._actions.update(state.actions)
        return interests


def _explain(card: Card, why: str) -> str:
    change = card.top_change
    return f"{why} {headline(change) if change else card.gist}".strip()


def _profile(profiles: Recent[str, Profile], name: str) -> Profile:
    return profiles.put(name, profiles.get(name) or Profile())


def _worth(
    card: Card, focus: Focus | None, interest: float, need: float, step: Transition | None
) -> tuple[float, str]:
    """What the report is worth to this reader, and the reason that is particular to them."""
    merit = card.merit
    if focus and any(map(focus.is_undermined_by, card.news.values())):
        return merit + _SAME_PLACE * 2, "Counts against the current course."
    if any(change.grave for change in card.news.values()):
        return merit + max(0.0, _INTEREST * interest), "Grave news."
    worth = merit + _INTEREST * interest + _NEED * need
    if focus and focus.place and focus.place.id in card.places:
        return worth + (_SAME_PLACE - 1) * (merit - _WORTH_READING / 3), f"On {focus.place.name}."
    if step and need > max(0.2, interest):
        return worth, f"Like what was read before “{step.action}”."
    return worth, "Like what you asked about and cited." if interest > 0.2 else ""
