"""A knock-out between places, written as rules of the BKB."""

from collections.abc import Sequence

from pds_stream.belief.measures import DAMAGE, DEAD, GRADES
from pds_stream.belief.network import Network
from pds_stream.records.places import Place

_CLOSELY_COMPARED = 3  # Among more places, tolls part only the severely hit, to keep the BKB small.


def leader_among(network: Network, places: Sequence[Place], measure: str, least: bool) -> str:
    """The variable for which place leads. Places that are level share the lead equally."""
    return _knock_out(network, places, _scales(network, places, measure), least)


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
