"""Whatever arrives, the memory stays bounded, never raises, and survives a restart."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pds_stream.belief.bkb.knowledge import BKB
from pds_stream.belief.questions import FORMS
from pds_stream.records.places import Place

PLACES = (None, "Palo", "Tacloban", "Ormoc", "Leyte", "Bohol", "Philippines", "Vietnam")
QUESTIONS = (
    *FORMS,
    "How many died?",
    "Which has the fewest missing?",
    "Is the airport open?",
    "Which towns have fewer than 100 dead?",
    "Is Palo recovering?",
    "[worst dead, ?, airport=closed]",
    "[damage, ?, place=Palo, dead=5..20, airport=open]",
)
WORDS = (
    "how many|which|is|more than|dead|damage|§|[|]|,|?|=|>|0|1,000|5k|Palo|Leyte|or|not|since"
    "|yesterday|worst|need|water|airport|open|among|with|X|place|incident|haiyan|2013-11-09|99:99"
    "|9999 months ago|31 Feb|least|dead=0..0|damage=x|İ"
)


def happen(desk, draw, step):
    """One random event, and all that the memory then says."""
    memory, kind = desk.memory, draw.random()
    if kind < 0.08:
        said = memory.retract(f"d{draw.randint(0, desk.reports)}", draw.choice((None, 0, "dead")))
    elif kind < 0.14:
        said = memory.watch(draw.choice("ab"), "e", draw.choice(QUESTIONS), desk.now)
    elif kind < 0.2:
        text, as_of = draw.choice(QUESTIONS), draw.choice((None, desk.at(step / 2)))
        said = desk.ask(text, as_of=as_of)
        BKB(memory.knowledge(text, desk.now, as_of).rules)
        assert all(0 <= entry.probability <= 1 for entry in said.ranking)
        assert said.estimate is None or said.low <= said.estimate <= said.high
    else:
        measure, figure = draw.choice(
            [
                *((m, draw.choice((0, 1, 2.5, 40, 100, 1000, 1774))) for m in ("dead", "missing")),
                ("dead", draw.randint(0, 5000)),
                ("damage", draw.choice(("light", "moderate", "severe"))),
                ("airport", draw.choice(("open", "closed"))),
                ("need", draw.choice(("food", "water"))),
                ("recovery", "under_way"),
                ("odd", draw.choice((7, "thing"))),
            ]
        )
        said = desk.hear(
            step - draw.choice((0, 0, 0, 30)),
            figure,
            draw.choice(PLACES),
            draw.choice((None, None, "Police", "Courier", "Twitter")),
            measure=measure,
            incident=draw.choice(("haiyan", "haiyan", "haiyan", "bohol-earthquake", None)),
            copy_of=draw.choice((None, None, "d1")),
            status=draw.choice(("reported",) * 4 + ("estimated", "denied")),
            bound=draw.choice(("exact", "exact", "at_least", "at_most")),
            origin=draw.choice((None, None, "officials", "un")),
            increment=draw.random() < 0.1,
        )
    return said, memory.revised(desk.now), memory.attention(), memory.find_out("a")


@pytest.mark.parametrize("seed", range(6))
def test_a_restart_changes_nothing(new_desk, seed):
    steady, interrupted = (new_desk(max_claims_per_subject=16) for _ in range(2))
    draws = random.Random(seed), random.Random(seed)
    for step in range(250):
        assert happen(steady, draws[0], step) == happen(interrupted, draws[1], step)
        if step % 17 == 0:
            interrupted.restart()
    assert steady.saved() == interrupted.saved()
    assert steady.memory.situation() == interrupted.memory.situation()


@pytest.fixture(scope="module")
def busy(new_desk):
    desk, draw = new_desk(), random.Random(99)
    for step in range(150):
        happen(desk, draw, step)
    return desk


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(WORDS.split("|")), max_size=9).map(" ".join) | st.text(max_size=40),
    st.booleans(),
)
def test_any_text_gets_an_answer(busy, text, bracketed):
    assert busy.ask(f"[{text}]" if bracketed else text).text


def test_a_flood_of_retweets_neither_grows_the_state_nor_buries_the_official_toll(desk):
    desk.hear(0, 2357, "Palo", "NDRRMC")
    sizes = []
    for number in range(1, 1501):
        desk.hear(number / 100, number % 300, "Palo", id=f"t{number:04}")
        sizes.append(len(desk.saved()) if number % 500 == 0 else None)
    assert desk.toll("Palo") == 2357
    assert sizes[-1] < 1.05 * sizes[499] < 15_000


def test_the_subjects_longest_untouched_are_forgotten(new_desk):
    desk = new_desk(max_subjects=100)
    desk.hear(0, 900, "Palo")
    for number in range(300):
        desk.hear(1, 5, Place(id=f"t{number}", name=f"T{number}", kind="town"))
        desk.hear(1, 20, "Ormoc", "Police")
    assert len(desk.memory.situation()) == 100
    assert (desk.toll("Palo"), desk.toll("Ormoc"), desk.toll()) == (None, 20, 20)
    assert desk.memory.retract("d1") == []
