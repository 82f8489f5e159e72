"""The commands, as users run them, around one real worker."""

import json
import re
import shutil
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import msgspec
import pytest
from prometheus_client.parser import text_string_to_metric_families

from deploy.broker.launch import free_port
from pds_stream.records.events import Document
from pds_stream.records.validation import validate
from pds_stream.stream.history import load_team, read_timeline
from pds_stream.stream.publisher import publish
from pds_stream.stream.topics import find_topics
from tests.broker import PATIENCE, ROOT, Worker, address, session_broker, until
from tests.stream.helpers import (
    await_idle,
    decisions,
    published,
    records,
    rejects,
    replayed,
    send_raw,
)

PORT = free_port()


@pytest.fixture(scope="module")
def live():
    kafka = session_broker().settings()
    find_topics(kafka)
    worker = Worker(kafka, "--metrics-port", PORT, DAEMON_BATCH_EVENTS=40)
    yield kafka, worker
    worker.kill()
    print(worker.log)


@pytest.fixture(scope="module")
def run(live, cli):
    def command(*arguments, **options):
        result = cli(*arguments, *address(live[0]), **options)
        assert result.returncode == 0, result.stderr
        return result

    return command


@pytest.fixture(scope="module")
def haiyan(live, run):
    run("feed", "haiyan")
    await_idle(*live)
    return run("subscribe", "--json", "--to-end", "--team", "default").stdout


def test_the_timeline_through_kafka_gives_exactly_the_messages_of_replay(haiyan, cli):
    assert len(haiyan.splitlines()) > 30
    assert haiyan == cli("replay", "haiyan", "--json").stdout


def test_feeding_a_file_twice_changes_nothing(haiyan, live, run):
    run("feed", "haiyan")
    await_idle(*live)
    assert run("subscribe", "--json", "--to-end", "--team", "default").stdout == haiyan


def test_filters_combine(haiyan, run):
    messages = [json.loads(line) for line in haiyan.splitlines()]
    sample = next(m for m in messages if m["places"] and m["incident"] and m["commander"])
    place, incident, commander = sample["places"][0], sample["incident"], sample["commander"]
    flags = ["--place", place.upper(), "--incident", incident, "--commander", commander]
    kept = [
        json.loads(line)
        for line in run("subscribe", "--json", "--to-end", *flags).stdout.splitlines()
    ]
    assert sample in kept
    assert len(kept) < len(messages)
    for message in kept:
        assert message["incident"] == incident
        assert message["commander"] in (commander, None)
        assert place in message["places"] + [t["target"] for t in message.get("transitions", [])]


def test_a_loaded_team_answers_and_its_commander_can_be_exported(haiyan, live, run):
    assert load_team(live[0], "default").ask("How many people died in Leyte?").estimate > 0
    actions = [e for e in read_timeline(live[0], "default") if e.type == "action"]
    done = {action.action for action in actions if action.commander == "ops"}
    model = json.loads(run("model", "ops").stdout)
    assert model["habits"]
    assert done <= {transition["action"] for transition in model["transitions"]}
    assert any(transition["reward"] for transition in model["transitions"])


def test_act_prints_the_advice_and_a_live_subscriber_hears_it(live, run):
    command = [sys.executable, "-m", "pds_stream", "subscribe", *address(live[0])]
    flags = ["--team", "desk", "--count", "1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": ROOT}
    with subprocess.Popen([*command, *flags], **pipes) as subscriber:
        try:
            assert "Listening" in subscriber.stderr.readline()
            context = ["--context", "trucks=3", "--context", "airport=closed"]
            who = ["-c", "ops", "-e", "leyte", "--team", "desk"]
            acted = run("act", "survey", "Tacloban", *who, *context, "--json", "--wait", PATIENCE)
            assert "for ops, leyte" in subscriber.communicate(timeout=PATIENCE)[0]
        finally:
            subscriber.kill()
    [action] = read_timeline(live[0], "desk")
    assert (action.target, action.context) == ("Tacloban", {"trucks": 3, "airport": "closed"})
    assert json.loads(acted.stdout)["cause"] == action.id


def test_bad_input_is_rejected_by_field_and_offset_and_can_be_mended(live, run, tmp_path):
    kafka, _ = live
    partition = find_topics(kafka).documents.partition(1)
    lacking = (
        b'{"type":"action","team":"mend","commander":"c","episode":"e",\n"acton":"go\\u001b[2J"}'
    )
    smuggled = b'{"type":"settings","settings":{}}'
    send_raw(kafka, partition, lacking, b"\xff\x00", None, b"[" * 100_000, smuggled, key=b"k")
    await_idle(*live)
    found = [r for r in rejects(kafka) if r.origin.startswith(f"{partition.topic} partition 1 ")]
    offsets = [int(re.search(r"offset (\d+)", r.origin)[1]) for r in found]
    assert offsets == list(range(offsets[0], offsets[0] + 5))
    assert found[0].reason.startswith("`action` is required")
    assert found[0].id in run("rejects", "--team", "mend").stdout
    assert "needs mending" in run("rejects", found[0].id, "--resend").stderr

    run("rejects", found[0].id, "--save", file := tmp_path / "bad.jsonl")
    file.write_text(file.read_text().replace("acton", "action") + '{"type":"query"}\n')
    assert "Events sent: 1. Rejected: 1" in run("feed", file).stderr
    await_idle(*live)
    assert len(published(kafka)["mend"]) == 1
    assert "bad.jsonl line 2" in rejects(kafka)[-1].origin


@pytest.mark.parametrize("codec", [None, "gzip", "snappy", "lz4", "zstd"])
def test_any_key_partition_or_compression_reaches_the_right_team(live, codec):
    kafka, team = live[0], f"packed {codec}"
    events = decisions(4, [team])
    for number, event in enumerate(events):
        partition = find_topics(kafka).documents.partition(number % 2)
        padded = msgspec.json.encode(event) + b" " * 500  # Or the client would not compress it.
        send_raw(
            kafka, partition, padded, key=[None, b"other"][number // 2], compression_type=codec
        )
    await_idle(*live)
    journal = list(read_timeline(kafka, team))
    assert sorted(journal, key=lambda event: event.id) == events
    assert published(kafka)[team] == replayed(journal)[team]


def test_a_report_larger_than_kafkas_usual_limit_gets_through(live):
    report = Document(
        id="long", team="long", text="Floods killed 12 people in Palo." + " " * 1_500_000
    )
    publish(live[0], [report])
    await_idle(*live)
    assert [event.text for event in read_timeline(live[0], "long")] == [report.text]


def test_a_followed_file_is_neither_repeated_nor_skipped_across_a_restart(kafka, tmp_path):
    file, events, topic = tmp_path / "live.jsonl", decisions(6), find_topics(kafka).actions
    command = [sys.executable, "-m", "pds_stream", "feed", "--follow", file, *address(kafka)]
    for sent in (3, 6):
        with file.open("ab") as lines:
            lines.write(msgspec.json.Encoder().encode_lines(events[sent - 3 : sent]))
        with subprocess.Popen([*command, "--cursor", tmp_path / "cursor"], cwd=ROOT) as feed:
            try:
                until(lambda sent=sent: len(records(kafka, topic)) >= sent, "the lines", pause=1)
            finally:
                feed.terminate()
        assert feed.returncode == 0
    assert [validate(record.value) for record in records(kafka, topic)] == events


def test_kcat_works_as_the_manual_shows(live):
    if not shutil.which("kcat"):
        pytest.skip("kcat is not installed")
    kafka, _ = live
    manual = (ROOT / "docs" / "operating.md").read_text()
    script = re.search(r"```sh\n(echo [^`]*kcat[^`]*)```", manual)[1]
    script = script.replace("127.0.0.1:9092", kafka.bootstrap).replace(" pds.", f" {kafka.prefix}.")
    producing, consuming = script.strip().rsplit("\n", 1)
    subprocess.run(producing, shell=True, check=True, timeout=PATIENCE)
    await_idle(*live)
    heard = subprocess.run(consuming, shell=True, check=True, capture_output=True, timeout=PATIENCE)
    journal = list(read_timeline(kafka, "north"))
    assert {event.type for event in journal} == {"document", "action"}
    assert all(event.id and event.time.year > 2020 for event in journal)
    ours = [line for line in heard.stdout.splitlines() if json.loads(line)["team"] == "north"]
    assert ours == replayed(journal)["north"]


def test_metrics_and_health_tell_of_the_work(haiyan, live):
    get = build_opener(ProxyHandler({})).open

    def values():
        families = text_string_to_metric_families(
            get(f"http://127.0.0.1:{PORT}/metrics").read().decode()
        )
        return {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}

    until(lambda: [v for k, v in values().items() if k[0] == "pds_lag"] == [0] * 5, "no lag")
    now = values()
    assert now["pds_messages_total", "answer"] >= 3
    assert now["pds_solve_seconds_count",] > 0
    assert now["pds_model_age_seconds", "default"] > 0
    hits, predictions = load_team(live[0], "default").advisor.hit_rate()
    assert now["pds_hit_rate", "default"] == hits / predictions
    assert get(f"http://127.0.0.1:{PORT}/health").read() == b"ok\n"
    rules = (ROOT / "deploy" / "alerts.yml").read_text()
    assert set(re.findall(r"\bpds_\w+", rules)) <= {key[0] for key in now}


def test_looking_back_names_an_unknown_team_or_prefix(live, cli):
    kafka, _ = live
    assert "no events of team 'nobody'" in cli("record", "--team", "nobody", *address(kafka)).stderr
    assert (
        "Check --prefix" in cli("rejects", "--bootstrap", kafka.bootstrap, "--prefix", "x").stderr
    )
