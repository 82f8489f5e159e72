import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pds_stream.reading.claims.quantities import find_amounts
from pds_stream.reading.model import load_model

WORDS = sorted(
    {
        word
        for path in Path(__file__).parent.glob("*.txt")
        for word in path.read_text("utf-8").split()
    }
    | {
        "\n",
        "\t",
        "\n\n",
        "|",
        "…",
        "²",
        "٣",
        "(",
        ")",
        "İ",
        "1e9",
        "0",
        "00",
        "9999999999999999999999",
        "🙏",
    }
)
SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
TENS = "- - twenty thirty forty fifty sixty seventy eighty ninety"


def spelled(n):
    for size, name in ((10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if n >= size:
            joint = " and " if n % size < 100 else " "
            return f"{spelled(n // size)} {name}" + (joint + spelled(n % size) if n % size else "")
    if n < 20:
        return SMALL.split()[n]
    return TENS.split()[n // 10] + (f"-{spelled(n % 10)}" if n % 10 else "")


@settings(max_examples=60)
@given(st.integers(2, 99_999_999))
def test_every_way_to_write_a_number_gives_that_number(summary, n):
    grouped = f"{n:,}"
    for written in (
        str(n),
        grouped,
        grouped.replace(",", " "),
        grouped.replace(",", "."),
        spelled(n),
    ):
        assert summary(f"The flood displaced {written} people.") == f"displaced {n}"


def test_a_tweet_cut_anywhere_gives_no_wrong_figure(read):
    tweet = "Quake kills at least 1,250 people, injures 12,400 and displaces 1.5 million in Nepal"
    true = {("dead", 1250), ("injured", 12400), ("displaced", 1_500_000)}
    for cut in range(len(tweet)):
        found = {(c.measure, c.value) for c, _ in read(tweet[:cut].rstrip() + "... http://t.co/x")}
        assert found <= true, tweet[:cut]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(WORDS), max_size=40))
def test_any_jumble_is_read_and_quoted_truly(read, words):
    text = " ".join(words)
    for claim, _ in read(text):
        assert claim.words == text[claim.start : claim.end]
        assert (claim.value is None) != (claim.level is None)
        assert claim.value is None or claim.value >= 0


def calls_to_read(read, text):
    """Work, counted in calls so that the machine's load plays no part."""
    calls = 0

    def count(frame, event, _):
        nonlocal calls
        calls += "claims" in frame.f_code.co_filename

    read(text[:50])
    sys.setprofile(count)
    try:
        read(text)
    finally:
        sys.setprofile(None)
    return calls


@pytest.mark.parametrize("piece", ["Leyte 12 dead, 40 hurt ", "Palo\t12\t40\n", "No power. "])
def test_work_grows_in_step_with_length(read, piece):
    short, long = (calls_to_read(read, "Town\tDead\tHurt\n" + piece * n) for n in (60, 180))
    assert long < 3.6 * short


def test_amounts_of_anything_have_their_units():
    text = "In 2019, 35% of households got 1.2 million tents and USD 220; 40 were children."
    amounts = find_amounts(load_model()(text))
    assert [(a.value, text[slice(*a.unit)]) for a in amounts] == [
        (35, "households"),
        (1_200_000, "tents"),
        (220, "USD"),
        (40, "children"),
    ]
