"""Which features tell states apart. States that differ only in the others are merged."""

from bisect import bisect_right
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from pds_stream.dtm.graph import Node, Trajectory, Triple
from pds_stream.dtm.moments import HISTORY, MAX_READ, Transcript, bounded
from pds_stream.dtm.state import State
from pds_stream.records.events import Scalar

Source = Literal["context", "action", "question", "memory", "steps", "did", "read"]


class Feature(Struct, frozen=True, order=True):
    """One thing known of a state. Numbers are told apart only across `cuts`, if there are any."""

    source: Source
    name: str
    cuts: tuple[float, ...] = ()

    def value(self, state: State) -> Scalar | None:
        match self.source:
            case "context":
                return state.context.get(self.name)
            case "action":
                return state.actions[-1] if state.actions else None
            case "steps":
                return min(len(state.actions), HISTORY)
            case "did":
                return self.name in state.actions[-HISTORY:]
            case "read":
                return self.name in state.cues.read[:MAX_READ]
            case "question":
                return state.cues.question or None
            case "memory":
                return state.cues.memory or None

    def part(self, state: State) -> str:
        """Its share of the state's name."""
        value = self.value(state)
        if value is None:
            return f"no {self.name}"
        if self.source in ("did", "read"):
            return f"{self.source} {self.name}" if value else f"{self.source} no {self.name}"
        if not self.cuts or isinstance(value, str):
            return f"{self.name}={spelling(value)}"
        band = bisect_right(self.cuts, value)
        low = f"{spelling(self.cuts[band - 1])}<=" if band else ""
        high = f"<{spelling(self.cuts[band])}" if band < len(self.cuts) else ""
        return f"{low}{self.name}{high}"


def spelling(value: Scalar) -> str:
    """One spelling for each value, so that 2 and 2.0 name the same state."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


class Abstraction(Struct, frozen=True):
    """The `features` kept, weightiest first. An `exact` one keeps the whole context instead."""

    features: tuple[Feature, ...] = ()
    exact: bool = False

    def node(self, state: State) -> Node:
        parts: tuple[str, ...] = ()
        if self.exact:
            context = sorted(bounded(state.context).items())
            parts = tuple(f"{name}={spelling(value)}" for name, value in context)
        elif self.features:
            state = replace(state, context=bounded(state.context))
            parts = tuple(feature.part(state) for feature in self.features)
        last = state.actions[-1] if state.actions else ""
        return Node(last, state.cues.question, state.cues.memory, parts)

    def nodes(self, episode: Transcript) -> list[Node]:
        nodes = [self.node(state) for state in episode.states()]
        nodes[-1] = replace(nodes[-1], ended=episode.ended)
        return nodes

    def trajectory(self, episode: Transcript) -> Trajectory:
        return trajectory_through(self.nodes(episode), episode)


def trajectory_through(nodes: list[Node], episode: Transcript) -> Trajectory:
    triples = tuple(map(Triple, nodes, episode.actions, nodes[1:]))
    return Trajectory(episode.commander, episode.name, triples, episode.score)
