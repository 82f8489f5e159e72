"""One worker's hold on one partition, and what a stage does with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from kafka import TopicPartition

from pds_stream.records.messages import Message
from pds_stream.stream.archive import Archive
from pds_stream.stream.checkpoints import Checkpoint
from pds_stream.stream.record import Record
from pds_stream.stream.topics import Topic, Topics
from pds_stream.stream.transactions import Outgoing, Writer


@dataclass(slots=True)
class Lease:
    """`position` is the next offset to read. It trails the checkpoint while state is rebuilt."""

    partition: TopicPartition
    topics: Topics
    writer: Writer
    checkpoint: Checkpoint
    position: int
    committed_at: float = 0


@dataclass(slots=True)
class Output:
    """What a batch caused. `skipped` are journal offsets that no replay may apply."""

    messages: list[Message]
    entries: Sequence[Outgoing] = ()
    skipped: tuple[int, ...] = ()


class Work(Protocol):
    name: str

    def inputs(self, topics: Topics) -> list[Topic]: ...

    def start(self) -> None:
        """Start the child processes, unless they run, and wait for them."""

    def close(self) -> None:
        """End the child processes."""

    def take(self, lease: Lease, archive: Archive) -> int:
        """Load the partition's state, and give the offset from which to read."""

    def release(self, lease: Lease) -> None: ...

    def process(self, lease: Lease, records: Sequence[Record]) -> Output: ...

    def refuse(self, record: Record, reason: str) -> Output:
        """The output for a record that cannot be processed."""

    def tend(self, lease: Lease, stopping: bool) -> None:
        """Upkeep between batches."""
