"""Any networkx graph as a picture, or as GraphML."""

import math
import textwrap
from pathlib import Path
from typing import Any

import networkx as nx

from pds_stream.cli.terminal import plain
from pds_stream.errors import PdsError

MAX_DRAWN_NODES = 80
_PICTURES = (".png", ".svg", ".pdf")


def check_graph_path(path: Path) -> None:
    """Lets a command refuse a bad name before it does its work."""
    if path.suffix.lower() not in (*_PICTURES, ".graphml"):
        raise PdsError(f"{path}: a graph is saved as .png, .svg, .pdf or .graphml")


def draw_graph(graph: nx.Graph[Any], path: Path, title: str = "") -> None:
    """Nodes and edges show their `label` attribute; a node with none shows its name.

    A picture has the MAX_DRAWN_NODES best-connected nodes, and says so. GraphML has everything.
    """
    check_graph_path(path)
    if path.suffix.lower() == ".graphml":
        nx.write_graphml(_as_text(graph), path)
        return
    if len(graph) > MAX_DRAWN_NODES:
        title += f" (the {MAX_DRAWN_NODES} best-connected of {len(graph):,} nodes)"
    shown = sorted(graph, key=lambda node: -graph.degree[node])[:MAX_DRAWN_NODES]
    numbers = {node: number for number, node in enumerate(shown)}
    simple: nx.DiGraph[int] = nx.DiGraph()
    for node in shown:
        simple.add_node(numbers[node], label=_caption(graph.nodes[node].get("label", node)))
    for source, target, label in graph.edges(data="label", default=""):
        if source in numbers and target in numbers:
            ends = numbers[source], numbers[target]
            earlier = simple.edges[ends]["label"] if simple.has_edge(*ends) else ""
            simple.add_edge(*ends, label=f"{earlier}\n{_caption(label)}".strip())
    _paint(simple, path, plain(title).strip(), graph.is_directed())


def _paint(graph: nx.DiGraph[int], path: Path, title: str, arrows: bool) -> None:
    import warnings

    from matplotlib import rc_context
    from matplotlib.figure import Figure

    at, size = _layout(graph, arrows)
    # Users' dollar signs are not mathematics, and a glyph that the font lacks is not their fault.
    with rc_context({"text.parse_math": False, "svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(figsize=size)
        axes = figure.subplots()
        drawn = graph if arrows else graph.to_undirected()
        names = nx.get_node_attributes(graph, "label")
        box = {"boxstyle": "round", "facecolor": "#e8f0fa", "edgecolor": "#47709e"}
        nx.draw_networkx_nodes(graph, at, ax=axes, node_color="none")
        nx.draw_networkx_edges(drawn, at, ax=axes, node_size=1_500, edge_color="silver")
        nx.draw_networkx_labels(graph, at, names, 9, ax=axes, bbox=box)
        labels = {(a, b): data["label"] for a, b, data in graph.edges(data=True) if data["label"]}
        nx.draw_networkx_edge_labels(
            graph, at, labels, 0.45, font_size=7, rotate=False, bbox={"alpha": 0}, ax=axes
        )
        axes.set_title(title)
        axes.set_axis_off()
        figure.savefig(path, bbox_inches="tight")


def _layout(graph: nx.DiGraph[int], directed: bool) -> tuple[Any, tuple[float, float]]:
    """Each node's position, and the figure's size in inches. A connected DAG runs left to right."""
    if directed and graph and nx.is_weakly_connected(graph) and nx.is_directed_acyclic_graph(graph):
        layers = dict(enumerate(nx.topological_generations(graph)))
        tallest = max(map(len, layers.values()))
        return nx.multipartite_layout(graph, layers), (2 + 3.2 * len(layers), 2 + 0.9 * tallest)
    # Separate parts are set a few steps apart, or they would be drawn over each other.
    steps = dict(nx.shortest_path_length(graph.to_undirected()))
    apart = max((max(row.values()) for row in steps.values()), default=0) / 2 + 1.5
    distances = {a: {b: steps[a].get(b, apart) for b in graph} for a in graph}
    side = 4 + 2.2 * math.sqrt(len(graph))
    return nx.kamada_kawai_layout(graph, dist=distances) if graph else {}, (side, 0.75 * side)


def _caption(label: object) -> str:
    return textwrap.fill(plain(str(label)), 22, max_lines=4, placeholder="…")


def _as_text(graph: nx.Graph[Any]) -> nx.Graph[Any]:
    """GraphML holds only numbers and text, and XML no control characters."""

    def simple(attributes: dict[str, Any]) -> dict[str, Any]:
        return {
            name: value if isinstance(value, int | float) else plain(str(value))
            for name, value in attributes.items()
            if value is not None
        }

    copy = graph.__class__()
    copy.add_nodes_from((plain(str(node)), simple(data)) for node, data in graph.nodes(data=True))
    copy.add_edges_from(
        (plain(str(a)), plain(str(b)), simple(data)) for a, b, data in graph.edges(data=True)
    )
    return copy
