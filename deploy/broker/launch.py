"""Run a real single-node Apache Kafka on loopback, from its Maven artifacts.

python deploy/broker/launch.py [--port 9092] [--data FOLDER]
"""

import argparse
import base64
import hashlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

POM = Path(__file__).with_name("pom.xml")
HOST = "127.0.0.1"


def missing_tools() -> list[str]:
    return [tool for tool in ("java", "mvn") if not shutil.which(tool)]


def free_port() -> int:
    with socket.create_server((HOST, 0)) as server:
        return server.getsockname()[1]


def jars() -> Path:
    """The broker's jars, fetched once into the user's cache."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pds-stream"
    folder = cache / f"broker-{hashlib.sha256(POM.read_bytes()).hexdigest()[:12]}"
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        print("Fetching Apache Kafka with Maven (once)...", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=cache) as work:
            goal = ["dependency:copy-dependencies", f"-DoutputDirectory={work}/jars"]
            subprocess.run(["mvn", "-B", "-q", "-f", shutil.copy(POM, work), *goal], check=True)
            if not folder.exists():
                Path(work, "jars").rename(folder)
    return folder


def properties_for(port: int, overrides: dict[str, object] | None = None) -> dict[str, object]:
    controller = f"{HOST}:{free_port()}"
    protocols = "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL"
    properties = {
        "process.roles": "broker,controller",
        "node.id": 1,
        "listeners": f"PLAINTEXT://{HOST}:{port}",
        "controller.listener.names": "CONTROLLER",
        "listener.security.protocol.map": f"{protocols},CONTROLLER:PLAINTEXT",
        "controller.quorum.voters": f"1@{controller}",
        "auto.create.topics.enable": "false",
        "offsets.topic.replication.factor": 1,
        "offsets.topic.num.partitions": 2,
        "transaction.state.log.replication.factor": 1,
        "transaction.state.log.min.isr": 1,
        "transaction.state.log.num.partitions": 2,
        "share.coordinator.state.topic.replication.factor": 1,
        "group.initial.rebalance.delay.ms": 0,
        "group.min.session.timeout.ms": 1000,
        "log.cleaner.dedupe.buffer.size": 16_000_000,
    } | (overrides or {})
    properties["listeners"] = f"{properties['listeners']},CONTROLLER://{controller}"
    return properties


def prepare(folder: Path, properties: dict[str, object], heap: str = "1g") -> list[str]:
    """Write the configuration, format the storage if it is new, and give the broker's command."""
    properties = properties | {"log.dirs": (folder / "logs").absolute().as_posix()}
    file = folder / "server.properties"
    folder.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(f"{name}={value}\n" for name, value in properties.items()))
    # The quick compiler alone halves the start-up, and is ample for one machine's load.
    java = ["java", f"-Xmx{heap}", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
    java += ["-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", f"{jars()}/*"]
    java += ["-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info"]
    if not (folder / "logs" / "meta.properties").exists():
        cluster = base64.urlsafe_b64encode(b"\0" + uuid.uuid4().bytes[1:]).decode().rstrip("=")
        formatting = ["kafka.tools.StorageTool", "format", "-t", cluster, "-c", str(file)]
        subprocess.run([*java, *formatting], check=True, stdout=subprocess.DEVNULL)
    return [*java, "kafka.Kafka", str(file)]


def main() -> int | str:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--port", type=int, default=9092)
    parser.add_argument("--data", type=Path, help="keep the topics here; by default they are lost")
    arguments = parser.parse_args()
    if missing := missing_tools():
        return f"The broker needs Java 25 and Maven. Not found: {', '.join(missing)}."
    try:
        socket.create_server((HOST, arguments.port)).close()
    except OSError as error:
        return f"Cannot listen on {HOST}:{arguments.port}: {error.strerror}."
    with tempfile.TemporaryDirectory(prefix="pds-broker-") as scratch:
        try:
            command = prepare(arguments.data or Path(scratch), properties_for(arguments.port))
        except subprocess.CalledProcessError as error:
            return f"{error.cmd[0]} failed; its message is above."
        print(f"Starting Apache Kafka on {HOST}:{arguments.port}. Ctrl-C stops it.", flush=True)
        broker = subprocess.Popen(command)
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: broker.terminate())
        status = broker.wait()
    return 0 if status in (128 + signal.SIGINT, 128 + signal.SIGTERM) else status


if __name__ == "__main__":
    sys.exit(main())
