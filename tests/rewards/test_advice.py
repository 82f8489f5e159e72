"""Through the real engine and the command line."""

import json
from random import Random

import msgspec
import networkx as nx
import pytest
from click.testing import CliRunner

from pds_stream import Engine
from pds_stream.cli.app import main
from pds_stream.dtm.moments import transcribe
from pds_stream.dtm.relevance import relevant_features
from pds_stream.irl.batch import fit
from pds_stream.records.events import Event
from pds_stream.study.simulation import simulate
from pds_stream.study.worlds_catalogue import Convoy, Relief, Triage


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture(scope="module")
def timeline(tmp_path_factory):
    path = tmp_path_factory.mktemp("rewards") / "convoy.jsonl"
    path.write_text("\n".join(map(json.dumps, Convoy().demonstrations(14, seed=0))))
    return path


def test_a_worlds_exact_values_match_hand_calculation_and_simulation():
    world, random = Relief(), Random(0)
    assert (world.expected(world.usual), world.expected()) == pytest.approx((0.25, 0.92))
    convoy = Convoy()
    scores = [list(convoy.play("e", convoy.usual, random))[-1]["score"] for _ in range(1_000)]
    assert sum(scores) / 1_000 == pytest.approx(convoy.expected(convoy.usual), abs=0.05)


def test_following_the_advice_beats_the_commander():
    world, engine = Convoy(), Engine()
    for event in world.demonstrations(700, seed=0):
        engine.process(event)
    assert world.gap_closed(world.advised(engine, 60, seed=1)) > 0.75


def test_joint_features_and_a_threshold_are_found_among_noise():
    events = (msgspec.convert(event, Event) for event in Triage().demonstrations(2_000, seed=0))
    found = {feature.name: feature for feature in relevant_features(transcribe(events)).features}
    assert found.keys() == {"fever", "rash", "pulse"}
    assert found["pulse"].cuts[-1] == pytest.approx(135, abs=4)


def test_rewards_names_the_episodes_behind_a_change(timeline):
    result = run("rewards", timeline, "--latest", 4)
    assert result.exit_code == 0, result.output
    assert "new episode convoy-0-1" in result.stdout and "2 warm, 2 cold, 0 failed" in result.stdout


def test_the_chapters_method_is_selectable(timeline):
    flags = ("--method", "printed", "--merging", "distance", "--json")
    rewards = run("rewards", timeline, *flags).stdout.splitlines()
    assert {abs(json.loads(line)["reward"]) for line in rewards} - {0.0} == {1.0}
    measures = run("rewards", timeline, *flags, "--trajectories").stdout.splitlines()
    assert len(measures) == 14 and 0 < float(json.loads(measures[0])["tp"]) <= 1


def test_export_holds_every_decision(timeline, tmp_path):
    assert run("export", timeline, "-o", tmp_path / "dtm.graphml").exit_code == 0
    edges = nx.read_graphml(tmp_path / "dtm.graphml").edges(data=True)
    assert sum(edge["count"] for *_, edge in edges) == timeline.read_text().count(
        '"type": "action"'
    )
    assert any(edge["reward"] for *_, edge in edges)


@pytest.mark.parametrize("flag", ["--commander", "--team", "--action"])
def test_an_unknown_name_is_a_plain_error(timeline, flag):
    result = run("rewards", timeline, flag, "nobody")
    assert result.exit_code == 1 and result.stderr.startswith("Error: ")


def test_a_world_too_rich_for_the_data_gets_no_tilt():
    model = fit(transcribe(simulate(250, seed=1, planners=0)), max_rows=10)
    assert model.abstraction.crowded and model.trust == 0
