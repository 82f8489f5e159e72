"""Joining a cluster that others run: logins with few rights, and topics made beforehand."""

import json
import os
import re
import uuid

import pytest
from kafka.admin import (
    ACL,
    ACLOperation,
    ACLPermissionType,
    ACLResourcePatternType,
    ResourcePattern,
    ResourceType,
)
from msgspec.structs import replace

from deploy.broker import launch
from pds_stream.errors import PdsError
from pds_stream.records.events import Document
from pds_stream.settings.kafka import Secret
from pds_stream.stream.connection import open_admin
from pds_stream.stream.history import read_timeline
from pds_stream.stream.publisher import publish
from pds_stream.stream.readiness import worker_faults
from pds_stream.stream.topics import find_report_topics, find_topics
from tests.broker import ROOT, Broker, session_broker, until
from tests.stream.helpers import SABOTEUR, await_idle, published, rejects, send_raw

MANUAL = (ROOT / "docs" / "joining.md").read_text()
LOGIN = {"security_protocol": "SASL_PLAINTEXT", "sasl_mechanism": "PLAIN"}
KINDS = {
    "topic": ResourceType.TOPIC,
    "group": ResourceType.GROUP,
    "transactional id": ResourceType.TRANSACTIONAL_ID,
}


@pytest.fixture(scope="module")
def broker():
    """Its plain port may do anything. Its other takes logins, which have only what is granted."""
    if launch.missing_tools():
        session_broker()  # For its skip.
    port, guarded = launch.free_port(), f"{launch.HOST}:{launch.free_port()}"
    module = "org.apache.kafka.common.security.plain.PlainLoginModule required"
    users = 'user_worker="pw" user_producer="pw" user_subscriber="pw"'
    protocols = "PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT"
    overrides = {
        "listeners": f"PLAINTEXT://{launch.HOST}:{port},SASL_PLAINTEXT://{guarded}",
        "listener.security.protocol.map": protocols,
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.sasl_plaintext.plain.sasl.jaas.config": f"{module} {users};",
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS",
    }
    with Broker(properties=launch.properties_for(port, overrides), port=port) as started:
        started.secure_bootstrap = guarded
        yield started


def login(broker, kafka, user):
    ours = {"bootstrap": broker.secure_bootstrap, "username": user, "password": Secret("pw")}
    return replace(kafka, **LOGIN, **ours)


def variables(broker, kafka, user):
    ours = {"bootstrap": broker.secure_bootstrap, "username": user, "password": "pw"}
    given = LOGIN | ours | {"prefix": kafka.prefix, "report_topics": kafka.report_topics}
    return {f"KAFKA_{name.upper()}": value for name, value in given.items()}


def grant(kafka, user, kinds=tuple(KINDS)):
    """Give a login what the manual's table says that it needs."""
    rows = re.findall(rf"^\| {user} \| ({'|'.join(kinds)}) ([^|]*)\| ([^|]*)\|", MANUAL, re.M)
    prefixed, allow = ACLResourcePatternType.PREFIXED, ACLPermissionType.ALLOW
    acls = [
        ACL(
            f"User:{user}",
            "*",
            ACLOperation[right],
            allow,
            ResourcePattern(KINDS[kind], name, prefixed),
        )
        for kind, names, rights in rows
        for name in named(kafka, names)
        for right in re.findall(r"\b[A-Z_]{4,}\b", rights)
    ]
    with open_admin(kafka) as admin:
        assert len(admin.create_acls(acls)["succeeded"]) == len(acls) > 0


def named(kafka, cell):
    if "report_topics" in cell:
        return kafka.report_topic_names
    return [f"{kafka.prefix}.{role}" for role in re.findall(r"`pds\.(\w*)`", cell)]


def make_by_hand(kafka, *others):
    """The manual's topics, with the broker's own limit on a record's size."""
    rows = re.findall(r"^\| (`pds\.[^|]*)\| (\d+)[^|]*\| `(\w+)`", MANUAL, re.M)
    plans = {name: {"num_partitions": 2} for name in others} | {
        name: {"num_partitions": min(2, int(size)), "configs": {"cleanup.policy": policy}}
        for names, size, policy in rows
        for name in named(kafka, names)
    }
    with open_admin(kafka) as admin:
        admin.create_topics(plans, wait_for_metadata=True)


def test_check_names_each_thing_that_a_worker_would_lack(broker, kafka):
    worker = login(broker, kafka, "worker")
    with pytest.raises(PdsError, match=f"no right to the topics {kafka.prefix}.documents"):
        worker_faults(worker)
    grant(kafka, "worker", ["topic"])
    with pytest.raises(PdsError, match="would not create"):
        worker_faults(worker)
    make_by_hand(kafka)
    size, *groups, transactions = worker_faults(worker)
    assert ["READ on the group" in fault for fault in groups] == [True, True]
    assert "WRITE on transactional ids" in transactions
    grant(kafka, "worker", ["group", "transactional id"])
    limit = int(re.search(r"takes only (\d+) bytes", size)[1])
    until(lambda: not worker_faults(replace(worker, max_message_bytes=limit)), "the rights")

    grant(kafka, "producer")
    with pytest.raises(PdsError, match=r"max\.message\.bytes"):
        publish(login(broker, kafka, "producer"), [Document(text="long " * 300_000)])
    with pytest.raises(PdsError, match="Does that port speak PLAINTEXT"):
        publish(replace(kafka, bootstrap=broker.secure_bootstrap, timeout_seconds=9), [])


def test_checking_an_empty_cluster_creates_nothing(kafka):
    assert worker_faults(kafka) == []
    with pytest.raises(PdsError, match="has no topic"):
        find_topics(kafka, create=False)
    with pytest.raises(PdsError, match=r"Check kafka\.report_topics"):
        worker_faults(replace(kafka, report_topics="misspelt"))
    with pytest.raises(PdsError, match="daemon's own"):
        worker_faults(replace(kafka, report_topics=f"{kafka.prefix}.rejected"))


def test_the_manuals_rights_suffice_and_a_topic_of_ones_own_is_read(broker, kafka, workers, cli):
    kafka = replace(kafka, report_topics=f"newsroom.{uuid.uuid4().hex}")
    make_by_hand(kafka, kafka.report_topics)
    for user in ("worker", "producer", "subscriber"):
        grant(kafka, user)

    def run(user, *arguments):
        given = {f"PDS_{name}": value for name, value in variables(broker, kafka, user).items()}
        result = cli(*arguments, env=os.environ | given)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def report(text, **fields):
        return json.dumps({"text": text, "source": "Police", "desk": 7} | fields).encode()

    registry = b"\0\0\0\0\x07"
    values = [
        report("Floods killed 12 people in Palo."),
        registry + report("5 people died in Ormoc."),
        registry + b"\x18Avro's bytes",
        None,
        report("9 people died in Basey.", team="defualt"),
    ]
    [own] = find_report_topics(kafka)
    send_raw(kafka, own.partition(1), *values, key=b"story")
    worker = workers(
        kafka=login(broker, kafka, "worker"),
        program=SABOTEUR,
        KAFKA_MAX_MESSAGE_BYTES=1_000_000,
        DAEMON_TEAMS="default, north",
        **variables(broker, kafka, "worker"),
    )
    worker.await_lines("rejected", 3)
    run("producer", "act", "survey", "-c", "ops", "-e", "palo", "--wait", 0)
    await_idle(kafka, worker)

    *reports, action = read_timeline(kafka, "default")
    assert [each.text[-6:] for each in reports] == [" Palo.", "Ormoc."]
    assert action.action == "survey"
    reasons = " ".join(reject.reason for reject in rejects(kafka))
    assert re.search("Avro.*no value.*'defualt'", reasons)
    count = len(published(kafka)["default"])
    heard = run("subscriber", "subscribe", "--json", "--from-beginning", "--count", count)
    assert heard.encode().splitlines() == published(kafka)["default"]
    assert not worker.lines("retrying")
