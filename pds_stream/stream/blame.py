"""Finding the one record that keeps crashing a stage."""

from collections import Counter
from collections.abc import Iterator

from kafka import TopicPartition

from pds_stream.stream.record import Record

STRIKES = 3


class Blame:
    """A stretch that crashed is taken a record at a time, and only a lone record earns a strike."""

    def __init__(self) -> None:
        self._suspect_until: Counter[TopicPartition] = Counter()
        self._causes: dict[tuple[TopicPartition, int], list[str]] = {}

    def batches(
        self, partition: TopicPartition, records: list[Record], end: int
    ) -> Iterator[tuple[list[Record], int]]:
        """Each batch, and the offset that follows it."""
        suspects = [r for r in records if r.offset < self._suspect_until[partition]]
        for record in suspects:
            yield [record], record.offset + 1
        yield records[len(suspects) :], end

    def suspect(self, partition: TopicPartition, end: int) -> None:
        self._suspect_until[partition] = max(end, self._suspect_until[partition])

    def strike(self, partition: TopicPartition, record: Record, cause: str) -> None:
        self._causes.setdefault((partition, record.offset), []).append(cause)

    def verdict(self, partition: TopicPartition, record: Record) -> str | None:
        """Why the record is to be rejected, once it has had all its tries."""
        causes = self._causes.get((partition, record.offset), [])
        out = len(causes) >= STRIKES
        return f"processing it failed {STRIKES} times: {causes[-1]}" if out else None

    def forget(self, partition: TopicPartition, record: Record) -> None:
        self._causes.pop((partition, record.offset), None)
