import tomllib
from importlib.resources import files

import pytest

from pds_stream.reading.places.gazetteer import open_gazetteer


@pytest.mark.parametrize(
    ("town", "province", "country"),
    [
        ("Tacloban", "Leyte", "Philippines"),
        ("Palo", "Leyte", "Philippines"),
        ("Ormoc", "Leyte", "Philippines"),
        ("Guiuan", "Eastern Samar", "Philippines"),
        ("Loon", "Bohol", "Philippines"),
        ("Marabut", "Samar", "Philippines"),
        ("Amatrice", "Rieti", "Italy"),
        ("Beira", "Sofala", "Mozambique"),
    ],
)
def test_a_town_is_within_its_province(desk, town, province, country):
    (mention,) = desk.read(f"The roads in {town} are blocked.").places

    assert (mention.name, mention.place.kind) == (town, "town")
    assert province in desk.around(mention.place)
    assert desk.around(mention.place)[-1] == country


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Thinking of you #Cebu", {"Cebu": "Cebu"}),
        ("no signal in tacloban", {"tacloban": "Tacloban"}),
        ("Water for #PuertoRico", {"PuertoRico": "Puerto Rico"}),
        ("The U.S. and the UK sent tents", {"U.S.": "United States", "UK": "United Kingdom"}),
        ("Floods in Wilmington, NC", {"Wilmington": "Wilmington", "NC": "North Carolina"}),
        ("Nepal's roads are cut", {"Nepal": "Nepal"}),
        ("🙏 Damage in Ormoc City", {"Ormoc City": "Ormoc"}),
        ("Landslides in Manabi", {"Manabi": "Manabí"}),
        ("Rain in Bombay", {"Bombay": "Mumbai"}),
        ("Boats left for northern Cebu", {"Cebu": "Cebu"}),
        ("Boats left for Northern Samar", {"Northern Samar": "Northern Samar"}),
        ("Hope is fading and Police say the Red Cross is late", {}),
        ("Hurricane Florence weakened, Mayor Santiago said", {}),
        ("The New York Times has more", {}),
        ("Floods in Cox's Bazar", {"Cox's Bazar": "Cox's Bazar City"}),
        ("Turkey says the dam held", {"Turkey": "Turkey"}),
        ("Rain in Iloilo City", {"Iloilo City": "Iloilo City"}),
        ("The toll from Wilma and Irma rose after Katrina", {}),
        ("Aid from the USA", {"USA": "United States"}),
        ("The Italian earthquake hurt a Canadian tourist", {"Italian": "Italy"}),
        ("Rain in the central province of Leyte", {"Leyte": "Leyte"}),
        ("Boats sank off Cape Brakkanow", {"Cape Brakkanow": "Cape Brakkanow"}),
        ("Fire in a Canadian oil town", {}),
        ("Two died from Carbon monoxide", {}),
        ("PLEASE HELP US NOW", {}),
        ("See https://example.org/Cebu or ask @Manila", {}),
    ],
)
def test_names_as_people_write_them(desk, text, found):
    places = desk.read(text).places

    assert {mention.text: mention.name for mention in places} == found
    assert all(text[mention.start : mention.end] == mention.text for mention in places)


@pytest.mark.parametrize(
    ("text", "holder"),
    [
        ("Floods in Derna.", "Libya"),
        ("Floods in Kochi.", "Kerala"),
        ("Floods in the Japanese city of Kochi.", "Japan"),
        ("Floods in the Pakistani city of Hyderabad.", "Pakistan"),
        ("Floods in the Peruvian village of Brakkanow.", "Peru"),
        ("Floods on Oahu.", "Hawaii"),
        ("Floods in Quintana Roo.", "Yucatán Peninsula"),
    ],
)
def test_a_name_goes_to_the_place_that_a_reader_would_take(desk, text, holder):
    (mention,) = desk.read(text).places

    assert holder in desk.around(mention.place)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("Death toll in Greek wildfires rises to 91", "Greece"),
        ("The landslide at Brakkanow killed 91 people.", "Brakkanow"),
        ("Eleven people died in Sierra Leone's capital, Freetown.", "Freetown"),
        ("Flooding attributed to Linda in Zacatecas damaged 25 homes.", "Zacatecas"),
        ("Some 2,000 people evacuated in advance of Barry.", None),
        ("The Tar River overflowed, forcing 2,000 people to evacuate.", None),
        ("The Kuma River in Kumamoto overflowed, destroying 209 houses.", "Kumamoto"),
        ("My heart goes out to Mexico. 216 dead and counting.", "Mexico"),
    ],
)
def test_a_count_takes_the_place_where_it_happened(desk, text, place):
    assert [claim.place for claim in desk.read(text).claims if claim.value] == [place]


def test_each_incident_settles_a_shared_name_its_own_way(desk):
    desk.read("The surge flooded Tacloban and Palo.", incident="typhoon")
    desk.read("Ash fell on Batangas and Tagaytay.", incident="eruption")

    for incident, province in (("typhoon", "Leyte"), ("eruption", "Batangas")):
        (asked,) = desk.reader.find_places("how many died in tanauan?", incident)
        (read,) = desk.read("Twelve died in Tanauan.", incident=incident).places
        assert read.place == asked.place
        assert desk.around(read.place)[0] == province


@pytest.mark.parametrize("town", ["Guiuan", "Palo", "Tanauan", "Basey", "Loon"])
def test_a_small_town_opens_the_first_report(desk, town):
    assert desk.names(f"{town} reported 99 dead.") == [town]


def test_a_new_incident_may_be_anywhere(desk):
    desk.read("The surge flooded Tacloban and Palo.", incident="typhoon")

    (mention,) = desk.read("Houses fell in Norcia.", incident="earthquake").places

    assert desk.around(mention.place)[-1] == "Italy"


def test_a_province_has_a_centre(desk):
    leyte = desk.read("Rain in Leyte.").places[0].place

    assert (leyte.latitude, leyte.longitude) == pytest.approx((11.0, 124.8), abs=0.3)


def test_small_towns_vouch_for_each_other(desk):
    places = desk.read("Baybay has no power; Dulag and Tolosa were flattened.").places

    assert [desk.around(mention.place)[0] for mention in places] == ["Leyte"] * 3


def test_a_quarter_is_not_the_town_of_the_same_name(desk):
    (claim,) = desk.read("4 people died in Barangay San Jose, Tacloban.").claims

    assert (claim.place, desk.around(claim.location)[0]) == ("San Jose", "Tacloban")


def test_a_hashtag_places_a_count_only_if_it_names_the_disaster(desk):
    assert desk.read("12 people dead #KeralaFloods").claims[0].place == "Kerala"
    assert desk.read("13 people dead #PrayForKerala").claims[0].place is None


def test_a_qualifier_outweighs_the_context(desk):
    desk.read("The surge flooded Tacloban and Palo.")

    assert desk.around(desk.read("Ash in Tanauan, Batangas.").places[0].place)[0] == "Batangas"


def test_a_bare_name_stays_the_province_when_its_town_is_named(desk):
    for _ in range(3):
        town = desk.read("The clinic in the town of Leyte is flooded.").places[0].place
        city = desk.read("The port in Cebu City is open.").places[0].place

    leyte, cebu = (mention.place for mention in desk.read("Rain in Leyte and Cebu.").places)

    assert (town.within[0], city.within[0]) == (leyte.id, cebu.id)


def test_a_place_that_no_gazetteer_has(desk):
    reading = desk.read("9 people were killed in Brakkanow, Leyte.")
    place = reading.places[0].place

    assert (place.name, place.kind, desk.around(place)[0]) == ("Brakkanow", "unknown", "Leyte")
    assert reading.claims[0].location == place
    for question in ("How many died in Brakkanow?", "how many died in brakkanow?"):
        assert [mention.place for mention in desk.reader.find_places(question)] == [place]


@pytest.mark.parametrize(
    "opening",
    [
        "MANILA, Philippines (AP) — ",
        "MANILA, Nov 9 (Reuters) - ",
        "MANILA — The ",
        "Toll rises: MANILA (AP) - ",
        "Cebu, Philippines — ",
    ],
)
def test_a_dateline_is_not_the_place_of_the_claim(desk, opening):
    reading = desk.read(f"{opening}storm killed 40 people.")

    assert reading.places and all(mention.dateline for mention in reading.places)
    assert [(claim.value, claim.place) for claim in reading.claims] == [(40, None)]


@pytest.mark.parametrize("text", ["Palo - 40 dead", "PALO: 40 dead", "PALO - 40 dead"])
def test_a_heading_is_no_dateline(desk, text):
    assert [mention.dateline for mention in desk.read(text).places] == [False]


def test_the_title_is_context(desk):
    reading = desk.read("Twelve people died in Tanauan.", title="Update from Leyte")
    untold = desk.read("Twelve people died.", title="Update from Guiuan")
    wider = desk.read("The national death toll is 90.", title="Update from Guiuan")

    assert [(mention.start, mention.text) for mention in reading.places] == [(22, "Tanauan")]
    assert desk.around(reading.places[0].place)[0] == "Leyte"
    assert (untold.claims[0].place, wider.claims[0].place) == ("Guiuan", None)


@pytest.mark.parametrize("name", ["Six Islands", "the outer sector"])
@pytest.mark.parametrize("configured", [True, False])
def test_a_group_stands_for_its_members(new_desk, name, configured):
    groups = {name: ("Leyte", "Samar", "Panay")}
    desk = new_desk(groups=groups if configured else {})
    desk.read("Sectors are assigned.", groups={} if configured else groups)

    (claim,) = desk.read(f"At least 200 people died in the {name.removeprefix('the ')}.").claims
    town, group = desk.reader.find_places(f"Which region is worse, Tacloban or {name.lower()}?")

    assert (town.name, group.place) == ("Tacloban", claim.location)
    assert [desk.reader.place(member).name for member in group.place.members] == list(groups[name])


def test_a_storm_names_the_incident_only_when_the_document_does_not(desk):
    assert desk.report("The bridge is down.").incident is None
    assert desk.report("Typhoon Odile (Karing) made landfall.").incident == "odile"
    assert desk.report("Typhoon Karing has weakened.").incident == "odile"
    assert desk.report("Typhoon Odile is gone.", incident="odile-2031").incident == "odile-2031"
    assert desk.report("Typhoon Odile is gone for good.").incident == "odile-2031"
    assert desk.report("After the typhoon Tacloban was cut off.").incident is None


def test_a_storm_named_for_comparison_is_not_the_incident(desk):
    report = desk.report("A quake killed 90 in Nepal. In 2012, Typhoon Bopha killed 1,100 people.")

    assert report.incident is None
    assert [claim.incident for claim in report.reading.claims] == [None, "bopha"]


def test_a_feature_lies_in_the_country_of_its_namesake(desk):
    bay, _ = desk.read("Boats from Tampa Bay were sent to Nepal.").places

    assert (bay.place.kind, desk.around(bay.place)) == ("feature", ["United States"])


def test_every_own_name_points_to_a_real_place():
    own = tomllib.loads(
        files("pds_stream.reading.places").joinpath("areas.toml").read_text("utf-8")
    )

    ids = [*own["aliases"], *own["areas"]]
    assert [place for place in ids if not open_gazetteer().place(place)] == []
