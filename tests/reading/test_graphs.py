from xml.etree import ElementTree

import networkx as nx
import pytest

from pds_stream.cli.drawing import draw_graph
from pds_stream.reading.extraction import extract
from pds_stream.reading.graphs import document_graph, similarity
from pds_stream.records.readings import Reading


def test_the_graph_follows_the_three_rules():
    graph = document_graph(extract("A magnitude 7.2 earthquake hit Central Visayas on Tuesday"))

    assert len(graph) == 8
    assert set(graph.edges(keys=True)) == {
        ("magnitude 7.2 earthquake", "earthquake", "isa"),
        ("magnitude 7.2 earthquake", "magnitude 7.2", "related_to"),
        ("magnitude 7.2", "magnitude", "isa"),
        ("central visayas", "visayas", "isa"),
        ("central visayas", "central", "related_to"),
        ("magnitude 7.2 earthquake", "central visayas", "related_to"),
        ("central visayas", "tuesday", "related_to"),
    }


def test_no_relation_crosses_sentences():
    assert extract("Engineers arrived. Nurses left.").relations == ()


def test_similarity_by_hand():
    one = Reading(concepts=("a", "b", "c", "d"), relations=(("a", "isa", "b"), ("a", "isa", "c")))
    other = Reading(concepts=("a", "b", "c"), relations=(("a", "isa", "b"), ("c", "isa", "a")))
    one, other, bare = map(document_graph, (one, other, Reading(concepts=("a", "z"))))

    assert similarity(one, other) == pytest.approx(3 / 8 + 1 / 4)
    assert similarity(other, one) == pytest.approx(3 / 6 + 1 / 4)
    assert similarity(bare, one) == 0.5
    assert similarity(document_graph(Reading()), one) == 0


def test_labels_stay_text_in_every_format(tmp_path):
    graph = nx.DiGraph()
    graph.add_edge(("state", 1), r"$\oops$ <b>", label="cost\x00", reward=0.5, steps=(1, 2))
    graph.add_edge(("state", 1), ("state", 1), label="wait")

    draw_graph(graph, tmp_path / "graph.svg")
    draw_graph(graph, tmp_path / "graph.graphml")
    draw_graph(nx.Graph(), tmp_path / "empty.png")

    assert r"$\oops$ <b>" in "".join(ElementTree.parse(tmp_path / "graph.svg").getroot().itertext())
    saved = nx.read_graphml(tmp_path / "graph.graphml")
    assert saved.edges["('state', 1)", r"$\oops$ <b>"]["reward"] == 0.5
    assert (tmp_path / "empty.png").read_bytes().startswith(b"\x89PNG")
