"""The chapter's parts, each against a case worked out by hand or by brute force."""

from decimal import Decimal
from itertools import product
from math import inf, log
from random import Random

import numpy as np
import pytest

from pds_stream.dtm import merging
from pds_stream.dtm.graph import Dtm, Node, Triple
from pds_stream.dtm.mdp import Mdp, full_path
from pds_stream.dtm.measures import measure
from pds_stream.dtm.moments import transcribe
from pds_stream.errors import PdsError
from pds_stream.irl.batch import fit
from pds_stream.irl.neighbours import Neighbourhood
from pds_stream.records.events import Action
from pds_stream.settings.rewards import RewardSettings


def walk(text):
    """ "AxByC" goes from A by x to B, then by y to C."""
    return tuple(
        Triple(Node(memory=text[at]), text[at + 1], Node(memory=text[at + 2]))
        for at in range(0, len(text) - 1, 2)
    )


def dtm_of(*texts):
    return Dtm(triple for text in texts for triple in walk(text))


def random_texts(seed, count=8):
    random = Random(seed)
    steps = (["".join(map(random.choice, ("xy", "ABC"))) for _ in range(3)] for _ in range(count))
    return ["A" + "".join(each) for each in steps]


def test_measures_match_a_hand_calculation():
    dtm = dtm_of("AxByC", "AxByD", "AxC", "AxB")
    rewards = dict(zip(walk("AxByC"), (2.0, -1.0), strict=True))
    found = measure(dtm, walk("AxByC"), rewards.__getitem__, discount=0.9)
    assert float(found.tp) == pytest.approx(3 / 4 * 1 / 2)
    assert found.rs == 1
    assert found.exrw == pytest.approx(3 / 4 * 2 - 1 / 2 * 0.9)
    assert float(found.tprs) == pytest.approx(3 / 8)


def test_a_long_trajectory_does_not_underflow():
    found = measure(dtm_of("AxA", "AxB"), walk("A" + "xA" * 2_000), lambda _: 1.0, discount=1)
    assert found.log_tp == pytest.approx(-2_000 * log(2))
    assert float(found.tprs * Decimal(2) ** 2_000) == pytest.approx(2_000)


@pytest.mark.parametrize(("seed", "changes"), list(product(range(4), (1, 2, 4))))
def test_c_neighbours_match_brute_force(seed, changes):
    texts = random_texts(seed)
    dtm, own = dtm_of(*texts), texts[0]
    every = ("A" + "".join(rest) for rest in product(*["xy", "ABC"] * 3))
    expected = {
        walk(text)
        for text in every
        if 1 <= sum(a != b for a, b in zip(text, own, strict=True)) <= changes
        and all(map(dtm.probability, walk(text)))
    }
    assert set(Neighbourhood(dtm, RewardSettings()).within(walk(own), changes)) == expected


def test_branching_reaches_every_other_walk_and_nothing_else():
    neighbourhood = Neighbourhood(dtm_of("AxBxC", "AyDxE", "ByF", "ExG"), RewardSettings())
    drawn = [neighbourhood.branching(walk("AxBxC"), Random(seed)) for seed in range(30)]
    assert {each for found in drawn for each in found} == {walk("AyDxE"), walk("AxByF")}
    assert max(map(len, drawn)) == 2


@pytest.mark.parametrize(("seed", "kind"), list(product(range(3), ("rs", "exrw"))))
def test_the_printed_program_has_its_closed_form(seed, kind):
    events = [
        Action(commander="ops", episode=str(number), action=text[at], context={"at": text[at + 1]})
        for number, text in enumerate(random_texts(seed, 14))
        for at in (1, 3, 5)
    ]
    settings = RewardSettings(
        method="printed", neighbours="c", changes=4, merging="none", peak=7.0, measure=kind
    )
    model = fit(transcribe(events), settings)
    observed = [trajectory.triples for trajectory in model.trajectories]
    gradient = {triple: 0.0 for triple, _ in model.dtm.counts()}
    for own in observed:
        for other in set(Neighbourhood(model.dtm, settings).within(own, 4)) - set(observed):
            for sign, each in ((1, own), (-1, other)):
                for step, triple in enumerate(each):
                    weight = 1 if kind == "rs" else model.dtm.probability(triple) * 0.9**step
                    gradient[triple] += sign * weight
    decided = {triple: slope for triple, slope in gradient.items() if abs(slope) > 1e-6}
    assert len(decided) > 5
    for triple, slope in decided.items():
        assert model.reward(triple) == pytest.approx(7 * np.sign(slope))
    assert -model.reports[0].objective == pytest.approx(7 * sum(map(abs, decided.values())))
    for triple, slope in decided.items():  # Every row's dual is 1, so its pulls sum to the slope.
        assert sum(row.pull for row in model.explain(triple).constraints) == pytest.approx(slope)


def test_state_distance_follows_the_four_rules():
    first = {"only here": 1, "same": "a", "other": "a", "number": 2}
    second = {"same": "a", "other": "b", "number": 5}
    assert merging.state_distance(first, second) == 1 + 0 + 1 + 9


@pytest.mark.parametrize(
    ("first", "second", "distance"),
    [
        ("AxBxC", "AxBxC", 0),
        ("AxBxC", "AxByD", 2),
        ("AxBxC", "AyExC", 0),
        ("AxBxC", "FxG", inf),
    ],
)
def test_trajectory_distance_ignores_a_common_opening(first, second, distance):
    assert merging.Distances(dtm_of(first, second)).between(walk(first), walk(second)) == distance


def test_merging_pools_the_transitions_of_the_closest_states():
    texts = ("AxB", "AxB", "CxD", "CyD")
    features = {Node(memory=name): {"n": n} for name, n in zip("ABCD", (0, 9, 1, 20), strict=True)}
    dtm, walks = dtm_of(*texts), [walk(text) for text in texts]
    classes = merging.partition(dtm, walks, features, percent=90)
    assert classes == [[Node(memory="A"), Node(memory="C")]]
    merged = merging.merged(dtm, classes)
    chances = [merged.probability(*walk(text)) for text in ("AxB", "AxD", "CxB", "AyD")]
    assert chances == [0.5, 0.5, 0.5, 1.0]
    assert merging.partition(dtm, walks, features, percent=0) == []


def test_merging_by_distance_refuses_too_many_states():
    with pytest.raises(PdsError, match="too many"):
        merging.partition(Dtm(), [walk("A" + "xA" * merging.MAX_STATES)], {}, 90)


@pytest.mark.parametrize("seed", range(3))
def test_value_iteration_finds_the_best_of_all_policies(seed):
    mdp = Mdp.of(dtm_of(*random_texts(seed, 30)), full_path)
    rewards = np.random.default_rng(seed).normal(size=len(mdp.moves))
    best = np.full(3, -inf)
    for policy in product("xy", repeat=3):
        flows, earned = np.zeros((3, 3)), np.zeros(3)
        for move, count, reward in zip(mdp.moves, mdp.counts, rewards, strict=True):
            source = mdp.states.index(move.source)
            if move.action == policy[source]:
                flows[source, mdp.states.index(move.target)] += count
                earned[source] += count * reward
        totals = flows.sum(axis=1)
        values = np.linalg.solve(np.eye(3) - 0.8 * flows / totals[:, None], earned / totals)
        best = np.maximum(best, values)
    assert mdp.values(rewards, 0.8, 200) == pytest.approx(best, abs=1e-3)
