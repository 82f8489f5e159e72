import pytest

from pds_stream import extract


def counts(text):
    return [(c.value, c.place, c.local) for c in extract(text).claims if c.value is not None]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Vorsketi: 18 dead", [(18, "Vorsketi", True)]),
        ("Casualties: 18 dead", [(18, None, False)]),
        ("Vorsketi: 18 dead in Nepal", [(18, "Nepal", False)]),
        ("Four people were killed at Vorsketi in Nellore district.", [(4, "Vorsketi", False)]),
        ("In the Antique province, 6 people died.", [(6, "Antique", False)]),
        ("Quake Kills 30 in Huge Wave of Collapses, the mayor said", [(30, None, False)]),
        ("Floods hit Southern districts of Kerala. 12 dead.", [(12, "Kerala", False)]),
        ("The toll rises to 23 #TomAllen&Olivia", [(23, None, False)]),
        ("At least 9 died in Jhelum city of Pakistan.", [(9, "Jhelum City", False)]),
        ("Pakistan-administered Kashmir quake kills 20", [(20, "Kashmir", False)]),
        ("#Kenya Ecuador earthquake kills 40", [(40, "Ecuador", False)]),
        ("90 dead so far #PrayForNepal", [(90, "Nepal", False)]),
        ("The hurricane left 90 dead #PrayForFlorida", [(90, None, False)]),
        ("#Nepalquake kills 90. Our Delhi desk has more.", [(90, "Nepal", False)]),
    ],
)
def test_a_count_takes_the_place_that_a_reader_would(text, wanted):
    assert counts(text) == wanted


@pytest.mark.parametrize("name", ["Zion National Park", "Paradise", "Vorsketi"])
def test_a_count_never_takes_the_place_of_another(name):
    found = counts(f"Floods killed 21 people: 14 near Hildale and 7 in {name}.")
    assert [claim[:2] for claim in found] == [(21, None), (14, "Hildale"), (7, name)]


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("Fires rage in Chile. Crews are tired. The toll is now 51.", "Chile"),
        ("Fires rage in Valparaiso town. Crews are tired. The toll is now 51.", None),
        ("The toll is now 51. More fires are likely in Oregon.", None),
        ("Relatives in Canada wait. Crews are tired. The toll is now 51.", None),
        ("The typhoon hits Vietnam. Crews are tired. The toll is now 51.", None),
        ("Fires rage in Chile and Peru. Crews are tired. The toll is now 51.", None),
    ],
)
def test_a_short_report_lends_only_its_stricken_country_or_state(text, place):
    assert counts(text) == [(51, place, False)]
