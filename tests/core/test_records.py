import json
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pds_stream.errors import InvalidEvent
from pds_stream.records.schemas import schema_files
from pds_stream.records.stamping import Stamper
from pds_stream.records.validation import reject, validate
from pds_stream.records.windows import SeenIds

SCHEMAS = Path(__file__).parents[2] / "schemas"
ACTION = {"type": "action", "commander": "ops", "episode": "leyte", "action": "survey"}


def test_schemas_match_the_records():
    on_disk = {path.name: path.read_text() for path in SCHEMAS.glob("*.json")}
    assert on_disk == schema_files(), "run `make schemas`"


@pytest.mark.parametrize(
    ("event", "field"),
    [
        ({}, "`type`"),
        ({"type": "rumour"}, "`type`"),
        ({"type": ["action"]}, "`type`"),
        ({"type": "document"}, "`text`"),
        ({"type": "document", "text": 7}, "`text`"),
        ({"type": "document", "text": "x" * 2_000_001}, "2000000"),
        ({"type": "document", "text": "\ud83d"}, "`text`"),
        ({**ACTION, "action": ""}, "`action`"),
        ({**ACTION, "time": "last Tuesday"}, "`time`"),
        ({**ACTION, "time": 1384048800}, "`time`"),
        ({**ACTION, "time": "0001-01-01T00:00+08:00"}, "`time`"),
        ({**ACTION, "context": {"fuel": 3, "route": {"a": 1}}}, "`context.route`"),
        ({**ACTION, "context": []}, "`context`"),
        ({**ACTION, "documents": "d1"}, "`documents`"),
        ({"type": "outcome", "commander": "a", "episode": "b", "score": float("inf")}, "`score`"),
        ({"type": "feedback", "commander": "a", "recommendation": "r", "verdict": "ok"}, "verdict"),
        ({"type": "retraction", "document": "d", "claim": 2**70}, "`claim`"),
        ("{not json", "not JSON"),
        (b"\xff\x00\x01", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[1]", "JSON object"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_bad_event_is_refused_by_field(event, field):
    with pytest.raises(InvalidEvent, match=field) as refusal:
        validate(event)
    assert json.loads(msgspec.json.encode(reject(event, str(refusal.value), "here")))["input"]


def test_what_programs_really_send_is_accepted():
    context = {"fuel": np.int64(3), "wind": float("nan"), "road": None, "open": np.True_}
    event = validate({**ACTION, "episode": 17, "target": None, "context": context})
    assert (event.episode, event.target, event.context) == ("17", None, {"fuel": 3, "open": True})


def test_a_time_with_no_offset_follows_the_zone():
    event = validate({**ACTION, "time": "2013-11-10 08:00"}, ZoneInfo("Asia/Manila"))
    assert event.time == datetime(2013, 11, 10, tzinfo=UTC)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)
FIELDS = st.sampled_from([*ACTION, "id", "time", "team", "context", "documents", "target"])


@given(st.dictionaries(FIELDS, JSON, max_size=2))
def test_any_json_is_refused_or_survives_a_round_trip(damage):
    try:
        event = validate(json.dumps({**ACTION, **damage}))
    except InvalidEvent as error:
        assert any(f"`{field}" in str(error) for field in damage)
    else:
        assert validate(msgspec.json.encode(event)) == event == validate(event)


def test_stamps_come_from_content_and_occurrence():
    def stamped():
        stamper = Stamper()
        lines = [{**ACTION, "time": "2013-11-10T02:00Z"}, ACTION, ACTION]
        return [stamper.stamp(validate(line)) for line in lines]

    assert stamped() == stamped()
    assert len({event.id for event in stamped()}) == 3
    assert {event.time for event in stamped()} == {datetime(2013, 11, 10, 2, tzinfo=UTC)}


@given(st.lists(st.sampled_from("abcdef"), max_size=30))
def test_the_id_window_agrees_with_a_list(ids):
    window, admitted = SeenIds(3), []
    for id_ in ids:
        is_new = id_ not in admitted[-3:]
        window = SeenIds(3, window.pack())
        assert window.admit(id_) == is_new
        admitted += [id_] * is_new
