"""The topics of one deployment, and which partition holds a team."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from kafka import TopicPartition
from kafka.errors import TopicAlreadyExistsError, for_code
from kafka.partitioner.default import murmur2

from pds_stream.errors import PdsError
from pds_stream.settings.kafka import KafkaSettings
from pds_stream.stream.connection import explained, open_admin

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
    plans = {f"{kafka.prefix}.{role}": _plan(role, kafka) for role in Topics._fields}
    with explained(kafka), open_admin(kafka) as admin:
        if missing := sorted(plans.keys() - set(admin.list_topics())):
            if not create:
                raise PdsError(
                    f"Kafka at {kafka.bootstrap} has no topic {missing[0]}. "
                    "Check --prefix, or start `pds-stream run`, which creates it."
                )
            made = admin.create_topics({name: plans[name] for name in missing}, raise_errors=False)
            for topic in made["topics"]:
                if topic["error_code"] not in (0, TopicAlreadyExistsError.errno):
                    raise for_code(topic["error_code"])(topic["name"], topic["error_message"])
        admin.wait_for_topics(plans, kafka.timeout_seconds * 1000)
        found = {
            t["name"]: Topic(t["name"], len(t["partitions"]), str(t.get("topic_id") or ""))
            for t in admin.describe_topics(list(plans))
        }
    topics = Topics(*(found[name] for name in plans))
    if topics.journal.size != topics.snapshots.size:
        raise PdsError(
            f"{topics.journal.name} has {topics.journal.size} partitions and "
            f"{topics.snapshots.name} has {topics.snapshots.size}; they must be equal. A team's "
            "place depends on that number: to change it, `record` and `feed` to a new prefix."
        )
    return topics


def topic_faults(kafka: KafkaSettings) -> list[str]:
    """What is wrong with topics that someone else made or altered."""
    from kafka.admin import ConfigResource

    with explained(kafka), open_admin(kafka) as admin:
        present = set(admin.list_topics())
        roles = {n: role for role in Topics._fields if (n := f"{kafka.prefix}.{role}") in present}
        asked = [ConfigResource("topic", name) for name in roles]
        found = admin.describe_configs(asked, config_filter="all")["topic"] if asked else {}
    faults = []
    for name, configs in found.items():
        if not configs:  # Our login may not be allowed to see them.
            continue
        policy = _plan(roles[name], kafka)["configs"]["cleanup.policy"]
        if configs["cleanup.policy"]["value"] != policy:
            faults.append(f"{name} needs cleanup.policy={policy}, or Kafka will drop live data")
        limit = int(configs["max.message.bytes"]["value"])
        if roles[name] == "journal" and limit < kafka.max_message_bytes:
            faults.append(f"{name} takes only {limit} bytes: set kafka.max_message_bytes to that")
    return faults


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
