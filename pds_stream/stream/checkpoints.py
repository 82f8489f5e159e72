"""How far each partition has been processed. Unlike a group's offsets, this never expires."""

from collections.abc import Collection

from kafka import TopicPartition
from msgspec import Struct

from pds_stream.errors import Damaged, PdsError
from pds_stream.stream.archive import Archive
from pds_stream.stream.envelope import seal, unseal
from pds_stream.stream.topics import Topics
from pds_stream.stream.transactions import Outgoing


class DataLost(PdsError):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"data was lost: {what}. To go on without what is missing, run once with --accept-loss."
        )


class Checkpoint(Struct, frozen=True, omit_defaults=True):
    """All that records before `offset` caused is committed. `skipped` ones were rejected."""

    offset: int
    journal_partitions: int
    skipped: tuple[int, ...] = ()
    topic_id: str = ""

    def addressed(self, consumed: TopicPartition, topics: Topics) -> Outgoing:
        return Outgoing(topics.checkpoints.partition(0), _key(consumed), seal(self))


def read_checkpoints(
    archive: Archive, topics: Topics, partitions: Collection[TopicPartition]
) -> dict[TopicPartition, Checkpoint]:
    keys = {_key(partition): partition for partition in partitions}
    found = {}
    for key, value in archive.latest(topics.checkpoints.partition(0), set(keys)).items():
        try:
            checkpoint = found[keys[key]] = unseal(value, Checkpoint)
        except Damaged as error:
            raise Damaged(f"{topics.checkpoints.name}, key {key.decode()}: {error}") from None
        if checkpoint.journal_partitions != topics.journal.size:
            raise PdsError(
                f"{topics.journal.name} had {checkpoint.journal_partitions} partitions and now has "
                f"{topics.journal.size}, which would part teams from their state."
            )
    return found


def _key(partition: TopicPartition) -> bytes:
    return f"{partition.topic}/{partition.partition}".encode()
