import json
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

import jsonschema
import msgspec
import pytest

from pds_stream import Engine, PdsError, Settings
from pds_stream.timelines import BUNDLED

SCHEMAS = Path(__file__).parents[2] / "schemas"
TIMELINE = [json.loads(line) for line in BUNDLED["haiyan"].path.read_bytes().splitlines()]


def run(engine, events):
    return [engine.process(event) for event in events]


def act(episode, action, **more):
    return {"type": "action", "commander": "ops", "episode": episode, "action": action, **more}


@pytest.fixture(scope="module")
def steady():
    engine = Engine()
    return engine, run(engine, TIMELINE)


def test_every_decision_causes_exactly_one_recommendation(steady):
    for event, messages in zip(TIMELINE, steady[1], strict=True):
        kinds = [message.type for message in messages]
        assert {message.cause for message in messages} <= {event["id"]}
        if event["type"] in ("action", "observation", "query"):
            assert kinds.count("recommendation") == 1
            assert kinds.count("answer") == (event["type"] == "query")


def test_events_and_messages_fit_the_published_schemas(steady):
    messages = [json.loads(msgspec.json.encode(m)) for caused in steady[1] for m in caused]
    assert len({message["id"] for message in messages}) == len(messages)
    for name, records in (("event", TIMELINE), ("message", messages)):
        schema = json.loads((SCHEMAS / f"{name}.schema.json").read_text())
        validator = jsonschema.Draft202012Validator(schema)
        assert all(map(validator.is_valid, records))


def test_restarts_reads_rejects_repeats_and_other_teams_change_nothing(steady):
    chance, engine, disturbed = random.Random(1), Engine(), []
    for event in TIMELINE:
        disturbed.append(engine.process(event))
        if chance.random() < 0.05:
            engine = Engine.restore(engine.snapshot())
        if chance.random() < 0.1:
            engine.recommend(event.get("commander", "new"), event.get("episode", "new"))
            engine.ask("How many people died in Leyte?")
            assert engine.process({**event, "time": "soon"})[0].type == "rejected"
            assert engine.process(event) == []
            engine.process({**event, "team": "other"})
    assert disturbed == steady[1]


def test_reading_leaves_the_snapshot_as_it_was(steady):
    engine = steady[0]
    before = engine.snapshot()
    engine.recommend("stranger", "elsewhere")
    engine.recommend("ops", "new", team="unknown")
    engine.ask("Is Bohol still damaged from the Earthquake?")
    assert engine.snapshot() == before


def test_a_team_sees_nothing_of_another(steady):
    engine = steady[0]
    assert engine.ask("How many people died in Leyte?").estimate > 1_000
    assert engine.ask("How many people died in Leyte?", team="other").estimate is None
    assert engine.recommend("ops", "new", team="other").transitions == ()


def test_an_erasure_leaves_no_trace_of_the_name():
    engine = Engine()
    run(engine, [{**e, "commander": "zebulon"} if "commander" in e else e for e in TIMELINE[:120]])
    assert b"zebulon" in engine.snapshot()
    engine.process({"type": "erasure", "commander": "zebulon"})
    assert b"zebulon" not in engine.snapshot()


def test_an_id_counts_again_once_it_has_left_the_window():
    engine = Engine(Settings(id_window=2))
    caused = run(engine, [act("leyte", "survey", id=id_) for id_ in "aabca"])
    assert [len(messages) for messages in caused] == [1, 0, 1, 1, 1]
    assert caused[0][0].id != caused[-1][0].id


def test_an_event_with_no_time_takes_the_previous_one():
    noon = datetime(2013, 11, 9, 12, tzinfo=UTC)
    events = [act("a", "survey", time=noon), act("a", "survey"), act("a", "survey")]
    assert [messages[0].time for messages in run(Engine(), events)] == [noon] * 3


def test_an_open_unscored_episode_is_solved_warm():
    engine, start = Engine(), datetime(2013, 11, 9, tzinfo=UTC)
    chance = random.Random(0)
    for hour in range(60):
        action = chance.choice(["survey", "airlift", "sealift"])
        engine.process(act("endless", action, time=start + timedelta(hours=hour)))
    solves = engine.team().advisor.rewards.solves
    assert solves.warm > 0
    assert solves.failed == 0


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: b"junk"])
def test_a_damaged_snapshot_is_refused(steady, damage):
    with pytest.raises(PdsError, match="damaged"):
        Engine.restore(damage(steady[0].snapshot()))
