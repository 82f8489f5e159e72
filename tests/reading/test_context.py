"""What the rest of a report, its title and its incident change in a line's reading."""

from datetime import UTC, datetime

import pytest

HEADING = "Town | Dead\n"
SOFALA = HEADING + "Beira | 33\nMuanza | 2\nDondo | 14\n"


@pytest.mark.parametrize("stamp", ["0740", "07:40", "[14:05]", "1405", "1405hrs -", "0740Z"])
def test_a_clock_time_does_not_hide_the_speaker(desk, stamp):
    text = f"{stamp} Police: 31 confirmed dead in Beira."

    (claim,) = desk.read(text).claims

    assert (claim.value, claim.origin, claim.words) == (31, "police", text)


def test_a_row_far_from_the_others_is_unlisted_from_then_on(desk):
    muanza = desk.read(SOFALA, incident="idai").claims[1].location

    assert (muanza.kind, desk.around(muanza)) == ("unknown", ["Mozambique"])
    assert desk.reader.find_places("dead in Muanza", "idai")[0].place == muanza
    assert desk.read("5 died in Muanza.", incident="idai").claims[0].location == muanza


@pytest.mark.parametrize(
    ("rows", "countries"),
    [
        ("Beira | 33\nDondo | 14\nMutare | 5", ["MZ", "MZ", "ZW"]),
        ("Beira | 33\nDondo | 14\nMwanza, Tanzania | 5", ["MZ", "MZ", "TZ"]),
        ("Houston | 3\nSeattle | 4\nLondon | 5", ["US", "US", "GB"]),
        ("Tacloban | 3\nOrmoc | 4\nManila | 5", ["PH", "PH", "PH"]),
    ],
)
def test_a_table_may_span_a_border_or_a_country(desk, rows, countries):
    assert [c.location.id[:2] for c in desk.read(HEADING + rows).claims] == countries


@pytest.mark.parametrize(
    ("text", "title", "place"),
    [
        (SOFALA + "Total | 49", "Mozambique: floods in Sofala", "Sofala"),
        (HEADING + "Tacloban | 30\nOrmoc | 4\nTotal | 34", None, "Leyte"),
        (HEADING + "Tacloban | 30\nOrmoc | 4\nTotal | 90", None, None),
        (HEADING + "Beira | 30\nChimoio | 4\nTotal | 34", "Report from Sofala", None),
        (SOFALA + "National total | 600", "Floods in Sofala", None),
    ],
)
def test_a_total_is_for_the_division_that_holds_its_rows(desk, text, title, place):
    assert desk.read(text, title=title).claims[-1].place == place


@pytest.mark.parametrize(
    ("text", "fields", "comparison"),
    [
        ("Katrina killed 1800.", {"incident": "otis"}, True),
        ("Hurricane Katrina left 1,800 dead.", {"incident": "hurricane-john"}, True),
        ("1,800 people died in Katrina.", {"title": "Hurricane John update"}, True),
        ("Mitch killed 11,000.", {"incident": "mx", "title": "Otis: third report"}, True),
        ("Katrina killed 1800.", {"incident": "gulf-2005"}, False),
        ("Katrina killed 1800.", {"incident": "hurricane-season"}, False),
        ("1,800 were killed by Hurricane Katrina.", {"incident": "otis"}, True),
        ("Hurricane Maria survivors fled again as 12 died.", {"incident": "fiona"}, False),
        ("Maria killed 64.", {"incident": "irma-maria"}, False),
        ("Yolanda killed 6,000.", {"incident": "haiyan"}, False),
        ("Typhoon Goni killed 25.", {"incident": "typhoon-rolly"}, False),
        ("Katrina killed 1800. Otis killed 27.", {"incident": "otis"}, False),
    ],
)
def test_the_incident_or_title_says_which_storm_is_the_reports_own(desk, text, fields, comparison):
    assert desk.read(text, **fields).claims[-1].comparison == comparison


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        *((f"Floods in {name}.", "town") for name in ("Sukkur", "Antakya", "Blantyre", "Multan")),
        *((f"Floods in {name}.", "province") for name in ("Cebu", "Iloilo", "Nsanje")),
        ("Floods in Kathmandu district.", "province"),
        ("Floods in Sukkur and Larkana districts.", "province"),
        ("Floods in the districts of Sukkur, Dadu and Larkana.", "province"),
        ("District | Dead\nSukkur | 3\nLarkana | 4", "province"),
    ],
)
def test_a_bare_name_is_the_city_that_fills_its_district(desk, text, kind):
    assert {mention.place.kind for mention in desk.read(text).places} == {kind}


def test_a_question_means_the_district_until_its_city_is_reported(desk):
    for text in ("9 died in Sukkur district.", "4 died in Sukkur."):
        place = desk.read(text).places[0].place

        assert desk.reader.find_places("dead in Sukkur")[0].place == place


def test_a_city_is_shown_without_its_honorific(desk):
    names = desk.names("Rain in Acapulco and in Pachuca de Soto.")

    assert names == ["Acapulco", "Pachuca"]


@pytest.mark.parametrize(
    ("closed", "opened", "expected"),
    [
        ("0600", "0905", ["15 06:00", "15 09:05"]),
        ("2330", "0015", ["14 23:30", "15 00:15"]),
        ("0905", "0600", ["15 09:05", "15 06:00"]),
        ("9:15 am", "1:15 pm", ["15 08:00", "15 12:00"]),
    ],
)
def test_a_logs_entries_are_dated_up_to_the_reports_time(desk, closed, opened, expected):
    text = f"{closed} N6 closed at Dondo.\n{opened} N6 reopened at Dondo."

    claims = desk.read(text, time=datetime(2019, 3, 15, 12, tzinfo=UTC)).claims

    assert [f"{claim.as_of:%d %H:%M}" for claim in claims] == expected


def test_a_row_with_a_doubtful_name_never_passes_for_the_total(desk):
    claims = desk.read(HEADING + "Derna | 4000\nSusa | 19\nBenghazi | 2").claims

    assert [claim.location.within[-1] for claim in claims] == ["LY"] * 3
