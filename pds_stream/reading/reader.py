"""The stateful stage: one team's reading of its reports, in order."""

from copy import deepcopy
from itertools import pairwise
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from pds_stream.reading.copies import Copies, Original
from pds_stream.reading.features import features_of
from pds_stream.reading.incidents import Incidents
from pds_stream.reading.parse import Parse
from pds_stream.reading.places.names import name_key
from pds_stream.reading.places.resolver import Resolver, ResolverState
from pds_stream.reading.places.rows import find_tables, total_holder, with_rows_located
from pds_stream.reading.places.spotter import Spot
from pds_stream.reading.places.wording import STORM_NAMES, STORM_WORDS, international
from pds_stream.reading.placing import place_claims
from pds_stream.reading.topics import Topics, TopicsState
from pds_stream.records.claims import Claim
from pds_stream.records.events import EPOCH, Document
from pds_stream.records.places import Place, PlaceMention
from pds_stream.records.readings import Reading, Report
from pds_stream.settings.engine import Settings

_NO_STORM_NAME = frozenset(("season", "response", "relief", "recovery", "surge", "watch"))


class ReaderState(Struct):
    places: ResolverState
    incidents: Incidents
    topics: TopicsState
    originals: list[Original]


class Reader:
    """Holds the team's topics, its recent originals, its groups and each incident's places."""

    def __init__(self, settings: Settings, state: ReaderState | None = None) -> None:
        self._settings = settings.reading
        self._places = Resolver(self._settings, deepcopy(state.places) if state else None)
        self._incidents = deepcopy(state.incidents) if state else Incidents()
        self._copies = Copies(self._settings.copy_window, state.originals if state else ())
        self.topics = Topics(self._settings, state.topics if state else None)

    def snapshot(self) -> ReaderState:
        return ReaderState(
            deepcopy(self._places.snapshot()),
            deepcopy(self._incidents),
            self.topics.snapshot(),
            self._copies.snapshot(),
        )

    @classmethod
    def restore(cls, state: ReaderState, settings: Settings) -> Self:
        return cls(settings, state)

    def read(self, document: Document, parse: Parse) -> Report:
        """An exercise is read like any report, but leaves no trace."""
        real = not document.exercise
        if real:
            self._incidents.learn(document.incident, parse.storms)
            self._places.define(document.groups, document.incident)
        incident = document.incident or self._named_incident(parse)
        storms = STORM_NAMES.union(s.key for s in parse.spots if self._is_storm(s, parse))
        tables = find_tables(document.text, parse.claims)
        spots = with_rows_located(parse.spots, parse.claims, tables)
        spots = [spot for spot in spots if not self._is_storm(spot, parse)]
        title_spots = [spot for spot in parse.title_spots if not self._is_storm(spot, parse)]
        firm = [spot.key for spot in (*title_spots, *spots) if not spot.doubt]
        hints = [spot.key for spot in parse.tag_spots] + (firm if title_spots else [])
        mentions = self._places.resolve(document.text, spots, hints, incident)
        mentions = self._places.without_strays(mentions, tables)
        title = document.title
        titled = self._places.resolve(title, title_spots, hints, incident) if title else []
        if not titled and (struck := [spot for spot in parse.tag_spots if spot.located]):
            titled = self._places.resolve(document.text, struck, hints, incident)
        copy_of = self._original_of(document, parse, incident) if real else None
        if real and copy_of is None:
            self._places.learn([*titled, *mentions], incident)
            self.topics.learn(parse.words)
        shares = self.topics.shares(parse.words)
        claims = list(place_claims(parse, mentions, titled, storms))
        if tables:
            named = {mention.place.id for mention in (*titled, *mentions)}
            claims = [self._with_holder(c, total_holder(c, claims, tables, named)) for c in claims]
        own = self._own_storms(title or "", parse, incident) if claims else set()
        reading = Reading(
            places=tuple(mentions),
            claims=tuple(self._with_incident(claim, incident, own) for claim in claims),
            concepts=parse.concepts,
            relations=parse.relations,
            topics=shares,
            features=features_of(parse, shares, self.topics, self._settings),
            copy_of=copy_of,
        )
        return Report(
            id=document.id,
            time=document.time or EPOCH,
            source=document.source,
            url=document.url,
            incident=incident,
            reading=reading,
        )

    def find_places(self, text: str, incident: str | None = None) -> tuple[PlaceMention, ...]:
        """The places and groups in a question or an action's target. Changes nothing."""
        return tuple(self._places.find(text, incident))

    def place(self, place_id: str) -> Place | None:
        return self._places.place(place_id)

    def _is_storm(self, spot: Spot, parse: Parse) -> bool:
        """Once there is a Hurricane Florence, a bare "Florence" is not the city."""
        if spot.stated:
            return False
        if self._incidents.is_storm(spot.key):
            return not (spot.located and self._places.is_sizeable(spot.key))
        return any(spot.key in names for names in parse.storms)

    def _original_of(self, document: Document, parse: Parse, incident: str | None) -> str | None:
        if parse.fingerprint is None:
            return None
        report = Original(document.id, incident, parse.fingerprint)
        original = self._copies.original_of(report)
        if original is None or original in document.supersedes:
            self._copies.add(report)
            return None
        return original

    def _named_incident(self, parse: Parse) -> str | None:
        """A storm that is named only for comparison is not the report's own."""
        compared = {_storm_of(claim) for claim in parse.claims if claim.comparison}
        return self._incidents.named([s for s in parse.storms if compared.isdisjoint(s)])

    def _with_holder(self, claim: Claim, holder: str | None) -> Claim:
        place = self.place(holder) if holder else None
        return replace(claim, location=place, place=place.name) if place else claim

    def _own_storms(self, title: str, parse: Parse, incident: str | None) -> set[str]:
        """The storm names in the incident's label, or else in the title."""
        label, titled = name_key(incident or "").split(), name_key(title).split()
        own = [
            word
            for before, word in pairwise(["", *label])
            if word in STORM_NAMES
            or word in self._incidents.storms
            or (before in STORM_WORDS and word.isalpha() and word not in _NO_STORM_NAME)
        ]
        own = own or next((list(names) for names in parse.storms if names[0] in titled), [])
        return set(map(international, own or STORM_NAMES.intersection(titled[:1])))

    def _with_incident(self, claim: Claim, incident: str | None, own: set[str]) -> Claim:
        storm = _storm_of(claim)
        # An unfamiliar name may be the same storm's local one.
        is_other = own and storm in STORM_NAMES
        if international(storm) in own or not (claim.comparison or is_other):
            return replace(claim, incident=incident, comparison=False)
        # What looked like another storm may be this one under its other name.
        other = self._incidents.storms.get(storm, claim.incident)
        return replace(claim, incident=other, comparison=other is None or other != incident)


def _storm_of(claim: Claim) -> str:
    return (claim.incident or "").rpartition(" ")[2].lower()
