"""How far each partition has been processed. Unlike a group's offsets, this never expires."""

from collections.abc import Collection

from kafka import TopicPartition
from msgspec import Struct

from pds_stream.errors import PdsError
from pds_stream.stream.archive import Archive
from pds_stream.stream.envelope import intact, seal
from pds_stream.stream.loss import report_loss
from pds_stream.stream.topics import Topics
from pds_stream.stream.transactions import Outgoing


class Checkpoint(Struct, frozen=True, omit_defaults=True):
    """All that records before `offset` caused is committed. `skipped` ones were rejected."""

    offset: int
    journal_partitions: int
    skipped: tuple[int, ...] = ()
    topic_id: str = ""

    def addressed(self, consumed: TopicPartition, topics: Topics) -> Outgoing:
        return Outgoing(topics.checkpoints.partition(0), _key(consumed), seal(self))


def read_checkpoints(
    archive: Archive,
    topics: Topics,
    partitions: Collection[TopicPartition],
    accept_loss: bool = False,
) -> dict[TopicPartition, Checkpoint]:
    """If the loss is accepted, a damaged one gives way to the last intact one, or to none."""
    keys = {_key(partition): partition for partition in partitions}
    store, found = topics.checkpoints.partition(0), {}
    for key, value in archive.latest(store, set(keys)).items():
        if (checkpoint := intact(value, Checkpoint)) is None:
            report_loss(f"the checkpoint of {key.decode()} is damaged", accept_loss)
            earlier = archive.latest(store, {key}, lambda r: bool(intact(r.value, Checkpoint)))
            if (checkpoint := intact(earlier.get(key), Checkpoint)) is None:
                continue
        found[keys[key]] = checkpoint
        if checkpoint.journal_partitions != topics.journal.size:
            raise PdsError(
                f"{topics.journal.name} had {checkpoint.journal_partitions} partitions and now has "
                f"{topics.journal.size}, which would part teams from their state."
            )
    return found


def _key(partition: TopicPartition) -> bytes:
    return f"{partition.topic}/{partition.partition}".encode()
