"""Restarts, bounds and erasure."""

import random

import pytest

from pds_stream.dtm.state import ASK, NO_CUES, Cues
from pds_stream.records.packing import pack

SMALL = {"max_merged_states": 2_000, "max_actions": 100, "max_commanders": 10}


def live(office, chance, actions):
    """One random event, and the advice after it."""
    episode, by = chance.randrange(40), f"person {chance.randrange(chance.choice([2, 2, 30]))}"
    context = {"size": chance.random(), "id": str(chance.random()), "wet": chance.random() < 0.5}
    cues = chance.choice(
        [NO_CUES, Cues(news=(f"concept={chance.random():.1}",), targets=("Palo",))]
    )
    action, roll = chance.choice([ASK, f"act {chance.randrange(actions)}"]), chance.random()
    if roll < 0.8:
        fields = {"target": chance.choice([None, "Palo", "Loon"]), "context": context}
        weight = chance.choice([1.0, 1.0, 0.3, 0.0])
        office.act(episode, action, by, cues, chance.random() * 99, weight, **fields)
    elif roll < 0.88:
        office.observe(episode, by, **context)
    elif roll < 0.94:
        office.close(episode, by)
    elif roll < 0.995:
        office.advisor.dismiss(by, str(episode), action)
    else:
        office.advisor.erase(by)
    return office.plan(episode, by, cues)


@pytest.mark.parametrize(("actions", "events", "rewards"), [(5, 150, True), (400, 800, False)])
def test_neither_a_restart_nor_a_reading_changes_later_advice(
    open_office, actions, events, rewards
):
    steady, broken = (open_office(rewards, max_open_episodes=30, **SMALL) for _ in range(2))
    one, other = random.Random(0), random.Random(0)
    for number in range(events):
        plan = live(steady, one, actions)
        assert live(broken, other, actions) == plan
        assert 0 <= sum(step.probability for step in plan.transitions) <= 1.0001
        broken.plan(number % 50, "person 1", Cues(read=("concept=new",)), limit=9)
        if number % (events // 12) == 0:
            broken.restart()


def test_the_plan_kept_from_acting_is_the_one_worked_out_afresh(office):
    chance = random.Random(0)
    for number in range(200):
        kept = office.act(number % 7, chance.choice("abc"), context={"n": chance.randrange(30)})
        office.close("unknown")
        assert office.plan(number % 7) == kept


@pytest.mark.parametrize("endless", [True, False])
def test_ever_new_everything_stays_bounded(open_office, endless):
    office, sizes = open_office(max_open_episodes=50, **SMALL), []
    for number in range(1500):
        context = {"id": f"id {number}", f"name {number}": "x"}
        office.act("one" if endless else number, f"act {number}", f"by {number}", context=context)
        if number % 60 == 59:
            sizes.append(len(office.saved()))
    assert max(sizes[15:]) < 1.25 * max(sizes[:15])


def test_huge_context_is_cut_down(office):
    office.act(1, "a", context={f"name {n}": "v" * 10_000 for n in range(10_000)})
    assert office.act(1, "b").transitions
    assert len(office.saved()) < 500_000


def test_a_small_team_is_small(office):
    for number in range(10):
        office.run(number, "survey", "airlift", "hand_over", context={"road": "closed"})
    assert len(office.saved()) < 25_000


@pytest.mark.parametrize("alone", [True, False])
def test_erasure_leaves_no_trace_of_the_name(open_office, alone):
    office = open_office(rewards=True)
    for number in range(6):
        office.run(number, "survey", "airlift", by="Quintana", target="Palo")
    office.act("open", "survey", by="Quintana")
    if not alone:
        office.act("theirs", "survey", context={"lead": "Capt. Quintana"}, target="Quintana")
        office.act("theirs", "truck", target="Quintana")
    office.advisor.erase("Quintana")
    state = office.advisor.snapshot()
    assert b"Quintana" not in pack((state.episodes, state.habit, state.roster))
    plan = office.plan("later", by="Quintana")
    assert plan.basis == ("none" if alone else "team")
    assert office.act("theirs", "survey").transitions


def test_observations_alone_stay_bounded(open_office):
    office, sizes = open_office(**SMALL), []
    for number in range(600):
        office.observe("one", **{f"name {n}": f"value {number:03}" for n in range(10)})
        if number % 20 == 0:
            sizes.append(len(office.saved()))
    assert max(sizes[15:]) < 1.1 * max(sizes[:15])
