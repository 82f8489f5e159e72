"""Document graphs as networkx graphs, and how alike two of them are."""

import networkx as nx

from pds_stream.records.readings import Reading


def document_graph(reading: Reading) -> nx.MultiDiGraph[str]:
    """Concepts, joined by edges whose key and `label` are "isa" or "related_to"."""
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    add_to_graph(graph, reading)
    return graph


def add_to_graph(graph: nx.MultiDiGraph[str], reading: Reading) -> None:
    graph.add_nodes_from(reading.concepts)
    for source, relation, target in reading.relations:
        graph.add_edge(source, target, key=relation, label=relation)


def similarity(graph: nx.MultiDiGraph[str], other: nx.MultiDiGraph[str]) -> float:
    """How much of `graph` is in `other`: the mean of the shares of its concepts and relations."""
    if not graph:
        return 0.0
    concepts = sum(concept in other for concept in graph) / len(graph)
    relations = [other.has_edge(*edge) for edge in graph.edges(keys=True)]
    return (concepts + sum(relations) / len(relations)) / 2 if relations else concepts
