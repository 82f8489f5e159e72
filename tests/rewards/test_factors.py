"""Filling in thin states from how each part changes."""

from collections import Counter
from itertools import product
from random import Random

import numpy as np
import pytest

from pds_stream import Engine
from pds_stream.dtm.factors import Factors, TooLarge
from pds_stream.dtm.mdp import Move
from pds_stream.dtm.moments import transcribe
from pds_stream.dtm.trees import Tree
from pds_stream.irl.batch import fit
from pds_stream.records.validation import validate
from pds_stream.study.simulation import simulate
from pds_stream.study.worlds_restricted import Blaze, Ford, Ward


def factors_of(moves):
    counts = Counter(moves)
    return Factors(list(counts), np.array(list(counts.values()), float))


def state(x, fuel):
    return f"x={x}", f"fuel={fuel}"


@pytest.fixture(scope="module")
def road():
    """Driving burns fuel and gains ground 3 times in 4. Nobody was seen at x=2 with fuel 2."""
    moves = []
    for x, fuel in product(range(5), range(4)):
        if (x, fuel) != (2, 2):
            moves += [Move(state(x, fuel), "fill", state(x, 3), False)] * 40
            for gain in (1, 1, 1, 0) * 10 * (fuel > 0):
                moves.append(
                    Move(state(x, fuel), "drive", state(x + gain, fuel - 1), x + gain == 5)
                )
    return factors_of(moves)


def test_a_tree_finds_a_threshold_and_ignores_noise():
    random = np.random.default_rng(0)
    attributes = random.integers(0, 5, (2_000, 3))
    labels = (random.random(2_000) < np.where(attributes[:, 1] >= 3, 0.8, 0.0)).astype(np.intp)
    chances = Tree(attributes, [5, 5, 5], labels, np.ones(2_000)).chances(attributes)[:, 1]
    high = attributes[:, 1] >= 3
    assert chances == pytest.approx(np.where(high, labels[high].mean(), 0.0))


def test_an_unseen_state_gets_the_true_chances(road):
    driving = {
        move.target: chance
        for move, chance in road.imagined(1_000).items()
        if move[:2] == (state(2, 2), "drive")
    }
    assert road.faithful
    assert driving == pytest.approx({state(3, 1): 0.5 * 0.75, state(2, 1): 0.5 * 0.25})


def test_an_impossible_action_is_not_imagined(road):
    assert {move.action for move in road.imagined(1_000) if move.source[1] == "fuel=0"} == {"fill"}


def test_imagining_stops_at_its_limit(road):
    with pytest.raises(TooLarge):
        road.imagined(20)


def test_trees_that_miss_the_rule_are_not_trusted():
    moves = [
        Move((f"a={a}", f"b={b}", "sum=?"), "add", (f"a={a}", f"b={b}", f"sum={(a + b) % 5}"), True)
        for a, b in product(range(5), repeat=2)
    ]
    assert not factors_of(moves * 20).faithful


@pytest.mark.parametrize("world", [Ford(), Ward(), Blaze()], ids=lambda world: world.name)
def test_a_worlds_chances_sum_to_one(world):
    random, situation = Random(0), world.starts()[0]
    for _ in range(300):
        chances = world.chances(situation, world.habit(situation, random))
        assert sum(chance for chance, _, _ in chances) == pytest.approx(1)
        situation = random.choices(chances, [chance for chance, _, _ in chances])[0][1]
        if world.over(situation) or situation[-1] == world.horizon:
            situation = random.choice(world.starts())


def test_seven_variables_are_all_kept_and_trusted():
    model = fit(transcribe(map(validate, Blaze().demonstrations(1_500, seed=2))), max_rows=10)
    assert {feature.name for feature in model.abstraction.features} >= set(Blaze.variables)
    assert model.abstraction.crowded and model.trust == 1


def test_advice_beats_the_commander_where_states_are_thin():
    world, engine = Ford(), Engine()
    for event in world.demonstrations(600, seed=0):
        engine.process(event)
    assert world.gap_closed(world.advised(engine, 100, seed=1)) > 0.75


@pytest.mark.parametrize("battles", [44, 88])
def test_a_few_episodes_of_a_rich_world_get_no_tilt(battles):
    assert fit(transcribe(simulate(battles, seed=3, planners=0)), max_rows=10).trust == 0


def test_what_lowers_the_common_bands_lowers_a_rare_one():
    bands = ["x<-5", "-5<=x<2", "2<=x<10", "10<=x<30", "30<=x"]
    moves = [Move((band,), "wait", (band,), False) for band in bands] * 30
    moves += [Move((bands[i],), "cool", (bands[i - 1],), False) for i in (1, 2, 4)] * 30
    moves += [Move((bands[3],), "cool", (bands[2],), False)] * 10
    imagined = factors_of(moves).imagined(1_000)
    cooled = [move for move in imagined if move.action == "cool" and move.source != (bands[0],)]
    assert len(cooled) >= 4
    assert all(bands.index(*move.target) < bands.index(*move.source) for move in cooled)
