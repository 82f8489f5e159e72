"""Figures that belong elsewhere, and questions that would otherwise get another's answer."""

import pytest

from pds_stream import Engine


def told(*reports):
    """An engine that has read each (text, source, incident), six hours apart."""
    engine = Engine()
    for index, (text, *rest) in enumerate(reports):
        time = f"2024-03-{1 + index // 4:02d}T{index % 4 * 6:02d}:00:00Z"
        stated = dict(zip(("source", "incident"), rest, strict=False))
        engine.process({"type": "document", "text": text, "time": time, **stated})
    return engine


def test_one_post_about_a_town_does_not_lift_a_settled_total(desk):
    for hour, figure in enumerate((31, 36, 40)):
        desk.hear(hour, figure, "Philippines")
    desk.hear(4, 4_200, "Ormoc")
    assert (desk.toll("Philippines"), desk.toll("Ormoc")) == (40, 4_200)
    desk.hear(5, 4_350, "Ormoc")
    assert desk.toll("Philippines") == 4_350


def test_an_overshoot_yields_as_the_count_climbs_on_below_it(desk):
    for step, figure in enumerate((210, 240, 345, 252, 266, 279)):
        desk.hear(6 * step, figure, "Philippines")
    assert desk.toll("Philippines") == 279


@pytest.mark.parametrize("before", [(), (3,)])
def test_recalled_thousands_do_not_hold_down_a_small_rising_toll(desk, before):
    for hour, figure in enumerate((*before, 7_300, 6_300)):
        desk.hear(hour, figure, "Philippines")
    assert not before or desk.toll() == 3
    desk.hear(20, 11, "Philippines")
    desk.hear(40, 27, "Philippines", words="The toll rose to 27.")
    assert desk.toll() == 27


def test_another_disasters_toll_is_not_taken_up_from_a_post_with_no_place(desk):
    desk.hear(0, 1_268, comparison=True)
    desk.restart()
    desk.hear(1, 1_268)
    assert desk.toll() is None
    desk.hear(2, 1_268, source="Police")
    assert desk.toll() == 1_268


@pytest.mark.parametrize(
    ("later", "toll"),
    [
        ("Two people died when a wall collapsed in Chennai.", 120),
        ("Three people drowned in Chennai on Sunday.", 120),
        ("The death toll in Chennai is 12 today.", 12),
        ("12 people died in Chennai.", 12),
    ],
)
def test_a_single_happening_does_not_replace_its_sources_toll(later, toll):
    engine = told(("120 people died in Chennai.", "Police"), (later, "Police"))
    assert engine.ask("How many died in Chennai?").estimate == toll


def test_a_named_source_is_believed_when_it_says_that_the_toll_has_soared():
    engine = told(
        ("20 people were killed in Kathmandu.", "Herald"),
        ("The death toll in Kathmandu has risen to 1,000.", "Courier"),
    )
    assert engine.ask("How many died in Kathmandu?").estimate == 1_000


@pytest.mark.parametrize(("across", "total"), [("", 1_007), (" across southern Africa", 600)])
def test_a_total_for_several_countries_is_not_the_main_countrys(across, total):
    engine = told(
        ("The cyclone killed 600 people in Mozambique, 340 in Zimbabwe and 60 in Malawi.", "UN"),
        (f"The cyclone has killed 1,007 people{across}.", "Courier"),
    )
    assert engine.ask("How many died in Mozambique?").estimate == 600
    overall = engine.ask("How many died?")
    assert overall.estimate == total
    assert "1,007 dead in Mozambique" not in overall.text


def test_a_flood_does_not_join_an_earthquake():
    engine = told(("The earthquake killed 100 in Lombok.",), ("Floods killed 7 in Lombok.",))
    tolls = [engine.ask(f"How many died in the {h}?").estimate for h in ("earthquake", "floods")]
    assert tolls == [100, 7]


def test_places_in_different_disasters_are_found_and_not_ranked():
    engine = told(("40 died in Valencia.", "A", "storm"), ("9 died in Lahaina.", "A", "fire"))
    assert engine.ask("How many died in Valencia?").estimate == 40
    answer = engine.ask("Which is worse, Valencia or Lahaina?")
    assert not answer.ranking
    assert "40 dead in Valencia" in answer.text


def test_an_answer_flips_on_small_tolls_too(desk):
    desk.hear(0, 10, "Palo", "Police")
    desk.hear(0, 30, "Ormoc", "Police")
    desk.memory.watch("ops", "day", "Which is worse, Palo or Ormoc?", desk.now)
    desk.hear(9, 60, "Palo", "Police")
    ((_, _, finding),) = desk.memory.revised(desk.now)
    assert finding.ranking[0].label == "Palo"


@pytest.mark.parametrize(
    "question",
    [
        "How many died outside Palo?",
        "How many died in Palo as of 01/03/2013?",
        "How many died in Palo as of landfall?",
        "How many will be dead in Palo tomorrow?",
        "How many died in Palo in 1991?",
        "What is the child death toll in Palo?",
        "What is the death rate in Palo?",
        "How many died of cholera in Palo?",
    ],
)
def test_words_that_change_the_question_are_never_passed_over(desk, question):
    desk.hear(0, 45, "Palo", "Police")
    assert desk.ask(question).estimate is None


def test_what_to_find_out_can_be_asked(desk):
    desk.hear(0, "severe", "Palo", "Police")
    answer = desk.ask("What should we find out next?")
    assert answer.text.startswith("How many have died in Palo?")
    assert desk.ask(answer.understood).text == answer.text


def test_a_vectors_target_can_be_in_words(desk):
    desk.hear(0, "severe", "Palo", "Police")
    desk.hear(0, "light", "Ormoc", "Police")
    assert desk.ask("[Most Damaged Area, ?, Magnitude = 7.8]").ranking[0].label == "Palo"
