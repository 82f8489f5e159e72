import json
from collections import Counter, defaultdict
from random import Random
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pds_stream.records.validation import validate
from pds_stream.study import naval
from pds_stream.study.commanders import merit
from pds_stream.study.naval import Battle, Order
from pds_stream.study.simulation import simulate

TRIALS = 4_000


@pytest.fixture(scope="module")
def events():
    return list(simulate(200, seed=1))


def staged(chance, submarine, battleship):
    battle = Battle(chance)
    battle.lairs = {naval.SUBMARINE: submarine, naval.BATTLESHIP: battleship}
    return battle


def test_the_context_holds_table_12_1_and_hides_the_enemy():
    context = staged(Random(0), 1, 2).context()
    assert context == staged(Random(0), 4, 3).context()
    kinds = Counter(name.rsplit("_", 1)[1] for name in context)
    assert kinds == {"location": 2 + 3, "health": 2 + 4, "1": 1, "2": 1, "3": 1, "4": 1}


@pytest.mark.parametrize(("group", "ships"), [("battleship 1", 1), ("the fleet", 3)])
def test_sailing_into_an_ambush_has_the_stated_odds(group, ships):
    # One ambushing shot at 0.9 / ships, then one at 0.65; every ship fires once at 0.6.
    chance, taken, dealt = Random(0), [], []
    for _ in range(TRIALS):
        battle = staged(chance, submarine=1, battleship=2)
        battle.play(Order("send", 2, group))
        taken.append(6 - sum(battle.health[ship] for ship in naval.SHIPS))
        dealt.append(4 - battle.health[naval.BATTLESHIP])
    assert fmean(taken) == pytest.approx(0.9 / ships + 0.65, abs=0.04)
    assert fmean(dealt) == pytest.approx(0.6 * ships, abs=0.04)


def test_the_planner_prefers_the_fleet_on_a_sighted_enemy():
    battle = staged(Random(0), submarine=1, battleship=2)
    battle.explored, battle.sighted = {2}, {naval.BATTLESHIP: 2}
    best = max(battle.orders(), key=lambda order: merit(battle, order))
    assert str(best) == "send the fleet to fog 2"
    assert merit(battle, best) == pytest.approx(3 * 0.6 - 0.65)


@given(st.integers(0, 10**6))
def test_any_open_order_keeps_the_battle_coherent(seed):
    chance = Random(seed)
    battle = Battle(chance)
    while not battle.over:
        battle.play(chance.choice(battle.orders()))
        assert all(0 <= battle.health[name] <= full for name, full in naval.FULL_HEALTH.items())
        for enemy in battle.afloat(naval.ENEMIES):
            lair = battle.lairs[enemy]
            assert battle.sighted.get(enemy) == lair or lair not in battle.explored
    assert battle.turn <= naval.TURNS


def test_both_can_win_and_lose_and_the_planner_wins_more(events):
    wins, last = defaultdict(list), None
    for event in events:
        if event.type == "outcome":
            wins[event.commander].append(not any(last[f"{e}_health"] for e in naval.ENEMIES))
        last = getattr(event, "context", None)
    assert 0.85 < fmean(wins["planner"]) < 1
    assert 0.3 < fmean(wins["novice"]) < 0.7


def test_no_action_or_label_gives_the_commander_away(events):
    used = defaultdict(set)
    for event in events:
        if event.type == "action":
            used[event.commander].add(event.action)
            assert event.commander not in f"{event.id} {event.episode} {event.context}"
    assert used["planner"] == used["novice"]


def test_the_command_prints_the_seeded_events(cli):
    run = cli("simulate", "--battles", 3, "--seed", 5, "--learners", 2, "--team", "navy")
    printed = [validate(json.loads(line)) for line in run.stdout.splitlines()]
    assert printed == list(simulate(3, 5, learners=2, team="navy"))
    assert printed != list(simulate(3, 6, learners=2, team="navy"))
    assert len({event.id for event in printed}) == len(printed)
    assert [event.time for event in printed] == sorted(event.time for event in printed)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [(("--planners", 0, "--novices", 0), "at least one"), (("--team", "x" * 600), "team")],
)
def test_the_command_explains_a_mistake(cli, arguments, complaint):
    run = cli("simulate", *arguments)
    assert run.returncode and complaint in run.stderr and "Traceback" not in run.stderr
