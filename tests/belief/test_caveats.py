"""Counts that would mislead if they were given bare."""

import pytest

from pds_stream import Engine


def test_a_period_gets_the_total_at_each_end(desk):
    desk.hear(0, 100, "Leyte", "NDRRMC")
    desk.hear(30, 250, "Leyte", "NDRRMC")
    answer = desk.ask("How many died in Leyte in the last 12 hours?")
    assert answer.estimate == 250 and "running total: at 8 Nov 18:00 it was 100" in answer.text


def test_the_origin_asked_about_is_quoted_though_another_is_believed(desk):
    desk.hear(0, 40, "Ormoc", "Ormoc Police")
    desk.hear(30, 90, "Ormoc", "NDRRMC")
    assert desk.ask("How many died in Ormoc according to police?").text.startswith("40 dead")
    assert desk.ask("How many died in Ormoc according to UNICEF?").text.startswith("No figure")


def test_later_deaths_are_named_and_not_added(desk):
    desk.hear(0, 9, "Ormoc", "Police")
    desk.hear(20, 5, "Ormoc", "Courier", increment=True)
    answer = desk.ask("How many died in Ormoc?")
    assert answer.estimate == 9 and "5 more (Courier" in answer.text


def test_an_early_count_is_doubted_as_the_national_one_grows(new_desk):
    chances = []
    for later in (80, 6_000):
        desk = new_desk()
        desk.hear(0, 76, "Philippines", "NDRRMC")
        desk.hear(1, 23, "Ormoc", "Police")
        desk.hear(100, later, "Philippines", "NDRRMC")
        chances.append(desk.odds("Have fewer than 100 died in Ormoc?")["yes"])
    assert chances[0] > 0.9 and chances[1] < 0.6
    assert "risen from 76 to 6,000" in desk.ask("How many died in Ormoc?").text


def test_a_rumour_that_dwarfs_the_provinces_count_is_not_the_towns(desk):
    desk.hear(0, 520, "Leyte", "Police")
    desk.hear(4, 50_000, "Palo")
    answer = desk.ask("How many died in Palo?")
    assert answer.estimate is None and "50,000" in answer.text and "520" in answer.text
    desk.hear(5, 50_000, "Palo", "Mayor")
    assert desk.toll("Palo") == 50_000


def test_rumours_about_some_towns_do_not_hide_anothers_count(desk):
    for town in ("Palo", "Tanauan, Leyte", "Ormoc", "Guiuan"):
        desk.hear(0, 12, town, "Police")
        desk.hear(1, 9_000, town, status="estimated")
    desk.hear(2, 700, "Tacloban", "Police")
    assert desk.toll() == 700


def test_the_displaced_of_weeks_ago_are_no_floor_for_todays(desk):
    desk.hear(0, 50_000, "Ormoc", "Red Cross", measure="displaced")
    desk.hear(700, 10_000, "Philippines", "Courier", measure="displaced")
    assert desk.ask("How many are displaced?").estimate == 10_000


def test_a_count_for_two_countries_is_neithers():
    engine = Engine()

    def toll(source, text):
        engine.process({"type": "document", "source": source, "text": text})
        return engine.ask("How many died?")

    toll("Wire", "A strong earthquake struck Turkey.")
    answer = toll("Wire", "The earthquake killed 2,300 people in Turkey and Syria.")
    assert answer.estimate is None and "2,300 dead in Syria and Turkey" in answer.text
    toll("AFAD", "The death toll in Turkey has risen to 2,921.")
    answer = toll("Health ministry", "800 people died in Syria.")
    assert answer.estimate == 2_921 and "Not included: 800 dead in Syria" in answer.text


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("NDMA", "National Disaster Management Authority"),
        ("Office of Civil Defense (OCD)", "OCD"),
        ("Interior Ministry", "the Ministry of the Interior"),
        ("WHO", "World Health Organisation"),
        ("NDRRMC", "Camp Aguinaldo"),
    ],
)
def test_an_origin_corrects_itself_under_another_form_of_its_name(new_desk, first, second):
    desk = new_desk(aliases={"Camp Aguinaldo": "NDRRMC"})
    desk.hear(0, 310, "Leyte", first)
    desk.hear(6, 290, "Leyte", second)
    assert [entry.label for entry in desk.ask("How many died in Leyte?").ranking] == ["290"]


def test_a_retraction_spares_an_origin_whose_name_is_only_spelt_within_the_others(desk):
    desk.hear(0, 40, "Ormoc", "Town council", id="first")
    desk.hear(1, 40, "Ormoc", "Courier", origin="un")
    desk.memory.retract("first")
    assert desk.toll("Ormoc") == 40


def test_a_need_that_nobody_reported_names_those_that_were(desk):
    desk.hear(0, "shelter", "Ormoc", "Courier", measure="need")
    text = desk.ask("Does Ormoc need food?").text
    assert text.startswith("Unknown") and "Needed there: shelter" in text


def test_a_remark_in_brackets_is_no_acronym(desk):
    desk.hear(0, 310, "Leyte", "Radio Bombo (Ormoc)")
    desk.hear(1, 290, "Leyte", "Field team (Ormoc)")
    assert len(desk.ask("How many died in Leyte?").ranking) == 2
