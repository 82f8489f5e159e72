"""Poison, stalls, absent brokers and logins."""

import threading
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from kafka import KafkaAdminClient
from kafka.admin import UserScramCredentialUpsertion
from kafka.errors import KafkaConnectionError
from msgspec.structs import replace

from benchmarks.chaos import FAULTS, run_chaos
from deploy.broker.launch import free_port
from pds_stream.errors import PdsError
from pds_stream.records.events import Document
from pds_stream.records.validation import validate
from pds_stream.settings.kafka import Secret
from pds_stream.stream.connection import open_admin
from pds_stream.stream.history import opening, read_timeline
from pds_stream.stream.publisher import publish
from pds_stream.stream.topics import find_topics, topic_faults
from tests.broker import address, until
from tests.stream.helpers import (
    SABOTEUR,
    await_idle,
    decisions,
    published,
    records,
    rejects,
    replayed,
    send_raw,
)

PASSWORD = "correct-horse-7"


def test_one_of_each_fault_loses_and_doubles_nothing(broker):
    verdict = run_chaos(broker, len(FAULTS), seed=1, reports=False)
    assert verdict.messages > 50
    assert verdict.problems == dict.fromkeys(verdict.problems, 0)


def test_events_that_keep_crashing_are_rejected_and_leave_no_trace(kafka, workers, cli):
    good = decisions(30, ["red"])
    poison = [
        replace(good[0], id="learning-dies", action="dirty"),
        Document(id="reading-raises", team="red", text="long " * 30_000),
    ]
    publish(kafka, [*good[:10], poison[0], *good[10:20], poison[1]])
    worker = workers(program=SABOTEUR)
    await_idle(kafka, worker)
    send_raw(kafka, find_topics(kafka).journal.partition_of("red"), b"someone else's bytes")
    publish(kafka, good[20:])
    await_idle(kafka, worker)

    reasons = {reject.cause: reject.reason for reject in rejects(kafka)}
    assert len(rejects(kafka)) == 3
    assert "died" in reasons["learning-dies"]
    assert "ZeroDivisionError" in reasons["reading-raises"]
    assert published(kafka) == replayed(good)
    assert list(read_timeline(kafka, "red")) == good
    assert len(opening(kafka).skipped) == 2

    worker.kill()
    assert "Sent again: 2." in cli("rejects", "--resend", *address(kafka)).stderr
    resent = {record.value for record in records(kafka, find_topics(kafka).actions)[-2:]}
    assert {validate(value).id for value in resent} == {"learning-dies", "reading-raises"}
    assert max(map(len, resent)) > 150_000  # The whole input, not the part that was quoted.


@pytest.mark.parametrize("lacking", ["disk", "memory"])
def test_a_machines_fault_stalls_health_but_rejects_nothing(kafka, workers, tmp_path, lacking):
    (full := tmp_path / "it is full").touch()
    events = decisions(6, ["red"])
    events[3] = replace(events[3], id=f"learning-lacks{lacking}", note=str(full))
    publish(kafka, events)
    port = free_port()
    worker = workers("--metrics-port", port, program=SABOTEUR, DAEMON_STALL_SECONDS=3)
    worker.await_lines("restarting a child process", 5)

    def health():
        try:
            return build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/health").read()
        except HTTPError as error:
            assert error.code == 503
            return error.read()

    until(lambda: f"no progress at {kafka.prefix}.journal".encode() in health(), "a stall")
    full.unlink()
    await_idle(kafka, worker)
    until(lambda: health() == b"ok\n", "health")
    assert not rejects(kafka)
    assert published(kafka) == replayed(events)


def test_an_absent_broker_is_named_and_retried(kafka, workers, cli):
    absent = replace(kafka, bootstrap=f"127.0.0.1:{free_port()}", timeout_seconds=1)
    worker = workers(kafka=absent, KAFKA_TIMEOUT_SECONDS=1)
    assert (
        f"cannot connect to Kafka at {absent.bootstrap}"
        in worker.await_lines("retrying", 3)[0]["cause"]
    )
    assert worker.stop() == 0
    threads = threading.active_count()
    with pytest.raises(PdsError, match="make broker"):
        publish(absent, [])
    until(lambda: threading.active_count() <= threads, "the client's thread to end", seconds=30)


def test_a_look_up_that_meets_a_dead_broker_asks_again(kafka, monkeypatch):
    describe, failures = KafkaAdminClient.describe_topics, [KafkaConnectionError()] * 2

    def unreliable(admin, topics):
        if failures:
            raise failures.pop()
        return describe(admin, topics)

    monkeypatch.setattr(KafkaAdminClient, "describe_topics", unreliable)
    publish(kafka, decisions(1))
    assert len(records(kafka, find_topics(kafka).actions)) == 1


def test_scram_over_tls_works_and_the_password_is_never_shown(broker, workers, cli):
    if not broker.secure_bootstrap:
        pytest.skip("openssl is not installed")
    with open_admin(broker.settings()) as admin:
        admin.alter_user_scram_credentials(
            [UserScramCredentialUpsertion("pds", "SCRAM-SHA-512", PASSWORD)]
        )
    login = {"security_protocol": "SASL_SSL", "ca_file": str(broker.certificate), "username": "pds"}
    kafka = broker.settings(bootstrap=broker.secure_bootstrap, password=Secret(PASSWORD), **login)
    variables = {f"KAFKA_{name.upper()}": value for name, value in login.items()}
    worker = workers(
        kafka=kafka,
        program=SABOTEUR,
        KAFKA_PASSWORD=PASSWORD,
        DAEMON_LOG_LEVEL="debug",
        **variables,
    )
    publish(kafka, events := decisions(10))
    await_idle(kafka, worker)
    assert published(kafka) == replayed(events)
    assert worker.stop() == 0
    assert PASSWORD not in worker.log

    with pytest.raises(PdsError, match="Authentication") as refusal:
        publish(replace(kafka, password=Secret("wrong-horse"), timeout_seconds=15), [])
    assert "wrong-horse" not in str(refusal.value)
    with pytest.raises(PdsError, match="certificate"):
        publish(replace(kafka, ca_file=None, timeout_seconds=15), [])


def test_topics_that_would_lose_state_are_refused(kafka, workers):
    with open_admin(kafka) as admin:
        admin.create_topics(
            {f"{kafka.prefix}.snapshots": {"num_partitions": 3}}, wait_for_metadata=True
        )
    assert "cleanup.policy=compact" in topic_faults(kafka)[0]
    with pytest.raises(PdsError, match="must be equal"):
        find_topics(kafka)

    other = replace(kafka, prefix=f"{kafka.prefix}b")
    with open_admin(other) as admin:
        admin.create_topics([f"{other.prefix}.checkpoints"], wait_for_metadata=True)
    worker = workers(kafka=other)
    assert until(worker.process.poll, "the worker to stop") == 1
    assert "checkpoints needs cleanup.policy=compact" in worker.log
