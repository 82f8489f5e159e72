"""How many: a figure that somebody stated, with an interval and its rivals."""

from collections.abc import Sequence
from datetime import tzinfo
from itertools import accumulate

from pds_stream.belief import wording
from pds_stream.belief.answers import caveats
from pds_stream.belief.answers.verdicts import Verdict, cite, ranked, set_aside, unknown
from pds_stream.belief.archive import WHOLE
from pds_stream.belief.beliefs import rivals
from pds_stream.belief.bkb.fusion import source_of
from pds_stream.belief.network import Network
from pds_stream.belief.questions import Question
from pds_stream.belief.voices import DENIED, WITHDRAWN, Voice
from pds_stream.records.places import Place

_TAIL = 0.1
_MULTIPLES = (0.1, 0.25, 0.5, 0.75, 0.9, 1.1, 1.25, 1.5, 2, 3, 5, 10, 30, 100)
_RIVALS_NAMED = 3


def how_many(network: Network, question: Question, zone: tzinfo) -> Verdict:
    places: Sequence[Place | None] = question.places or [_extent(network, question.measure)]
    subjects = [(p, m) for p in places for m in (question.measure, *question.also)]
    for place, measure in subjects:
        _add_count(network, place, measure)
    verdicts = [_figure(network, place, measure, zone) for place, measure in subjects]
    for (place, measure), verdict in zip(subjects, verdicts, strict=True):
        if verdict.estimate is not None and question.origin:
            own = caveats.by_origin(network, place, measure, question.origin, zone)
            verdict.text = own + verdict.text
        if verdict.estimate is not None and question.since:
            verdict.text += caveats.as_it_stood(network, place, measure, question.since, zone)
        verdict.text += caveats.counted_apart(network, place, measure, zone)
        if place and not question.places:
            verdict.text += caveats.elsewhere(network, place, measure, zone)
    if len(verdicts) == 1:
        return verdicts[0]
    return Verdict(
        " ".join(verdict.text for verdict in verdicts),
        evidence=[citation for verdict in verdicts for citation in verdict.evidence],
        gaps={name: sway for verdict in verdicts for name, sway in verdict.gaps.items()},
    )


def _extent(network: Network, measure: str) -> Place | None:
    return network.court.extent(measure, network.court.hear_own(WHOLE, measure))


def _add_count(network: Network, place: Place | None, measure: str) -> None:
    """Bins that start and end at stated figures, so that the interval's ends can be traced."""
    hearing = network.hear(place, measure)
    if lead := hearing.lead:
        voices = (lead, *rivals(hearing)[:_RIVALS_NAMED])
        network.cut(measure, (voice.value + step for voice in voices for step in (0, 1)))
        top = max(voice.value for voice in voices)
        for base in {lead.value or 1, top or 1}:
            rounded = (float(f"{base * multiple:.2g}") for multiple in _MULTIPLES)
            network.cut(measure, (edge + (edge > base) for edge in rounded))
        network.count(place, measure)


def _figure(network: Network, place: Place | None, measure: str, zone: tzinfo) -> Verdict:
    hearing = network.hear(place, measure)
    lead = hearing.lead
    if lead is None or lead.said.value is None:
        return unknown(network, place, measure, zone)
    variable = network.count(place, measure)
    low, high, covered = _interval(network, variable, lead)
    shares = network.reasoner.update(source_of(variable)).probabilities
    citations, figures = [], {wording.number(lead.value): 0.0}
    for name, heard in network.sources[variable].items():
        value = heard.voice.value
        citations.append(cite(heard, abs(value - lead.value) <= 0.05 * lead.value, shares[name]))
        figures[wording.number(value)] = figures.get(wording.number(value), 0.0) + shares[name]

    text = wording.placed(lead, measure, place, zone)
    span = f"{wording.number(low)} to {wording.number(high)}" if high > low else "exact"
    text = f"{wording.sentence(text)} Likely {span} ({wording.percent(covered)})."
    others = rivals(hearing)[:_RIVALS_NAMED]
    if others:
        named = (f"{wording.figure(voice)} ({wording.credit(voice, zone)})" for voice in others)
        text += f" Other figures: {', '.join(named)}."
    struck = set_aside(network, place, measure)
    if denied := dict.fromkeys(c.says for c in struck if c.note in (DENIED, WITHDRAWN)):
        text += f" Denied or withdrawn: {', '.join(denied)}."
    reason = (
        "reports disagree" if others else "there is only an estimate" if lead.estimated else None
    )
    doubt = 1 - (low + 1) / (high + 1)
    order = ranked(figures)
    return Verdict(
        text + caveats.out_of_date(network, place, measure, lead, zone),
        ranking=sorted(order, key=lambda entry: entry.label != wording.number(lead.value))[:5],
        estimate=lead.value,
        low=low,
        high=high,
        evidence=[*citations, *struck],
        sources=[document for voice in (lead, *others) for document in voice.documents],
        gaps={wording.asking(measure, place, reason): doubt / 2} if reason and doubt > 0.3 else {},
    )


def _interval(network: Network, variable: str, lead: Voice) -> tuple[float, float, float]:
    """The bins that hold the middle four fifths and the estimate, and their probability."""
    posterior = network.reasoner.update(variable).probabilities
    masses = [posterior[state] for state in network.states[variable]]
    starts = network.bins[variable]
    reached = list(accumulate(masses))
    own = max(index for index, start in enumerate(starts) if start <= round(lead.value))
    first = min(own, next(index for index, total in enumerate(reached) if total > _TAIL))
    last = next(index for index, total in enumerate(reached) if total >= 1 - _TAIL)
    last = max(own, min(last, len(starts) - 2))
    return float(starts[first]), float(starts[last + 1] - 1), sum(masses[first : last + 1])
