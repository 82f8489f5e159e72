"""A real Apache Kafka on free loopback ports, and real workers to run against it.

A test folder gets the fixtures with `from tests.broker import broker, kafka, workers` in its
conftest. One broker serves the whole session; each test has a prefix of its own.
"""

import atexit
import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from filelock import FileLock

from deploy.broker import launch
from pds_stream.errors import PdsError
from pds_stream.settings.kafka import KafkaSettings
from pds_stream.stream.connection import open_admin

ROOT = Path(__file__).parent.parent
PATIENCE = 300


def until(condition, what="a condition", seconds=PATIENCE, pause=0.2):
    """Wait for a true value, and return it."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {seconds} s for {what}")
        time.sleep(pause)
    return value


class Broker:
    """Plain text on `bootstrap`. With openssl, also SASL/SCRAM over TLS on `secure_bootstrap`."""

    def __init__(self, heap="384m", properties=None, port=None):
        self.folder = Path(tempfile.mkdtemp(prefix="pds-broker-"))
        port = port or launch.free_port()
        self.bootstrap = f"{launch.HOST}:{port}"
        self.secure_bootstrap = None
        overrides = {"log.cleaner.backoff.ms": 500, "auto.create.topics.enable": "true"}
        if shutil.which("openssl") and not properties:
            overrides |= self._secure_listener()
        properties = properties or launch.properties_for(port, overrides)
        with FileLock(Path(tempfile.gettempdir(), "pds-maven.lock")):  # Tests run side by side.
            launch.jars()
        self._command = launch.prepare(self.folder, properties, heap)
        self._process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        with (self.folder / "broker.log").open("a") as log:
            self._process = subprocess.Popen(self._command, stdout=log, stderr=log)
        try:
            until(self._answers, "the broker")
        except BaseException:
            self.stop()
            raise

    def stop(self, gently=False):
        self._process.terminate() if gently else self._process.kill()
        self._process.wait()

    def settings(self, **values):
        """Settings for a deployment that no other test shares."""
        ours = {"bootstrap": self.bootstrap, "prefix": f"t{uuid.uuid4().hex[:8]}", "partitions": 2}
        return KafkaSettings(**ours | values)

    def _answers(self):
        assert self._process.poll() is None, (self.folder / "broker.log").read_text()[-4000:]
        with suppress(PdsError), open_admin(self.settings(timeout_seconds=6)):
            return True

    def _secure_listener(self):
        key, self.certificate = self.folder / "key.pem", self.folder / "certificate.pem"
        request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=broker -addext"
        files = ["-keyout", key, "-out", self.certificate]
        names = f"subjectAltName=IP:{launch.HOST}"
        subprocess.run([*request.split(), names, *files], check=True, capture_output=True)
        store = self.folder / "store.pem"
        store.write_text(key.read_text() + self.certificate.read_text())
        self.secure_bootstrap = f"{launch.HOST}:{launch.free_port()}"
        login = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
        return {
            "listeners": f"PLAINTEXT://{self.bootstrap},SASL_SSL://{self.secure_bootstrap}",
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": store,
            "sasl.enabled.mechanisms": "SCRAM-SHA-512",
            "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": login,
        }


class Worker:
    """`pds-stream run` as a process. `variables` are PDS_ settings, such as DAEMON_PARSERS."""

    def __init__(self, kafka, *flags, program=("-m", "pds_stream"), **variables):
        self._log = tempfile.NamedTemporaryFile("r", suffix=".log")  # noqa: SIM115
        quick = {"DAEMON_PARSERS": 1, "DAEMON_SESSION_SECONDS": 6}
        given = {"KAFKA_PARTITIONS": kafka.partitions} | quick | variables
        environment = os.environ | {f"PDS_{name}": str(value) for name, value in given.items()}
        command = [sys.executable, *program, "run", *address(kafka), *map(str, flags)]
        with Path(self._log.name).open("a") as log:
            self.process = subprocess.Popen(command, cwd=ROOT, env=environment, stderr=log)

    @property
    def log(self):
        return Path(self._log.name).read_text()

    def lines(self, message):
        """The structured log's records with this message."""
        whole = [line for line in self.log.splitlines() if line[:1] + line[-1:] == "{}"]
        return [line for line in map(json.loads, whole) if line["message"] == message]

    def await_lines(self, message, count=1):
        def found():
            ended = self.process.poll() is not None
            lines = self.lines(message)
            assert len(lines) >= count or not ended, self.log
            return len(lines) >= count and lines

        return until(found, f"{message!r} in the log")

    def children(self):
        """The processes that parse and learn."""
        found = []
        with suppress(psutil.Error):
            for child in psutil.Process(self.process.pid).children():
                if "spawn_main" in " ".join(child.cmdline()):
                    found.append(child)
        return found

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE)

    def kill(self):
        self.process.kill()
        self.process.wait()


def address(kafka):
    return ["--bootstrap", kafka.bootstrap, "--prefix", kafka.prefix]


@functools.cache
def session_broker():
    if missing := launch.missing_tools():
        pytest.skip(f"a real Kafka needs Java 25 and Maven; not found: {', '.join(missing)}")
    broker = Broker().__enter__()
    atexit.register(broker.__exit__)
    return broker


@pytest.fixture
def broker():
    return session_broker()


@pytest.fixture
def kafka(broker):
    return broker.settings()


@pytest.fixture
def workers(kafka):
    """Starts a worker. All are killed afterwards, and their logs shown if the test failed."""
    started = []

    def start(*flags, kafka=kafka, **options):
        started.append(Worker(kafka, *flags, **options))
        return started[-1]

    yield start
    for worker in started:
        worker.kill()
        print(worker.log[-6000:])
