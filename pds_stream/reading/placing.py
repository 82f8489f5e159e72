"""Gives each claim its place, once the report's names have been resolved."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence

from msgspec.structs import replace

from pds_stream.reading.parse import Parse
from pds_stream.reading.places.spotter import Spot
from pds_stream.records.claims import Claim
from pds_stream.records.places import Place, PlaceMention

_WIDER = re.compile(r"\b(?:overall|in all\b|elsewhere)", re.IGNORECASE)
_NATIONAL = re.compile(r"\b(?:nation|country)", re.IGNORECASE)
_PROSE = re.compile(r"(?<!\S)[a-z]{4}")
_PART_OF = re.compile(r"(?: [a-z]+)? of #?")


def place_claims(
    parse: Parse,
    mentions: Sequence[PlaceMention],
    titled: Sequence[PlaceMention],
    storms: Container[str],
) -> Iterator[Claim]:
    """`titled` has the places of the title, or else of tags such as #KeralaFloods."""
    if parse.claims:
        yield from map(_Placer(parse, mentions, titled, storms).placed, parse.claims)


class _Placer:
    """A position is one among `mentions`, which holds the spots that proved to be places."""

    def __init__(
        self,
        parse: Parse,
        mentions: Sequence[PlaceMention],
        titled: Sequence[PlaceMention],
        storms: Container[str],
    ) -> None:
        self._parse = parse
        self._mentions = mentions
        self._titled = titled
        self._storms = storms
        covering = {
            offset: position
            for position, mention in enumerate(mentions)
            for offset in range(mention.start, mention.end)
        }
        self._positions = [covering.get(spot.end - 1) for spot in parse.spots]
        self._starts = [mention.start for mention in mentions]
        self._names_none = all(mention.dateline for mention in mentions)
        self._is_all_in_tag = bool(titled) and all(
            titled[0].place.id in (m.place.id, *m.place.within) for m in mentions
        )
        self._held = {
            (claim.start, claim.measure, self._positions[claim.mention])
            for claim in parse.claims
            if claim.mention is not None
        }

    def placed(self, claim: Claim) -> Claim:
        position, among = self._position(claim)
        place = None if position is None else self._mentions[position].place
        lost = self._parse.spots[claim.mention] if claim.mention is not None and not place else None
        local, name = claim.local, claim.place
        if place:
            local = local and claim.mention is not None
        elif lost and lost.located and lost.key not in self._storms and claim.value is not None:
            # A count for a name that could not be placed must not pass for the whole toll.
            local, name = True, name or _as_written(lost, claim)
        if not (place or local or among or claim.comparison):
            place = self._subject(claim)
        if place and not (local and name):
            name = place.name
        return replace(
            claim, mention=position, among=among, location=place, place=name, local=local
        )

    def _position(self, claim: Claim) -> tuple[int | None, tuple[int, ...]]:
        """The claim's own place, or those that share it."""
        position = None if claim.mention is None else self._positions[claim.mention]
        if among := self._resolved(claim.among):
            return (among[0], ()) if self._is_one_place(among) else (position, among)
        inside = self._inside(claim)
        if position is not None and position in inside:
            return self._part(claim, position, inside), ()
        # The claim's name proved to be no place, or the parse could not know of this group.
        dropped = claim.mention is not None and position is None
        own = [
            at
            for at in inside
            if not self._mentions[at].dateline
            and (dropped or self._mentions[at].place.kind == "group")
            and (claim.start, claim.measure, at) not in self._held
        ]
        return own[0] if self._is_one_place(own) else position, ()

    def _part(self, claim: Claim, position: int, inside: range) -> int:
        """Only a map tells "Jhelum city of Pakistan" from "the Texas city of Rockport"."""
        own = self._mentions[position]
        if position + 1 in inside and own.text == f"{own.name}s":  # "Pakistans Kashmir"
            after = self._mentions[position + 1]
            if after.start - own.end <= len(" #") and own.place.id in after.place.within:
                return position + 1
        if position - 1 not in inside:
            return position
        before = self._mentions[position - 1]
        joined = _PART_OF.fullmatch(claim.words, before.end - claim.start, own.start - claim.start)
        return position - 1 if joined and own.place.id in before.place.within else position

    def _subject(self, claim: Claim) -> Place | None:
        """What the report as a whole is about, for a claim that names no place."""
        if _WIDER.search(claim.words):
            return None
        place = _narrowest(self._titled)
        if place and not (self._names_none or self._is_tagged(claim)):
            place = None
        if place is None and claim.value is not None and not self._inside(claim):
            place = self._widest_scene(claim)
        too_small = place and place.within and _NATIONAL.search(claim.words)
        return None if too_small else place

    def _is_tagged(self, claim: Claim) -> bool:
        """Whether a tag such as #KeralaFloods is in the claim, or at odds with no other place."""
        if self._parse.title_spots:
            return False
        tags = (tag.end for tag in self._parse.tag_spots if tag.located)
        return any(claim.start < tag <= claim.end for tag in tags) or self._is_all_in_tag

    def _widest_scene(self, claim: Claim) -> Place | None:
        """A country or state that holds all of a short report's scenes. Never a town."""
        positions = self._resolved(self._parse.scenes)
        if any(measure == claim.measure for _, measure, _ in self._held):
            return None
        places = [self._mentions[at].place for at in positions]
        widest = min(places, key=lambda place: len(place.within), default=None)
        if widest is None or widest.kind not in ("country", "region"):
            return None
        # "The toll is 41. It will rise, above all in Manabi" gives no toll for Manabi.
        if widest.within and self._mentions[positions[0]].start > claim.start:
            return None
        return widest if all(widest.id in (p.id, *p.within) for p in places) else None

    def _resolved(self, spots: Sequence[int]) -> tuple[int, ...]:
        return tuple(dict.fromkeys(at for s in spots if (at := self._positions[s]) is not None))

    def _inside(self, claim: Claim) -> range:
        return range(bisect_left(self._starts, claim.start), bisect_left(self._starts, claim.end))

    def _is_one_place(self, positions: Sequence[int]) -> bool:
        return _narrowest([self._mentions[at] for at in positions]) is not None


def _as_written(spot: Spot, claim: Claim) -> str | None:
    """The name, if its capital shows it to be one: in a headline every word has a capital."""
    name = claim.words[max(spot.start - claim.start, 0) : max(spot.end - claim.start, 0)]
    return name if name.istitle() and _PROSE.search(claim.words) else None


def _narrowest(mentions: Sequence[PlaceMention]) -> Place | None:
    """The first place, if all the others only say where it is."""
    if not mentions:
        return None
    first = mentions[0].place
    return first if all(m.place.id in (first.id, *first.within) for m in mentions) else None
