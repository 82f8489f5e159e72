"""Is it still so, how does it stand, which places are so, and what is needed where."""

from datetime import tzinfo

from msgspec import structs

from pds_stream.belief import wording
from pds_stream.belief.answers.candidates import MAX_CANDIDATES, candidates, has_bearing, searched
from pds_stream.belief.answers.caveats import outgrown
from pds_stream.belief.answers.verdicts import (
    SETTLED,
    Verdict,
    days_old,
    gap,
    grounds,
    ranked,
    set_aside,
    unknown,
    weigh_in,
)
from pds_stream.belief.bkb.reasoning import Evidence
from pds_stream.belief.conditions import shares
from pds_stream.belief.measures import DAMAGE, NEED, SERVICES
from pds_stream.belief.network import YES, Heard, Network
from pds_stream.belief.questions import Question, Test
from pds_stream.records.places import Place

MAX_LISTED = 10


def is_it_so(network: Network, question: Question, zone: tzinfo) -> Verdict:
    """Both "is it so?" and "how does it stand?", which is the same question without a test."""
    if len(question.places) > 1 and question.test:
        return which(network, question, zone)
    place = _subject(network, question)
    test, measure = question.test, question.measure
    # A road or an airport is somewhere in particular, so a wide place is answered by its parts.
    wide = place is None or place.kind == "country" or not network.knows(place, measure)
    if measure in SERVICES and wide and network.archive.parts(network.incident, place, measure, 1):
        parts = structs.replace(question, places=(), within=place)
        return _by_part(network, parts, zone)
    if not (has_bearing(network, place, test) if test else network.knows(place, measure)):
        return _unheard(network, place, measure, test, zone)
    variable = network.tested(place, test) if test else network.condition(place, measure)
    answer = network.test(place, test) if test else variable
    premises = [t for t in question.given if t.measure != measure]
    given: Evidence = {network.test(place, premise): YES for premise in premises}
    ranking = ranked(network.reasoner.update(answer, given).probabilities)
    if not ranking:
        return Verdict("Unknown: the conditions of the question cannot all hold.")
    best = ranking[0]
    citations, sway = weigh_in(network, variable, answer, best.label, given)
    if test:
        word = best.label if best.probability >= 0.7 else f"probably {best.label}"
        word = "unclear" if best.probability < 0.55 else word
        chance = wording.percent(next(r.probability for r in ranking if r.label == YES))
        text = f"{word}: the chance of {test.words} {wording.where(place)} is {chance}"
    else:
        levels = (f"{wording.noun(r.label)} {wording.percent(r.probability)}" for r in ranking)
        text = f"{wording.subject(measure, place)}: {', '.join(levels)}"
    text += f", given {wording.listed(t.words for t in premises)}" if premises else ""
    text = wording.sentence(text) + grounds(citations, zone) + outgrown(network, place, measure)
    gaps = gap(measure, place, citations, sway) if best.probability < SETTLED else {}
    newest = max((c.time for c in citations if c.share >= 0.02), default=network.now)
    if measure == DAMAGE and not any(c.subject.startswith(DAMAGE) for c in citations):
        text += " No report grades the damage itself."
    if days := days_old(network, newest):
        text += f" The newest report on it is {days} days old."
        renewal = wording.asking(measure, place, f"the last report is {days} days old")
        gaps = {renewal: max(sway, 0.1)}
    evidence = [*citations, *set_aside(network, place, measure)]
    return Verdict(text, ranking, evidence=evidence, gaps=gaps, places=[network.label(place)])


def _unheard(
    network: Network, place: Place | None, measure: str, test: Test | None, zone: tzinfo
) -> Verdict:
    """Unknown, with the needs on file if they are near the matter."""
    verdict = unknown(network, place, measure, zone)
    wanted = list(shares(network.hear(place, NEED)))
    if measure == NEED and test:
        struck = [v for v in network.hear(place, NEED).voices if v.said.level in test.levels]
        subject = f"{test.words} {wording.where(place)}"
        verdict.text = f"Unknown: no report speaks of {subject}."
        if struck:
            verdict.text = f"Unknown: the report of {subject} was {struck[-1].note}."
    if wanted and measure in (NEED, *wanted):
        verdict.text += f" Needed there: {wording.listed(map(wording.noun, wanted))}."
    return verdict


def _by_part(network: Network, question: Question, zone: tzinfo) -> Verdict:
    measure = question.measure
    leads = [(p, network.hear(p, measure).lead) for p in candidates(network, question, measure)]
    heard = [Heard(lead, measure, place) for place, lead in leads if lead][:MAX_LISTED]
    if not heard:
        return unknown(network, question.within, measure, zone)
    if len(heard) == 1 and heard[0].place:
        verdict = is_it_so(network, structs.replace(question, places=(heard[0].place,)), zone)
        verdict.text += " No other place has a report on it."
        return verdict
    lines = (f"{network.label(h.place)}: {wording.quoted(h.voice, measure, zone)}." for h in heard)
    return Verdict(
        f"It depends on the place. {' '.join(lines)}",
        sources=[h.voice.said.document for h in heard],
        places=[network.label(h.place) for h in heard],
    )


def which(network: Network, question: Question, zone: tzinfo) -> Verdict:
    test = question.test
    assert test is not None
    tests = (test, *question.given)
    asked = wording.listed(t.words for t in tests)
    heard = [
        place
        for place in question.places or candidates(network, question, test.measure)
        if all(has_bearing(network, place, t) for t in tests)
    ]
    if not heard:
        if len(question.places) == 1:
            return _unheard(network, question.places[0], test.measure, test, zone)
        return Verdict(f"Unknown: no report bears on {asked} in {searched(question)}.")
    variables = {network.label(place): [network.test(place, t) for t in tests] for place in heard}
    chances = {
        label: network.reasoner.mass(dict.fromkeys(own, YES)) for label, own in variables.items()
    }
    likely = [entry for entry in ranked(chances) if entry.probability > 0.5 or question.places]
    if not likely:
        closest = ranked(chances)[0]
        nearest = f"{closest.label} ({wording.percent(closest.probability)})"
        return Verdict(f"No place is likely to have {asked}; the nearest is {nearest}.")
    shown = {entry.label: entry for entry in likely[:MAX_LISTED]}
    evidence = [
        citation
        for place in heard
        if (label := network.label(place)) in shown
        for citation in weigh_in(network, network.tested(place, test), variables[label][0], YES)[0]
    ]
    named = ", ".join(f"{e.label} ({wording.percent(e.probability)})" for e in shown.values())
    more = ", and others" if len(likely) > MAX_LISTED or len(heard) == MAX_CANDIDATES else ""
    text = wording.sentence(f"{'chance of ' if question.places else ''}{asked}: {named}{more}")
    if silent := [place.name for place in question.places if place not in heard]:
        text += f" Nothing is reported for {wording.listed(silent)}."
    return Verdict(text, list(shown.values()), evidence=evidence, places=list(shown))


def needs(network: Network, question: Question, zone: tzinfo) -> Verdict:
    """One place's needs; or, for none or a large one, each of its places' needs."""
    places: list[Place | None] = [*question.places] or [None]
    for asked in list(places):
        parts = network.archive.parts(network.incident, asked, NEED, MAX_LISTED)
        places += (part for part, _ in parts if part not in places)
    wanted = {
        (network.label(place), item): network.need(place, item)
        for place in places
        for item in shares(network.hear(place, NEED))
    }
    if not wanted:
        return unknown(network, places[0], NEED, zone)
    chances = {key: network.reasoner.update(v).probabilities[YES] for key, v in wanted.items()}
    by_place: dict[str, list[str]] = {}
    for (label, item), chance in sorted(chances.items(), key=lambda entry: -entry[1]):
        by_place.setdefault(label, []).append(f"{wording.noun(item)} ({wording.percent(chance)})")
    evidence = [c for v in wanted.values() for c in weigh_in(network, v, v, YES)[0]]
    text = " ".join(
        f"Needed {'overall' if label == 'overall' else f'in {label}'}: {', '.join(items)}."
        for label, items in sorted(by_place.items(), key=lambda entry: entry[0] == "overall")
    )
    latest = max(evidence, key=lambda citation: citation.time)
    text += f" Latest word: {wording.signed(latest.origin or 'unattributed', latest.time, zone)}."
    alone = len(by_place) == 1 and bool(question.places)
    labels = {item if alone else f"{item} ({label})": p for (label, item), p in chances.items()}
    return Verdict(text, ranked(labels), evidence=evidence, places=list(by_place))


def _subject(network: Network, question: Question) -> Place | None:
    return question.places[0] if question.places else network.archive.country(network.incident)
