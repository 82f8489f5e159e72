import json
from math import log

import pytest

from benchmarks.logs import read_log
from pds_stream.engine import Engine
from pds_stream.errors import PdsError
from pds_stream.records.validation import validate
from pds_stream.study.baselines import NGram
from pds_stream.study.evaluation import evaluate
from pds_stream.study.evaluation_scores import LEAST_PROBABILITY, Scorer


def action(episode, name):
    return validate({"type": "action", "commander": "ops", "episode": episode, "action": name})


def test_scores_match_a_case_worked_by_hand():
    scorer = Scorer("model")
    scorer.add(["a", "b"], 0.8, 0.8, "a")
    scorer.add(["a", "b"], 0.84, 0.1, "b")
    scorer.add(["a"], 0.3, 0.3, "a")
    scorer.add([], 0.0, 0.0, "c")
    scores = scorer.scores()
    assert (scores.top1, scores.top3) == (0.5, 0.75)
    assert scores.log_loss == pytest.approx(-log(0.8 * 0.1 * 0.3 * LEAST_PROBABILITY) / 4)
    assert scores.calibration_error == pytest.approx((0.64 + 0.7) / 4)
    assert [stretch.top1 for stretch in scores.curve] == [1, 0, 1, 0]


def test_the_baseline_backs_off():
    model = NGram(1)
    for path, taken in [(("x",), "a"), (("x",), "a"), (("y",), "b")]:
        model.learn(path, taken)
    assert model.predict(("x",)) == pytest.approx({"a": (2 + 2 * 2 / 5) / 4, "b": 2 * 1 / 5 / 4})


def test_a_batch_cannot_give_itself_away():
    events = [action(str(n), name) for name in ("open", "close") for n in range(40)]
    result = evaluate(events)
    assert (result.decisions, result.predictions) == (80, 40)
    assert [scores.top1 for scores in result.scores] == [0] * 5


def test_an_action_that_only_opens_episodes_does_not_hobble_the_baselines():
    steps = [action(str(case), name) for case in range(10) for name in ("open", "close")]
    assert [scores.top1 for scores in evaluate(steps).scores[1:]] == [0.9] * 4


def test_a_log_with_nothing_to_predict_says_why():
    with pytest.raises(PdsError, match="earlier event"):
        evaluate([action("a", "x"), action("b", "y")])


def test_on_a_real_log_it_scores_the_engines_own_messages_and_beats_counting(data):
    events, engine, advice, hits = read_log("sepsis", 2500), Engine(), {}, []
    for event in events:
        if event["episode"] in advice:
            hits.append(advice[event["episode"]] == event["action"])
        advice[event["episode"]] = engine.process(event)[0].transitions[0].action
    ours, *baselines = evaluate(map(validate, events)).scores
    assert ours.top1 == sum(hits) / len(hits)
    assert ours.top1 > max(scores.top1 for scores in baselines)
    assert ours.log_loss < min(scores.log_loss for scores in baselines)


def test_the_command_reads_a_table(cli, tmp_path):
    rows = [f"{n},{name},2020-01-01T00:{n:02}:00Z" for n in range(30) for name in ("open", "close")]
    (path := tmp_path / "log.csv").write_text("\n".join(["case,activity,timestamp", *rows]))
    shown = cli("evaluate", path)
    assert "Predicted 30 of 60 decisions" in shown.stdout
    assert "Learning curve" in shown.stdout
    ours = json.loads(cli("evaluate", path, "--json").stdout)["scores"][0]
    assert (ours["name"], ours["top1"]) == ("pds-stream", 29 / 30)
