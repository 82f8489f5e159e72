"""MaxEnt against every trajectory of a tiny world, written out."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.special import softmax

from pds_stream.dtm.moments import transcribe
from pds_stream.dtm.state import State
from pds_stream.records.events import Action, Outcome
from pds_stream.study.maxent import MaxEnt
from pds_stream.study.simulation import simulate

PATHS = list(product("LR", repeat=3))
TIMES = np.array([9, 3, 5, 14, 2, 7, 1, 4])


@pytest.fixture(scope="module")
def model():
    events = []
    for path, times in zip(PATHS, TIMES, strict=True):
        for _ in range(times):
            names = {"commander": "c", "episode": str(len(events))}
            for step, action in enumerate(path, 1):
                events.append(Action(**names, action=action, context={"step": step}))
            events.append(Outcome(**names))
    return MaxEnt(transcribe(events), discount=1.0, ridge=0.5)


def state_before(path, step):
    return State(actions=path[:step], context={"step": step} if step else {})


def feature_counts(model, path):
    counts = np.zeros_like(model.weights)
    for step, action in enumerate(path):
        names = (
            ["always", f"after {path[step - 1]}", f"step={step}"] if step else ["always", "after "]
        )
        for name in names:
            counts[model.features[name], model.world.actions.index(action)] += 1
    return counts.ravel()


def test_a_path_is_as_likely_as_the_exponential_of_its_reward(model):
    rewards = [feature_counts(model, path) @ model.weights.ravel() for path in PATHS]
    chances = [
        np.prod([model.policy(state_before(path, step))[path[step]] for step in range(3)])
        for path in PATHS
    ]
    assert chances == pytest.approx(softmax(rewards))


def test_the_weights_are_those_of_a_search_over_enumerated_paths(model):
    table = np.array([feature_counts(model, path) for path in PATHS])
    best = minimize(
        lambda weights: 0.25 * weights @ weights - TIMES @ np.log(softmax(table @ weights)),
        np.zeros(table.shape[1]),
    )
    assert model.converged
    assert model.weights.ravel() == pytest.approx(best.x, abs=2e-3)


def test_the_gradient_is_right_where_there_is_chance_and_a_discount():
    model = MaxEnt(transcribe(simulate(2, seed=3)), discount=0.7, iterations=1)
    weights, *directions = np.random.default_rng(0).normal(0, 0.2, (4, model.weights.size))
    numeric = approx_fprime(np.zeros(3), lambda by: model.loss(weights + by @ directions)[0], 1e-5)
    assert numeric == pytest.approx(directions @ model.loss(weights)[1], rel=1e-2)


def test_a_state_never_seen_gets_a_policy(model):
    policy = model.policy(State(actions=("L",), context={"step": 9}))
    assert set(policy) == {"L", "R"} and sum(policy.values()) == pytest.approx(1)
