import json

import networkx as nx
import pytest
from click.testing import CliRunner

from pds_stream.cli.app import main

SENTENCE = "At least 1,000 people were killed in Tacloban."


@pytest.fixture
def extract(tmp_path):
    (config := tmp_path / "pds.toml").write_text("[reading]\nworkers = 0\n")
    return lambda *words: CliRunner().invoke(
        main, ["extract", "--config", *map(str, (config, *words))]
    )


def test_a_sentence_with_its_graph(extract, tmp_path):
    result = extract(SENTENCE, "--graph", tmp_path / "graph.graphml")

    assert "Tacloban: town, in Leyte" in result.stdout
    assert "dead: at least 1,000 people in Tacloban" in result.stdout
    assert "tacloban" in nx.read_graphml(tmp_path / "graph.graphml")


def test_a_file_as_json(extract, tmp_path):
    events = [{"type": "document", "id": name, "text": SENTENCE} for name in "ab"] + [{"type": "x"}]
    (path := tmp_path / "two reports.jsonl").write_text("\n".join(map(json.dumps, events)))

    result = extract(path, "--json")

    first, second = (json.loads(line)["reading"] for line in result.stdout.splitlines())
    assert (first["claims"][0]["value"], second["copy_of"]) == (1000, "a")
    assert "Rejected: 1" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [(["no such file.txt"], "no such file.txt"), ([SENTENCE, "--graph", "g.doc"], ".graphml")],
)
def test_mistakes_are_named(extract, arguments, complaint):
    result = extract(*arguments)

    assert result.exit_code != 0
    assert complaint in result.stderr
