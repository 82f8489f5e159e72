"""Overlapping episodes, in worlds where what each will come to is known."""

import random
from statistics import fmean

import numpy as np
import pytest

from pds_stream.dtm.delay import Queue
from pds_stream.dtm.survival import BANDS, ENDED, Census, band, fates

DAY = 86_400
NOBODY = Census(np.zeros((BANDS, 3)), np.zeros(BANDS))


def censored(draw, episodes=6000, days=300):
    """Episodes arrive evenly, and `draw` gives each its column and its wait in days."""
    chance = random.Random(0)
    left, waiting = np.zeros((BANDS, 3)), np.zeros(BANDS)
    for _ in range(episodes):
        age, (column, wait) = chance.uniform(0, days), draw(chance)
        if wait <= age:
            left[band(wait * DAY), column] += 1
        else:
            waiting[band(age * DAY)] += 1
    return Census(left, waiting)


def quick_or(slow):
    return lambda c: (1, c.expovariate(1 / 3)) if c.random() < 0.3 else (2, slow(c))


def test_the_shares_are_those_of_the_world_not_those_seen_so_far():
    census = censored(quick_or(lambda c: c.uniform(80, 200)))
    assert census.left[:, 1].sum() / census.left.sum() > 0.42
    assert fates(census, NOBODY).shares == pytest.approx([0, 0.3, 0.7], abs=0.02)


def test_those_beyond_the_horizon_follow_the_action_that_is_still_coming():
    found = fates(censored(quick_or(lambda c: c.expovariate(1 / 500))), NOBODY)
    assert found.unexplained > 0.35
    assert found.stalled < 0.01
    assert found.shares == pytest.approx([0, 0.3, 0.7], abs=0.02)


def test_nothing_is_assumed_of_those_that_outlast_every_action():
    found = fates(censored(quick_or(lambda _: 1000)), NOBODY)
    assert (found.unexplained, found.stalled) == pytest.approx((0.7, 1), abs=0.02)
    assert found.shares == pytest.approx([0, 0.3, 0], abs=0.02)


def test_the_latest_episodes_set_the_share_of_a_quick_action():
    whole = censored(quick_or(lambda c: c.uniform(80, 200)))
    lately = censored(lambda c: (1, c.expovariate(1 / 3)) if c.random() < 0.8 else (2, 99), days=30)
    assert fates(whole, lately).shares == pytest.approx([0, 0.8, 0.2], abs=0.03)


def test_a_queue_keeps_count_through_ties_and_thinned_marks():
    chance, queue, here = random.Random(0), Queue(), []
    for number in range(3000):
        here.append(time := number // 7 * 60.0)
        queue.enter(time)
        if chance.random() < 0.8:
            queue.decide(1 + number % 2, 0, here.pop(chance.randrange(len(here))), time)
    assert np.array_equal(
        queue.waiting, np.bincount(np.searchsorted(queue.marks, here), minlength=len(queue.waiting))
    )
    queue.release(2)
    assert {key // BANDS for key in queue.cohorts[0].left} == {ENDED, 1}
    assert sum(queue.cohorts[0].left.values()) == 3000 - len(here)


def play(office, cases, restart_at=None):
    """cases: (day, context, next action, its day). Returns each case's first step, in order."""
    events = [(day, n, "fine", context) for n, (day, context, _, _) in enumerate(cases)]
    events += [(day, n, action, {}) for n, (_, _, action, day) in enumerate(cases)]
    steps = []
    for day, number, action, context in sorted(events, key=lambda event: event[:2]):
        plan = office.act(number, action, day=day, context=context)
        if action == "fine":
            steps.append(plan.transitions[0] if plan.transitions else None)
            if number == restart_at:
                office.restart()
            if len(steps) == len(cases):
                break
    return steps


def batched(count, chased, kind=lambda *_: "any"):
    """Six cases a day. Payments take days; the others are chased in a batch every 60 days."""
    chance, cases = random.Random(0), []
    for number in range(count):
        day, which = number / 6, kind(chance, number)
        if chance.random() < chased[which]:
            cases.append((day, {"kind": which}, "chase", (day // 60 + 2) * 60))
        else:
            cases.append((day, {"kind": which}, "pay", day + chance.uniform(1, 5)))
    return cases


def test_a_slow_majority_is_advised_before_most_of_it_has_come(office):
    """A fifth pay within days. The rest are chased at any time in 200 days, and 80 have passed."""
    chance = random.Random(0)
    draws = [(n / 20, chance.random() < 0.2) for n in range(1600)]
    cases = [
        (day, {}, "pay" if quick else "chase", day + chance.uniform(0, 4 if quick else 200))
        for day, quick in draws
    ]
    steps = play(office, cases)[800:]
    assert fmean(step.action == "chase" for step in steps) > 0.95
    assert fmean(step.probability for step in steps) == pytest.approx(0.8, abs=0.1)


def test_a_run_of_unusual_episodes_is_still_told_by_its_context(office):
    def kind(chance, number):
        return "local" if number >= 1500 or chance.random() < 0.2 else "foreign"

    steps = play(office, batched(1800, {"local": 0.03, "foreign": 0.97}, kind))[1650:]
    assert fmean(step.action == "pay" for step in steps) > 0.9


def test_a_restart_changes_no_forecast(open_office):
    cases = batched(900, {"any": 0.65})
    assert play(open_office(), cases, restart_at=805) == play(open_office(), cases)


def test_a_backlog_of_a_known_action_is_not_taken_for_an_unseen_one(office):
    """Every case is closed after five days, until closing stops for a while."""
    cases = [(n / 10, {}, "close", n / 10 + 5 if n < 200 else 999) for n in range(900)]
    assert play(office, cases)[-1].probability > 0.9


def test_episodes_that_fall_silent_are_not_credited_to_the_slowest_action(office):
    """Seven in ten never go on. Of the rest, a fifth are refunded after a week or so."""
    chance, cases = random.Random(0), []
    for number in range(1000):
        slow, day = chance.random() < 0.2, number / 24
        wait = chance.lognormvariate(2, 1) if slow else chance.expovariate(12)
        cases.append((day, {}, "refund" if slow else "reply", day + wait + 999 * (number % 10 < 7)))
    assert fmean(step.action == "reply" for step in play(office, cases)[200:]) > 0.95
