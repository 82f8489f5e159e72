"""Which features tell states apart. States that differ only in the others are merged."""

from bisect import bisect_right
from functools import lru_cache
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from pds_stream.dtm.graph import Node, Trajectory, Triple
from pds_stream.dtm.mdp import Path, full_path
from pds_stream.dtm.moments import Moment, Transcript
from pds_stream.records.events import Scalar

Source = Literal["context", "action", "question", "memory", "steps", "did", "read", "commander"]
IN_EVERY_NODE = ("action", "question", "memory")


class Feature(Struct, frozen=True):
    """One thing known of a state. Numbers are told apart only across `cuts`, if there are any."""

    source: Source
    name: str
    cuts: tuple[float, ...] = ()

    def value(self, moment: Moment) -> Scalar | None:
        if self.source == "context":
            return moment.context.get(self.name)
        if self.source in ("did", "read"):
            return self.name in (moment.done if self.source == "did" else moment.read)
        value: Scalar = getattr(moment, self.source)
        return value

    def part(self, value: Scalar | None) -> str:
        """Its share of the name of a state in which it has this value."""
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

    def __str__(self) -> str:
        name = f"{self.source} {self.name}" if self.source in ("did", "read") else self.name
        return f"{name} (cut at {', '.join(map(spelling, self.cuts))})" if self.cuts else name


LAST_ACTION = Feature("action", "last action")


def spelling(value: Scalar) -> str:
    """One spelling for each value, so that 2 and 2.0 name the same state."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


@lru_cache(maxsize=4096)
def change(before: str, after: str) -> str | None:
    """The step from one part to the next, if both name a number: "stock=2", "stock=5" is "stock+3".

    A running total reaches values never seen before, but by steps that were.
    """
    (name, _, old), (same, _, new) = before.rpartition("="), after.rpartition("=")
    try:
        return f"{name}{float(new) - float(old):+g}" if name == same and old != new else None
    except ValueError:
        return None


class Abstraction(Struct, frozen=True):
    """The `features` that bear on outcomes, weightiest first. An `exact` one merges nothing.

    The first `present` of them tell how things stand, and the rest how they came about. If
    `timed`, most episodes run to a set length, and the very first feature tells the time. It is
    `crowded` if so many features matter that states are thin, and `partial` if one that clearly
    matters had to be left out.
    """

    features: tuple[Feature, ...] = ()
    present: int = 0
    timed: bool = False
    crowded: bool = False
    partial: bool = False
    exact: bool = False

    def node(self, moment: Moment) -> Node:
        parts: tuple[str, ...] = ()
        if self.exact:
            parts = tuple(
                f"{key}={spelling(moment.context[key])}" for key in sorted(moment.context)
            )
        elif self.features:
            parts = tuple(
                feature.part(feature.value(moment))
                for feature in self.features
                if feature.source not in IN_EVERY_NODE
            )
        return Node(moment.action, moment.question, moment.memory, parts)

    def path(self, node: Node) -> Path:
        """The node with all merged away that has no bearing on outcomes."""
        if self.exact:
            return full_path(node)
        parts = iter(node.context)
        return tuple(
            feature.part(getattr(node, feature.source))
            if feature.source in IN_EVERY_NODE
            else next(parts)
            for feature in self.features
        )

    def nodes(self, episode: Transcript) -> list[Node]:
        nodes = [self.node(moment) for moment in episode.moments]
        nodes[-1] = replace(nodes[-1], ended=episode.ended)
        return nodes

    def trajectory(self, episode: Transcript) -> Trajectory:
        return trajectory_through(self.nodes(episode), episode)


def trajectory_through(nodes: list[Node], episode: Transcript) -> Trajectory:
    triples = tuple(map(Triple, nodes, episode.actions, nodes[1:], strict=False))
    return Trajectory(episode.commander, episode.name, triples, episode.score)
