"""The team's recent reports, and which of them are worth anyone's time."""

import math
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Self

from msgspec import Struct, structs

from pds_stream.advice.wording import figure
from pds_stream.belief.measures import filed_under
from pds_stream.records.claims import Claim
from pds_stream.records.findings import Belief, Change
from pds_stream.records.places import Place
from pds_stream.records.readings import Report
from pds_stream.records.windows import Recent
from pds_stream.settings.attention import AttentionSettings

SHORTLIST = 48
_TERMS_KEPT = 24
_GIST_CHARACTERS = 120

# What a report is worth before anyone's interests count.
_COUNT, _CONDITION, _NAMED_SOURCE, _SUBJECT = 0.35, 0.15, 0.3, 0.05
_CHANGE, _GRAVE = 1.0, 2.0


class Card(Struct, kw_only=True, omit_defaults=True):
    """A report in brief. `news` holds each belief that it changed and nothing has changed since.

    A report that changed none has `echoes`: the same for the beliefs that it only spoke of.
    """

    id: str
    time: datetime
    incident: str | None = None
    features: tuple[str, ...] = ()
    terms: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    measures: tuple[str, ...] = ()
    gist: str = ""
    substance: float = 0.0
    news: dict[str, Change] = {}
    echoes: tuple[str, ...] = ()

    @property
    def top_change(self) -> Change | None:
        return max(self.news.values(), key=weight, default=None)

    @property
    def merit(self) -> float:
        change = self.top_change
        return self.substance + (weight(change) if change else 0.0)


class ShelfState(Struct):
    cards: list[Card]
    shortlist: list[str]
    newest: str | None


class Shelf:
    """Keeps `report_window` cards. Only a short list is ever ranked, so that cost stays flat."""

    def __init__(self, settings: AttentionSettings) -> None:
        self._half_life = settings.half_life_hours * 3600
        self._cards: Recent[str, Card] = Recent(settings.report_window)
        self.shortlist: dict[str, Card] = {}
        self.newest: Card | None = None

    def __bool__(self) -> bool:
        return bool(self._cards)

    def cards(self, ids: Iterable[str]) -> list[Card]:
        return [self._cards[id_] for id_ in ids if id_ in self._cards]

    def add(self, report: Report, opening: str, changes: Sequence[Change]) -> Card:
        self.outdate(changes)
        self.shortlist.pop(report.id, None)  # An id may come round again after the id window.
        card = self.newest = self._cards.put(report.id, _card(report, opening, changes))
        if report.reading.copy_of is None and card.merit > 0:
            self.shortlist[card.id] = card
            if len(self.shortlist) > SHORTLIST:
                del self.shortlist[min(self.shortlist.values(), key=self._standing).id]
        return card

    def outdate(self, changes: Sequence[Change]) -> None:
        """A report whose every piece of news has been overtaken would only mislead."""
        subjects = {subject(change) for change in changes}
        matters = {(b.incident, _matter(b.place, b.measure)) for b in map(belief_of, changes)}
        for card in list(self.shortlist.values()) if subjects else ():
            if not (card.news or card.echoes):
                continue
            moved = {matter for incident, matter in matters if card.incident in (None, incident)}
            card.echoes = tuple(matter for matter in card.echoes if matter not in moved)
            card.news = {key: news for key, news in card.news.items() if key not in subjects}
            if not (card.news or card.echoes):
                del self.shortlist[card.id]

    def withdraw(self, id_: str, whole: bool) -> None:
        """Never put it forward again; when all of it is withdrawn, it shapes no state either."""
        self.shortlist.pop(id_, None)
        if whole and id_ in self._cards:
            card = self._cards[id_]
            card.features = card.terms = card.measures = ()

    def freshness(self, card: Card, now: datetime) -> float:
        return math.exp2(-max(0.0, (now - card.time).total_seconds()) / self._half_life)

    def _standing(self, card: Card) -> float:
        """The logarithm of decayed merit, give or take a term that all cards share."""
        return math.log2(card.merit) + card.time.timestamp() / self._half_life

    def snapshot(self) -> ShelfState:
        aged = [card for id_, card in self.shortlist.items() if id_ not in self._cards]
        newest = self.newest.id if self.newest else None
        return ShelfState([*aged, *self._cards.values()], list(self.shortlist), newest)

    @classmethod
    def restore(cls, state: ShelfState, settings: AttentionSettings) -> Self:
        shelf = cls(settings)
        cards = {card.id: shelf._cards.put(card.id, card) for card in state.cards}
        shelf.shortlist = {id_: cards[id_] for id_ in state.shortlist}
        shelf.newest = cards[state.newest] if state.newest else None
        return shelf


def weight(change: Change) -> float:
    return _CHANGE * change.size + _GRAVE * change.grave


def belief_of(change: Change) -> Belief:
    """The belief as it now stands, or as it last stood."""
    belief = change.after or change.before
    assert belief is not None
    return belief


def subject(change: Change) -> str:
    """Which belief changed."""
    return belief_key(belief_of(change))


def belief_key(belief: Belief) -> str:
    return f"{belief.incident or ''}|{belief.place.id if belief.place else ''}|{belief.measure}"


def net_changes(changes: Iterable[Change]) -> list[Change]:
    """One change for each belief, from its first state to its last, if those differ."""
    net: dict[str, Change] = {}
    for change in changes:
        if (first := net.pop(subject(change), None)) is None:
            net[subject(change)] = change
        elif figure(first.before) != figure(change.after):
            net[subject(change)] = structs.replace(change, before=first.before)
    return list(net.values())


def _matter(place: Place | None, measure: str) -> str:
    """A claim that names no place is about the whole country."""
    return f"{place.id if place and place.kind != 'country' else ''}|{measure}"


def _card(report: Report, opening: str, changes: Sequence[Change]) -> Card:
    reading = report.reading
    places = dict.fromkeys(m.place.id for m in reading.places if m.place.kind != "country")
    topics = [f"topic {topic}" for topic, _ in reading.topics[:2]]
    matters = dict.fromkeys(_matter(claim.location, filed_under(claim)) for claim in reading.claims)
    return Card(
        id=report.id,
        time=report.time,
        incident=report.incident,
        features=reading.features,
        terms=(*reading.concepts[:_TERMS_KEPT], *topics),
        places=tuple(places)[:_TERMS_KEPT],
        measures=tuple(dict.fromkeys(claim.measure for claim in reading.claims)),
        gist=_gist(report, opening),
        substance=_substance(report),
        news={subject(change): change for change in changes},
        echoes=() if changes else tuple(matters)[:_TERMS_KEPT],
    )


def _substance(report: Report) -> float:
    reading = report.reading
    facts = max(map(_claim_worth, reading.claims), default=0.0)
    return facts + _NAMED_SOURCE * bool(report.source) + _SUBJECT * (len(reading.concepts) > 1)


def _claim_worth(claim: Claim) -> float:
    """A statement about no place in particular is hard to act on."""
    return (_CONDITION if claim.value is None else _COUNT) * (1.0 if claim.place else 0.5)


def _gist(report: Report, opening: str) -> str:
    """The report's weightiest claim in its own words, or else its title or opening."""
    claim = max(report.reading.claims, key=_claim_worth, default=None)
    words = claim.words if claim else opening
    if len(words) > _GIST_CHARACTERS:
        # Cut between words: half of a number is a wrong number.
        words = words[:_GIST_CHARACTERS].rpartition(" ")[0] + " …"
    return f"{report.source[:60]}: “{words}”" if report.source else f"“{words}”"
