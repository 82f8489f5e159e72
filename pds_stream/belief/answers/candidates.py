"""The places that a question which names none is about."""

from collections.abc import Sequence
from itertools import islice

from msgspec import structs

from pds_stream.belief import wording
from pds_stream.belief.conditions import shares
from pds_stream.belief.measures import NEED
from pds_stream.belief.network import Network
from pds_stream.belief.questions import Question, Test
from pds_stream.records.places import Place

MAX_CANDIDATES = 40
_NAMED = 3


def has_bearing(network: Network, place: Place | None, test: Test) -> bool:
    """Whether any report bears on the test: silence about a need is no denial of it."""
    if test.measure == NEED:
        return test.levels[0] in shares(network.hear(place, NEED))
    return network.knows(place, test.measure)


def candidates(network: Network, question: Question, measure: str) -> Sequence[Place]:
    """The places of the kind asked for that lead in a measure: a few, however many exist.

    A town and its district are often one entry, so where none is of that kind any will do.
    """
    archive, incident = network.archive, network.incident
    # Of the past, today's order says less, so more places are looked at.
    limit = MAX_CANDIDATES * (5 if network.as_of else 1)
    low_first = question.form == "least"
    if question.within:
        ordered = archive.parts(incident, question.within, measure, 5 * limit)
        ordered = ordered[::-1] if low_first else ordered
    else:
        ordered = list(islice(archive.leaders(incident, measure, low_first), 5 * limit))
    places = [place for place, _ in ordered if not archive.is_stray(incident, place)]
    if question.kind == "country" and (country := archive.country(incident)):
        places.insert(0, country)
    alike = [place for place in places if place.kind == question.kind]
    if question.kind == "country" or any(network.knows(place, measure) for place in alike):
        return alike[:limit]
    return ([place for place in places if place.kind != "country"] or places)[:limit]


def searched(question: Question) -> str:
    """Where an answer was looked for, in words."""
    named = wording.listed((place.name for place in question.places), "or")
    return named or f"any place{f' within {question.within.name}' if question.within else ''}"


def other_kinds(network: Network, question: Question) -> str:
    """A remark on leading places that the gazetteer calls something else, and so do not compete."""
    if question.places or question.kind not in ("town", "province"):
        return ""
    chosen = candidates(network, question, question.measure)
    covered = {id_ for place in chosen for id_ in (place.id, *place.within)}
    ids = {place.id for place in chosen}
    leading = candidates(network, structs.replace(question, kind=None), question.measure)
    left = [
        place.name
        for place in leading[: 2 * _NAMED]
        if place.id not in covered and ids.isdisjoint(place.within) and not place.members
    ]
    named = wording.listed(left[:_NAMED])
    return f" Left out, as not listed as a {question.kind}: {named}." if left else ""
