"""Where a graph's nodes go in a picture."""

import math
from itertools import product
from typing import Any

import networkx as nx
import numpy as np

_LARGEST_RING = 25
_CROWDED = 1.5  # Edges to a node.
_CELLS_TO_A_NODE = 2
_CELL_INCHES = 4.0, 3.2

Layout = tuple[dict[int, Any], tuple[float, float]]


def layout(graph: nx.DiGraph[int], directed: bool) -> Layout:
    """Each node's position, and the figure's size in inches. A connected DAG runs left to right."""
    if not graph:
        return {}, _CELL_INCHES
    if directed and nx.is_weakly_connected(graph) and nx.is_directed_acyclic_graph(graph):
        layers = dict(enumerate(nx.topological_generations(graph)))
        tallest = max(map(len, layers.values()))
        return nx.multipartite_layout(graph, layers), (2 + 3.2 * len(layers), 2 + 0.9 * tallest)
    if len(graph) <= _LARGEST_RING and graph.number_of_edges() > _CROWDED * len(graph):
        # Springs would draw the busiest nodes, and all their labels, into one knot.
        side = 4 + 3.4 * math.sqrt(len(graph))
        return nx.circular_layout(nx.dfs_tree(graph)), (side, 0.85 * side)
    return _on_a_grid(_by_springs(graph))


def _by_springs(graph: nx.DiGraph[int]) -> dict[int, Any]:
    # Separate parts are set a few steps apart, or they would be drawn over each other.
    steps = dict(nx.shortest_path_length(graph.to_undirected()))
    apart = max(max(row.values()) for row in steps.values()) / 2 + 1.5
    distances = {a: {b: steps[a].get(b, apart) for b in graph} for a in graph}
    return dict(nx.kamada_kawai_layout(graph, dist=distances))


def _on_a_grid(wanted: dict[int, Any]) -> Layout:
    """Each node in a cell of its own, as near as can be to where it was, so that none is hidden."""
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist

    side = math.ceil(math.sqrt(_CELLS_TO_A_NODE * len(wanted)))
    cells = np.array(list(product(range(side), repeat=2)))
    points = (np.array(list(wanted.values())) + 1) / 2 * (side - 1)
    taken = cells[linear_sum_assignment(cdist(points, cells, "sqeuclidean"))[1]]
    width, height = (np.ptp(taken, axis=0) + 1) * _CELL_INCHES
    return dict(zip(wanted, taken.astype(float), strict=True)), (width, height)
