import json
import socket
from pathlib import Path

import jsonschema
import msgspec
import pytest
from openapi_spec_validator import validate

from pds_stream import Engine, Settings
from pds_stream.console.coast import Box, land
from pds_stream.console.embedded_log import EmbeddedLog
from pds_stream.console.guard import MAX_BODY_BYTES
from pds_stream.console.kafka_log import KafkaLog
from pds_stream.console.station import Station
from pds_stream.records.events import Action
from pds_stream.stream.publisher import publish
from pds_stream.stream.topics import find_topics
from pds_stream.team import Team
from pds_stream.timelines import BUNDLED
from tests.broker import address, until
from tests.stream.helpers import await_idle, decisions, delete_records, records

TIMELINE = [json.loads(line) for line in BUNDLED["haiyan"].path.read_bytes().splitlines()]
ACTION = {"type": "action", "commander": "ops", "episode": "leyte", "action": "survey"}
REPORT = {"type": "document", "id": "secret", "text": "At least 40 people were killed in Ormoc."}
VIEWS = {
    "overview": {},
    "now": {"commander": "ops", "episode": "leyte"},
    "situation": {},
    "figure": {"measure": "dead"},
    "report": {"id": "secret"},
    "ask": {"text": "How many died in Ormoc?"},
    "model": {"commander": "ops"},
    "styles": {},
}


def test_kill_9_and_restart_give_the_messages_of_one_unbroken_replay(serve):
    engine = Engine()
    expected = [message for event in TIMELINE for message in engine.process(event)]
    first = serve()
    first.feed(*TIMELINE[:60])
    first.process.terminate()  # A clean stop leaves snapshots.
    first.process.wait()
    second = serve()
    second.feed(*TIMELINE[60:120])
    assert second.post(*TIMELINE[110:]).status_code == 202
    second.kill()
    third = serve()
    streamed = third.messages(len(expected), after=0)
    assert [message for _, message in streamed] == json.loads(msgspec.json.encode(expected))
    assert third.messages(3, {"last-event-id": streamed[9][0]}) == streamed[10:13]


def test_every_view_fits_the_openapi_description(console):
    description = console.http.get("/openapi.json").json()
    validate(description)
    console.feed(REPORT, ACTION, ACTION, team="described")
    for view, query in VIEWS.items():
        reply = description["paths"][f"/api/{view}"]["get"]["responses"]["200"]
        schema = reply["content"]["application/json"]["schema"] | description
        jsonschema.validate(console.get(view, team="described", **query), schema)


def test_an_invalid_event_is_named_and_nothing_is_stored(console):
    refusal = console.post(ACTION, {**ACTION, "episode": None}, team="strict")
    assert refusal.status_code == 422
    assert "line 2: `episode`" in refusal.json()["error"]
    assert console.post({"type": "settings", "settings": {}}, team="strict").status_code == 422
    assert console.post(team="strict").status_code == 422
    console.feed(ACTION, team="strict")
    assert console.count(team="strict") == 1
    assert "since" in console.http.get("/api/now?since=yesterday").json()["error"]


def test_an_oversized_body_is_refused_before_it_is_sent(console):
    with socket.create_connection(("127.0.0.1", console.port), timeout=60) as connection:
        head = f"POST /api/events HTTP/1.1\r\nHost: localhost\r\nContent-Length: {10**10}\r\n\r\n"
        connection.sendall(head.encode())
        assert b" 413 " in connection.recv(100)
    chunks = (b" " * 1_000_000 for _ in range(MAX_BODY_BYTES // 1_000_000 + 1))
    assert console.http.post("/api/events", content=chunks).status_code == 413


@pytest.mark.parametrize(
    "headers",
    [{"host": "elsewhere.example"}, {"origin": "https://elsewhere.example"}, {"origin": "null"}],
)
def test_other_sites_are_refused(console, headers):
    assert console.post(ACTION, headers=headers, team="sites").status_code == 403
    assert console.http.get("/api/overview", headers=headers).status_code == 403
    policy = console.http.get("/").headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_a_token_opens_its_own_team_and_no_other(serve, cli):
    console = serve("--allow-host", "ops.example")
    assert console.post(ACTION).status_code == 401
    red, blue = (
        {"authorization": f"Bearer {cli('token', team, '--data', console.data).stdout.strip()}"}
        for team in ("red", "blue")
    )
    console.http.headers.update(red)
    console.feed(REPORT, ACTION)
    assert console.get("ask", **VIEWS["ask"])["estimate"] == 40

    console.http.headers.update(blue)
    assert console.post({**ACTION, "team": "red"}).status_code == 403
    assert console.get("overview")["teams"] == ["blue"]
    for view, query in (VIEWS | {"briefing": {}, "stream": {}}).items():
        assert console.http.get(f"/api/{view}", params={"team": "red", **query}).status_code == 403
        if view != "stream":
            own = console.http.get(f"/api/{view}", params=query).text
            assert "survey" not in own
            assert "secret" not in own
    cli("token", "blue", "--revoke", "--data", console.data)
    assert console.http.get("/api/overview").status_code == 401


def test_an_erasure_leaves_no_trace_on_disk_and_the_rest_survives(serve):
    def traces():
        return [path.name for path in first.data.iterdir() if b"zebulon" in path.read_bytes()]

    first = serve()
    first.feed(*[{**ACTION, "commander": "zebulon"}] * 5, {**ACTION, "episode": "samar"})
    assert traces()
    first.feed({"type": "erasure", "commander": "zebulon"})
    assert traces() == []
    first.kill()
    assert serve().get("overview")["commanders"] == ["ops"]


def test_a_dropped_file_is_read_and_a_broken_one_explained(console):
    def drop(name, content):
        return console.http.post("/api/files", params={"name": name, "team": "f"}, content=content)

    log = "case;activity;timestamp\nA;survey;2013-11-09 08:00\nA;airlift;2013-11-09 09:00\n"
    assert drop("../../log.csv", log).json()["accepted"] == 2
    refusal = drop("scan.pdf", b"%PDF-1.4 broken")
    assert refusal.status_code == 422
    assert refusal.json()["error"].startswith("scan.pdf")


def test_a_second_console_on_the_same_data_is_refused(console, cli):
    result = cli("serve", "--port", "0", "--data", console.data)
    assert "Another console" in result.stderr
    assert "Cannot listen" in cli("serve", "--port", console.port, "--data", console.data).stderr


def test_an_event_that_breaks_its_team_is_rejected_and_the_rest_go_on(tmp_path, monkeypatch):
    step = Team.step

    def fragile(team, event, parse=None):
        result = step(team, event, parse)
        assert event.action != "poison"
        return result

    monkeypatch.setattr(Team, "step", fragile)
    log = EmbeddedLog(tmp_path / "log.sqlite", Settings())
    names = ["survey", "poison", "airlift"]
    log.append([Action(id=name, commander="ops", episode="e", action=name) for name in names])
    station = Station(log, tmp_path, Settings())
    station.start()
    until(lambda: not station.backlog(), "the fold")
    with station.lock:
        kinds = sorted(kind for [kind] in station.projection.rows("SELECT kind FROM messages"))
        advised = station.team("default").recommend("ops", "new", limit=9).transitions
    station.stop()
    assert kinds == ["recommendation", "recommendation", "rejected"]
    assert "poison" not in {step.action for step in advised}


def test_views_that_are_ahead_of_a_restored_log_are_refused(serve, cli):
    first = serve()
    first.feed(ACTION, ACTION)
    first.kill()
    for path in first.data.glob("log.sqlite*"):
        path.unlink()
    assert "remove views.sqlite" in cli("serve", "--port", "0", "--data", first.data).stderr


def test_a_snooze_hides_ordinary_alerts_from_one_commander_until_it_ends(console):
    def road(town, hour):
        text, time = f"The road to {town} is blocked.", f"2013-11-09T{hour:02}:00:00Z"
        return {"type": "document", "source": "Police", "text": text, "time": time}

    def alerts(commander):
        return console.get("now", commander=commander, team="snooze")["alerts"]

    start = {"time": "2013-11-09T01:00:00Z"}
    console.feed(ACTION | start | {"commander": "deputy"}, road("Palo", 1), team="snooze")
    snooze = {"type": "feedback", "commander": "ops", "verdict": "snoozed", **start}
    snooze["recommendation"] = alerts("ops")[0]["id"]
    console.feed(snooze, road("Ormoc", 2), team="snooze")
    assert (len(alerts("ops")), len(alerts("deputy"))) == (0, 2)
    console.feed(road("Guiuan", 6), team="snooze")
    assert len(alerts("ops")) == 3


def test_the_situation_opens_on_the_live_incident_with_its_own_countrys_totals(console):
    reports = [
        ("quake", "10-15", "900 people were killed in Bohol."),
        ("storm", "11-08", "5 people were killed in Ormoc. Tacloban and Palo are flooded."),
        ("storm", "11-09", "Vietnam reports 13 dead."),
        ("storm", "11-09", "8 people were injured in the Philippines."),
    ]
    events = (
        {"type": "document", "incident": name, "time": f"2013-{day}T00:00:00Z", "text": text}
        for name, day, text in reports
    )
    console.feed(*events, team="live")
    view = console.get("situation", team="live")
    assert view["incident"] == "storm"
    assert [spot["place"]["name"] for spot in view["spots"] if spot["whole"]] == ["Philippines"]


def test_a_log_of_format_1_keeps_opening(serve, tmp_path):
    (tmp_path / "data").mkdir()
    stored = Path(__file__).with_name("log-1.sqlite").read_bytes()
    (tmp_path / "data/log.sqlite").write_bytes(stored)
    console = serve()
    until(lambda: console.count() == 2, "the stored events")
    assert console.get("ask", **VIEWS["ask"])["estimate"] == 40


def test_the_map_has_land_where_there_is_land():
    from matplotlib.path import Path as Outline

    flats = land(Box(123, 9, 127, 13))
    outlines = [Outline(list(zip(flat[::2], flat[1::2], strict=True))) for flat in flats]
    inland_leyte, leyte_gulf = (124.85, 11.0), (125.4, 10.85)
    assert any(outline.contains_point(inland_leyte) for outline in outlines)
    assert not any(outline.contains_point(leyte_gulf) for outline in outlines)


def test_views_of_another_journal_are_not_folded_into(tmp_path, kafka):
    log = KafkaLog(kafka)
    other = KafkaLog(msgspec.structs.replace(kafka, prefix=f"{kafka.prefix}-other"))
    assert log.identity() == log.identity() != other.identity()
    station = Station(other, tmp_path, Settings())
    station.projection.label("log", log.identity())
    station.start()
    until(lambda: station.problem, "the refusal")
    station.stop()
    assert "earlier journal" in station.problem
    assert station.recovering


def test_on_kafka_it_starts_from_the_daemons_snapshot_once_retention_has_struck(
    serve, kafka, workers
):
    events = decisions(40)
    publish(kafka, events)
    await_idle(kafka, worker := workers())
    assert worker.stop() == 0
    delete_records(kafka, find_topics(kafka).journal)
    engine = Engine()
    for event in events:
        engine.process(event)
    last = events[-1]
    expected = engine.recommend(last.commander, "new", team=last.team)
    view = serve(*address(kafka)).get(
        "now", team=last.team, commander=last.commander, episode="new"
    )
    assert expected.transitions
    assert view["advice"] == json.loads(msgspec.json.encode(expected))


def test_a_configured_kafka_is_used_unless_the_embedded_log_is_asked_for(serve, kafka, tmp_path):
    (config := tmp_path / "pds.toml").write_text(
        f'[kafka]\nbootstrap = "{kafka.bootstrap}"\nprefix = "{kafka.prefix}"'
    )
    serve("--config", config).post(ACTION).raise_for_status()
    serve("--config", config, "--embedded").feed(ACTION)
    assert len(records(kafka, find_topics(kafka).actions)) == 1


def test_a_teams_numbers_tell_nothing_of_other_teams_and_outlive_an_erasure(console):
    console.feed(REPORT, ACTION, ACTION, team="busy")
    console.feed(REPORT, ACTION, team="quiet")
    assert [id_ for id_, _ in console.messages(2, after=0, team="quiet")] == ["1", "2"]
    assert console.get("now", team="quiet")["mark"] == console.get("now", team="busy")["mark"] > 0
    console.feed({"type": "erasure", "commander": "ops"}, ACTION, team="quiet")
    assert [id_ for id_, _ in console.messages(2, after=0, team="quiet")] == ["1", "3"]


@pytest.mark.parametrize("form", ["markdown", "csv", "geojson"])
def test_a_briefing_quotes_its_sources(console, form):
    console.feed(REPORT, team=form)
    assert REPORT["text"] in console.http.get(f"/api/briefing?team={form}&format={form}").text
