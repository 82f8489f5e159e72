import pytest

SHORT = "Police say 40 people were killed and 12 injured in Palo when the surge came ashore at dawn"
LONG = (
    f"{SHORT}. Volunteers spent the morning clearing fallen trees from the coastal highway, while "
    "nurses treated survivors under a borrowed tarpaulin beside the ruined market. Fishermen "
    "returned to find their boats thrown across the rice fields, and teachers began drying books "
    "on the school roof. Fuel is being rationed, shopkeepers have shuttered their stalls, and "
    "engineers expect the repairs to last until the next planting season."
)


@pytest.mark.parametrize(
    ("original", "copy"),
    [
        (SHORT, f"RT @newsdesk: {SHORT} https://example.org/a1"),
        (SHORT, f"RT @newsdesk: {SHORT[:62]}…"),
        (SHORT, f"{SHORT} #terrible"),
        (SHORT, f"Awful. {SHORT} via @newsdesk"),
        (LONG, f"MANILA (Reuters) - {LONG.replace('borrowed', 'donated')}"),
    ],
)
def test_a_repeat_points_to_its_origin(desk, original, copy):
    assert [desk.read(text).copy_of for text in (original, copy, copy)] == [None, "d1", "d1"]


@pytest.mark.parametrize("text", [SHORT, LONG])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("40", "41"),
        ("40", "forty-one"),
        ("Palo", "Guiuan"),
        ("Palo", "Brakkanow"),
        ("40 people were killed and 12", "12 people were killed and 40"),
        ("were killed", "were not killed"),
        ("injured", "missing"),
    ],
)
def test_a_changed_fact_is_no_copy(desk, text, old, new):
    desk.read(text)

    assert desk.read(text.replace(old, new)).copy_of is None


def test_what_else_is_no_copy(desk):
    desk.read("The northern feeder line for the bakery has failed since this morning")
    desk.read("Airport closed")
    desk.read(SHORT, incident="typhoon")
    desk.read("So far twelve people have died and many are hurt", title="Guiuan")

    later = [
        desk.read("The northern feeder line for the bakery has worked since this morning"),
        desk.read("Airport closed"),
        desk.read(SHORT, incident="typhoon", supersedes=("d3",)),
        desk.read(SHORT, incident="tsunami"),
        desk.read("So far twelve people have died and many are hurt", title="Basey"),
    ]

    assert [reading.copy_of for reading in later] == [None] * 5


def test_an_exercise_is_never_the_origin_of_a_real_report(desk):
    desk.read(SHORT, exercise=True)

    assert desk.read(SHORT).copy_of is None


def test_the_window_is_bounded(new_desk):
    desk = new_desk(copy_window=2)
    for toll in ("1", "2", "3"):
        desk.read(SHORT.replace("40", toll))

    assert len(desk.reader.snapshot().originals) == 2
    assert desk.read(SHORT.replace("40", "2")).copy_of == "d2"
    assert desk.read(SHORT.replace("40", "1")).copy_of is None
