"""The topics of one deployment, and which partition holds a team."""

import time
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

from kafka import KafkaAdminClient, TopicPartition
from kafka.admin import ConfigResource
from kafka.errors import (
    KafkaConnectionError,
    TopicAlreadyExistsError,
    TopicAuthorizationFailedError,
    UnknownTopicOrPartitionError,
    for_code,
)
from kafka.partitioner.default import murmur2

from pds_stream.errors import PdsError
from pds_stream.settings.kafka import KafkaSettings
from pds_stream.stream.connection import Unreachable, explained, open_admin

_RETRY_SECONDS = 0.2
_HOUR_MS = 3_600_000
_DAY_MS = 24 * _HOUR_MS


@dataclass(frozen=True, slots=True)
class Topic:
    """A topic that is deleted and made again under the same name has another `id`."""

    name: str
    size: int
    id: str

    @property
    def partitions(self) -> list[TopicPartition]:
        return [self.partition(number) for number in range(self.size)]

    def partition(self, number: int) -> TopicPartition:
        return TopicPartition(self.name, number)

    def partition_of(self, team: str) -> TopicPartition:
        return self.partition(_hash(team) % self.size)


class Topics(NamedTuple):
    documents: Topic
    actions: Topic
    recommendations: Topic
    rejected: Topic
    journal: Topic
    snapshots: Topic
    checkpoints: Topic


def find_topics(kafka: KafkaSettings, create: bool = True) -> Topics:
    """The topics as the broker has them. Commands that only look back do not `create`."""
    topics = Topics(*_find(kafka, list(roles_of(kafka)), create))
    if topics.journal.size != topics.snapshots.size:
        raise PdsError(
            f"{topics.journal.name} has {topics.journal.size} partitions and "
            f"{topics.snapshots.name} has {topics.snapshots.size}; they must be equal. A team's "
            "place depends on that number: to change it, `record` and `feed` to a new prefix."
        )
    return topics


def find_topic(kafka: KafkaSettings, role: str, create: bool = True) -> Topic:
    """One topic, for a client whose login may have no right to the others."""
    [topic] = _find(kafka, [f"{kafka.prefix}.{role}"], create)
    return topic


def find_report_topics(kafka: KafkaSettings) -> list[Topic]:
    """Topics that belong to other programs. They are only ever read."""
    if ours := roles_of(kafka).keys() & kafka.report_topic_names:
        raise PdsError(f"kafka.report_topics names {min(ours)}, which is the daemon's own.")
    return _find(kafka, kafka.report_topic_names, create=False) if kafka.report_topics else []


def roles_of(kafka: KafkaSettings) -> dict[str, str]:
    """Each of the deployment's topics by name."""
    return {f"{kafka.prefix}.{role}": role for role in Topics._fields}


def missing_topics(admin: KafkaAdminClient, names: list[str]) -> list[str]:
    """Those that do not exist. Kafka will not say so of a topic that the login may not see."""
    codes = {topic["name"]: topic["error_code"] for topic in admin.describe_topics(names)}
    if hidden := [name for name in names if codes[name] == TopicAuthorizationFailedError.errno]:
        raise Unreachable(f"Kafka gives this login no right to the topics {', '.join(hidden)}.")
    return [name for name in names if codes[name] == UnknownTopicOrPartitionError.errno]


def create_topics(
    admin: KafkaAdminClient, kafka: KafkaSettings, needed: list[str], trial: bool = False
) -> None:
    """Ask for them all, so that one configuration sizes them. Only the `needed` ones must come."""
    plans = {name: _plan(role, kafka) for name, role in roles_of(kafka).items()}
    made = admin.create_topics(plans, validate_only=trial, raise_errors=False)
    for topic in sorted(made["topics"], key=itemgetter("name")):
        name, code = topic["name"], topic["error_code"]
        if name in needed and code not in (0, TopicAlreadyExistsError.errno):
            raise Unreachable(
                f"Kafka would not create {name} ({topic['error_message'] or for_code(code)()}). "
                f"These are missing: {', '.join(needed)}. docs/joining.md tells how to make them."
            )


def topic_faults(kafka: KafkaSettings) -> list[str]:
    """What is wrong with topics that someone else made or altered."""
    roles = roles_of(kafka)
    with explained(kafka), open_admin(kafka) as admin:
        asked = [ConfigResource("topic", name) for name in roles]
        found = admin.describe_configs(asked, config_filter="all")["topic"]
    faults = []
    for name, configs in found.items():
        if not configs:  # It is missing, or our login may not see its settings.
            continue
        policy = _plan(roles[name], kafka)["configs"]["cleanup.policy"]
        if configs["cleanup.policy"]["value"] != policy:
            faults.append(f"{name} needs cleanup.policy={policy}, or Kafka will drop live data")
        limit = int(configs["max.message.bytes"]["value"])
        if roles[name] == "journal" and limit < kafka.max_message_bytes:
            faults.append(f"{name} takes only {limit} bytes: set kafka.max_message_bytes to that")
    return faults


def _find(kafka: KafkaSettings, names: list[str], create: bool) -> list[Topic]:
    deadline = time.monotonic() + kafka.timeout_seconds
    with explained(kafka):
        while True:
            try:
                with open_admin(kafka) as admin:
                    return _described(admin, kafka, names, create)
            except KafkaConnectionError:
                # A broker that has just died is still listed, and the admin client asks only one.
                if time.monotonic() > deadline:
                    raise
                time.sleep(_RETRY_SECONDS)


def _described(
    admin: KafkaAdminClient, kafka: KafkaSettings, names: list[str], create: bool
) -> list[Topic]:
    if (missing := missing_topics(admin, names)) and create:
        create_topics(admin, kafka, missing)
    elif missing:
        remedy = "--prefix, or start `pds-stream run`, which creates it"
        raise PdsError(
            f"Kafka at {kafka.bootstrap} has no topic {missing[0]}. "
            f"Check {remedy if missing[0] in roles_of(kafka) else 'kafka.report_topics'}."
        )
    admin.wait_for_topics(names, kafka.timeout_seconds * 1000)
    found = {
        t["name"]: Topic(t["name"], len(t["partitions"]), str(t.get("topic_id") or ""))
        for t in admin.describe_topics(names)
    }
    return [found[name] for name in names]


def _plan(role: str, kafka: KafkaSettings) -> dict[str, Any]:
    configs: dict[str, object] = {"max.message.bytes": kafka.max_message_bytes}
    if role in ("snapshots", "checkpoints"):
        # These bound how long a replaced snapshot, and so an erased commander, stays on disk.
        configs |= {"cleanup.policy": "compact", "max.compaction.lag.ms": _HOUR_MS}
    else:
        retention = round(kafka.retention_days * _DAY_MS)
        configs |= {"cleanup.policy": "delete", "retention.ms": retention, "segment.ms": _DAY_MS}
    if role in ("journal", "snapshots"):
        configs["compression.type"] = "lz4"
    sizes = {"actions": kafka.action_partitions, "rejected": 1, "checkpoints": 1}
    return {
        "num_partitions": sizes.get(role, kafka.partitions),
        "replication_factor": kafka.replicas or -1,
        "configs": {name: str(value) for name, value in configs.items()},
    }


@lru_cache(maxsize=10_000)
def _hash(team: str) -> int:
    """As Kafka's Java client hashes a key."""
    return int(murmur2(team.encode())) & 0x7FFFFFFF
