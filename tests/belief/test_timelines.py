"""From the text of reports to answers: the bundled timeline, the real stream and `ask`."""

import json
import re
import tomllib
from pathlib import Path

import msgspec
import networkx as nx
import pytest

from benchmarks import tolls
from pds_stream.belief.bkb.knowledge import BKB, Rule
from pds_stream.belief.bkb.reasoning import Reasoner
from pds_stream.cli.playback import play
from pds_stream.engine import Engine
from pds_stream.formats.inputs import InputOptions, read_events
from pds_stream.records.messages import Answer
from pds_stream.settings.belief import BeliefSettings

FIRST = "Which region is more damaged, Tacloban or the Six Islands?"
SECOND = "Which region has more damage among those where more than 1,000 people were killed?"
THIRD = "Is Bohol still damaged from the Earthquake?"
REPORTS = [
    ("2013-11-09T00:00Z", "Police", "At least 100 people were killed in Tacloban."),
    ("2013-11-10T00:00Z", "Courier", "Ormoc has only light damage."),
    ("2013-11-11T00:00Z", "Police", "The death toll in Tacloban has risen to 740."),
]


@pytest.fixture(scope="module")
def haiyan():
    engine = Engine()
    steps = play(engine, read_events(["haiyan"], InputOptions()))
    return engine, [m for _, step in steps for m in step.messages if isinstance(m, Answer)]


@pytest.fixture
def reports(tmp_path):
    path = tmp_path / "reports.jsonl"
    events = ({"type": "document", "time": t, "source": s, "text": x} for t, s, x in REPORTS)
    path.write_text("\n".join(map(json.dumps, events)))
    return path


def test_the_papers_three_questions_are_answered_and_the_first_reverses(haiyan):
    def leaders(question, revised=False):
        asked = (a for a in haiyan[1] if a.question == question and a.revised == revised)
        return [answer.ranking[0].label for answer in asked]

    assert leaders(FIRST) == ["Six Islands", "Tacloban", "Tacloban"]
    assert leaders(FIRST, revised=True) == ["Tacloban"]
    assert leaders(SECOND) == ["Tacloban", "Tacloban"]
    assert leaders(THIRD) == ["yes", "yes", "yes"]


def test_the_past_can_still_be_asked_about(haiyan):
    engine, answers = haiyan
    for then in (answer for answer in answers if not answer.revised):
        again = engine.ask(then.question, as_of=then.time)
        assert again.estimate == then.estimate, then.question
        assert again.ranking[:1] and again.ranking[0].label == then.ranking[0].label, then.question


def test_the_real_stream_tracks_the_official_toll_and_keeps_the_earthquake_apart(data):
    days = list(tolls.days(data / "haiyan"))
    for incident in tolls.INCIDENTS.values():
        ours, latest, _ = tolls.errors([d for d in days if d.incident == incident and d.stated])
        assert ours <= 0.4 and ours < latest


def test_ask_exports_a_bkb_that_gives_its_answer(cli, reports, tmp_path):
    question, path = "Which is worse, Tacloban or Ormoc?", tmp_path / "answer.graphml"
    answer = json.loads(cli("ask", question, reports, "--json", "--bkb", path).stdout)
    graph = nx.read_graphml(path)
    nodes = {id_: (data.get("variable"), data.get("state")) for id_, data in graph.nodes(data=True)}
    bkb = BKB(
        Rule(nodes[next(graph.successors(id_))], w, tuple(map(nodes.get, graph.predecessors(id_))))
        for id_, w in nx.get_node_attributes(graph, "weight").items()
    )
    odds = {entry["label"]: entry["probability"] for entry in answer["ranking"]}
    assert Reasoner(bkb).update("worst").probabilities == pytest.approx(odds, abs=1e-6)
    assert next(iter(odds)) == "Tacloban"


def test_ask_shows_its_workings_as_of_a_time_and_draws_them(cli, reports, tmp_path):
    path = tmp_path / "answer.svg"
    done = cli("ask", reports, "How many died in Tacloban?", "--as-of", "2013-11-10", "--bkb", path)
    assert "At least 100 dead in Tacloban" in done.stdout and "740" not in done.stdout
    assert "Understood as: [dead, ?, place=Tacloban" in done.stdout
    assert "dead (Tacloban)" in path.read_text()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["How many died?"], "Give a question, then a file"),
        (["How many died?", "haiyan", "--prefix", "x"], "not both"),
        (["How many died?", "haiyan", "--bkb", "answer.txt"], ".graphml"),
    ],
)
def test_a_mistake_is_explained(cli, arguments, complaint):
    done = cli("ask", *arguments)
    assert done.returncode and complaint in done.stderr and "Traceback" not in done.stderr


def test_the_manuals_example_runs():
    manual = (Path(__file__).parents[2] / "docs/beliefs.md").read_text()
    names = {}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], names)
    assert names["reasoner"].update("flood").masses == pytest.approx({"yes": 0.725, "no": 0.2})
    stated = tomllib.loads(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])["belief"]
    assert (
        msgspec.convert(stated | {"reliability": {}, "aliases": {}}, BeliefSettings)
        == BeliefSettings()
    )
