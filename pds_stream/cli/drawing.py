"""Any networkx graph as a picture, or as GraphML."""

import math
import textwrap
from pathlib import Path
from typing import Any

import networkx as nx

from pds_stream.cli.layouts import layout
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
    An edge with a greater `count` is thicker.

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
    for source, target, edge in graph.edges(data=True):
        if source in numbers and target in numbers:
            ends = numbers[source], numbers[target]
            earlier = simple.get_edge_data(*ends, {"label": "", "count": 0})
            label = f"{earlier['label']}\n{_caption(edge.get('label', ''))}".strip()
            simple.add_edge(*ends, label=label, count=earlier["count"] + edge.get("count", 0))
    _paint(simple, path, plain(title).strip(), graph.is_directed())


def _paint(graph: nx.DiGraph[int], path: Path, title: str, arrows: bool) -> None:
    import warnings

    from matplotlib import rc_context
    from matplotlib.figure import Figure

    at, size = layout(graph, arrows)
    # Users' dollar signs are not mathematics, and a glyph that the font lacks is not their fault.
    with rc_context({"text.parse_math": False, "svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(figsize=size)
        axes = figure.subplots()
        drawn = graph if arrows else graph.to_undirected()
        names = nx.get_node_attributes(graph, "label")
        box = {"boxstyle": "round", "facecolor": "#e8f0fa", "edgecolor": "#47709e"}
        nx.draw_networkx_nodes(graph, at, ax=axes, node_color="none")
        counts = nx.get_edge_attributes(drawn, "count")
        most = max(counts.values(), default=0) or 1
        widths = [0.8 + 4 * math.sqrt(counts[edge] / most) for edge in drawn.edges]
        # An arrow stops at a circle as wide as the label, or its head would be hidden.
        areas = [(12 + 5 * max(map(len, names[node].split("\n")))) ** 2 for node in graph]
        # Arrows bend, so that those there and back do not share a line.
        shape: dict[str, Any] = {"node_size": areas, "connectionstyle": f"arc3,rad={0.12 * arrows}"}
        nx.draw_networkx_edges(
            drawn, at, ax=axes, width=widths, edge_color="silver", arrows=True, **shape
        )
        nx.draw_networkx_labels(graph, at, names, 9, ax=axes, bbox=box)
        labels = {(a, b): data["label"] for a, b, data in graph.edges(data=True) if data["label"]}
        backing = {"facecolor": "white", "linewidth": 0, "alpha": 0.8, "pad": 1}
        nx.draw_networkx_edge_labels(
            graph, at, labels, 0.45, font_size=7, rotate=False, bbox=backing, ax=axes, **shape
        )
        axes.set_title(title)
        axes.set_axis_off()
        figure.savefig(path, bbox_inches="tight")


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
