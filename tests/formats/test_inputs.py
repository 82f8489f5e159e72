import gzip
import json
import random
import resource
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from pds_stream.errors import PdsError
from pds_stream.formats import json_events
from pds_stream.formats.inputs import InputOptions, read_events

EVENTS = [
    {"type": "document", "text": 'Ñ ] }, {"\n', "time": "2013-11-11"},
    {"type": "action", "commander": "a", "episode": "e", "action": "x", "time": "2013-11-10"},
    {"type": "observation", "commander": "a", "episode": "e", "context": {"road": "shut"}},
]
LINES = "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in EVENTS)
LAYOUTS = {
    "array": json.dumps(EVENTS),
    "pretty array": json.dumps(EVENTS, indent=2),
    "flush array": json.dumps(EVENTS, indent=0),
    "pretty objects": "\n".join(json.dumps(event, indent=4) for event in EVENTS),
    "wrapped": json.dumps({"events": EVENTS}, indent=1),
    "commas": LINES.replace("\n", ",\n"),
    "windows": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
}


@pytest.mark.parametrize("piece", [5, 100_000])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_json_in_any_layout_keeps_its_order(read, monkeypatch, layout, piece):
    monkeypatch.setattr(json_events, "_PIECE", piece)
    events = read("events.json", LAYOUTS[layout])
    assert events == read("events.jsonl", LINES)
    assert [event.type for event in events] == ["document", "action", "observation"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (LINES.replace('"x"', "x"), 2),
        (LAYOUTS["pretty array"].replace('"x"', "x"), 7),
        (LAYOUTS["pretty objects"].replace('"2013-11-10"\n}', '"2013-11-10"'), 6),
    ],
    ids=["lines", "array", "unclosed"],
)
def test_one_broken_event_is_one_reject(read, text, line):
    items = read("events.json", text)
    assert [item.type for item in items] == ["document", "rejected", "observation"]
    assert items[1].origin.endswith(f"events.json line {line}")


@pytest.mark.parametrize("first", ['{"type": "doc', "[1, 2]", "oops", "{", "[" * 5_000])
def test_a_broken_first_line_costs_one_line(read, first):
    kinds = [item.type for item in read("events.jsonl", f"{first}\n{LINES}")]
    assert kinds == ["rejected", "document", "action", "observation"]


def test_a_line_in_another_encoding_names_the_flag(read):
    bad, *good = read("events.jsonl", LINES.encode("cp1252"))
    assert "--encoding" in bad.reason and len(good) == 2
    assert read("a.jsonl", LINES.encode("cp1252"), encoding="cp1252") == read("b.jsonl", LINES)


def test_many_unsorted_files_merge_by_time_with_few_open(tmp_path):
    start, minutes = datetime(2013, 11, 10, tzinfo=UTC), list(range(1_800))
    random.Random(1).shuffle(minutes)
    for file in range(600):
        rows = [f"{m},a,{start + timedelta(minutes=m)}" for m in minutes[file::600]]
        (tmp_path / f"{file}.csv").write_text("\n".join(["case,activity,time", *rows]))
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        events = list(read_events([str(tmp_path)], InputOptions()))
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert [int(event.episode) for event in events] == sorted(minutes)


def test_a_bad_file_in_a_folder_is_one_reject(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "a.jsonl").write_text(LINES)
    (tmp_path / "b.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    (tmp_path / "c.csv.gz").write_bytes(gzip.compress(b"case,activity\n1,a\n")[:-12])
    (tmp_path / "deep" / "note.txt").write_text("The road is open.")
    (tmp_path / ".hidden.txt").write_text("Not for reading.")
    *events, picture, cut, note = read_events([str(tmp_path)], InputOptions())
    assert [event.type for event in events] == ["document", "action", "observation"]
    assert picture.origin.endswith("b.png") and "not a supported format" in picture.reason
    assert cut.origin.endswith("c.csv.gz") and "cut short" in cut.reason
    assert (note.text, note.time) == ("The road is open.", events[0].time)
    with pytest.raises(PdsError, match="no such file"):
        read_events([str(tmp_path), "absent.csv"], InputOptions())


@pytest.mark.parametrize(
    ("content", "kinds"),
    [
        (LINES.encode(), ["document", "action", "observation"]),
        (gzip.compress(b"case;activity\n1;a\n"), ["action"]),
        (b"Twelve died, and three are missing.\n", ["document"]),
        (b"", []),
    ],
    ids=["json", "csv", "text", "empty"],
)
def test_convert_reads_a_pipe(content, kinds):
    command = [sys.executable, "-m", "pds_stream", "convert", "-"]
    done = subprocess.run(command, input=content, capture_output=True, check=True)
    assert [json.loads(line)["type"] for line in done.stdout.splitlines()] == kinds


def test_convert_prints_only_events_and_no_escapes(cli, tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("case,activity,time\n1,a\x9b2J\x1b[2J,2013-11-10 08:00\n2,b,\x1b[2J\n")
    (tmp_path / "pds.toml").write_text('timezone = "Asia/Manila"')
    done = cli("convert", path, "--set-team", "blue", "--config", tmp_path / "pds.toml")
    event = json.loads(done.stdout)
    assert (event["action"], event["team"]) == ("a\x9b2J\x1b[2J", "blue")
    assert event["time"] == "2013-11-10T00:00:00Z"
    assert "log.csv line 3" in done.stderr
    assert not {"\x1b", "\x9b"} & set(done.stdout + done.stderr)


def test_a_failed_convert_leaves_the_old_output(cli, tmp_path):
    (tmp_path / "log.csv").write_text("case,activity,time\n1,a,03/04/2013\n")
    (out := tmp_path / "out.xes").write_text("kept")
    done = cli("convert", tmp_path / "log.csv", "--out", out)
    assert (done.returncode, out.read_text()) == (1, "kept")
    assert "Traceback" not in done.stderr
    cli("convert", tmp_path / "log.csv", "--out", out, "--date-order", "dmy")
    assert "2013-04-03" in out.read_text() and "<trace>" in out.read_text()


def test_a_log_needs_no_heavy_library(tmp_path):
    (tmp_path / "log.csv").write_text("case,activity,time\n1,a,2013-11-10\n")
    command = [sys.executable, "-X", "importtime", "-m", "pds_stream", "convert", tmp_path]
    trace = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in trace.splitlines()}
    assert "csv" in imported
    assert not imported & {"numpy", "lxml", "openpyxl", "httpx", "dateutil", "spacy"}
