"""Decides which place a name means, from the rest of the report and the incident so far."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from msgspec import Struct, field
from msgspec.structs import replace

from pds_stream.reading.places.atlas import LARGE, SMALL
from pds_stream.reading.places.gazetteer import Gazetteer, open_gazetteer
from pds_stream.reading.places.groups import find_groups, group_id
from pds_stream.reading.places.names import name_key
from pds_stream.reading.places.rows import strays
from pds_stream.reading.places.spotter import Doubt, Lexicon, Spot, spot_places
from pds_stream.reading.windows import remember
from pds_stream.records.places import Place, PlaceMention
from pds_stream.settings.reading import ReadingSettings

MAX_INCIDENTS = 256
MAX_PLACES_PER_INCIDENT = 1_024
MAX_UNLISTED = 4_096
MAX_GROUPS = 1_000
# Scores are in powers of ten of population: a namesake abroad must be 300 times the size to win.
_COUNTRY_PULL = 2.5
_DIVISION_PULL = 1.5
_OWN_TABLE_PULL = 2.5
_QUALIFIED = 10.0
_OBSCURE = 4.3
_NEARBY = 0.25
_QUALIFIER = re.compile(r",? ?\(?#?| in (?:the )?(?:\w+ ){0,3}|,? (?:town|city|village),? (?:in )?")
_DIVISIONS = ("country", "region", "province")
_WHOLE_TEAM = ""
# A city of 100,000 with three fifths of its district's townspeople is what their name means.
_CITY = 5.0
_MOST_OF = math.log10(0.6)
_LISTED = r"(?:(?:,? and |,? & |, )[A-Z][\w'’-]*(?: [A-Z][\w'’-]*){0,2})"
_KINDS = "(?i:districts|provinces|counties|departments)"
_DIVISIONS_AFTER = re.compile(rf"{_LISTED}{{0,12}} {_KINDS}\b")
_DIVISIONS_BEFORE = re.compile(rf"\b{_KINDS}(?: of|:) (?:[A-Z][\w'’-]*,? |and |& )*$")
_DIVISION_COLUMN = re.compile(r"^\W{0,4}(?:district|province|county) *[|\t,;]", re.I | re.M)


class Setting(Struct):
    """How many of an incident's `reports` named each place, or somewhere inside it.

    `detailed` counts those that named more than a country.
    """

    reports: int = 0
    detailed: int = 0
    counts: dict[str, int] = field(default_factory=dict)


class ResolverState(Struct):
    settings: dict[str, Setting] = field(default_factory=dict)
    unlisted: dict[str, Place] = field(default_factory=dict)
    groups: dict[str, Place] = field(default_factory=dict)


class _Context:
    """How strongly, from 0 to 1, the incident and the report in hand point to each place."""

    def __init__(self, setting: Setting, borrowed: bool) -> None:
        """A new incident has `borrowed` the team's setting, which is a hint and no more."""
        self._setting = setting
        self._borrowed = borrowed
        self._here: dict[str, set[str]] = {}

    def knows(self, place_id: str) -> bool:
        return place_id in self._here or place_id in self._setting.counts

    def add(self, key: str, place: Place) -> None:
        for holder in (place.id, *place.within):
            self._here.setdefault(holder, set()).add(key)

    def support(self, place_id: str, key: str) -> float:
        """A name is no evidence for itself."""
        keys = self._here.get(place_id, ())
        reports = self._setting.reports if _is_country(place_id) else self._setting.detailed
        share = self._setting.counts.get(place_id, 0) / max(reports, 1)
        return min(1.0, math.sqrt(share) + 0.8 * (len(keys) > (key in keys)))

    @cached_property
    def _usual(self) -> list[str]:
        counts, most = {} if self._borrowed else self._setting.counts, 0.6 * self._setting.reports
        return [place for place, count in counts.items() if count > most and _is_country(place)]

    def countries(self, key: str) -> list[str]:
        """Those that most of the incident's reports name, or else the rest of this one."""
        if self._usual:
            return self._usual
        return [place for place, keys in self._here.items() if _is_country(place) and keys != {key}]


class Resolver:
    """One team's places: each incident's setting, its named groups, and unlisted names."""

    def __init__(self, settings: ReadingSettings, state: ResolverState | None = None) -> None:
        self._settings = settings
        # Configured groups are resolved before any context, and never stored, so that a restored
        # team sees the same ones as before, or the new ones if the settings have changed.
        self._state, self._configured = ResolverState(), ResolverState()
        self.define(settings.groups, None)
        self._state, self._configured = state or ResolverState(), self._state

    @property
    def _gazetteer(self) -> Gazetteer:
        return open_gazetteer(self._settings.place_table)

    def snapshot(self) -> ResolverState:
        return self._state

    def place(self, place_id: str) -> Place | None:
        for state in (self._state, self._configured):
            if place := state.groups.get(place_id) or state.unlisted.get(place_id):
                return place
        return None if place_id.startswith(("?", "group/")) else self._gazetteer.place(place_id)

    def is_sizeable(self, key: str) -> bool:
        return any(weight >= LARGE for weight in self._gazetteer.named(key).values())

    def find(self, text: str, incident: str | None) -> list[PlaceMention]:
        """The places in a question or a target. With no dictionary, any word may be a name."""
        spots = spot_places(text, self._gazetteer, Lexicon())
        mentions = [
            self._as_reported(mention, incident)
            for mention in self.resolve(text, spots, (), incident)
        ]
        covered = {at for mention in mentions for at in range(mention.start, mention.end)}
        words = list(re.finditer(r"[\w'’]+", text)) if self._state.unlisted else []
        for length in (3, 2, 1):
            for first, last in zip(words, words[length - 1 :], strict=False):
                span = range(first.start(), last.end())
                place = self._state.unlisted.get(f"?{name_key(text[span.start : span.stop])}")
                if place and covered.isdisjoint(span):
                    mentions.append(_mention(text, span.start, span.stop, place))
                    covered.update(span)
        return sorted(mentions, key=lambda mention: mention.start)

    def _as_reported(self, mention: PlaceMention, incident: str | None) -> PlaceMention:
        """A question about Sukkur is about the district, if only that has been in the reports."""
        place, context = mention.place, self._context(incident)
        if place.kind == "town" and not context.knows(place.id):
            for holder in place.within[:1]:
                if context.knows(holder) and (division := self.place(holder)):
                    is_namesake = name_key(division.name) == name_key(mention.text)
                    return _moved(mention, division) if is_namesake else mention
        return mention

    def without_strays(
        self, mentions: list[PlaceMention], tables: Sequence[tuple[int, int]]
    ) -> list[PlaceMention]:
        """A row that resolves far from all the others is a place that the gazetteer lacks."""
        unlisted = {}
        for table in tables:
            for row, home in strays(table, mentions, lambda m: self.is_sizeable(name_key(m.text))):
                spot, context = Spot(0, 0, name_key(row.text)), _Context(Setting(), borrowed=True)
                unlisted[row.place.id] = self._unlisted(spot, row.text, context, self.place(home))
        return [_moved(m, unlisted[m.place.id]) if m.place.id in unlisted else m for m in mentions]

    def define(self, groups: Mapping[str, Sequence[str]], incident: str | None) -> None:
        for name, members in groups.items():
            found = self._members(members, incident)
            self._keep_unlisted(found)
            ids = dict.fromkeys(part for place in found for part in place.members or [place.id])
            group = Place(id=group_id(name), name=name, kind="group", members=tuple(ids))
            remember(self._state.groups, group.id, group, MAX_GROUPS)

    def resolve(
        self, text: str, spots: Sequence[Spot], hints: Iterable[str], incident: str | None
    ) -> list[PlaceMention]:
        """The spots that hold up, and the groups, as mentions in order. Changes nothing."""
        groups = self._groups_in(text)
        covered = {at for group in groups for at in range(group.start, group.end)}
        spots = [spot for spot in spots if covered.isdisjoint(range(spot.start, spot.end))]
        context = self._context(incident)
        plain = [Spot(0, 0, key) for key in hints] + [
            s for s in spots if self._is_evidence(s, text)
        ]
        self._survey(plain, context)
        mentions: list[PlaceMention] = []
        # Backwards, because "Leyte" settles the "Tanauan" before it.
        for spot in reversed(spots):
            following = mentions[-1] if mentions else None
            beside = following and _QUALIFIER.fullmatch(text, spot.end, following.start)
            words = text[spot.start : spot.end]
            holder = following.place if following and beside else None
            holder = holder or (self._gazetteer.place(spot.country) if spot.country else None)
            if place := self._settle(spot, words, context, holder):
                city = None if spot.stated else self._city_of(place, spot.key)
                if city and not _is_among_divisions(text, spot):
                    place = city
                mentions.append(_mention(text, spot.start, spot.end, place, spot.dateline))
        return sorted([*mentions, *groups], key=lambda mention: mention.start)

    def learn(self, mentions: Sequence[PlaceMention], incident: str | None) -> None:
        places = [mention.place for mention in mentions]
        self._keep_unlisted(places)
        ids = dict.fromkeys(holder for place in places for holder in (place.id, *place.within))
        for name in dict.fromkeys((incident or _WHOLE_TEAM, _WHOLE_TEAM)) if ids else ():
            setting = self._state.settings.get(name) or Setting()
            remember(self._state.settings, name, setting, MAX_INCIDENTS)
            setting.reports += 1
            setting.detailed += any(place.within for place in places)
            for place in ids:
                count = setting.counts.get(place, 0) + 1
                remember(setting.counts, place, count, MAX_PLACES_PER_INCIDENT)

    def _city_of(self, division: Place, key: str) -> Place | None:
        """The city that a district is named after, if there is little else in the district."""
        if division.kind != "province" or len(division.within) < 2:
            return None
        weights = self._gazetteer.named(key)
        least = max(_CITY, weights.get(division.id, math.inf) + _MOST_OF)
        for place in map(self._gazetteer.place, (at for at in weights if weights[at] >= least)):
            if place and place.kind == "town" and division.id in place.within:
                return place if place.code or not division.code else None
        return None

    def _keep_unlisted(self, places: Iterable[Place]) -> None:
        for place in places:
            if place.id.startswith("?"):
                remember(self._state.unlisted, place.id, place, MAX_UNLISTED)

    def _context(self, incident: str | None) -> _Context:
        known = self._state.settings
        own = known.get(incident or _WHOLE_TEAM)
        return _Context(own or known.get(_WHOLE_TEAM) or Setting(), borrowed=own is None)

    def _is_evidence(self, spot: Spot, text: str) -> bool:
        """A doubtful name counts too, if it is a fair-sized place and only one country has it."""
        if spot.doubt != Doubt.COUNTRY or not text[spot.start].isupper():
            return spot.doubt == Doubt.NONE
        weights = self._gazetteer.named(spot.key)
        return len({place[:2] for place in weights}) == 1 and max(weights.values()) >= SMALL

    def _survey(self, spots: Sequence[Spot], context: _Context) -> None:
        """A first guess at each name becomes context for the others."""
        distinct = {spot.key: spot for spot in spots}
        for key, place in [(key, self._choose(spot, context)) for key, spot in distinct.items()]:
            if place:
                context.add(key, place)

    def _members(self, names: Sequence[str], incident: str | None) -> list[Place]:
        context = self._context(incident)
        spots = [Spot(0, 0, name_key(name), located=True) for name in names]
        self._survey(spots, context)
        members = []
        for name, spot in zip(names, spots, strict=True):
            found = [] if self._gazetteer.named(spot.key) else self.find(name, incident)
            place = found[0].place if found else self._settle(spot, name, context, None)
            members += [place] if place else []
        return members

    def _groups_in(self, text: str) -> list[PlaceMention]:
        groups = self._configured.groups | self._state.groups
        return [
            _mention(text, *match.span(), group)
            for match in find_groups(text, tuple(group.name for group in groups.values()))
            if (group := groups.get(group_id(match[0])))
        ]

    def _settle(
        self, spot: Spot, words: str, context: _Context, holder: Place | None
    ) -> Place | None:
        place = self._choose(spot, context, holder)
        if place is None:
            return None if spot.doubt else self._unlisted(spot, words, context, holder)
        if spot.stated == "feature":
            # Tampa Bay is in Tampa's country, wherever the rest of the report is about.
            if (
                holder is None
                and place.within
                and self._gazetteer.named(spot.key)[place.id] >= LARGE
            ):
                holder = self._gazetteer.place(place.within[-1])
            return self._unlisted(spot, words, context, holder)
        if holder and holder.id in place.within:
            return place
        if not (spot.doubt or place.code) and (known := self._stray(spot, place, context)):
            return known
        if spot.stated == "quarter" and holder and holder.kind == "town":
            return self._unlisted(spot, words, context, holder)
        if place.code:
            return place
        chain = (place.id, *place.within)
        weights = self._gazetteer.named(spot.key)
        if spot.doubt:
            wider = {Doubt.COUNTRY: chain[-1], Doubt.REGION: _region(chain)}.get(spot.doubt)
            nearby = wider and context.support(wider, spot.key) > _NEARBY
            if nearby or context.support(place.id, spot.key):
                return place
            plausible = spot.doubt == Doubt.COUNTRY and words[0].isupper()
            uncontested = (
                plausible and weights[place.id] >= SMALL and not context.countries(spot.key)
            )
            return place if uncontested else None
        distinctive = len(weights) == 1 and len(spot.key) > 6
        if weights[place.id] >= _OBSCURE or distinctive or context.support(chain[-1], spot.key):
            return place
        # A village on another continent is less likely than one that the gazetteer lacks.
        elsewhere = context.countries(spot.key)
        return self._unlisted(spot, words, context, holder) if elsewhere else place

    def _stray(self, spot: Spot, place: Place, context: _Context) -> Place | None:
        """The unlisted place of this name in the incident, unless something points abroad."""
        known = self._state.unlisted.get(f"?{spot.key}")
        if known and known.kind == "unknown" and place.within and context.knows(known.id):
            return None if context.support(place.within[-1], spot.key) else known
        return None

    def _choose(self, spot: Spot, context: _Context, holder: Place | None = None) -> Place | None:
        weights = self._gazetteer.named(spot.key)
        places = [place for place in map(self._gazetteer.place, weights) if place]
        if len(places) < 2:
            return places[0] if places else None
        if spot.stated in {"town", "division"}:
            wants_town = spot.stated == "town"
            places = [place for place in places if (place.kind == "town") == wants_town] or places

        def score(place: Place) -> float:
            total = weights[place.id] + _OWN_TABLE_PULL * (place.code is not None)
            total += _QUALIFIED * (holder is not None and holder.id in place.within)
            *divisions, country = (place.id, *place.within)
            if context.knows(country):
                total += _COUNTRY_PULL * context.support(country, spot.key)
                for division in filter(context.knows, divisions[:3]):
                    total += _DIVISION_PULL * context.support(division, spot.key)
            return total

        best = max(places, key=score)
        if holder and holder.id in best.within and name_key(holder.name) == spot.key:
            return best
        # A bare "Leyte" is the province, and not the town of Leyte inside it.
        namesakes = [place for place in places if place.id in best.within]
        same = [place for place in namesakes if name_key(place.name) == spot.key]
        return max(same, key=lambda place: len(place.within), default=best)

    def _unlisted(self, spot: Spot, words: str, context: _Context, holder: Place | None) -> Place:
        name = " ".join(words.split())
        key = name_key(name) if spot.stated == "feature" else spot.key
        countries = context.countries(spot.key)
        within = tuple(countries) if len(countries) == 1 else ()
        # After any other name, a town is more likely the next in a list.
        if holder and (spot.stated == "quarter" or holder.kind in _DIVISIONS):
            within = (holder.id, *holder.within)
            key += f"/{holder.id}" if spot.stated == "quarter" else ""
        known = self.place(f"?{key}")
        if known and (not within or not known.within or known.within[-1] == within[-1]):
            return known
        place_id = f"?{key}/{within[-1]}" if known else f"?{key}"
        return self.place(place_id) or Place(
            id=place_id,
            name=name.title() if name.isupper() or name.islower() else name,
            kind="feature" if spot.stated == "feature" else "unknown",
            within=within,
        )


def _is_among_divisions(text: str, spot: Spot) -> bool:
    """As in "Sukkur and Dadu districts", or a row of a table that is headed "District"."""
    lead = text[max(spot.start - 2_000, 0) : spot.start]
    opens_line = not lead.rpartition("\n")[2].strip(" |")
    return bool(
        _DIVISIONS_AFTER.match(text, spot.end)
        or _DIVISIONS_BEFORE.search(lead[-200:])
        or (opens_line and _DIVISION_COLUMN.search(lead.rpartition("\n\n")[2]))
    )


def _moved(mention: PlaceMention, place: Place) -> PlaceMention:
    return replace(mention, name=place.name, place=place)


def _is_country(place_id: str) -> bool:
    return len(place_id) == 2


def _region(chain: tuple[str, ...]) -> str:
    """The widest division in the chain, or the country itself."""
    return chain[max(len(chain) - 2, 0)]


def _mention(text: str, start: int, end: int, place: Place, dateline: bool = False) -> PlaceMention:
    return PlaceMention(
        text=text[start:end], start=start, end=end, name=place.name, place=place, dateline=dateline
    )
