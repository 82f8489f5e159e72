"""What a claim says besides its measure, value, place and status."""

from datetime import UTC, datetime

import pytest


@pytest.fixture(scope="module")
def claims(read):
    return lambda text, **options: [claim for claim, _ in read(text, **options)]


@pytest.mark.parametrize(
    ("text", "value", "high", "bound"),
    [
        ("40 died.", 40, None, "exact"),
        ("At least 40 died.", 40, None, "at_least"),
        ("The toll has topped 40.", 40, None, "at_least"),
        ("40+ dead", 40, None, "at_least"),
        ("Up to 40 died.", 40, None, "at_most"),
        ("The toll was revised up to 40.", 40, None, "exact"),
        ("Nearly 40 died.", 40, None, "about"),
        ("The toll is nearing 40.", 40, None, "about"),
        ("Some 40 to 60 people died.", 40, 60, "range"),
        ("Between two and three thousand people died.", 2000, 3000, "range"),
        ("There are no immediate reports of deaths.", 0, None, "at_least"),
    ],
)
def test_bounds(claims, text, value, high, bound):
    (claim,) = claims(text)
    assert (claim.value, claim.high, claim.bound) == (value, high, bound)


@pytest.mark.parametrize(
    ("text", "origins"),
    [
        ("Police said 12 died.", ["police"]),
        ("Twelve died, the regional police chief said on Monday.", ["police"]),
        ("12 dead in Cebu - police", ["police"]),
        ("Police: 12 dead in Cebu", ["police"]),
        ("12 dead in Cebu, per the Red Cross", ["red cross"]),
        ("According to the United Nations, 12 died.", ["un"]),
        ("U.N. says 12 dead", ["un"]),
        ("The NDRRMC said 12 died.", ["ndrrmc"]),
        ("The National Disaster Risk Reduction and Management Council said 12 died.", ["ndrrmc"]),
        ("12 dead, says Governor Ana Reyes", ["governor"]),
        ("Police say 12 died, while the Red Cross says 40 died.", ["police", "red cross"]),
        ("12 died, police said, but the mayor put the toll at 40.", ["police", "mayor"]),
        ("The mayor said 12 died. She said 40 were hurt.", ["mayor", "mayor"]),
        ("BREAKING: 12 dead in Cebu", [None]),
        ("Cebu: 12 dead", [None]),
        ("RT @someone: 12 dead in Cebu", [None]),
    ],
)
def test_origins(claims, text, origins):
    assert [claim.origin for claim in claims(text)] == origins


@pytest.mark.parametrize(
    ("text", "when"),
    [
        ("As of 6 a.m. on 14 November, 52 had died.", (2013, 11, 14, 6)),
        ("52 were dead as of Nov. 12.", (2013, 11, 12, 23, 59, 59)),
        ("By Wednesday 52 had died.", (2013, 11, 13, 23, 59, 59)),
        ("As of Friday 52 had died.", (2013, 11, 15, 12)),
        ("As of 30 November 2012, 52 had died.", (2012, 11, 30, 23, 59, 59)),
        ("As of 31 February, 52 had died.", None),
        ("52 died.", None),
    ],
)
def test_as_of_is_never_after_the_report(claims, text, when):
    assert claims(text)[0].as_of == (when and datetime(*when, tzinfo=UTC))


@pytest.mark.parametrize(
    ("text", "compared"),
    [
        ("The typhoon killed 900. In 2012, Typhoon Bopha killed 1,100.", [None, "Typhoon Bopha"]),
        ("Typhoon Ada killed 900, while Hurricane Bo killed 70.", [None, "Hurricane Bo"]),
        (
            "The quake killed 90, the most since the 1990 quake, which killed 1,600.",
            [None, "1990 quake"],
        ),
        ("The typhoon hit Bohol, where last month's earthquake killed 200.", ["earthquake"]),
        ("By comparison, 230,000 died in the tsunami.", ["tsunami"]),
        ("The worst quake since 1990 has killed 90.", [None]),
        ("Typhoon Ada, the strongest since Typhoon Bo in 1991, has killed 900.", [None]),
        ("Typhoon Ada (Berta) is gone. Typhoon Berta killed 900.", [None]),
        ("Typhoon Ada hit. Typhoon Berta (Ada) killed 900.", [None]),
        ("Typhoon Ada, which is known here as Berta, hit. Typhoon Berta killed 900.", [None]),
        ("Typhoon Ada hit. Typhoon Berta, as it is called locally, killed 900.", [None]),
        ("So far 16 have died, fewer than the 900 killed by the tsunami.", [None, "tsunami"]),
        (
            "The storm, the worst since Cyclone Bo killed 900, has left 14 dead.",
            ["Cyclone Bo", None],
        ),
        ("Hurricane Ida has killed 26. Katrina killed 1800.", [None, "Katrina"]),
        ("The typhoon killed 900. Katrina killed 1800.", [None, "Katrina"]),
        ("Haiyan: 1,800 died in Katrina, and 9,000 are feared dead now.", ["Katrina", None]),
        ("Katrina killed 1800.", [None]),
        ("Typhoon Haiyan is gone. Yolanda killed 900.", [None]),
        ("Hurricane Harvey is over. Maria Lopez said 4 people died.", [None]),
        ("The November 2013 typhoon killed 900.", [None]),
        ("The quake set off a tsunami that killed 900.", [None]),
    ],
)
def test_another_disasters_toll_is_marked(claims, text, compared):
    found = [claim for claim in claims(text) if claim.value]
    assert [claim.incident if claim.comparison else None for claim in found] == compared
    assert [claim.comparison for claim in found] == [bool(name) for name in compared]


@pytest.mark.parametrize(
    ("text", "field", "values"),
    [
        ("Eight died in a stampede for rice.", "side_event", ["stampede"]),
        ("An aid helicopter crashed, killing four.", "side_event", ["crash"]),
        ("A train crash killed 40.", "side_event", [None]),
        ("A stampede killed 8, taking the toll to 900.", "side_event", ["stampede", None]),
        ("Ten more bodies were found, taking the toll to 117.", "increment", [True, False]),
        ("The toll rose by 30 to 480.", "increment", [True, False]),
        ("67 dead and 164 more injured", "increment", [False, False]),
        ("Nine died in Palo. Another five died in Ormoc.", "increment", [False, False]),
        ("The official toll is 64, and 900 are feared dead.", "official", [True, False]),
        ("Twelve are confirmed dead.", "official", [True]),
        ("An official said 12 died.", "official", [False]),
        ("900 families (4,000 people) were displaced.", "unit", ["families", "people"]),
        ("Families affected: 400", "unit", ["families"]),
        ("Some 300 displaced families live in tents.", "unit", ["families"]),
        ("Three children drowned and 40 people were hurt.", "subgroup", ["children", None]),
        ("600 homes were damaged or destroyed.", "combined", [True]),
        ("Hundreds died and 40 were hurt.", "vague", [True, False]),
        ("Sixty people died in Leyte and Samar.", "among", [(0, 1)]),
        ("Toll in Cebu, Bohol quake now 90", "among", [(0, 1)]),
        ("In Upper Tembwari, 14 houses were destroyed.", "place", ["Upper Tembwari"]),
        ("Nine died and 4 were hurt in the village of Karsholu.", "place", ["Karsholu"] * 2),
        ("Floods hit Nepal, killing five in one village.", "local", [True]),
        ("Forty died, 12 of them in one village.", "local", [False]),
        ("In one village 12 died, taking the toll to 90.", "local", [True, False]),
        ("Thirty people died in the town.", "local", [True]),
        ("Floods struck Palo. Thirty people died in the town.", "local", [False]),
        ("A tornado tore through Vellingby, killing 6.", "place", ["Vellingby"]),
        ("The mayor of Vorsketi said 18 people had died.", "place", ["Vorsketi"]),
        ("Eighteen residents of Vorsketi were killed.", "place", ["Vorsketi"]),
        ("Dhunsekhar alone had 22 deaths.", "local", [True]),
        ("In the worst-hit province, 90 people died.", "local", [True, False]),
        ("A quake struck Monday, killing 6.", "local", [False]),
        ("Elsewhere, four people died.", "local", [True]),
        ("Statewide, four people were killed.", "local", [True]),
        ("Eight died in Hurricane Ida.", "local", [False]),
        ("Eight died in the Camp Fire.", "local", [False]),
        ("Eight died in March.", "local", [False]),
        ("Eight Dead In Huge Blast", "local", [False]),
        ("Rain fell. Twelve died. It cleared.", "words", ["Twelve died."]),
    ],
)
def test_marks(claims, text, field, values):
    assert [getattr(claim, field) for claim in claims(text)] == values


@pytest.mark.parametrize(
    ("text", "compared"),
    [
        ("Forty died on Monday. In 2012, Typhoon Bo killed 1,100.", [False, True]),
        ("In 2012, Typhoon Bo killed 1,100.", [False]),
        ("The 2020 floods killed 400. In April 2020, floods killed 19.", [False, False]),
        ("The floods killed 400. In April 2020, landslides killed 19.", [False, False]),
        ("The 2020 floods killed 400. In 1998, 900 people died.", [False, True]),
    ],
)
def test_an_undated_report_is_dated_by_its_own_words(claims, text, compared):
    assert [claim.comparison for claim in claims(text, time=None)] == compared
