"""The bundled timeline is well formed, and says what it is."""

import json
from collections import Counter

import msgspec
import pytest

from pds_stream.records.events import Action, Document, Observation, Outcome, Query, Retraction
from pds_stream.records.validation import validate
from pds_stream.timelines import BUNDLED

PAPER_QUESTIONS = (
    "Which region is more damaged, Tacloban or the Six Islands?",
    "Which region has more damage among those where more than 1,000 people were killed?",
    "Is Bohol still damaged from the Earthquake?",
)


@pytest.fixture(scope="module")
def lines():
    return BUNDLED["haiyan"].path.read_bytes().splitlines()


@pytest.fixture(scope="module")
def events(lines):
    return [validate(line) for line in lines]


@pytest.fixture(scope="module")
def reports(events):
    return {event.id: event for event in events if isinstance(event, Document)}


def test_every_line_is_valid_and_no_field_is_ignored(lines, events):
    for line, event in zip(lines, events, strict=True):
        assert json.loads(line).keys() == msgspec.to_builtins(event).keys(), event.id


def test_events_are_in_time_order_with_ids_of_their_own(events):
    times = [event.time for event in events]
    ids = {event.id for event in events}

    assert times == sorted(times)
    assert len(ids - {""}) == len(events)


def test_a_report_arrives_before_anything_refers_to_it(events):
    arrived = set()
    for event in events:
        match event:
            case Document():
                assert arrived.issuperset(event.supersedes), event.id
                arrived.add(event.id)
            case Action():
                assert arrived.issuperset(event.documents), event.id
            case Retraction():
                assert event.document in arrived, event.id


def test_each_episode_has_one_commander_and_ends_at_its_outcome(events):
    commanders, ended = {}, set()
    for event in events:
        if isinstance(event, Action | Observation | Query | Outcome):
            assert event.episode not in ended, event.id
            assert commanders.setdefault(event.episode, event.commander) == event.commander
            if isinstance(event, Outcome):
                ended.add(event.episode)

    assert {commanders[episode] for episode in ended} == {"ops"}
    assert {commanders[episode] for episode in commanders.keys() - ended} == {"relief"}


def test_every_event_and_the_notice_say_what_is_invented(events):
    for statement in [BUNDLED["haiyan"].notice, *(event.note for event in events)]:
        assert "reconstruction" in statement.lower()
        assert "invented" in statement
    assert "whole file" in events[0].note


def test_a_real_body_is_a_source_only_with_a_link(reports):
    for report in reports.values():
        assert report.url or report.source.endswith("(invented)"), report.id


def test_reports_are_many_and_run_from_posts_to_long_reads(reports):
    lengths = sorted(len(report.text.split()) for report in reports.values())

    assert len(lengths) >= 120
    assert lengths[0] < 10
    assert lengths[-1] > 300
    assert {report.incident for report in reports.values()} == {"bohol-earthquake", "haiyan", None}


def test_the_papers_questions_are_asked_early_and_again_later(events):
    asked = Counter(event.text for event in events if isinstance(event, Query))

    assert all(asked[question] >= 2 for question in PAPER_QUESTIONS)


def test_the_six_islands_are_defined_at_first_mention_and_leave_out_leyte(events):
    first = next(event for event in events if b"Six Islands" in without_note(event))
    members = set(first.groups["Six Islands"])

    assert len(members) == 6
    assert members.isdisjoint({"Leyte", "Tacloban"})


def without_note(event):
    return msgspec.json.encode(msgspec.structs.replace(event, note=None))
