"""How rival reports become one belief."""

import math
import random
from statistics import fmean

import pytest

from pds_stream.records.places import Place

OVER_100 = "Did more than 100 die in Palo?"


def test_sources_are_never_summed_or_averaged(desk):
    desk.hear(0, 40, "Palo", "Courier")
    desk.hear(0, 55, "Palo", "Herald")
    answer = desk.ask("How many died in Palo?")
    assert answer.estimate in (40, 55)
    assert answer.low <= 40 and answer.high >= 55
    assert set(answer.sources) == {"d1", "d2"}
    assert "40" in answer.text and "55" in answer.text
    assert desk.memory.situation()[0].disputed


def test_copies_count_once_and_independent_reports_for_more(new_desk):
    def chance(others):
        desk = new_desk()
        desk.hear(0, 20, "Palo", "Gazette")
        desk.hear(0, 200, "Palo", "Courier")
        for number in range(4):
            desk.hear(0, 200, "Palo", **others(number))
        return desk.odds(OVER_100)["yes"]

    alone = chance(lambda _: {"measure": "injured"})
    assert chance(lambda n: {"source": f"Outlet {n}", "copy_of": "d2"}) == alone
    assert chance(lambda n: {"source": f"Outlet {n}"}) > chance(lambda _: {}) > alone


def test_outlets_that_quote_one_origin_are_one_voice(desk):
    for outlet in ("Courier", "Herald", "Gazette"):
        desk.hear(0, 200, "Palo", outlet, origin="red cross")
    [citation] = desk.ask("How many died in Palo?").evidence
    assert set(citation.documents) == {"d1", "d2", "d3"}


def test_a_near_copy_with_a_new_figure_counts(desk):
    desk.hear(0, 40, "Palo", "Police")
    desk.hear(5, 55, "Palo", "Police", copy_of="d1")
    assert desk.toll("Palo") == 55
    desk.hear(9, 40, "Palo", "Police", copy_of="d1")
    assert desk.toll("Palo") == 40


@pytest.mark.parametrize("hours", [0, 1, 100])
@pytest.mark.parametrize("who", [{"source": "Police"}, {"source": "Courier"}, {"origin": "police"}])
def test_an_origins_later_figure_replaces_its_earlier_even_when_lower(desk, who, hours):
    desk.hear(0, 500, "Palo", **who)
    [change] = desk.hear(hours, 120, "Palo", **who)
    assert (change.before.estimate, change.after.estimate) == (500, 120)
    answer = desk.ask("How many died in Palo?")
    assert (answer.estimate, answer.sources) == (120, ("d2",))
    assert answer.evidence[-1].note == "replaced by the same origin"


@pytest.mark.parametrize(
    "retweet",
    [{}, {"origin": "ndrrmc"}, {"origin": "officials"}, {"origin": "bbc"}, {"source": "Courier"}],
)
@pytest.mark.parametrize("heard_before", [True, False])
def test_a_stale_retweet_does_not_undo_an_official_toll(desk, retweet, heard_before):
    if heard_before:
        desk.hear(0, 138, source="NDRRMC")
    desk.hear(48, 2357, source="NDRRMC")
    changes = [c for hour in range(60, 900, 20) for c in desk.hear(hour, 138, **retweet)]
    assert (desk.toll(), changes) == (2357, [])


def test_feared_is_not_confirmed_even_when_retold_without_the_hedge(desk):
    desk.hear(0, 229, source="NDRRMC")
    [change] = desk.hear(1, 10_000, source="Courier", status="estimated")
    assert (change.after.estimate, change.after.feared, change.grave) == (229, 10_000, True)
    assert not [c for hour in range(2, 30) for c in desk.hear(hour, 10_000)]
    answer = desk.ask("What is the death toll?")
    assert answer.estimate == 229 and answer.high >= 10_000 and "10,000" in answer.text
    desk.hear(40, 10_000, source="NDRRMC")
    assert desk.toll() == 10_000


def test_a_lone_leap_waits_for_a_second_figure(desk):
    desk.hear(0, 40, source="Police")
    desk.hear(30, 274)
    assert desk.toll() == 40
    desk.hear(31, 283)
    assert desk.toll() in (274, 283)


@pytest.mark.parametrize(
    "later", [{"source": "Red Cross"}, {"source": "Herald"}, {"words": "the toll rose to 1,000"}]
)
def test_a_steep_rise_is_believed_from_an_equal_or_better_origin(desk, later):
    desk.hear(0, 100, "Palo", ("source" in later and "Courier") or None)
    desk.hear(6, 1000, "Palo", **later)
    assert desk.toll("Palo") == 1000


def test_a_false_high_is_outlived_by_the_count_below_it(desk):
    for hour, toll in enumerate((1500, 40, 82, 200, 274)):
        desk.hear(12 * hour, toll)
    assert desk.toll() == 274


def test_a_denial_retracts_the_figure_and_its_retellings(desk):
    desk.hear(0, 700, "Leyte", "NDRRMC")
    desk.hear(1, 4000, "Tacloban", "City Hall")
    desk.hear(2, 4000, "Leyte")
    [*_, change] = sorted(
        desk.hear(3, 4000, "Tacloban", "Courier", status="denied"), key=lambda c: c.after is None
    )
    assert (change.before.estimate, change.after, change.grave) == (4000, None, True)
    desk.hear(4, 4000, "Tacloban")
    assert (desk.toll("Tacloban"), desk.toll("Leyte"), desk.toll()) == (None, 700, 700)
    assert "denied" in desk.ask("How many died in Tacloban?").text
    desk.hear(90, 4000, "Tacloban", "NDRRMC")
    assert desk.toll("Tacloban") == 4000


def test_an_unattributed_denial_does_not_remove_an_official_count(desk):
    desk.hear(0, 700, "Palo", "NDRRMC")
    desk.hear(1, 700, "Palo", status="denied")
    assert desk.toll("Palo") == 700


@pytest.mark.parametrize("claim", [None, 0, "dead"])
def test_a_retraction_restores_the_earlier_figure_and_takes_echoes_along(desk, claim):
    desk.hear(0, 100, "Palo", "Police")
    desk.hear(1, 900, "Palo", "Police", id="wrong")
    desk.hear(2, 900, "Palo")
    assert desk.memory.retract("wrong", "injured") == desk.memory.retract("absent") == []
    [change] = desk.memory.retract("wrong", claim, desk.at(3))
    desk.hear(4, 900, "Palo", "Courier", copy_of="wrong")
    assert (change.before.estimate, change.after.estimate, desk.toll("Palo")) == (900, 100, 100)
    assert desk.toll("Palo", as_of=desk.at(2.5)) == 900


def test_retracting_one_report_leaves_an_independent_one(desk):
    desk.hear(0, 60, "Palo", "Police")
    desk.hear(1, 60, "Palo", "Courier")
    assert desk.memory.retract("d1") == []
    assert desk.ask("How many died in Palo?").sources == ("d2",)


def test_a_new_version_of_a_report_may_keep_its_figure(desk):
    desk.hear(0, 60, "Palo")
    desk.memory.retract("d1", replaced=True)
    desk.hear(1, 60, "Palo", copy_of="d1")
    assert desk.toll("Palo") == 60


def test_a_town_bounds_its_province_and_the_nation_but_is_not_added(desk):
    desk.hear(0, 50, "Leyte", "Police")
    desk.hear(1, 300, "Palo", "Red Cross")
    changes = desk.hear(2, 1000, "Tacloban", "Red Cross")
    assert [change.after.place.name for change in changes] == ["Tacloban"]
    assert (desk.toll("Leyte"), desk.toll(), desk.toll("Ormoc")) == (1000, 1000, None)
    assert "figure for Tacloban" in desk.ask("How many died in Leyte?").text
    assert {b.place.name: b.estimate for b in desk.memory.situation()}["Leyte"] == 1000
    desk.memory.retract("d3")
    assert {b.place.name: b.estimate for b in desk.memory.situation()}["Leyte"] == 300


def test_a_group_is_bounded_by_its_members(desk):
    group = Place(id="group/g", name="Sector", kind="group", members=(desk.place("Leyte").id,))
    desk.reader.find_places = lambda text, incident=None, find=desk.reader.find_places: [
        type(m)(text=m.text, start=m.start, end=m.end, name="Sector", place=group)
        if m.text == "Samar"
        else m
        for m in find(text, incident)
    ]
    desk.hear(0, 300, "Tacloban", "Police")
    assert desk.toll("Samar") == 300


@pytest.mark.parametrize(
    "other",
    [
        {"figure": 12, "increment": True},
        {"figure": 30, "local": True},
        {"figure": 9, "subgroup": "children"},
        {"figure": 8, "side_event": "stampede"},
        {"figure": 200, "vague": True},
        {"figure": 0, "bound": "at_least"},
        {"figure": 9000, "comparison": True},
        {"figure": 9000, "unit": "families"},
        {"figure": 9000, "incident": "bohol-earthquake"},
        {"figure": 13, "place": "Vietnam"},
        {"figure": math.nan},
        {"figure": -5},
    ],
)
def test_what_is_not_the_national_toll_leaves_it_alone(desk, other):
    desk.hear(0, 2000, "Philippines", "NDRRMC")
    desk.hear(1, 2357, None, "NDRRMC")
    desk.hear(50, source="NDRRMC", **other)
    assert desk.toll("Philippines", incident="haiyan") == desk.toll(incident="haiyan") == 2357


def test_a_post_about_another_kind_of_disaster_is_left_out(desk):
    for hour in range(10):
        desk.hear(hour, 100, concepts=("typhoon",))
    desk.hear(11, 180, words="the earthquake killed 180")
    assert desk.toll() == 100


def test_families_are_never_given_as_people(desk):
    desk.hear(0, 500, "Palo", measure="displaced", unit="families")
    answer = desk.ask("How many people are displaced in Palo?")
    assert answer.estimate is None and "500 families" in answer.text
    assert desk.ask("How many families are displaced in Palo?").estimate == 500


def test_words_are_not_turned_into_figures(desk):
    [change] = desk.hear(0, 2000, "Palo", vague=True, bound="at_least")
    assert change.after.text.startswith("Thousands dead")
    [change] = desk.hear(0, 0, "Ormoc", bound="at_least")
    assert change.after.text.startswith("No reports of dead")


def test_the_main_country_can_change(desk):
    desk.hear(0, 13, "Vietnam", "Police")
    desk.hear(1, 2000, None, "Courier")
    desk.hear(2, 100, "Palo", "Courier")
    desk.hear(3, 200, "Tacloban", "Courier")
    assert (desk.toll("Vietnam"), desk.toll("Philippines")) == (13, 2000)
    beliefs = {belief.place.name: belief.estimate for belief in desk.memory.situation()}
    assert (beliefs["Vietnam"], beliefs["Philippines"]) == (13, 2000)


def test_claims_with_no_place_are_filed_with_those_on_the_main_country(desk):
    desk.hear(0, 40, "Philippines", "Police")
    desk.hear(1, 70, None, "Police")
    belief, claims = desk.memory.filed("haiyan", desk.place("Philippines").id, "dead")
    assert (belief.estimate, claims) == (70, [("d1", 0), ("d2", 0)])


def test_a_late_report_lands_at_its_own_time(desk):
    desk.hear(48, 300, "Palo", "Police")
    assert desk.hear(0, 900, "Palo", "Police") == []
    assert desk.hear(50, 700, "Palo", "Police", as_of=desk.at(24)) == []
    assert [desk.toll("Palo", as_of=desk.at(h)) for h in (-1, 1, 30, 51)] == [None, 900, 900, 300]


def test_reliability_can_be_configured(new_desk):
    for trusted, expected in (("Courier", 40), ("herald", 55)):
        desk = new_desk(reliability={trusted: 0.95}, named=0.3)
        desk.hear(0, 40, "Palo", "The Daily Courier")
        desk.hear(0, 55, "Palo", "Herald")
        assert desk.toll("Palo") == expected


def test_a_condition_follows_later_reports_but_not_a_lone_rumour(desk):
    for hour, source in enumerate(("Courier", "Herald", "Gazette")):
        desk.hear(hour, "closed", "Tacloban", source, measure="airport")
    [change] = desk.hear(20, "open", "Tacloban", "Logistics desk", measure="airport")
    assert (change.before.level, change.after.level) == ("closed", "open")
    assert desk.hear(40, "closed", "Tacloban", measure="airport") == []
    assert desk.odds("Is the airport in Tacloban open?")["yes"] > 0.55


def test_small_steps_add_up_to_a_change_and_wavering_does_not(desk):
    told = [
        change.after.estimate
        for hour, toll in enumerate((100, 110, 104, 120, 111, 140, 155, 149, 156, 150))
        for change in desk.hear(hour, toll, "Palo", "Police")
    ]
    assert told == [100, 155]


def test_a_condition_with_no_place_is_no_belief_about_the_country(desk):
    desk.hear(0, 10, "Palo")
    assert desk.hear(1, "closed", None, "Police", measure="road") == []
    assert [belief.measure for belief in desk.memory.situation()] == ["dead"]


@pytest.mark.parametrize("posts_a_day", [4, 40])
def test_it_tracks_a_rising_toll_through_a_noisy_crowd(new_desk, posts_a_day):
    """Posts lag, round off, exaggerate, or give a town's or another disaster's toll."""
    errors = {"ours": [], "latest": [], "largest": []}
    for seed in range(6):
        desk, draw, seen = new_desk(), random.Random(seed), []
        final, pace = draw.uniform(300, 5000), draw.uniform(40, 150)

        def toll(hours, final=final, pace=pace):
            return round(2 + final * (1 - math.exp(-max(0, hours // 8 * 8) / pace)) ** 2)

        for day in range(14):
            for hour in sorted(draw.uniform(24 * day, 24 * day + 24) for _ in range(posts_a_day)):
                figure, kind = toll(hour - draw.expovariate(1 / 10)), draw.random()
                claim = {"origin": draw.choice((None, None, None, "officials", "bbc", "ndrrmc"))}
                if kind < 0.1:
                    figure = round(figure * draw.uniform(0.05, 0.5))
                elif kind < 0.2:
                    figure = toll(draw.uniform(0, hour))
                elif kind < 0.27:
                    figure = float(f"{final * 4:.1g}")
                    claim = {"status": draw.choice(("estimated", "reported"))}
                elif kind < 0.29:
                    figure, claim = round(final * 3), {}
                elif kind < 0.5:
                    figure, claim["bound"] = float(f"{figure:.2g}"), "at_least"
                desk.hear(hour, figure, **claim)
                seen.append(figure)
            for name, estimate in zip(errors, (desk.toll(), seen[-1], max(seen)), strict=True):
                errors[name].append(abs(math.log(max(1, estimate) / toll(24 * day + 23))))
    ours, latest, largest = map(fmean, errors.values())
    assert ours < 0.4 and ours < min(latest, largest) / 2
