"""Which is worse: a knock-out between places, written as rules of the BKB."""

from collections.abc import Sequence
from datetime import tzinfo
from itertools import islice

from pds_stream.belief import wording
from pds_stream.belief.answers.states import candidates, has_bearing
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
from pds_stream.belief.measures import DAMAGE, DEAD, GRADES
from pds_stream.belief.network import NO, YES, Network
from pds_stream.belief.questions import Question
from pds_stream.records.findings import Citation, Ranked
from pds_stream.records.places import Place

MAX_RANKED = 5  # Of the places that a question does not name.
SHORTLIST = 12
_CLOSE = 0.05
_CLOSELY_COMPARED = 3  # Among more places, tolls part only the severely hit, to keep the BKB small.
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
            named = wording.listed((place.name for place in places), "or") or "any place"
            what = wording.listed(map(wording.noun, dict.fromkeys(question.measures)))
            return Verdict(f"Unknown: no report speaks of {what} in {named}.", gaps=gaps)
        nearest = max(chances, key=chances.__getitem__)
        odds = wording.percent(chances[nearest])
        return Verdict(
            f"No place is likely to have {asked}; the nearest is {nearest.name} ({odds})."
        )

    scales = _scales(network, places, measure)
    answer = _knock_out(network, places, scales, least)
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


def _scales(network: Network, places: Sequence[Place], measure: str) -> list[tuple[str, list[int]]]:
    """For each place a variable, and the height of each of its states on a common scale."""
    counted = DEAD if measure == DAMAGE else measure
    leads = (network.hear(place, counted).lead for place in places)
    steps = sorted({round(lead.value) for lead in leads if lead and lead.value >= 1})
    network.cut(counted, steps)

    def step(low: int) -> int:
        return sum(low >= edge for edge in steps)

    if measure != DAMAGE:
        variables = [network.count(place, measure) for place in places]
        return [(v, [step(low) for low in network.bins[v]]) for v in variables]
    if not steps or len(places) == 1:
        return [(network.damage(place), [0, 1, 2]) for place in places]
    # Between places of one grade, the one with more dead is worse hit.
    split = GRADES if len(places) <= _CLOSELY_COMPARED else GRADES[-1:]
    rungs = {
        grade: [grade, *(f"{grade}, {edge:,} or more dead" for edge in steps if grade in split)]
        for grade in GRADES
    }
    states = [state for grade in GRADES for state in rungs[grade]]
    scales = []
    for place in places:
        parents = (network.damage(place), dead := network.count(place, DEAD))
        lows = dict(zip(network.states[dead], network.bins[dead], strict=True))

        def harm(grade: str, toll: str, lows: dict[str, int] = lows) -> dict[str, float]:
            return {rungs[grade][step(lows[toll]) if grade in split else 0]: 1.0}

        variable = network.derive(f"harm ({network.label(place)})", states, parents, harm)
        scales.append((variable, list(range(len(states)))))
    return scales


def _knock_out(
    network: Network,
    places: Sequence[Place],
    scales: Sequence[tuple[str, list[int]]],
    least: bool,
) -> str:
    """The variable for which place leads. Places that are level share the lead equally."""
    labels = [network.label(place) for place in places]
    title = "least" if least else "worst"
    sign = -1 if least else 1
    heights = [
        dict(zip(network.states[variable], (sign * h for h in own), strict=True))
        for variable, own in scales
    ]
    mark = scales[0][0]  # The variable for the best height so far, and how many places hold it.
    marks = {state: (height, 1) for state, height in heights[0].items()}
    if len(places) == 1:
        return network.derive(title, labels, (mark,), lambda _: {labels[0]: 1.0})
    leader = ""
    for index in range(1, len(places)):
        challenger, own = scales[index][0], heights[index]
        options = (labels[index], "an earlier place" if leader else labels[0])
        last = index == len(places) - 1
        name = title if last else f"{title} of the first {index + 1}"
        bout = _bout(
            network,
            f"{labels[index]} leads" if leader else name,
            options,
            mark,
            marks,
            challenger,
            own,
        )
        if leader:
            network.derive(
                name,
                labels[: index + 1],
                (leader, bout),
                lambda held, won, new=labels[index]: {new if won == new else held: 1.0},
            )
        leader = name
        if not last:
            mark, marks = _new_mark(
                network, f"mark after {index + 1}", mark, marks, challenger, own
            )
    return leader


Marks = dict[str, tuple[int, int]]


def _bout(
    network: Network,
    name: str,
    options: tuple[str, str],
    mark: str,
    marks: Marks,
    challenger: str,
    heights: dict[str, int],
) -> str:
    def outcome(held: str, state: str) -> dict[str, float]:
        height, holders = marks[held]
        wins = 1 / (holders + 1) if heights[state] == height else float(heights[state] > height)
        return {options[0]: wins, options[1]: 1 - wins}

    return network.derive(name, options, (mark, challenger), outcome)


def _new_mark(
    network: Network, name: str, mark: str, marks: Marks, challenger: str, heights: dict[str, int]
) -> tuple[str, Marks]:
    raised: Marks = {}
    moves = {}
    for held, (height, holders) in marks.items():
        for state, own in heights.items():
            after = (own, 1) if own > height else (height, holders + (own == height))
            raised[label := f"step {abs(after[0])}, held by {after[1]}"] = after
            moves[held, state] = {label: 1.0}
    network.derive(name, list(raised), (mark, challenger), lambda *states: moves[states])
    return name, raised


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
