"""The chapter's state merging, by distance between trajectories and between states."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from math import ceil, inf

import networkx as nx

from pds_stream.dtm.graph import Dtm, Node, Walk
from pds_stream.dtm.moments import Moment
from pds_stream.errors import PdsError
from pds_stream.records.events import Scalar

MAX_STATES = 5_000
MAX_EDGES = 500_000
REMEDY = "Use fewer episodes, or automatic merging."
Features = Mapping[tuple[str, str], Scalar]


def features_of(moment: Moment) -> Features:
    own = {"action": moment.action, "question": moment.question, "memory": moment.memory}
    return {("state", name): value for name, value in own.items() if value} | {
        ("context", name): value for name, value in moment.context.items()
    }


def state_distance(first: Features, second: Features) -> float:
    """Numbers add their squared difference; anything else adds 1 unless both have it alike."""
    distance = float(len(first.keys() ^ second.keys()))
    for name, one in first.items():
        other = second.get(name, one)
        if isinstance(one, str) or isinstance(other, str):
            distance += one != other
        else:
            distance += (one - other) ** 2
    return distance


class Distances:
    """Shortest paths through a DTM, which the first paper defines as undirected."""

    def __init__(self, dtm: Dtm) -> None:
        self._graph = nx.Graph(dtm.graph)
        self._from: dict[Node, dict[Node, int]] = {}

    def between(self, first: Walk, second: Walk) -> float:
        """The shortest path from one trajectory to the other, once their common prefix is gone."""
        ones, others = _apart(first, second)
        if not ones or not others:
            return 0
        for node in ones:
            if node not in self._from:
                self._from[node] = nx.single_source_shortest_path_length(self._graph, node)
        return min(self._from[one].get(other, inf) for one in ones for other in others)


def _states(walk: Walk) -> list[Node]:
    return [walk[0].source, *(triple.target for triple in walk)]


def _apart(first: Walk, second: Walk) -> tuple[list[Node], list[Node]]:
    shared = 0
    if first[0].source == second[0].source:
        differing = (
            i for i, pair in enumerate(zip(first, second, strict=False)) if len({*pair}) > 1
        )
        shared = 1 + next(differing, min(len(first), len(second)))
    return _states(first)[shared:], _states(second)[shared:]


def partition(
    dtm: Dtm, walks: Sequence[Walk], features: Mapping[Node, Features], percent: float
) -> list[list[Node]]:
    """The classes of the relation Q: the closest states of each of the farthest trajectories."""
    walks = list(dict.fromkeys(walks))
    if (states := sum(len(walk) + 1 for walk in walks)) > MAX_STATES:
        raise PdsError(
            f"Merging by distance compares every two states, and {states:,} are too many (the "
            f"limit is {MAX_STATES:,}). {REMEDY}"
        )
    distances = Distances(dtm)
    pairs = [(distances.between(*pair), pair) for pair in combinations(walks, 2)]
    ranked = sorted((pair for pair in pairs if pair[0] > 0), key=lambda pair: -pair[0])
    relation: nx.Graph[Node] = nx.Graph()
    for _, (first, second) in ranked[: ceil(len(ranked) * percent / 100)]:
        _, one, other = min(
            (state_distance(features[one], features[other]), one, other)
            for one in _states(first)
            for other in _states(second)
            if one != other
        )
        relation.add_edge(one, other)
    return sorted(sorted(group) for group in nx.connected_components(relation))


def merged(dtm: Dtm, classes: Sequence[Sequence[Node]]) -> Dtm:
    """Each state of a class gets the sum of the class's transition probabilities, normalised."""
    members = {node for group in classes for node in group}
    result, edges = Dtm(), 0
    for triple, count in dtm.counts():
        if triple.source not in members:
            result.add(*triple, count)
    for group in classes:
        pooled: dict[tuple[str, Node], float] = defaultdict(float)
        for node in group:
            for triple, _ in dtm.leaving(node):
                pooled[triple.action, triple.target] += dtm.probability(triple)
        if (edges := edges + len(group) * len(pooled)) > MAX_EDGES:
            raise PdsError(f"Merging by distance would make over {MAX_EDGES:,} edges. {REMEDY}")
        for node in group:
            for (action, target), weight in pooled.items():
                result.add(node, action, target, weight)
    return result
