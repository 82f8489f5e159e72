"""Which is worse: who competes, who leads, and on what grounds."""

from collections.abc import Sequence
from datetime import tzinfo
from itertools import islice

from pds_stream.belief import wording
from pds_stream.belief.answers.candidates import candidates, has_bearing, searched
from pds_stream.belief.answers.knockout import leader_among
from pds_stream.belief.answers.verdicts import (
    SETTLED,
    SILENCE,
    Verdict,
    gap,
    grounds,
    ranked,
    weigh_in,
)
from pds_stream.belief.beliefs import grade_and_toll
from pds_stream.belief.bkb.reasoning import Evidence
from pds_stream.belief.measures import DAMAGE, DEAD
from pds_stream.belief.network import NO, YES, Network
from pds_stream.belief.questions import Question
from pds_stream.records.findings import Citation, Ranked
from pds_stream.records.places import Place

MAX_RANKED = 5  # Of the places that a question does not name.
SHORTLIST = 12
_CLOSE = 0.05
_SEVERITY_STEP = 0.5  # A town this near its province in severity, or
_SHARE_OF_WHOLE = 1 / 4  # with this much of its count, stands for it.


def rank(network: Network, question: Question, zone: tzinfo) -> Verdict:
    measure, least = question.measure, question.form == "least"
    chances = _qualifying(network, question)
    places = [place for place, chance in chances.items() if chance > 0.5]
    asked = wording.listed(test.words for test in question.given)
    if not question.places:
        places = _outermost_or_innermost(network, places, measure, least)[:MAX_RANKED]
    silent = [place for place in places if not network.knows(place, measure)]
    gaps = {wording.asking(measure, p, SILENCE): 1.0 for p in silent}
    if len(silent) == len(places):
        if not chances or not asked:
            what = wording.listed(map(wording.noun, dict.fromkeys(question.measures)))
            return Verdict(
                f"Unknown: no report speaks of {what} in {searched(question)}.", gaps=gaps
            )
        nearest = max(chances, key=chances.__getitem__)
        odds = wording.percent(chances[nearest])
        return Verdict(
            f"No place is likely to have {asked}; the nearest is {nearest.name} ({odds})."
        )

    answer = leader_among(network, places, measure, least)
    given: Evidence = {network.test(p, test): YES for p in places for test in question.given}
    ranking = ranked(network.reasoner.update(answer, given).probabilities)
    by_label = {network.label(place): place for place in places}
    citations: list[Citation] = []
    for entry in ranking[:2]:
        found, open_ = _examine(network, by_label[entry.label], measure, answer, ranking[0], given)
        citations += found
        gaps = open_ | gaps if ranking[0].probability < SETTLED else gaps
    silence = f"othing is reported of {wording.noun(measure)} in {_names(silent)}" if silent else ""
    if by_label[ranking[0].label] in silent:  # It would lead on the background alone.
        text = f"Unknown: n{silence}.{grounds(citations, zone)}"
        return Verdict(text, evidence=citations, gaps=gaps)

    text = _headline(ranking, measure, least)
    if asked:
        held = (f"{p.name} {wording.percent(chances[p])}" for p in places)
        text += f" Chance of {asked}: {', '.join(held)}."
    text += f" N{silence}, so this is provisional." if silent else ""
    labels = [entry.label for entry in ranking]
    if question.yes_no and question.places[0] in places:
        first = next(r.probability for r in ranking if r.label == network.label(question.places[0]))
        ranking = ranked({YES: first, NO: 1 - first})
        text = f"{ranking[0].label.title()}. {text}"
    return Verdict(
        text + grounds(citations, zone), ranking, evidence=citations, gaps=gaps, places=labels
    )


def _qualifying(network: Network, question: Question) -> dict[Place, float]:
    """Each place's chance of meeting the conditions.

    Conditioning alone would let a place with hardly a death compete among those with thousands.
    """
    given = question.given
    places: Sequence[Place] = question.places
    if not places:
        leading = next((t.measure for t in given if t.high is None), question.measure)
        heard = (
            place
            for place in candidates(network, question, leading)
            if all(has_bearing(network, place, test) for test in given)
            and network.knows(place, question.measure)
        )
        places = list(islice(heard, None if question.is_wide else SHORTLIST))
    if not given:
        return dict.fromkeys(places, 1.0)
    trial = network.sibling()
    tests = {
        place: [trial.test(place, test) for test in given]
        for place in places
        if all(has_bearing(network, place, test) for test in given)
    }
    chances = {p: trial.reasoner.mass(dict.fromkeys(own, YES)) for p, own in tests.items()}
    if not any(chance > 0.5 for chance in chances.values()):
        network.adopt(trial)
    return chances


def _outermost_or_innermost(
    network: Network, places: Sequence[Place], measure: str, least: bool
) -> list[Place]:
    """Worst first, and never a place beside a part of itself.

    The part is the more useful answer, unless most of the harm lies in parts that have no report.
    """
    scores = {place: _score(network, place, measure) for place in places}
    kept = sorted(places, key=lambda place: scores[place], reverse=not least)
    for whole in sorted(places, key=lambda place: (not place.members, len(place.within))):
        holders = {whole.id, *whole.members}
        parts = [p for p in kept if p != whole and holders.intersection((p.id, *p.within))]
        if whole not in kept or not parts:
            continue
        best = max(scores[part] for part in parts)
        bar = (
            scores[whole] - _SEVERITY_STEP if measure == DAMAGE else scores[whole] * _SHARE_OF_WHOLE
        )
        dropped = [whole] if best >= bar or least else parts
        kept = [place for place in kept if place not in dropped]
    return kept


def _score(network: Network, place: Place, measure: str) -> float:
    lead = network.hear(place, measure).lead
    if measure != DAMAGE:
        return lead.value if lead else 0.0
    toll = network.hear(place, DEAD).lead
    return grade_and_toll(lead.said.level if lead else None, toll.value if toll else 0.0)


def _examine(
    network: Network, place: Place, measure: str, answer: str, best: Ranked, given: Evidence
) -> tuple[list[Citation], dict[str, float]]:
    variable = network.damage(place) if measure == DAMAGE else network.count(place, measure)
    citations, sway = weigh_in(network, variable, answer, best.label, given)
    gaps = gap(measure, place, citations, sway)
    toll = f"{DEAD} ({network.label(place)})"
    if measure == DAMAGE and toll in network.states:
        counted, sway = weigh_in(network, toll, answer, best.label, given)
        gaps |= gap(DEAD, place, counted, sway)
        citations = [c for c in citations if not c.subject.startswith(DEAD)] + counted
    return citations, gaps


def _headline(ranking: Sequence[Ranked], measure: str, least: bool) -> str:
    first, *rest = ranking
    degree = [["most", "more"], ["least", "less"]][least][len(rest) == 1]
    claim = f"is {'' if len(rest) == 1 else 'the '}{degree} damaged"
    if measure != DAMAGE:
        amount = [["the most", "more"], ["the fewest", "fewer"]][least][len(rest) == 1]
        claim = f"has {amount} {wording.noun(measure)}"
    if not rest:
        return f"{first.label} is the only place that qualifies."
    odds = [f"{entry.label} {wording.percent(entry.probability)}" for entry in ranking]
    if first.probability - rest[0].probability < _CLOSE:
        return f"Too close to say which {claim}: {', '.join(odds)}."
    return f"{first.label} {claim} ({wording.percent(first.probability)}; {', '.join(odds[1:])})."


def _names(places: Sequence[Place]) -> str:
    return wording.listed(place.name for place in places)
