"""Each commander's share of each episode, measured in the joint DTM: the unit of comparison."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from math import log
from typing import Literal, get_args

import numpy as np
from msgspec import Struct

from pds_stream.dtm.graph import Dtm, Triple, Walk
from pds_stream.dtm.measures import Measures, measure
from pds_stream.dtm.moments import Transcript

Measure = Literal[
    "decisions", "states", "actions", "density", "log10_tp", "tp", "rs", "exrw", "tprs", "score"
]
MEASURES: tuple[Measure, ...] = get_args(Measure)
REWARD_MEASURES: tuple[Measure, ...] = ("log10_tp", "tp", "rs", "exrw", "tprs")
LABELS: dict[Measure, str] = {name: name for name in MEASURES} | {
    "log10_tp": "log10 TP",
    "tp": "TP",
    "rs": "RS",
    "exrw": "EXRW",
    "tprs": "TP*RS",
}


class Shape(Struct, frozen=True):
    """A DTM's size. As in table 12.10, `actions` are distinct ones, and density counts those."""

    states: int
    actions: int
    transitions: int
    density: float | None


class Share(Struct, frozen=True):
    """One commander's decisions in one episode. `mix` counts them by action."""

    commander: str
    episode: str
    mix: dict[str, int]
    shape: Shape
    measures: Measures
    score: float | None


def shape_of(walk: Sequence[Triple]) -> Shape:
    states = len({node for source, _, target in walk for node in (source, target)})
    actions = len({triple.action for triple in walk})
    density = actions / (states * (states - 1)) if states > 1 else None
    return Shape(states, actions, len(set(walk)), density)


def deciders(episode: Transcript) -> list[str]:
    return [moment.commander for moment in episode.moments[:-1]]


def divide(episode: Transcript, walk: Walk) -> dict[str, Walk]:
    """The steps of an episode, by who took them."""
    steps: dict[str, list[Triple]] = defaultdict(list)
    for commander, triple in zip(deciders(episode), walk, strict=True):
        steps[commander].append(triple)
    return {commander: tuple(triples) for commander, triples in steps.items()}


def share_of(
    commander: str,
    episode: Transcript,
    walk: Walk,
    dtm: Dtm,
    reward: Callable[[Triple], float],
    discount: float,
) -> Share:
    mix = dict(Counter(triple.action for triple in walk))
    measures = measure(dtm, walk, reward, discount)
    return Share(commander, episode.name, mix, shape_of(walk), measures, episode.score)


def columns_of(shares: Sequence[Share]) -> dict[Measure, np.ndarray]:
    """Each measure by share, NaN where it has no value.

    TP and TP*RS are divided by the greatest TP, which changes no test and avoids underflow.
    """
    log_tp = np.array([share.measures.log_tp for share in shares])
    rs = np.array([share.measures.rs for share in shares])
    tp = np.exp(log_tp - log_tp.max())
    return {
        "decisions": np.array([sum(share.mix.values()) for share in shares], float),
        "states": np.array([share.shape.states for share in shares], float),
        "actions": np.array([share.shape.actions for share in shares], float),
        "density": np.array([share.shape.density for share in shares], float),
        "log10_tp": log_tp / log(10),
        "tp": tp,
        "rs": rs,
        "exrw": np.array([share.measures.exrw for share in shares]),
        "tprs": tp * rs,
        "score": np.array([share.score for share in shares], float),
    }


def by_commander(shares: Sequence[Share]) -> dict[str, list[int]]:
    """The positions of each commander's shares, the busiest commander first."""
    positions: dict[str, list[int]] = defaultdict(list)
    decisions: Counter[str] = Counter()
    for position, share in enumerate(shares):
        positions[share.commander].append(position)
        decisions[share.commander] += sum(share.mix.values())
    return {name: positions[name] for name in sorted(positions, key=lambda n: (-decisions[n], n))}


def total_mix(shares: Sequence[Share]) -> Counter[str]:
    mix: Counter[str] = Counter()
    for share in shares:
        mix.update(share.mix)
    return mix
