"""A BKB as a networkx graph."""

import networkx as nx

from pds_stream.belief.bkb.knowledge import BKB
from pds_stream.belief.bkb.reasoning import Reasoner


def rule_graph(bkb: BKB) -> nx.DiGraph[str]:
    """The whole BKB: edges run from a tail's I-nodes to the S-node, and from that to its head."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    ids: dict[tuple[str, str], str] = {}
    for variable, states in bkb.states.items():
        for state in states:
            ids[variable, state] = node = f"i{len(ids)}"
            label = f"{variable} = {state}"
            graph.add_node(node, kind="I", variable=variable, state=state, label=label)
    for number, (head, weight, tail) in enumerate(bkb.rules):
        graph.add_node(node := f"s{number}", kind="S", weight=float(weight), label=f"{weight:.2g}")
        graph.add_edge(node, ids[head])
        graph.add_edges_from((ids[parent], node) for parent in tail)
    return graph


def variable_graph(bkb: BKB) -> nx.DiGraph[str]:
    """A view small enough to draw: each variable with its likeliest state, given no evidence."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    reasoner = Reasoner(bkb)
    for variable in bkb.states:
        chances = reasoner.update(variable).probabilities
        best = max(chances, key=chances.__getitem__, default=None)
        shown = "unknown" if best is None else f"{best} ({chances[best]:.0%})"
        graph.add_node(variable, label=f"{variable}: {shown}")
        graph.add_edges_from((parent, variable) for parent in bkb.parents(variable))
    return graph
