import gzip
import json
import os
import random
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pds_stream.errors import PdsError
from pds_stream.formats.inputs import InputOptions, read_events
from pds_stream.formats.live import polling
from pds_stream.formats.live.follower import Follower

HEADER = "case,activity,time\n"


class Desk:
    """A follower on a clock of our own, which can be restarted."""

    def __init__(self, source, cursor):
        self.now, self.items, self.notices = 1_700_000_000.0, [], []
        self._arguments = [str(source)], InputOptions(), cursor, self.notices.append, 60
        self.follower = Follower(*self._arguments, clock=lambda: self.now)

    def restart(self):
        self.follower.__exit__()
        self.follower = Follower(*self._arguments, clock=lambda: self.now)

    def poll(self, after=0):
        self.now += after
        before = len(self.items)
        self.follower.poll(self.items.extend)
        return [
            getattr(i, "action", None) or getattr(i, "text", i.type) for i in self.items[before:]
        ]


@pytest.fixture
def follow(tmp_path):
    desks = []
    yield lambda source: desks.append(Desk(source, tmp_path / ".cursor")) or desks[-1]
    for desk in desks:
        desk.follower.__exit__()


def line(action):
    return json.dumps({"type": "action", "commander": "a", "episode": "e", "action": action}) + "\n"


def append(path, text):
    with path.open("a") as file:
        file.write(text)
    now = time.time_ns()  # A file system's own clock is too coarse for a test's pace.
    os.utime(path, ns=(now, now))


def fail(items):
    raise ConnectionError


def test_half_written_rows_wait_and_ids_are_those_of_the_whole_file(follow, tmp_path):
    desk = follow(log := tmp_path / "log.csv")
    assert desk.poll() == []
    append(log, HEADER + "1,a,25/11/2013\n1,b,03/12/20")
    assert desk.poll() == ["a"]
    assert desk.poll(after=100) == [] and "line end" in desk.notices[-1]
    append(log, '13\n1,"two\n')
    assert desk.poll() == ["b"]
    append(log, 'lines",04/12/2013\n1,5" pipe,05/12/2013\n1,bad,soon\n')
    assert sorted(desk.poll()) == ['5" pipe', "rejected", "two\nlines"]
    assert sorted(map(repr, desk.items)) == sorted(
        map(repr, read_events([str(log)], InputOptions()))
    )


def test_a_line_with_no_time_is_stamped_on_entry_and_may_recur(follow, tmp_path):
    desk = follow(log := tmp_path / "log.jsonl")
    append(log, line("a") + line("call").strip())
    assert desk.poll() == ["a", "call"]
    assert desk.items[0].time.timestamp() == desk.now
    desk.restart()
    append(log, "\n" + line("call"))
    assert desk.poll(after=5) == ["call"]
    log.write_text(line("b") + line("call"))
    assert desk.poll() == ["b", "call"]
    assert len({item.id for item in desk.items}) == 5


def test_a_row_corrected_while_the_file_grows_is_sent(follow, tmp_path):
    rows = HEADER + "".join(f"1,step {number},2013-11-10\n" for number in range(400))
    append(log := tmp_path / "log.csv", rows)
    desk = follow(log)
    assert len(desk.poll()) == 400
    log.write_text(rows.replace("step 200", "stop 200") + "1,last,2013-11-11\n")
    assert desk.poll() == ["stop 200", "last"]


def test_copies_rotated_before_the_start_are_history(follow, tmp_path):
    append(tmp_path / "log.jsonl.1", line("old"))
    append(tmp_path / "log-other.jsonl", line("unrelated"))
    append(tmp_path / "log.jsonl", line("new"))
    assert follow(tmp_path / "log.jsonl").poll() == ["new"]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("name", ["log.jsonl", "log.csv"])
def test_nothing_is_repeated_or_skipped_whatever_happens(follow, tmp_path, name, seed):
    chance, log, written = random.Random(seed), tmp_path / name, []
    header = HEADER if name.endswith("csv") else ""
    append(log, header)
    desk = follow(log)
    desk.poll()

    def disturb():
        match chance.randrange(5):
            case 0:
                desk.restart()
            case 1:
                with suppress(ConnectionError):
                    desk.follower.poll(fail)
            case 2:
                desk.poll(after=1)

    for number in range(60):
        written.append(f"step {number}")
        row = f"1,step {number},2013-11-10\n" if header else line(written[-1])
        cut = chance.randrange(len(row))
        for half in (row[:cut], row[cut:]):
            append(log, half)
            disturb()
        if chance.random() < 0.2:
            copy = log.with_name(f"{name}.{number}")
            if chance.random() < 0.5:
                log.rename(copy)
            else:
                append(copy, log.read_text())
                log.write_text("")
            disturb()
            append(log, header)
    desk.poll()
    assert [item.action for item in desk.items] == written


def test_a_folder_gives_each_file_once_it_has_settled(follow, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    desk = follow(inbox)
    append(inbox / "a.txt", "The toll is 1")
    assert desk.poll() == []
    append(inbox / "a.txt", "20.")
    append(inbox / "b.csv", HEADER + "1,a,2013-11-10\n1,b,2013-11-11")
    append(inbox / "c.xml", "<rss>")
    append(inbox / "d.txt.part", "Still arriving")
    assert desk.poll(after=1) == ["a"]
    assert desk.poll(after=3) == ["The toll is 120.", "rejected"]
    assert desk.poll(after=30) == ["b"]
    desk.restart()
    (inbox / "a.txt").rename(inbox / "read.txt")
    assert desk.poll() == desk.poll(after=60) == []


def test_one_cursor_serves_one_follower(follow, tmp_path):
    follow(tmp_path)
    with pytest.raises(PdsError, match="another follower"):
        follow(tmp_path)


def test_running_stops_between_batches_and_resumes(follow, tmp_path):
    append(log := tmp_path / "log.jsonl", line("a") * 1_200)
    desk, stop = follow(log), threading.Event()
    desk.follower.run(lambda items: (desk.items.extend(items), stop.set()), stop)
    assert 0 < len(desk.items) < 1_200
    desk.restart()
    desk.poll()
    assert len({item.id for item in desk.items}) == len(desk.items) == 1_200


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.headers)
        status, headers, pieces = self.server.replies.pop(0)
        with suppress(OSError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for piece in pieces:
                self.wfile.write(piece)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.requests, server.replies = [], []
        server.url = f"http://ana:hush@127.0.0.1:{server.server_port}/feed?key=hush"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def rss(*days):
    entry = "<item><title>Day {0}</title><pubDate>{0} Nov 2013 00:00 GMT</pubDate></item>"
    return f"<rss><channel>{''.join(map(entry.format, days))}</channel></rss>".encode()


def test_a_feed_is_asked_conditionally_and_only_delivery_moves_the_cursor(follow, server):
    first = 200, {"ETag": '"1"', "Last-Modified": "Sun, 10 Nov 2013 00:00:00 GMT"}, [rss(2, 1)]
    server.replies += [first, first, (304, {}, []), (302, {"Location": "/moved"}, [])]
    server.replies.append((200, {"Content-Encoding": "gzip"}, [gzip.compress(rss(3, 2))]))
    desk = follow(server.url)
    with pytest.raises(ConnectionError):
        desk.follower.poll(fail)
    assert desk.poll() == ["Day 1", "Day 2"]
    assert desk.poll(after=59) == [] and len(server.requests) == 2
    desk.restart()
    assert desk.poll() == []
    assert desk.poll(after=60) == ["Day 3"]
    assert [asked["If-None-Match"] for asked in server.requests] == [None, None, *['"1"'] * 3]
    assert server.requests[2]["If-Modified-Since"] == first[1]["Last-Modified"]
    assert desk.notices == []


def test_failures_back_off_and_a_server_may_ask_for_longer(follow, server):
    server.replies += [(500, {}, [])] * 2 + [
        (429, {"Retry-After": "2000"}, []),
        (200, {}, [rss(1)]),
    ]
    desk = follow(server.url)
    desk.poll()
    for asked, wait in enumerate([120, 240, 2000], 1):
        desk.poll(after=wait - 1)
        assert len(server.requests) == asked
        desk.poll(after=1)
    assert [item.text for item in desk.items] == ["Day 1"]
    assert "answers again" in desk.notices[-1] and "hush" not in str(desk.notices)


def slowly(pause):
    for _ in range(100):
        yield b" "
        time.sleep(pause)


@pytest.mark.parametrize(
    ("status", "headers", "pieces", "words"),
    [
        (200, {}, lambda: slowly(3), "timed out"),
        (200, {}, lambda: slowly(0.05), "took more"),
        (200, {}, lambda: [b" " * 100_000] * 50, "limit"),
        (200, {}, lambda: [gzip.compress(b"<rss>" + b" " * 10_000_000)], "archive bomb"),
        (200, {}, lambda: [b"<html><body>Please sign in</body></html>"], "not a feed"),
        (200, {"Content-Length": "900"}, lambda: [rss(1)], "complete"),
        (302, {"Location": "file:///feed"}, list, "moved"),
    ],
)
def test_a_bad_reply_is_a_notice(follow, server, monkeypatch, status, headers, pieces, words):
    for limit, value in {
        "SILENCE_SECONDS": 1,
        "TOTAL_SECONDS": 2,
        "MAX_REPLY_BYTES": 99_999,
    }.items():
        monkeypatch.setattr(polling, limit, value)
    server.replies += [(status, headers, pieces()), (200, {}, [rss(1)])]
    desk = follow(server.url)
    assert desk.poll() == [] and words in desk.notices[0]
    assert desk.poll(after=120) == ["Day 1"]
