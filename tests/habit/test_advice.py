"""What the advice says, and that it is true."""

import random
import re

from pds_stream.dtm.state import ASK, NO_CUES, Cues
from pds_stream.records.transitions import Plan


def top(plan):
    return plan.transitions[0]


def test_no_history_gives_no_advice(office):
    assert office.plan("new") == office.observe("new", road="closed") == Plan()


def test_the_reason_names_the_context_that_matters_and_counts_it_truly(office):
    script = [("closed", "airlift")] * 7 + [("closed", "wait")] * 2 + [("open", "truck")] * 12
    random.Random(0).shuffle(script)
    for number, (road, action) in enumerate(script):
        office.act(number, "survey", context={"road": road, "ticket": f"t{number}"})
        office.run(number, action)
    step = top(office.act("now", "survey", context={"road": "closed", "ticket": "t99"}))
    assert (step.action, step.support) == ("airlift", 7)
    assert step.why == "you usually do this: 7 of 9 times after survey with road closed"
    assert 0.5 < step.probability < 0.9


def test_every_count_after_an_action_matches_a_recount(open_office):
    """With more actions than columns, where a column means different things in different rows."""
    office, chance, history, last, checked = open_office(), random.Random(1), [], "a0", 0
    office.act("endless", last)
    for _ in range(1500):
        action = f"a{(int(last[1:]) * 7 + chance.choice([1, 1, 1, 2, 5])) % 90}"
        history.append((last, last := action))
        for step in office.act("endless", action).transitions:
            if found := re.search(r": .*?(\d+) of (\d+) times? after (a\d+)$", step.why):
                after = [taken for before, taken in history if before == last]
                assert found.groups() == (str(after.count(step.action)), str(len(after)), last)
                checked += 1
    assert checked > 500


def test_thin_support_is_called_thin_and_is_never_near_certain(office):
    office.run("first", "survey", "airlift", context={f"fact {n}": "yes" for n in range(40)})
    step = top(office.act("second", "survey", context={f"fact {n}": "yes" for n in range(40)}))
    assert (step.action, step.support) == ("airlift", 1)
    assert step.why.startswith("thin support")
    assert step.probability <= 2 / 3


def test_a_run_of_new_actions_leaves_most_of_the_probability_unspent(office):
    for number in range(30):
        office.act("only", f"step {number}")
    assert sum(step.probability for step in office.plan("only", limit=99).transitions) < 0.1


def test_a_new_commander_starts_from_the_team_and_then_gets_their_own_model(office):
    for number in range(20):
        office.run(number, "survey", "airlift")
    plan = office.plan("x", by="deputy")
    assert plan.basis == "team"
    assert top(plan).why.startswith("you have no history yet; the team usually does this: 20 of 20")
    for number in range(20, 30):
        office.run(number, "survey", "truck", by="deputy")
    theirs, ours = office.act("y", "survey", by="deputy"), office.act("z", "survey")
    assert (theirs.basis, top(theirs).action, top(theirs).support) == ("own", "truck", 10)
    assert top(ours).why == "you usually do this: 20 of 20 times after survey"


def test_the_course_and_similar_episodes(office):
    for name in ("a", "b", "c", "d"):
        office.run(name, "survey", "airlift", "clear", "hand_over")
    plan = office.act("e", "survey")
    assert plan.course == ("clear", "hand_over")
    assert top(plan).similar == ("d", "c", "b")


def test_a_target_carries_over_while_a_fixed_one_stays(office):
    office.run(1, "survey", "airlift", target="Ormoc")
    assert top(office.act(2, "survey", target="Guiuan")).target == "Guiuan"
    for number, town in enumerate(("Palo", "Basey", "Roxas"), 3):
        office.act(number, "land", target=town)
        office.run(number, "report", target="Headquarters")
    assert top(office.act(9, "land", target="Loon")).target == "Headquarters"


def test_a_target_can_be_the_place_that_calls_for_attention_or_one_in_the_context(office):
    for town in ("Palo", "Basey", "Roxas"):
        office.act("tour", "visit", target=town, cues=Cues(targets=(town,)))
    assert top(office.plan("tour", cues=Cues(targets=("Roxas", "Loon")))).target == "Loon"
    for number, town in enumerate(("Palo", "Basey", "Roxas")):
        office.observe(number, site=town)
        office.run(number, "survey", target=town)
    assert top(office.observe(9, site="Loon")).target == "Loon"


def test_a_question_carries_over_and_is_not_offered_twice(office):
    for number, town in enumerate(("Palo", "Basey")):
        office.act(number, "survey", target=town)
        office.run(number, ASK, target=f"What does {town} need?")
    assert top(office.act(9, "survey", target="Loon")).target == "What does Loon need?"
    plan = office.act(9, ASK, target="What does Loon need?")
    assert ASK not in [step.action for step in plan.transitions]


def test_followed_advice_counts_for_less(open_office):
    chances = []
    for weight in (1.0, 0.1):
        office = open_office()
        for number in range(20):
            office.act(number, "survey")
            office.run(number, "truck" if number < 10 else "airlift", weight=weight ** (number > 9))
        office.act("now", "survey")
        chances.append(office.advisor.probabilities("ops", "now", NO_CUES)["airlift"])
    assert chances[1] < 0.4 < chances[0]


def test_a_dismissed_step_is_withheld_and_lowered_for_that_person_alone(office):
    for number in range(12):
        office.run(number, "survey", "truck" if number % 3 else "airlift", by="ab"[number % 2])
    for by in "ab":
        office.act(f"{by} now", "survey", by=by)
    office.act("other", "survey", by="a")

    def chance(by, episode):
        return office.advisor.probabilities(by, episode, NO_CUES)["truck"]

    own, theirs = chance("a", "other"), chance("b", "b now")
    office.advisor.dismiss("a", "a now", "truck")
    assert top(office.plan("a now", by="a")).action == "airlift"
    assert chance("a", "other") < own - 0.05
    assert abs(chance("b", "b now") - theirs) < 0.01


def test_hits_and_the_export(office):
    for number in range(5):
        office.run(number, "survey", "airlift")
    assert office.advisor.hit_rate("ops") == office.advisor.hit_rate() == (4, 5)
    assert office.advisor.export("ops").habits == {"": {"survey": 5}, "survey": {"airlift": 5}}
    assert office.advisor.export("nobody").habits == {}
