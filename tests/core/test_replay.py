"""`pds-stream replay`, as users run it."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from pds_stream import Engine
from pds_stream.cli import pacing
from pds_stream.timelines import BUNDLED

PAPER_QUESTIONS = [
    "Which region is more damaged, Tacloban or the Six Islands?",
    "Which region has more damage among those where more than 1,000 people were killed?",
    "Is Bohol still damaged from the Earthquake?",
]


def messages_of(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def action(name, **more):
    event = {"type": "action", "commander": "ops", "episode": "leyte", "action": name}
    return json.dumps(event | more)


@pytest.fixture(scope="module")
def haiyan(cli):
    return messages_of(cli("replay", "haiyan", "--json"))


def test_the_bundled_timeline_gives_reasons_and_answers_the_papers_questions(haiyan):
    steps = [step for message in haiyan for step in message.get("transitions", ())]
    assert len(steps) > 100
    assert all(
        step["why"] and step["next_state"] and 0 <= step["probability"] <= 1 for step in steps
    )
    answered = {m["question"] for m in haiyan if m.get("ranking") and m["sources"]}
    assert answered >= set(PAPER_QUESTIONS)
    assert "rejected" not in {message["type"] for message in haiyan}


def test_replay_gives_what_the_python_engine_gives(haiyan):
    engine = Engine()
    lines = BUNDLED["haiyan"].path.read_bytes().splitlines()
    caused = [message for line in lines for message in engine.process(json.loads(line))]
    assert json.loads(msgspec.json.encode(caused)) == haiyan


def test_the_account_owns_up_to_being_a_reconstruction_and_stops_on_time(cli):
    result = cli("replay", "haiyan", "--until", "2013-10-25")
    assert result.returncode == 0, result.stderr
    for expected in ("reconstruction", "invented", "ADVICE", "BELIEVED", "warm", "0 rejected"):
        assert expected in result.stdout
    assert "2013-11-" not in result.stdout


def test_the_recorded_timeline_replays_the_same_twice(cli, data):
    first, second = (
        cli("replay", data / "haiyan/recorded.jsonl", "--json", env={**os.environ, **seed})
        for seed in ({"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2"})
    )
    assert first.stdout == second.stdout
    assert "2,106 events" in first.stderr
    assert "0 rejected" in first.stderr
    assert sum(bool(message["transitions"]) for message in messages_of(first)) >= 30


def test_a_bad_line_is_named_and_changes_nothing(cli, tmp_path):
    good = [action("survey"), action("airlift"), action("survey")]
    (tmp_path / "clean.jsonl").write_text("\n".join(good))
    (tmp_path / "dirty.jsonl").write_text("\n".join([good[0], action(7), "", "{oops", *good[1:]]))
    result = cli("replay", tmp_path / "dirty.jsonl", "--json")
    messages = messages_of(result)
    rejects = [message for message in messages if message["type"] == "rejected"]
    assert [reject["origin"].rpartition(".jsonl ")[2] for reject in rejects] == ["line 2", "line 4"]
    assert "`action`" in rejects[0]["reason"]
    assert "2 rejected" in result.stderr
    kept = [message for message in messages if message not in rejects]
    assert kept == messages_of(cli("replay", tmp_path / "clean.jsonl", "--json"))


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["missing.jsonl"], "missing.jsonl"),
        ([], "haiyan"),
        (["haiyan", "--until", "teatime"], "ISO 8601"),
        (["haiyan", "--speed", "0"], "--speed"),
    ],
)
def test_a_mistake_gets_a_message_and_no_traceback(cli, arguments, complaint):
    result = cli("replay", *arguments)
    assert result.returncode != 0
    assert complaint in result.stderr
    assert "Traceback" not in result.stderr


def test_users_text_cannot_drive_the_terminal(cli):
    lines = [action("\x1b]0;owned\x07wipe\x9b2J")] * 3
    result = cli("replay", "-", input="\n".join(lines))
    assert "wipe" in result.stdout
    assert not set("\x1b\x07\x9b") & set(result.stdout)


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "pds_stream", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "click" in loaded
    assert not loaded & {"spacy", "gensim", "cvxpy", "matplotlib"}


def test_pacing_follows_event_time_and_makes_up_for_slow_work(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(pacing.time, "monotonic", lambda: clock[0])
    monkeypatch.setattr(pacing.time, "sleep", lambda wait: clock.__setitem__(0, clock[0] + wait))
    start = datetime(2013, 11, 8, tzinfo=UTC)
    released = []
    for _ in pacing.paced([0, 1, 3, 2], 3600, lambda hour: start + timedelta(hours=hour)):
        released.append(clock[0])
        clock[0] += 0.25
    assert released == [0, 1, 3, 3.25]
