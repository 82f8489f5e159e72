"""No container engine is needed: the files are checked as text, and their commands are run."""

import configparser
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

import pytest
import yaml

from deploy.broker import launch
from pds_stream.stream.publisher import publish
from tests.broker import PATIENCE, ROOT, Broker, until
from tests.stream.helpers import decisions, published, replayed

DEPLOY = ROOT / "deploy"
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
VARIABLES, DEPLOYMENT, _ = yaml.safe_load_all((DEPLOY / "kubernetes.yml").read_text())
POD = DEPLOYMENT["spec"]["template"]["spec"]
DOCKERFILE = (DEPLOY / "Dockerfile").read_text()


def answers(port, path):
    try:
        return build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}{path}").status == 200
    except URLError, ConnectionError:
        return False


def localised(text, ports):
    """The text with loopback for each host, and our own ports and folder for the container's."""
    text = re.sub(r"0\.0\.0\.0|localhost|kafka(?=:\d)", "127.0.0.1", text)
    return re.sub(r"\b\d{4,5}\b|^/data", lambda own: str(ports.get(own[0], own[0])), text)


@contextmanager
def running(arguments, ports, variables=()):
    command = [sys.executable, "-m", "pds_stream", *(localised(word, ports) for word in arguments)]
    with subprocess.Popen(command, cwd=ROOT, env=os.environ | dict(variables)) as process:
        try:
            yield lambda port, path: until(
                lambda: process.poll() is not None or answers(ports[port], path)
            )
            assert process.poll() is None
            process.terminate()
            process.wait(PATIENCE)
        finally:
            process.kill()


def serves(kafka, wait):
    wait("9464", "/metrics")
    publish(kafka, events := decisions(4))
    until(lambda: published(kafka) == replayed(events), "the messages", pause=1)
    wait("9464", "/health")


@pytest.mark.usefixtures("broker")  # For its skip: this test starts a broker of its own.
def test_the_compose_services_work_together(tmp_path):
    ports = {port: launch.free_port() for port in ("9092", "19092", "9093", "9464", "8080")}
    properties = {
        name.removeprefix("KAFKA_").lower().replace("_", "."): localised(value, ports)
        for name, value in COMPOSE["kafka"]["environment"].items()
    }
    assert COMPOSE["kafka"]["volumes"] == [f"kafka:{properties['log.dirs']}"]
    with Broker(properties=properties, port=ports["9092"]) as composed:
        kafka = composed.settings(prefix="pds")
        with running(COMPOSE["daemon"]["command"], ports) as wait:
            serves(kafka, wait)
        with running(COMPOSE["console"]["command"], ports | {"/data": tmp_path}) as wait:
            wait("8080", "/health")


def test_the_kubernetes_command_and_environment_work(kafka):
    [container] = POD["containers"]
    ports = {"9464": launch.free_port(), "9092": kafka.bootstrap.rpartition(":")[2]}
    variables = {name: localised(value, ports) for name, value in VARIABLES["data"].items()}
    with running(container["args"], ports, variables | {"PDS_KAFKA_PREFIX": kafka.prefix}) as wait:
        serves(kafka, wait)
        wait(
            str(container["ports"][0]["containerPort"]),
            container["livenessProbe"]["httpGet"]["path"],
        )


def test_the_systemd_unit_is_valid_and_its_command_works(kafka, tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd-analyze is not installed")
    text = (DEPLOY / "pds-stream.service").read_text()
    unit = configparser.ConfigParser(interpolation=None)
    unit.read_string(text)
    program, *arguments = shlex.split(unit["Service"]["ExecStart"])
    (copy := tmp_path / "pds-stream.service").write_text(text.replace(program, sys.executable))
    verdict = subprocess.run(["systemd-analyze", "verify", copy], capture_output=True, text=True)
    assert (verdict.returncode, "pds-stream.service" in verdict.stderr) == (0, False), (
        verdict.stderr
    )
    variables = {"PDS_KAFKA_BOOTSTRAP": kafka.bootstrap, "PDS_KAFKA_PREFIX": kafka.prefix}
    with running(arguments, {"9464": launch.free_port()}, variables) as wait:
        serves(kafka, wait)


def test_the_files_agree_with_each_other():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert POD["containers"][0]["image"] == f"pds-stream:{version}"
    assert re.findall(r"^USER (\d+)", DOCKERFILE, re.M) == [
        str(POD["securityContext"]["runAsUser"])
    ]
    allowed = (DEPLOY / "Dockerfile.dockerignore").read_text().split()
    for line in re.findall(r"^COPY (?!--from)(.*)", DOCKERFILE, re.M):
        for source in line.split()[:-1]:
            assert (ROOT / source).exists()
            assert f"!{source}" in allowed
    assert f"<version>{COMPOSE['kafka']['image'].partition(':')[2]}<" in launch.POM.read_text()
    assert all(p.startswith("127.0.0.1:") for service in COMPOSE.values() for p in service["ports"])
