"""Gives each claim its place, once the report's names have been resolved."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence

from msgspec.structs import replace

from pds_stream.reading.parse import Parse
from pds_stream.records.claims import Claim
from pds_stream.records.places import Place, PlaceMention

_WIDER = re.compile(r"\b(?:nation|country|overall|in all\b|elsewhere)", re.IGNORECASE)


def place_claims(
    parse: Parse,
    mentions: Sequence[PlaceMention],
    titled: Sequence[PlaceMention],
    storms: Container[str],
) -> Iterator[Claim]:
    """A report whose text names no place is about the place in its title."""
    if not parse.claims:
        return
    covering = {
        offset: position
        for position, mention in enumerate(mentions)
        for offset in range(mention.start, mention.end)
    }
    positions = [covering.get(spot.end - 1) for spot in parse.spots]
    starts = [mention.start for mention in mentions]
    subject = _narrowest(titled) if all(mention.dateline for mention in mentions) else None
    for claim in parse.claims:
        position = None if claim.mention is None else positions[claim.mention]
        among = tuple(
            dict.fromkeys(at for spot in claim.among if (at := positions[spot]) is not None)
        )
        inside = range(bisect_left(starts, claim.start), bisect_left(starts, claim.end))
        if among and _narrowest([mentions[at] for at in among]):
            position, among = among[0], ()
        elif not among and position not in inside:
            # The claim's name proved to be no place, or the parse could not know of this group.
            dropped = claim.mention is not None and position is None
            own = [
                at
                for at in inside
                if not mentions[at].dateline and (dropped or mentions[at].place.kind == "group")
            ]
            position = own[0] if own and _narrowest([mentions[at] for at in own]) else position
        place = None if position is None else mentions[position].place
        lost = parse.spots[claim.mention] if claim.mention is not None and not place else None
        # A count for a name that could not be placed must not pass for the whole toll.
        unplaced = bool(
            lost and lost.located and lost.key not in storms and claim.value is not None
        )
        local = (claim.local and claim.mention is not None) if place else claim.local or unplaced
        if not (place or local or claim.comparison or _WIDER.search(claim.words)):
            place = subject
        yield replace(
            claim,
            mention=position,
            among=among,
            location=place,
            place=place.name if place else claim.place,
            local=local,
        )


def _narrowest(mentions: Sequence[PlaceMention]) -> Place | None:
    """The first place, if all the others only say where it is."""
    if not mentions:
        return None
    first = mentions[0].place
    return first if all(m.place.id in (first.id, *first.within) for m in mentions) else None
