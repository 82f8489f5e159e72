"""Whether a worker could run on this cluster with this login. Asking creates no topic."""

from collections.abc import Iterator

from kafka import KafkaAdminClient, TopicPartition
from kafka.errors import AuthorizationError, KafkaError, KafkaTimeoutError

from pds_stream.settings.kafka import KafkaSettings
from pds_stream.stream.connection import explained, open_admin
from pds_stream.stream.topics import (
    create_topics,
    find_report_topics,
    find_topics,
    missing_topics,
    roles_of,
    topic_faults,
)
from pds_stream.stream.transactions import Writer

_UNNEEDED = {
    "documents": "WRITE",
    "actions": "WRITE",
    "recommendations": "READ",
    "rejected": "READ",
}


def worker_faults(kafka: KafkaSettings) -> list[str]:
    """What a worker would meet. A fault that stops the search is raised."""
    with explained(kafka), open_admin(kafka) as admin:
        if missing := missing_topics(admin, list(roles_of(kafka))):
            create_topics(admin, kafka, missing, trial=True)
        else:
            find_topics(kafka, create=False)
        find_report_topics(kafka)
        rights = [*_topic_rights(admin, kafka), *_group_rights(admin, kafka)]
    return [*topic_faults(kafka), *rights, *_transaction_faults(kafka)]


def _topic_rights(admin: KafkaAdminClient, kafka: KafkaSettings) -> Iterator[str]:
    needs = {name: {"READ"} for name in kafka.report_topic_names} | {
        name: {"READ", "WRITE", "DESCRIBE_CONFIGS"} - {_UNNEEDED.get(role)}
        for name, role in roles_of(kafka).items()
    }
    for topic in sorted(admin.describe_topics(list(needs)), key=lambda topic: topic["name"]):
        # A missing topic has no rights to tell of, and not every broker tells them.
        granted = not topic["error_code"] and topic.get("authorized_operations")
        if granted and (lacking := needs[topic["name"]] - set(granted)):
            yield f"this login lacks {' and '.join(sorted(lacking))} on the topic {topic['name']}"


def _group_rights(admin: KafkaAdminClient, kafka: KafkaSettings) -> Iterator[str]:
    for stage in ("reading", "learning"):
        try:
            admin.describe_groups([group := f"{kafka.prefix}.{stage}"])
        except AuthorizationError:
            yield f"this login lacks READ on the group {group}"
        except KafkaError:
            continue  # A cluster has no coordinator until its first group has formed.


def _transaction_faults(kafka: KafkaSettings) -> Iterator[str]:
    try:
        Writer(kafka, TopicPartition("check", 0)).close()
    except AuthorizationError:
        yield f"this login lacks WRITE on transactional ids that start with {kafka.prefix}."
    except KafkaTimeoutError:
        yield (
            "Kafka starts no transaction: has it as many brokers as its "
            "transaction.state.log.replication.factor?"
        )
    except KafkaError as error:
        yield f"Kafka starts no transaction: {error}"
