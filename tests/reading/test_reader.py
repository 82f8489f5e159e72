import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pds_stream.errors import PdsError
from pds_stream.reading.extraction import extract
from pds_stream.reading.parse import Parse
from pds_stream.reading.parser import PASSAGE_CHARACTERS, parse_documents
from pds_stream.reading.reader import Reader, ReaderState
from pds_stream.records.events import MAX_TEXT_CHARACTERS, Document
from pds_stream.records.packing import pack, unpack
from pds_stream.settings.engine import Settings
from pds_stream.settings.reading import ReadingSettings

PIECES = ["Palo", "in", "St.", "City", "Typhoon", "US", "40", "dead", "#", ",", "\n", "—", "(AP)"]


def test_batches_restarts_and_questions_change_no_reading(data):
    lines = (data / "haiyan/recorded.jsonl").read_text(encoding="utf-8").splitlines()
    events = [event for event in map(json.loads, lines[::10]) if event["type"] == "document"]
    documents = [Document(id=e["id"], text=e["text"], incident=e.get("incident")) for e in events]
    options = Settings(reading=ReadingSettings(groups={"Coast": ("Tanauan", "Xyzzo")}))
    steady, disturbed = Reader(options), Reader(options)

    for number, parse in enumerate(parse_documents(documents, options)):
        document = documents[number]
        if number % 25 == 0:
            disturbed.find_places("Is it worse in Tanauan or in Xyzzy?")
            disturbed = Reader.restore(unpack(pack(disturbed.snapshot()), ReaderState), options)
        alone = unpack(pack(parse_documents([document], options)[0]), Parse)
        assert disturbed.read(document, alone) == steady.read(document, parse)

    assert pack(disturbed.snapshot()) == pack(steady.snapshot())


@settings(max_examples=100)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=6), max_size=12), st.sampled_from(" -"))
def test_any_text_is_read_with_true_offsets(pieces, gap):
    text = gap.join(pieces)

    places = extract(text).places

    assert all(text[place.start : place.end] == place.text for place in places)
    assert all(a.end <= b.start for a, b in pairwise(places))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("", []),
        (" \n\t", []),
        ("🌊🙏🏽" * 500, []),
        ("台风造成严重破坏。" * 500, []),
        ("a\ud800b", []),
        ("=" * 100_000 + " Leyte", ["Leyte"]),
        ("Un fuerte sismo sacudió Ecuador esta noche.", ["Ecuador"]),
        ("Town\tDead\nTacloban\t12\nOrmoc\t3\nGuiuan\t7", ["Tacloban", "Ormoc", "Guiuan"]),
    ],
    ids=["empty", "blank", "emoji", "chinese", "surrogate", "unbroken", "spanish", "table"],
)
def test_awkward_texts(text, names):
    assert [place.name for place in extract(text).places] == names


def test_a_long_report_keeps_its_offsets_across_passages():
    filler = "Crews cleared debris from the streets. " * (PASSAGE_CHARACTERS // 60)
    towns = ["Guiuan", "Ormoc", "Basey"]
    text = "".join(f"{filler}\n\nIn all, 9 people died in {town}.\n\n" for town in towns)

    reading = extract(text)

    dead = [claim for claim in reading.claims if claim.measure == "dead"]
    assert [reading.places[claim.mention].text for claim in dead] == towns
    assert all("9 people died" in text[claim.start : claim.end] for claim in dead)


def test_past_the_limit_a_text_is_refused():
    with pytest.raises(PdsError, match="limit is 2,000,000"):
        extract("x" * (MAX_TEXT_CHARACTERS + 1))
