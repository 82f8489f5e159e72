from random import Random

import pytest
from msgspec.structs import replace

from pds_stream.dtm.state import Cues, State
from pds_stream.irl.learner import RewardLearner, RewardLearnerState
from pds_stream.irl.track_record import TrackRecord
from pds_stream.records.packing import pack, unpack
from pds_stream.settings.rewards import RewardSettings

DEFAULTS = RewardSettings()
ACTIONS = ("truck", "boat", "air")


def play(learner, name, actions, score=None, commander="ops", context=None, memories=None):
    state = State(context=context or {})
    for action in actions:
        done = tuple(dict.fromkeys((*state.done, action)))
        cues = Cues(memory=(memories or {}).get(action, state.cues.memory))
        after = replace(state, actions=(action,), steps=state.steps + 1, done=done, cues=cues)
        learner.step(commander, name, state, action, after)
        state = after
    learner.close(commander, name, score)


def teach(learner, score, episodes, seed=0, commanders=("ops",)):
    """Mostly trucks, whatever the road."""
    random = Random(seed)
    for number in range(episodes):
        context = {
            "road": random.choice(["dry", "wet"]),
            "hum": random.random(),
            "id": f"n{number}",
        }
        actions, commander = random.choices(ACTIONS, (3, 1, 1), k=2), random.choice(commanders)
        result = score(commander, context["road"], actions[0], random)
        play(learner, f"{seed}-{number}", actions, result, commander, context)
    return learner


def boats_on_wet_roads(commander, road, action, random):
    return (action == ("boat" if road == "wet" else "truck")) + random.gauss(0, 0.2)


def appraised(learner, commander="ops", road="wet"):
    found = learner.appraise(commander, State(context={"road": road, "hum": 0.5}), ACTIONS)
    return dict(zip(ACTIONS, found, strict=True))


def restored(learner, settings=DEFAULTS):
    return RewardLearner.restore(unpack(pack(learner.snapshot()), RewardLearnerState), settings)


@pytest.fixture(scope="module")
def taught():
    return teach(RewardLearner(DEFAULTS), boats_on_wet_roads, 200)


def test_scores_tilt_advice_in_the_context_that_matters(taught):
    wet, dry = appraised(taught), appraised(taught, road="dry")
    assert wet["boat"].tilt > 3 and wet["truck"].tilt < 0 < dry["truck"].tilt
    assert wet["boat"].value == pytest.approx(1, abs=0.2)
    assert "went better" in wet["boat"].reason
    assert taught.promising("ops", State(context={"road": "wet"}))[0] == "boat"
    names = {feature.name for feature in taught.model().abstraction.features}
    assert "road" in names and not names & {"hum", "id"}


@pytest.mark.parametrize(
    "score",
    [
        lambda commander, road, action, random: random.random(),
        lambda commander, road, action, random: float(random.random() < 0.05),
        lambda commander, road, action, random: (road == "wet") + random.gauss(0, 0.2),
        lambda commander, road, action, random: 0.1,
        lambda commander, road, action, random: None,
    ],
)
def test_scores_that_do_not_depend_on_actions_tilt_nothing(score):
    learner = teach(RewardLearner(DEFAULTS), score, 150)
    assert [each.tilt for each in appraised(learner).values()] == [0, 0, 0]


def test_two_scores_already_order_the_values():
    learner = RewardLearner(DEFAULTS)
    for number in range(8):
        play(learner, f"usual {number}", ["truck"])
    play(learner, "bad", ["truck"], 10)
    play(learner, "good", ["boat"], 20)
    found = appraised(learner)
    assert found["boat"].value > found["truck"].value and found["boat"].tilt == 0


def test_without_scores_each_commander_values_their_own_habit():
    learner = RewardLearner(DEFAULTS)
    for number in range(40):
        commander, action = (("ana", "boat"), ("ben", "air"), ("ben", "air"))[number % 3]
        play(learner, str(number), [action], commander=commander)
    ana, ben, new = (appraised(learner, name) for name in ("ana", "ben", "new"))
    assert ana["boat"].value > ana["air"].value and ben["air"].value > ben["boat"].value
    assert new == appraised(learner, None)
    assert learner.solves.warm > learner.solves.cold > 0


def test_commanders_with_opposite_scores_get_opposite_advice():
    def score(commander, road, action, random):
        return float(action == {"ana": "boat", "ben": "air"}[commander])

    learner = teach(RewardLearner(DEFAULTS), score, 250, commanders=("ana", "ben"))
    assert [learner.promising(name, State())[0] for name in ("ana", "ben")] == ["boat", "air"]


def test_a_step_that_changes_the_memory_is_worth_less():
    def lead(consistency):
        learner = RewardLearner(RewardSettings(consistency=consistency))
        for number in range(4):
            play(learner, str(number), ["boat", "air"], memories={"air": "changed"})
        edges = learner.graph().edges(data=True)
        rewards = {edge["action"]: edge["reward"] for _, _, edge in edges}
        return rewards["boat"] - rewards["air"]

    assert lead(0.5) > lead(0.0)


def test_a_restored_learner_goes_on_identically():
    steady, interrupted = RewardLearner(DEFAULTS), RewardLearner(DEFAULTS)
    for seed in range(5):
        interrupted = restored(interrupted)
        for learner in (steady, interrupted):
            teach(learner, boats_on_wet_roads, 15, seed, ("ana", "ben"))
        assert appraised(interrupted, "ana") == appraised(steady, "ana")
    assert pack(interrupted.snapshot()) == pack(steady.snapshot())


def test_a_failed_solve_keeps_the_last_rewards_and_says_so(taught):
    learner = restored(taught, RewardSettings(iteration_limit=0))
    teach(learner, lambda *_: Random(1).random() - 5, 45, seed=1)
    assert learner.solves.failed and "iterations" in learner.solves.failure
    assert appraised(learner)["boat"].tilt == appraised(taught)["boat"].tilt


def test_erasure_leaves_no_trace():
    learner = teach(RewardLearner(DEFAULTS), boats_on_wet_roads, 30)
    for number in range(10):
        play(learner, f"private {number}", ["secret move"], 9.0, "zelda")
    play(learner, "joint", ["truck"], 0.0, context={"with": "zelda"})
    before = pack(learner.snapshot())
    learner.erase("nobody at all")
    assert pack(learner.snapshot()) == before
    learner.erase("zelda")
    after = pack(learner.snapshot())
    assert not any(word in after for word in (b"zelda", b"secret", b"private"))
    assert len(learner.episodes()) == 30


def test_unruly_input_neither_raises_nor_grows():
    settings = RewardSettings(scored_episodes=30, unscored_steps=60, episode_steps=20)
    learner, random = RewardLearner(settings), Random(0)
    values = [float("nan"), float("inf"), 1e308, 10**400, "", "x" * 9_000, True, 1e-320, 3]
    scores = [1e308, -1e308, float("nan"), 0.0, 1e-320, None]
    learner.close("ops", "unknown", 1.0)
    for number in range(120):
        context = {"odd": random.choice(values), f"key {number}": number, "tiny": number * 1e-310}
        play(learner, str(number), [f"act {number % 7}"], random.choice(scores), context=context)
        learner.step("ops", "endless", State(context=context), "go", State(context=context))
    assert all(abs(each.value) < 1e200 for each in appraised(learner).values())
    assert sum(len(episode.actions) for episode in learner.episodes()) <= 90
    assert sum(count for _, count in learner.model().dtm.counts()) <= 90
    assert not learner.solves.failed and restored(learner, settings).episodes()


def test_a_change_is_traced_to_the_episode_behind_it():
    learner = RewardLearner(DEFAULTS)
    for name, action, score in (("a", "truck", 1), ("b", "boat", 2), ("c", "air", 2)):
        play(learner, name, [action], score)
    play(learner, "triumph", ["boat"], 4)
    (change,) = learner.model().changes(action="boat")
    assert change.reward > change.before
    assert [row.episode for row in change.constraints if row.new and row.score] == ["triumph"]
    assert change.constraints[0].pull > 0


@pytest.mark.parametrize(("share", "proven"), [(1.0, True), (-0.2, False)])
def test_a_track_record_proves_only_forecasts_that_come_true(share, proven):
    record, random = TrackRecord(), Random(0)
    assert not record.proven and not record.refuted
    for _ in range(400):
        record.add(forecast := random.gauss(0, 1), 2 + share * forecast + random.gauss(0, 1))
    assert record.proven == record.faded().proven == proven != record.refuted
