"""Small worlds whose best prediction is known."""

import random
from statistics import fmean

import numpy as np
import pytest

from pds_stream.dtm.bins import Bins
from pds_stream.dtm.calibration import Calibration
from pds_stream.dtm.mixture import BACK_OFF, KEEP, Mixture, chances, prior_odds
from pds_stream.dtm.state import NO_CUES, Cues
from pds_stream.dtm.table import TEAM, Table
from pds_stream.records.events import Action


def first(plan):
    return plan.transitions[0].action if plan.transitions else None


@pytest.mark.parametrize(
    "rule",
    [
        lambda facts: "go" if facts["dry"] and facts["light"] else "stay",
        lambda facts: "go" if facts["depth"] > 1000.4 else "stay",
    ],
    ids=["two facts together", "a threshold far from zero"],
)
def test_the_context_that_matters_is_found_among_noise(office, rule):
    chance, hits = random.Random(0), []
    for number in range(400):
        facts = {f"noise {n}": chance.choice("abc") for n in range(10)}
        facts |= {name: chance.random() < 0.6 for name in ("dry", "light")}
        facts |= {"depth": 1000 + chance.random(), "id": f"case {number}"}
        hits.append(first(office.observe(number, **facts)) == rule(facts))
        office.run(number, rule(facts))
    assert fmean(hits[-100:]) >= 0.92


@pytest.mark.parametrize("cue", ["read", "news"])
def test_one_word_among_many_is_learned_within_400_episodes(office, cue):
    chance, hits = random.Random(0), []
    for number in range(400):
        kind = chance.randrange(5)
        words = [f"part{kind}{chance.randrange(6)}", *map(str, chance.sample(range(200), 20))]
        cues = Cues(**{cue: tuple(f"concept={word}" for word in words)})
        office.act(number, "open")
        plan = office.plan(number, cues=cues)
        hits.append(first(plan) == f"call {kind}")
        office.run(number, f"call {kind}", cues=cues)
    assert fmean(hits[-100:]) >= 0.9
    assert f"“{words[0]}”" in plan.transitions[0].why


def test_probabilities_match_a_known_chain(office):
    chance = random.Random(0)
    for number in range(1500):
        office.run(number, "start", chance.choices("abc", [0.6, 0.3, 0.1])[0])
    office.act("now", "start")
    found = office.advisor.probabilities("ops", "now", NO_CUES)
    assert [found[action] for action in "abc"] == pytest.approx([0.6, 0.3, 0.1], abs=0.06)


def test_a_slow_action_is_expected_even_while_the_quick_one_has_been_seen_more(office):
    """Two in three cases are chased after 60 days, and the rest pay the next day."""
    events = []
    for number in range(270):
        day, late = number / 3, number % 3 > 0
        events += [
            (day, number, "fine"),
            (day + (60 if late else 1), number, "chase" if late else "pay"),
        ]
    seen = [event for event in sorted(events) if event[0] < 90]
    for day, number, action in seen:
        office.act(number, action, day=day)
    actions = [action for _, _, action in seen]
    assert actions.count("pay") > actions.count("chase")
    assert first(office.act("now", "fine", day=90)) == "chase"


@pytest.mark.parametrize("closed", [False, True])
def test_nothing_is_near_certain_while_most_episodes_may_still_be_waiting(office, closed):
    """One case in five pays after ten days. What the rest will do is unknown, unless they end."""
    for number in range(320):
        office.act(number, "fine", day=number / 8)
        if number >= 80 and number % 5 == 0:
            office.act(number - 80, "pay", day=number / 8)
        elif closed and number % 5:
            office.close(number)
    step = office.act("now", "fine", day=40).transitions[0]
    assert step.action == "pay"
    assert step.probability > 0.9 if closed else 0.4 < step.probability <= 0.5


def test_a_word_is_not_blamed_for_what_a_commander_always_does(office):
    for number in range(40):
        office.run(f"b{number}", "open", "drive", by="b")
    office.run("a", "open", "drive", by="a")
    cues = Cues(news=("concept=say",))
    for number in range(10):
        office.run(number, "open", "fly", by="a", cues=cues)
    step = office.act("now", "open", by="a", cues=cues).transitions[0]
    assert step.why == "you usually do this: 10 of 11 times after open"


def test_likelihoods_tell_two_commanders_apart_and_change_nothing(office):
    for number in range(10):
        office.run(number, "look", "left", by="a")
        office.run(number, "look", "right", by="b")
    steps = [
        (Action(commander="?", episode="?", action=action, context={"n": 1}), NO_CUES)
        for action in ("look", "right")
    ]
    saved = office.saved()
    under_a, under_b = office.advisor.likelihoods("ab", steps)[1]
    assert under_b > np.log(0.6) > np.log(0.3) > under_a
    assert office.saved() == saved


def test_the_prior_is_recursive_back_off():
    counts = np.array([[30, 10, 20], [9, 7, 2], [2, 2, 0]], np.float32)
    expected = np.zeros(2)
    for total, *row in counts:
        expected = (row + BACK_OFF * expected) / (total + BACK_OFF)
    assert prior_odds(counts, 0.0) ** 2 == pytest.approx([0, *expected], rel=1e-5)


def test_a_correction_runs_against_the_numerical_gradient():
    table, width = Table(2_000), 4
    for _ in range(width - 1):
        table.widen()
    rows = table.rows([((TEAM, None), [("fact", "n", n) for n in range(3)])], claim=True)
    table.cells[rows, :width] = np.random.default_rng(0).normal(0, 0.2, (3, width))
    states, taken = [rows[:2].tobytes(), rows[1:].tobytes()], np.eye(width, dtype=np.float32)[2:]
    prior, mixture = np.array([0, 1, 1, 1], np.float32), Mixture()

    def forecasts():
        return chances(mixture.activate(table, states).scores, prior)

    shared, before, gradient = table.cells[rows[1]], table.cells[rows[1]].copy(), []
    for column in range(width):
        likelihood = forecasts()[taken == 1].prod()
        shared[column] += 1e-3
        gradient.append(np.log(likelihood / forecasts()[taken == 1].prod()) / 1e-3)
        shared[column] = before[column]
    assert mixture.activate(table, states).scores[0] == pytest.approx(
        mixture.scores(table, rows[:2], table.cells[rows[:2]])
    )
    mixture.correct(table, mixture.activate(table, states), forecasts() - taken, np.ones(2))
    assert np.corrcoef((shared - KEEP * before)[:width], gradient)[0, 1] < -0.999


@pytest.mark.parametrize("values", [range(3), range(-500, 500, 7), [1e308, -1e308, 0.0, 5e-324]])
def test_a_range_holds_the_value_that_it_labels(values):
    chance, bins, values = random.Random(0), Bins(), list(values)
    for _ in range(300):
        bins.note("x", value := chance.choice(values))
        for label in bins.labels("x", value):
            match label.replace(",", "").split():
                case ["under", high]:
                    assert value < float(high)
                case ["from", low, "to", "under", high] | ["between", low, "and", high]:
                    assert float(low) <= value < float(high)
                case [low, "or", "more"] | ["over", low]:
                    assert value >= float(low)
                case exact:
                    assert [value] == pytest.approx([*map(float, exact)])


@pytest.mark.parametrize(("hit_rate", "expected"), [(0.95, 0.95), (0.7, 0.7), (0.1, 0.4)])
def test_calibration_follows_the_record_but_keeps_the_order(hit_rate, expected):
    chance, calibration = random.Random(0), Calibration()
    for _ in range(3000):
        calibration.record(0.85, chance.random() < hit_rate, 1.0)
    factor = calibration.miss_factor([1, 17, 2], 0.85)
    assert 1 - 0.15 * factor == pytest.approx(expected, abs=0.03)
    assert 1 - 0.15 * factor > 0.1 * factor


def test_surprise_speeds_the_learning_of_a_changed_habit(open_office, monkeypatch):
    def misses_after_the_change():
        office, chance, misses = open_office(), random.Random(0), 0
        for number in range(1500):
            kind, changed = chance.randrange(4), number >= 1200
            advised = office.act(number, "look", context={"kind": str(kind)}).transitions[0].action
            office.run(number, action := f"plan {(kind + changed) % 4}")
            misses += changed and advised != action
        return misses

    alarmed = misses_after_the_change()
    monkeypatch.setattr("pds_stream.dtm.lessons.ALARM", float("inf"))
    assert alarmed < 0.95 * misses_after_the_change() < 200
