import json
import re
from math import log10

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from pds_stream.errors import PdsError
from pds_stream.study.comparison import compare
from pds_stream.study.plots import save_plots
from pds_stream.study.simulation import simulate
from pds_stream.study.tables import tables
from pds_stream.study.traits import Trait

# Sockets that other tests left to the garbage collector are no fault of the statistics.
pytestmark = pytest.mark.filterwarnings(
    "error", "ignore::ResourceWarning", "ignore::pytest.PytestWarning"
)


def act(commander, episode, action, **fields):
    names = {"commander": commander, "episode": episode}
    return {"type": "action", **names, "action": action, **fields}


def text_of(comparison):
    return msgspec.json.encode(list(tables(comparison, 12))).decode()


@pytest.fixture(scope="module")
def navy():
    return compare(simulate(60, seed=2, learners=1))


def test_a_small_log_worked_by_hand():
    # From the start, `scout` found a clear sea twice and fog once.
    result = compare(
        [
            act("ana", "1", "scout", context={"sea": "clear"}),
            act("ben", "2", "scout", context={"sea": "fog"}),
            act("ana", "1", "sail"),
            act("ana", "3", "scout", context={"sea": "clear"}),
            act("ben", "3", "wait"),
        ]
    )
    assert (result.episodes, result.decisions) == (3, 5)
    assert msgspec.structs.astuple(result.shape) == (5, 3, 4, 3 / 20)
    parts = [(s.commander, s.episode, s.shape.states, s.shape.density) for s in result.shares]
    assert parts == [
        ("ana", "1", 3, 2 / 6),
        ("ben", "2", 2, 0.5),
        ("ana", "3", 2, 0.5),
        ("ben", "3", 2, 0.5),
    ]
    assert [float(s.measures.tp) for s in result.shares] == pytest.approx([2 / 3, 1 / 3, 2 / 3, 1])
    ana, ben = result.commanders
    assert ana.summaries["log10_tp"].mean == pytest.approx(log10(2 / 3))
    assert (ana.decisions, float(ben.tp)) == (3, pytest.approx(2 / 3))
    # States are 3, 2 against 2, 2: between 1/4, within 1/2 on two degrees of freedom.
    assert result.anova["states"].f == pytest.approx(1.0)


def test_the_planner_earns_more_and_only_the_learner_changes(navy):
    profiles = {profile.commander: profile for profile in navy.commanders}
    means = [profiles[name].summaries["exrw"].mean for name in ("novice", "learner", "planner")]
    assert means == sorted(means)
    groups = [[s.measures.exrw for s in navy.shares if s.commander == name] for name in profiles]
    assert navy.anova["exrw"].f == pytest.approx(stats.f_oneway(*groups).statistic)
    assert navy.anova["exrw"].p < 0.001
    assert "fleet" in profiles["planner"].hallmark.action
    assert [name for name, profile in profiles.items() if profile.drift.q < 0.05] == ["learner"]
    assert "fleet" in profiles["learner"].drift.rose.action


def test_the_best_rewarded_states_are_those_with_a_beaten_enemy(navy):
    clustering = navy.clustering
    assert clustering.attributes[0].name.startswith("enemy_")
    assert clustering.clusters[0].reward > clustering.clusters[1].reward


def test_repeats_other_teams_and_erased_people_are_left_out():
    events = [
        act("ana", "1", "scout", id="a"),
        act("ana", "1", "scout", id="a"),
        act("ana", "2", "scout"),
        act("ben", "2", "sail"),
        {"type": "erasure", "commander": "ben"},
        act("cy", "1", "sail", team="other"),
    ]
    result = compare(events, team="default")
    assert [(share.commander, share.mix) for share in result.shares] == [("ana", {"scout": 1})]
    with pytest.raises(PdsError, match="several teams; choose one of default, other"):
        compare(events)
    with pytest.raises(PdsError, match=r"No decision by ben\. The commanders are ana"):
        compare(events, team="default", commanders=["ben"])


def test_only_the_named_commanders_are_compared():
    events = [act("ana", "1", "scout"), act("ben", "1", "sail"), act("cy", "2", "wait")]
    result = compare(events, commanders=["ben"])
    assert (result.episodes, [share.mix for share in result.shares]) == (1, [{"sail": 1}])


NAMES = st.sampled_from("abc")
VALUES = st.sampled_from([0, 1, 1.5, 1e300, 1e-300, True, "", "x", 10**30])
ACTIONS = st.builds(act, NAMES, NAMES, NAMES, context=st.dictionaries(NAMES, VALUES))
OUTCOMES = st.fixed_dictionaries(
    {"type": st.just("outcome"), "commander": NAMES, "episode": NAMES},
    optional={"score": st.sampled_from([0, 1, -1e300, 1e-300])},
)


@settings(max_examples=60)
@given(ACTIONS, st.lists(ACTIONS | OUTCOMES, max_size=25))
def test_any_small_log_gives_no_nan_and_no_warning(first, rest):
    trait = Trait("age", {("a", None): 1.0, ("b", None): 2.0, ("c", None): 4.0})
    result = compare([first, *rest], traits=[trait])
    json.dumps(msgspec.to_builtins(result), allow_nan=False)
    assert not re.search(r"\b(nan|inf)\b", text_of(result), re.IGNORECASE)


def test_one_decision_cannot_be_tested_but_can_be_drawn(tmp_path):
    result = compare([act(r"$\oops{$ 指揮官", "1", "$x^$")])
    assert text_of(result).count("cannot be tested") == 3
    assert [path.stem for path in save_plots(result, tmp_path)] == ["measures", "actions"]


def test_the_command_gives_tables_plots_and_json(cli, tmp_path):
    log, traits, unseen = (tmp_path / name for name in ("log.jsonl", "traits.csv", "new.jsonl"))
    encoder = msgspec.json.Encoder()
    log.write_bytes(encoder.encode_lines(simulate(12, planners=2, novices=2)) + b'{"type":"x"}\n')
    unseen.write_bytes(encoder.encode_lines(simulate(1, seed=9)))
    traits.write_text(
        "commander,years\nplanner-1,20\nplanner-2,18\nnovice-1,1\nnovice-2,2\nzed,5\n"
    )
    options = ("--traits", traits, "--recognise", "--identify", unseen)
    run = cli("compare", log, *options, "--plots", tmp_path / "plots", "--top", 3)
    assert run.returncode == 0 and re.fullmatch(r"Rejected .* line \d+: .*\n.*: 1\.\n", run.stderr)
    for expected in (
        "4 commanders, 48 episodes",
        "3 busiest",
        "Not in the log: zed",
        "decides like",
    ):
        assert expected in run.stdout
    plots = {path.stem: path.read_bytes()[1:4] for path in (tmp_path / "plots").iterdir()}
    assert plots == dict.fromkeys(("measures", "actions", "clusters", "drift", "traits"), b"PNG")
    result = json.loads(cli("compare", log, *options, "--json").stdout)
    assert result["traits"][0]["links"]["exrw"]["test"]["r"] > 0.5
    assert (len(result["shares"]), len(result["identified"])) == (48, 2)
    assert result["recognition"]["trials"] == 14


def test_the_command_compares_a_logs_actors_and_keeps_their_names_text(cli, tmp_path):
    log = tmp_path / "log.csv"
    log.write_text("case,activity,actor\n1,open,[red]ana\n1,close,ben\x1b[2J\n")
    run = cli("compare", log)
    assert "2 commanders" in run.stdout and "[red]ana" in run.stdout and "\x1b" not in run.stdout


def test_the_command_explains_a_log_with_no_decisions(cli):
    run = cli("compare", "-", input='{"type":"document","text":"Calm seas."}\n')
    assert run.returncode == 1 and run.stderr.startswith("Error: There is no decision to compare")
