"""The benchmark's labels hold only offsets, so they mean nothing if the draw drifts."""

from collections import defaultdict

from benchmarks.claims import LABELS
from benchmarks.claims_sample import parts, read_lines


def test_each_labelled_part_is_exactly_what_the_seeds_draw(data):
    drawn, labelled = defaultdict(list), defaultdict(list)
    for part, passage in parts(data):
        drawn[part].append((passage.id, passage.start, passage.end))
    for row in read_lines(LABELS):
        labelled[row["part"]].append((row["id"], row["start"], row["end"]))
    assert labelled
    for part, spans in labelled.items():
        assert sorted(spans) == sorted(drawn[part]), part


def test_each_labelled_place_lies_inside_its_passage():
    for row in read_lines(LABELS):
        for start, end in filter(None, (claim["place"] for claim in row["claims"])):
            assert row["start"] <= start < end <= row["end"], row["id"]
