"""Answering one understood question: choosing its incident, then its BKB and verdict."""

from collections.abc import Callable
from datetime import datetime, tzinfo
from typing import NamedTuple

from msgspec import structs

from pds_stream.belief import wording
from pds_stream.belief.answers.candidates import other_kinds
from pds_stream.belief.answers.digests import situation, what_changed
from pds_stream.belief.answers.figures import how_many
from pds_stream.belief.answers.rankings import rank
from pds_stream.belief.answers.states import is_it_so, needs, which
from pds_stream.belief.answers.verdicts import Verdict
from pds_stream.belief.archive import Archive
from pds_stream.belief.incidents import UNNAMED, country_of, is_called, liveliest, own_hazard
from pds_stream.belief.measures import DAMAGE, DEAD
from pds_stream.belief.network import Network
from pds_stream.belief.questions import Form, Question
from pds_stream.records.findings import Finding
from pds_stream.records.places import Place

MAX_SOURCES = 20
_OTHERS_NAMED = 2
_LISTED = 5
_ANSWERERS: dict[Form, Callable[[Network, Question, tzinfo], Verdict]] = {
    "count": how_many,
    "state": is_it_so,
    "is": is_it_so,
    "which": which,
    "worst": rank,
    "least": rank,
    "needs": needs,
    "change": what_changed,
    "situation": situation,
}


class Inquiry(NamedTuple):
    """An answer with its workings. `doubt` is how far its first unknown could move it."""

    finding: Finding
    question: Question | None = None
    network: Network | None = None
    doubt: float = 0.0


def inquire(
    text: str, question: Question, archive: Archive, now: datetime, zone: tzinfo
) -> Inquiry:
    tests = (*question.given, *filter(None, [question.test]))
    networks = [
        Network(archive, incident, now, question.as_of, tests)
        for incident in _incidents(question, archive, now)
    ]
    if question.strangers or not networks:
        named = " ".join(question.strangers) or question.hazard
        reply = f'Unknown: nothing is on file under "{named}".'
        return Inquiry(Finding(question=text, text=reply, understood=question.vector()), question)
    bearings = {n: _bearing(n, question) for n in networks} if len(networks) > 1 else {}
    network = max(bearings, key=bearings.__getitem__, default=networks[0])
    if apart := _told_apart(question, network, networks):
        return Inquiry(Finding(question=text, text=apart, understood=question.vector()), question)
    verdict = _ANSWERERS[question.form](network, question, zone)
    question = structs.replace(question, incident=network.incident or None)

    scope = [f"for {_title(network)}"] if len(archive.incidents) > 1 else []
    scope += [f"as of {wording.moment(question.as_of, zone)}"] if question.as_of else []
    reply = f"{verdict.text} This is {', '.join(scope)}." if scope else verdict.text
    for other in [n for n in bearings if n is not network][:_OTHERS_NAMED]:
        for place in question.places[:1]:
            reply += _said_of(other, place, question.measure)
    reply += other_kinds(network, question)
    if question.origin and question.form != "count":
        reply += f' This weighs every origin, not only "{question.origin}".'
    if question.unused:
        reply += f" Left out, as no report measures it: {', '.join(question.unused)}."
    cited = (
        d for citation in verdict.evidence if citation.share >= 0.01 for d in citation.documents
    )
    gaps = sorted(verdict.gaps.items(), key=lambda gap: -gap[1])
    finding = Finding(
        question=text,
        text=reply,
        ranking=tuple(verdict.ranking),
        estimate=verdict.estimate,
        sources=tuple(dict.fromkeys((*verdict.sources, *cited)))[:MAX_SOURCES],
        understood=question.vector(),
        places=tuple(dict.fromkeys([place.name for place in question.places] or verdict.places)),
        incident=question.incident,
        low=verdict.low,
        high=verdict.high,
        evidence=tuple(verdict.evidence),
        unknowns=tuple(name for name, _ in gaps),
        as_of=question.as_of,
    )
    return Inquiry(finding, question, network, gaps[0][1] if gaps else 0.0)


def _told_apart(question: Question, chosen: Network, networks: list[Network]) -> str | None:
    """The reply when a comparison is of disasters, or spans those in different countries."""
    if question.kind == "incident":
        measure = DEAD if question.measure == DAMAGE else question.measure
        tolls = (_said_of(n, n.archive.country(n.incident), measure) for n in networks[:_LISTED])
        return f"Unknown: disasters are not ranked against each other.{''.join(tolls)}"
    if question.form not in ("worst", "least") or len({*map(country_of, question.places)}) < 2:
        return None
    homes = {
        place: next((n for n in (chosen, *networks) if n.knows(place, question.measure)), chosen)
        for place in question.places
    }
    if all(home is chosen for home in homes.values()):
        return None
    reply = "Unknown: places in different incidents are not ranked."
    for place, home in homes.items():
        for measure in dict.fromkeys((question.measure, DEAD)):
            reply += _said_of(home, place, measure)
    return reply


def _said_of(network: Network, place: Place | None, measure: str) -> str:
    lead = network.hear(place, measure).lead
    if lead is None:
        return ""
    return f" For {_title(network)}: {wording.says(lead, measure)} {wording.where(place)}."


def _title(network: Network) -> str:
    known = network.archive.incidents.get(network.incident)
    if known and known.provisional:
        return f"the {own_hazard(network.incident, known) or 'unnamed incident'}"
    return f"the incident {network.incident}"


def _incidents(question: Question, archive: Archive, now: datetime) -> list[str]:
    """The incidents that the question may mean, the most active first."""
    names = liveliest(archive.incidents, now) or [UNNAMED]
    if question.kind == "incident":
        return names
    if question.incident is not None:
        return [question.incident]
    if question.hazard and archive.incidents:
        fits = {name: is_called(name, archive.incidents[name], question.hazard) for name in names}
        return [name for name in names if fits[name] and fits[name] == max(fits.values())]
    return names


def _bearing(network: Network, question: Question) -> float:
    """How many of the places asked about have reports on the matter, in this incident."""
    archive, incident = network.archive, network.incident
    if question.as_of and question.as_of < archive.incidents[incident].first:
        return -1
    measure = DAMAGE if question.form in ("change", "situation") else question.measure
    places = question.places or [question.within]
    known = sum(network.knows(place, measure) for place in places)
    if known and question.places and measure == DAMAGE and question.form in ("is", "state"):
        # A place that one disaster wrecked is not undamaged because the next one spared it.
        lead = network.hear(places[0], DAMAGE).lead
        return known + (0.5 if lead and lead.said.level in ("moderate", "severe") else 0)
    if known or question.places:
        return known
    return bool(archive.parts(incident, question.within, measure, 1))
