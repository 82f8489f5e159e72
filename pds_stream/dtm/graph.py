"""The Double Transition Model as a graph that grows, and shrinks, one decision at a time."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

import networkx as nx
from msgspec import Struct

from pds_stream.dtm.state import ASK

type Graph = nx.MultiDiGraph[str]


class Node(Struct, frozen=True, order=True, cache_hash=True, array_like=True, gc=False):
    """A DTM state: a QTG node times an MTG node, with the last action and the context that counts.

    `context` holds readable parts such as "road=open". `ended` marks where an episode stopped.
    """

    action: str = ""
    question: str = ""
    memory: str = ""
    context: tuple[str, ...] = ()
    ended: bool = False

    def __str__(self) -> str:
        head = f"after {self.action}" if self.action else "start"
        if self.question:
            head = f"asked {self.question}" if self.action == ASK else f"{head}; {self.question}"
        parts = (head, self.memory, *self.context, "ended" if self.ended else "")
        return "; ".join(filter(None, parts))


class Triple(NamedTuple):
    """(s, a, s'): what a reward is attached to."""

    source: Node
    action: str
    target: Node


Walk = tuple[Triple, ...]


class Trajectory(Struct, frozen=True):
    """An episode as a walk through the DTM."""

    commander: str
    episode: str
    triples: Walk
    score: float | None = None


class Dtm:
    """States, and one edge for each action that led from one to another, with its `count`.

    Whatever is read from it comes in sorted order, so the order of growth never shows.
    """

    def __init__(self, triples: Iterable[Triple] = ()) -> None:
        self.graph: nx.MultiDiGraph[Node] = nx.MultiDiGraph()
        # The graph's own edge records, indexed by source, then action, then target.
        self._moves: dict[Node, dict[str, dict[Node, dict[str, float]]]] = {}
        for triple in triples:
            self.add(*triple)

    def add(self, source: Node, action: str, target: Node, count: float = 1) -> None:
        targets = self._moves.setdefault(source, {}).setdefault(action, {})
        if target in targets:
            targets[target]["count"] += count
        else:
            self.graph.add_edge(source, target, action, count=count)
            targets[target] = self.graph.get_edge_data(source, target, action)

    def remove(self, source: Node, action: str, target: Node) -> None:
        """Take back one decision, with any edge or state that only it supported."""
        moves = self._moves[source]
        edge = moves[action][target]
        edge["count"] -= 1
        if edge["count"] > 0:
            return
        self.graph.remove_edge(source, target, action)
        del moves[action][target]
        if not moves[action]:
            del moves[action]
        if not moves:
            del self._moves[source]
        for node in {source, target}:
            if node not in self._moves and next(self.graph.predecessors(node), None) is None:
                self.graph.remove_node(node)

    def counts(self) -> Iterator[tuple[Triple, float]]:
        for source in sorted(self._moves):
            yield from self.leaving(source)

    def leaving(self, source: Node) -> list[tuple[Triple, float]]:
        return [
            (Triple(source, action, target), edge["count"])
            for action, targets in sorted(self._moves.get(source, {}).items())
            for target, edge in sorted(targets.items())
        ]

    def probability(self, triple: Triple) -> float:
        """P_a(s, s'), or 0 for a transition never seen."""
        targets = self._moves.get(triple.source, {}).get(triple.action, {})
        if triple.target not in targets:
            return 0.0
        return targets[triple.target]["count"] / sum(edge["count"] for edge in targets.values())

    def likeliest(self, source: Node, action: str) -> Node | None:
        moves = self._moves.get(source)
        if moves is None or (targets := moves.get(action)) is None:
            return None
        if len(targets) == 1:
            return next(iter(targets))
        return max((edge["count"], target) for target, edge in targets.items())[1]

    def factor(self, part: Literal["question", "memory"]) -> Graph:
        """The QTG or the MTG: the DTM seen through one of its two factors."""
        factor: Graph = nx.MultiDiGraph()
        for (source, action, target), count in self.counts():
            start, end = (getattr(node, part) or f"no {part}" for node in (source, target))
            factor.add_nodes_from((start, end))
            if start != end:
                before = factor.get_edge_data(start, end, action, {"count": 0})["count"]
                factor.add_edge(start, end, action, action=action, count=before + count)
        return factor
