"""The manual's commands that need Kafka, or that serve, run as processes and do their jobs.

Only addresses change: the broker, the topics' prefix, the console's port and a feed's URL.
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
import threading
from collections import Counter
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest

from pds_stream.formats.inputs import InputOptions, read_events
from pds_stream.records.events import Action, Document
from pds_stream.stream.publisher import publish
from pds_stream.stream.topics import find_topics
from tests.broker import PATIENCE, Worker, session_broker, until
from tests.core.manual import PAGES, blocks, commands, is_live
from tests.stream.helpers import await_idle, published, records

BROKER = re.compile(r"127\.0\.0\.1:9092|HOST:PORT")
CONSOLE = "http://127.0.0.1:8080"
LINES = sorted({shlex.join(a) for page in PAGES for a, _ in commands(page) if is_live(a)})
STEPS = [Action(commander="ops", episode=e, action="survey") for e in ("palo", "ormoc")]
NEED = Document(team="north", text="Guiuan urgently needs water.")
FEED = """<rss version="2.0"><channel><item><guid>1</guid><title>Flood in Palo</title>
<pubDate>Sun, 10 Nov 2013 02:00:00 GMT</pubDate></item></channel></rss>"""


def examples(*names):
    lines = [line for line in LINES if line.split()[0] in names]
    return pytest.mark.parametrize("line", lines)


def script(program):
    """The block that uses this program."""
    [block] = [b.values[0] for b in blocks("sh") if re.search(rf"^{program} ", b.values[0], re.M)]
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    return block


def shell(text):
    done = subprocess.run(["sh", "-ec", text], capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def site():
    """A running deployment with a little history."""
    kafka = session_broker().settings()
    worker = Worker(kafka)
    try:
        publish(kafka, [*STEPS, NEED])
        await_idle(kafka, worker)
        yield kafka
    finally:
        worker.kill()


class Started:
    def __init__(self, arguments):
        self._output = Path("output.txt")
        with self._output.open("w") as file:
            command = [sys.executable, "-m", "pds_stream", *arguments]
            self.process = subprocess.Popen(command, stdout=file, stderr=subprocess.STDOUT)

    @property
    def output(self):
        return self._output.read_text()

    def until(self, condition):
        def met():
            ended = self.process.poll() is not None
            value = condition()
            assert value or not ended, self.output
            return value

        return until(met, "the command to do its job")

    def succeeds(self):
        assert self.process.wait(PATIENCE) == 0, self.output


@pytest.fixture
def start(users_files, tmp_path, monkeypatch):
    """Starts a line of the manual. It is killed after the test."""
    for name in ("XDG_DATA_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")

    def start(line, kafka=None):
        if kafka:
            line = BROKER.sub(kafka.bootstrap, line)
            for name in ("bootstrap", "prefix", "partitions"):
                monkeypatch.setenv(f"PDS_KAFKA_{name.upper()}", str(getattr(kafka, name)))
        started = Started(shlex.split(line))
        stack.enter_context(started.process)
        stack.callback(started.process.kill)
        return started

    with ExitStack() as stack:
        yield start


@pytest.fixture
def feed_url(tmp_path):
    (tmp_path / "rss.xml").write_text(FEED)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/rss.xml"
        server.shutdown()


def serve(start, line, kafka=None):
    """The console's address, once it is ready."""
    server = start(f"{line} --port 0", kafka)
    url = server.until(lambda: re.search(r"http://127\.0\.0\.1:\d+", server.output))[0]
    server.until(lambda: httpx.get(f"{url}/health", timeout=PATIENCE).is_success)
    return url


def overview(url):
    return httpx.get(f"{url}/api/overview", timeout=PATIENCE).raise_for_status().json()


@examples("run")
def test_run_advises_and_stops_cleanly(line, start):
    kafka = session_broker().settings()
    worker = start(line, kafka)
    publish(kafka, STEPS)
    worker.until(lambda: len(published(kafka).get("default", ())) == len(STEPS))
    worker.process.terminate()
    worker.succeeds()


@examples("feed")
def test_feed_publishes_every_event(line, start, feed_url):
    kafka, line = session_broker().settings(), re.sub(r"https://\S+", feed_url, line)
    named = [word.replace(feed_url, "rss.xml") for word in shlex.split(line)]
    sources = [word for word in named if word == "haiyan" or Path(word).exists()]
    expected = Counter(event.type for event in read_events(sources, InputOptions()))
    topic, feeder = find_topics(kafka).actions, start(line, kafka)
    feeder.until(lambda: len(records(kafka, topic)) >= expected.total())
    if "--follow" in line:
        feeder.process.terminate()
    feeder.succeeds()
    assert Counter(json.loads(r.value)["type"] for r in records(kafka, topic)) == expected


@examples("subscribe")
def test_subscribe_prints_the_advice(line, start, site):
    subscriber = start(line, site)
    subscriber.until(lambda: "survey" in subscriber.output)


@examples("ask")
def test_ask_answers_from_the_live_team(line, start, site):
    asker = start(line, site)
    asker.succeeds()
    assert re.search("Guiuan.*water|water.*Guiuan", json.loads(asker.output)["text"])


@examples("act", "check", "model", "record", "rejects")
def test_the_other_clients_succeed(line, start, site):
    """`check` fails unless both Kafka and the language model are ready."""
    client = start(line, site)
    client.succeeds()
    assert site.bootstrap in client.output or not line.startswith("check")


@examples("serve")
def test_serve_shows_its_source(line, start, site):
    url = serve(start, line, site if "--bootstrap" in line else None)
    assert "<html" in httpx.get(url).text
    if "haiyan" in line:
        assert overview(url)["playback"]["length"] > 100
    elif "--bootstrap" in line:
        until(lambda: overview(url)["events"] == {"action": len(STEPS)}, "the daemon's events")
    else:
        httpx.post(f"{url}/api/files?name=log.csv", content=Path("log.csv").read_bytes())
        until(lambda: overview(url)["events"].get("action") == 36, "the posted log")


def test_curl_posts_a_report_and_asks_about_it(start):
    post, ask = script("curl").replace(CONSOLE, serve(start, "serve")).splitlines()
    assert json.loads(shell(post))["accepted"] == 1
    assert until(lambda: json.loads(shell(ask))["estimate"], "the answer") == 40


def test_kcat_sends_events_and_reads_the_advice(site):
    ours = BROKER.sub(site.bootstrap, script("kcat")).replace(" pds.", f" {site.prefix}.")
    send, _, receive = ours.rstrip().rpartition("\n")
    shell(send)
    await_idle(site)
    messages = [m for m in map(json.loads, shell(receive).splitlines()) if m["team"] == "north"]
    assert any(message["episode"] == "palo" for message in messages)
    assert any("12" in (message.get("headline") or "") for message in messages)
