"""Answers: their probabilities, their sources, and the questions that stay standing."""

import math
from itertools import product

import pytest

from pds_stream.belief.bkb.knowledge import BKB
from pds_stream.belief.bkb.reasoning import Reasoner
from pds_stream.belief.questions import FORMS

WORSE = "Which is more damaged, Tacloban or Ormoc?"
AMONG = "Which region has more damage among those where more than 1,000 people were killed?"


def exported(desk, text):
    """The answer's BKB, checked for validity."""
    return Reasoner(BKB(desk.memory.knowledge(text, desk.now).rules))


@pytest.fixture
def leyte(desk):
    for hour, (place, toll) in enumerate(
        {"Tacloban": 1725, "Palo": 1070, "Ormoc": 37, "Guiuan": 950, "Leyte": 4000}.items()
    ):
        desk.hear(hour, toll, place, "NDRRMC")
        desk.hear(hour, "severe", place, "Courier")
    desk.hear(5, "light", "Ormoc", "Herald")
    desk.hear(5, "closed", "Tacloban", "Herald", measure="airport")
    desk.hear(5, "open", "Guiuan", "Herald", measure="airport")
    desk.hear(6, "water", "Palo", "Herald", measure="need")
    desk.hear(6, "food", "Palo", "Herald", measure="need")
    return desk


def test_a_condition_keeps_out_places_that_do_not_meet_it(leyte):
    assert list(leyte.odds(AMONG)) == ["Tacloban", "Palo"]
    answer = leyte.ask(AMONG.replace("1,000", "50,000"))
    assert answer.ranking == () and answer.text.startswith("No place")


def test_a_province_stands_where_its_towns_do_not_account_for_it(desk):
    for place, toll in {"Leyte": 1785, "Ormoc": 2, "Samar": 200, "Philippines": 2357}.items():
        desk.hear(0, toll, place, "NDRRMC")
    assert list(desk.odds("Where did the most people die?")) == ["Leyte", "Samar"]


@pytest.mark.parametrize(
    ("text", "variable", "given"),
    [
        (WORSE, "worst", ()),
        ("Which town is least damaged?", "least", ()),
        (AMONG, "worst", ("more than 1,000 dead? (Tacloban)", "more than 1,000 dead? (Palo)")),
        ("Is Ormoc still damaged?", "moderate or severe damage? (Ormoc)", ()),
        ("Did over 1,000 die in Guiuan?", "more than 1,000 dead? (Guiuan)", ()),
        ("How bad is the damage in Ormoc?", "damage (Ormoc)", ()),
    ],
)
def test_probabilities_are_inference_on_the_exported_bkb(leyte, text, variable, given):
    posterior = exported(leyte, text).update(variable, dict.fromkeys(given, "yes"))
    assert leyte.odds(text) == pytest.approx(posterior.probabilities, abs=1e-6)
    assert posterior.unknown == 0


def test_the_knock_out_equals_the_chance_of_being_highest_with_ties_shared(desk):
    towns = {"Tacloban": "severe", "Palo": "moderate", "Ormoc": "light", "Guiuan": "severe"}
    for town, grade in towns.items():
        desk.hear(0, grade, town, "Courier" if town == "Guiuan" else "Police")
    text = "Which town is worst hit?"
    reasoner = exported(desk, text)
    grades = [list(reasoner.update(f"damage ({town})").probabilities.values()) for town in towns]
    expected = dict.fromkeys(towns, 0.0)
    for world in product(range(3), repeat=len(towns)):
        chance = math.prod(row[grade] for row, grade in zip(grades, world, strict=True))
        for town, grade in zip(towns, world, strict=True):
            expected[town] += chance * (grade == max(world)) / world.count(max(world))
    assert desk.odds(text) == pytest.approx(expected, abs=1e-6)


def test_an_interval_has_the_stated_probability_in_the_bkb(leyte):
    text = "How many died in Palo?"
    answer = leyte.ask(text)
    bins = exported(leyte, text).update("dead (Palo)").probabilities
    starts = {state: int(state.split()[0].replace(",", "")) for state in bins}
    inside = sum(p for state, p in bins.items() if answer.low <= starts[state] <= answer.high)
    assert inside >= 0.8 and f"({inside:.0%})" in answer.text


def test_reports_for_and_against_come_with_their_contributions(leyte):
    text, variable = "Is Ormoc still damaged?", "moderate or severe damage? (Ormoc)"
    answer, reasoner = leyte.ask(text), exported(leyte, text)
    assert {c.says: c.stance for c in answer.evidence} == {
        "severe damage": "for",
        "37 dead": "for",
        "light damage": "against",
    }
    light = next(c for c in answer.evidence if c.stance == "against")
    selector = "source of damage (Ormoc)"
    source = next(name for name in reasoner.bkb.states[selector] if "Herald" in name)
    contribution = reasoner.contribution((selector, source), {variable: "yes"})
    assert light.share == pytest.approx(contribution / reasoner.mass({variable: "yes"}), abs=1e-6)
    assert answer.unknowns == ("How bad is the damage in Ormoc? Reports disagree.",)


def test_a_silent_place_never_wins_on_the_background_alone(desk):
    desk.hear(0, "light", "Ormoc", "Police")
    assert desk.odds(WORSE) == {}
    desk.hear(1, "severe", "Ormoc", "Police")
    answer = desk.ask(WORSE)
    assert answer.ranking[0].label == "Ormoc" and "provisional" in answer.text


def test_silence_weakens_a_belief_but_does_not_reverse_it(desk):
    desk.hear(0, "severe", "Bohol", "Courier")
    fresh = desk.odds("Is Bohol still damaged?")["yes"]
    desk.now = desk.at(24 * 400)
    assert 0.7 < desk.odds("Is Bohol still damaged?")["yes"] < fresh
    assert "400 days old" in desk.ask("Is Bohol still damaged?").text
    desk.hear(24 * 400, "light", "Bohol", "Herald")
    assert desk.odds("Is Bohol still damaged?")["no"] > 0.7


def test_uniform_weights_ignore_what_the_reports_say(new_desk):
    desk = new_desk(weights="uniform")
    desk.hear(0, "severe", "Tacloban", "Police")
    desk.hear(0, "light", "Ormoc", "Police")
    assert desk.odds(WORSE) == pytest.approx({"Tacloban": 0.5, "Ormoc": 0.5})


def test_lists_and_digests(leyte):
    assert list(leyte.odds("Which airports are open?")) == ["Guiuan"]
    assert set(leyte.odds("What is needed in Palo?")) == {"water", "food"}
    assert set(leyte.odds("What is needed where?")) == {"water (Palo)", "food (Palo)"}
    assert leyte.odds("Is Ormoc worse than Tacloban?")["no"] > 0.8
    assert leyte.odds("Is the airport in Leyte open?")["no"] > 0.8
    assert "depends" in leyte.ask("Is the airport open?").text
    assert "1,070 dead" in leyte.ask("What is the situation in Palo?").text
    leyte.hear(40, 1089, "Palo", "NDRRMC")
    answer = leyte.ask("What has changed since yesterday at noon?")
    assert "1,089 dead in Palo" in answer.text and "was 1,070" in answer.text
    assert answer.places == ("Palo",)


def test_asking_changes_nothing(leyte):
    before = leyte.saved()
    for form in FORMS:
        leyte.ask(form)
        leyte.ask(form, as_of=leyte.at(2))
    memory = leyte.memory
    assert {"Tacloban", "Palo"} <= set(memory.attention()[:3])
    assert memory.node(leyte.place("Tacloban"), None) == (
        "dead 1,000-10,000, damage severe, airport closed"
    )
    assert memory.situation()[0].estimate == 4000 and memory.find_out("ops")
    assert leyte.saved() == before


def test_whoever_asked_is_told_once_when_the_answer_flips(desk):
    def told():
        return [(who, f.ranking[0].label) for who, _, f in desk.memory.revised(desk.now)]

    desk.hear(0, "severe", "Ormoc", "Radio")
    for commander in ("ops", "ops", "relief", "gone"):
        desk.memory.watch(commander, "leyte", WORSE, desk.now)
    desk.memory.erase("gone")
    assert told() == [] and b"gone" not in desk.saved()
    assert desk.memory.find_out("ops").startswith("How bad is the damage in Tacloban?")
    desk.hear(1, "severe", "Tacloban", "Courier")
    assert told() == []  # Level, which is no reversal.
    desk.hear(50, "light", "Ormoc", "Radio", id="survey")
    assert told() == [("ops", "Tacloban"), ("relief", "Tacloban")]
    desk.hear(51, 900, "Tacloban", "Police")
    assert told() == []


@pytest.mark.parametrize("text", [AMONG, "How many died in Leyte?", "Did over 500 die in Palo?"])
def test_a_question_asked_too_early_is_answered_when_it_can_be(desk, text):
    assert desk.memory.watch("ops", "leyte", text, desk.now).sources == ()
    desk.hear(1, 1200, "Palo", "Police")
    [(_, _, answer)] = desk.memory.revised(desk.now)
    assert answer.sources == ("d1",)
    desk.memory.retract("d1")
    [(_, _, answer)] = desk.memory.revised(desk.now)
    assert answer.text.startswith("Unknown")


def test_reports_with_no_incident_join_the_live_one_unless_their_hazard_differs(desk):
    desk.hear(0, 5, "Palo", "Police", incident=None, concepts=("typhoon",))
    assert desk.ask("How many died in the typhoon?").estimate == 5
    desk.hear(1, 30, "Ormoc", "Police", incident="haiyan", concepts=("typhoon haiyan",))
    desk.hear(2, 70, None, "Police", incident=None)
    desk.hear(3, 900, None, "Police", incident=None, concepts=("earthquake",))
    assert (desk.toll("Palo", incident="haiyan"), desk.toll(incident="haiyan")) == (5, 70)
    assert desk.ask("How many died in the earthquake?").estimate == 900
