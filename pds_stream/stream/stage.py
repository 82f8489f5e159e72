"""The exactly-once loop that both stages run.

Kafka's group decides who should have a partition; fencing decides who can write for it. A new
owner first fences the partition's transactional id and only then reads its checkpoint, and each
batch's output is committed with the next checkpoint. So a former owner can add nothing, whatever
it believes about the group. After any error from Kafka, all is dropped and taken over afresh.
"""

import logging
import threading
import time
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress

from kafka import ConsumerRebalanceListener, KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka.coordinator.assignors.sticky.sticky_assignor import StickyPartitionAssignor
from kafka.errors import KafkaError
from kafka.structs import MemberState
from msgspec.structs import replace

from pds_stream.errors import PdsError
from pds_stream.records.messages import Rejected
from pds_stream.settings.configuration import Configuration
from pds_stream.stream import metrics
from pds_stream.stream.archive import Archive
from pds_stream.stream.blame import Blame
from pds_stream.stream.checkpoints import Checkpoint, read_checkpoints
from pds_stream.stream.child import Crashed
from pds_stream.stream.connection import Unreachable, open_consumer
from pds_stream.stream.lease import Lease, Output, Work
from pds_stream.stream.loss import report_loss, surviving
from pds_stream.stream.record import Record, origin_of
from pds_stream.stream.topics import Topic, Topics, find_topics, topic_faults
from pds_stream.stream.transactions import Writer, addressed

_POLL_MS = 500
_REPORT_SECONDS = 2
_RETRY_SECONDS = 1
# Checkpoints are sought from their topic's end, so an idle partition's is written again this often.
_REFRESH_SECONDS = 30

log = logging.getLogger(__name__)


class _Rebalances(ConsumerRebalanceListener):  # type: ignore[misc]
    """Runs on the client's network thread, so nothing here may block."""

    def __init__(self, consumer: KafkaConsumer) -> None:
        self._consumer = consumer
        self.assigned = self.lost = False

    def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        for partition in assigned:
            self._consumer.pause(partition)
            self._consumer.seek(partition, 0)  # Keeps the client from looking for group offsets.
        self.assigned = True

    def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        """Leases outlive a rebalance, as most partitions come straight back."""

    def on_partitions_lost(self, lost: Collection[TopicPartition]) -> None:
        self.lost = True


class Stage:
    """`committed` and `last_turn` are there for the health check, which runs on another thread."""

    def __init__(
        self, work: Work, config: Configuration, stop: threading.Event, accept_loss: bool
    ) -> None:
        self.name = work.name
        self.committed: dict[TopicPartition, int] = {}
        self.last_turn = time.monotonic()
        self._work, self._config, self._stop = work, config, stop
        self._accept_loss = accept_loss
        self._inputs: dict[str, Topic] = {}
        self._leases: dict[TopicPartition, Lease] = {}
        self._blame = Blame()

    def run(self) -> None:
        try:
            while not self._stop.is_set():
                try:
                    self._session()
                except (KafkaError, Unreachable) as error:
                    metrics.RESTARTS.labels(self.name, "kafka").inc()
                    log.warning("retrying", extra={"stage": self.name, "cause": str(error)})
                except Crashed as crash:
                    self._note(crash)
                except PdsError:
                    raise
                except Exception:  # Not all of kafka-python's failures are KafkaErrors.
                    metrics.RESTARTS.labels(self.name, "kafka").inc()
                    log.exception("retrying", extra={"stage": self.name})
                    self._work.close()
                self._stop.wait(_RETRY_SECONDS)
        finally:
            self._work.close()

    def _session(self) -> None:
        """One membership of the group."""
        kafka, daemon = self._config.kafka, self._config.daemon
        topics = find_topics(kafka)
        if faults := topic_faults(kafka):
            raise PdsError("\n".join(faults))
        self._inputs = {topic.name: topic for topic in self._work.inputs(topics)}
        self._work.start()
        with ExitStack() as stack:
            archive = stack.enter_context(Archive(kafka))
            consumer = open_consumer(
                kafka,
                group_id=f"{kafka.prefix}.{self.name}",
                partition_assignment_strategy=[StickyPartitionAssignor],
                session_timeout_ms=round(daemon.session_seconds * 1000),
                heartbeat_interval_ms=round(min(daemon.session_seconds / 4, 1) * 1000),
                # Heartbeats go on while a child works; this is only for a wedged loop.
                max_poll_interval_ms=round(12 * max(daemon.work_seconds, 300) * 1000),
                max_poll_records=daemon.batch_events,
                metadata_max_age_ms=30_000,
            )
            stack.callback(_leave, consumer)
            stack.callback(lambda: self._release(set(self._leases)))
            rebalances = _Rebalances(consumer)
            consumer.subscribe(list(self._inputs), listener=rebalances)
            self._follow(consumer, rebalances, archive, topics)
            for lease in self._leases.values():
                self._work.tend(lease, stopping=True)
            self._report(consumer)

    def _follow(
        self, consumer: KafkaConsumer, rebalances: _Rebalances, archive: Archive, topics: Topics
    ) -> None:
        reported = time.monotonic()
        while not self._stop.is_set():
            fetched = consumer.poll(_POLL_MS)
            if consumer.group_metadata().state != MemberState.STABLE:
                # A join that ends between two polls is thrown away, so do nothing but poll.
                rebalances.assigned = True
                continue
            try:
                if rebalances.assigned:
                    if rebalances.lost:
                        self._release(set(self._leases))
                    rebalances.assigned = rebalances.lost = False
                    self._settle(consumer, archive, topics)
                else:
                    self._turn(consumer, fetched)
            except Crashed as crash:
                self._note(crash)
                self._release(set(self._leases))
                self._stop.wait(_RETRY_SECONDS if crash.blameless else 0)
                rebalances.assigned = True
            if time.monotonic() > reported + _REPORT_SECONDS:
                self._report(consumer)
                reported = time.monotonic()

    def _settle(self, consumer: KafkaConsumer, archive: Archive, topics: Topics) -> None:
        """Hold exactly the assigned partitions, and read each from where its lease stands."""
        assigned = set(consumer.assignment())
        self._release(self._leases.keys() - assigned)
        self.committed = {p: offset for p, offset in self.committed.items() if p in assigned}
        if new := sorted(assigned - self._leases.keys()):
            started = time.monotonic()
            self._work.start()
            self._take(new, archive, topics)
            partitions = [f"{partition.topic}/{partition.partition}" for partition in new]
            seconds = round(time.monotonic() - started, 2)
            log.info("took over", extra={"partitions": partitions, "seconds": seconds})
        for partition, lease in self._leases.items():
            consumer.seek(partition, lease.position)
            consumer.resume(partition)

    def _take(self, partitions: list[TopicPartition], archive: Archive, topics: Topics) -> None:
        # Fence them all first: a dead owner's open transaction would hold up the reading below.
        for partition in partitions:
            writer = Writer(self._config.kafka, partition)
            blank = Checkpoint(0, topics.journal.size)
            self._leases[partition] = Lease(partition, topics, writer, blank, 0)
        found = read_checkpoints(archive, topics, partitions, self._accept_loss)
        for partition in partitions:
            lease, first = self._leases[partition], archive.start(partition)
            # An input may be older than the daemon, but a journal is needed from its start.
            fresh = 0 if partition.topic == topics.journal.name else first
            stored = found.get(partition) or replace(lease.checkpoint, offset=fresh)
            topic_id = self._inputs[partition.topic].id
            if stored.offset and stored.topic_id not in ("", topic_id):
                # The old offset may well exist in the new topic, and all before it would be missed.
                report_loss(f"{partition.topic} was deleted and made anew", self._accept_loss)
                stored = replace(stored, offset=first)
            offset = surviving(archive, partition, stored.offset, self._accept_loss)
            skipped = tuple(skip for skip in stored.skipped if first <= skip < offset)
            lease.checkpoint = replace(stored, offset=offset, skipped=skipped, topic_id=topic_id)
            lease.position = self._work.take(lease, archive)
            self._commit(lease, Output([]), offset)

    def _release(self, partitions: Collection[TopicPartition]) -> None:
        for partition in partitions:
            lease = self._leases.pop(partition)
            lease.writer.close()
            self._work.release(lease)

    def _turn(self, consumer: KafkaConsumer, fetched: dict[TopicPartition, list[Record]]) -> None:
        for partition, lease in self._leases.items():
            # The position also moves over transaction markers, which retention counts as well.
            end = consumer.position(partition, timeout_ms=0)
            if end > lease.position:
                for batch, until in self._blame.batches(partition, fetched.get(partition, []), end):
                    self._advance(lease, batch, until)
            elif time.monotonic() > lease.committed_at + _REFRESH_SECONDS:
                self._commit(lease, Output([]), lease.checkpoint.offset)
            self._work.tend(lease, stopping=False)
        self.last_turn = time.monotonic()

    def _advance(self, lease: Lease, records: Sequence[Record], end: int) -> None:
        # Records before the checkpoint have been processed once already, so none is poison.
        new = [record for record in records if record.offset >= lease.checkpoint.offset]
        alone = new[0] if len(new) == len(records) == 1 else None
        if alone and (reason := self._blame.verdict(lease.partition, alone)):
            output = self._work.refuse(alone, reason)
        else:
            try:
                output = self._work.process(lease, records)
            except Crashed as crash:
                if new and not crash.blameless:
                    self._blame.suspect(lease.partition, end)
                    if alone:
                        self._blame.strike(lease.partition, alone, crash.cause)
                raise
        if end > lease.checkpoint.offset:
            self._commit(lease, output, end)
            metrics.EVENTS.labels(self.name).inc(len(new))
        if alone:
            self._blame.forget(lease.partition, alone)
        lease.position = end

    def _commit(self, lease: Lease, output: Output, offset: int) -> None:
        skipped = lease.checkpoint.skipped + output.skipped
        checkpoint = replace(lease.checkpoint, offset=offset, skipped=skipped)
        advice, rejects = lease.topics.recommendations, lease.topics.rejected
        messages = [
            addressed(message, rejects if isinstance(message, Rejected) else advice)
            for message in output.messages
        ]
        mark = checkpoint.addressed(lease.partition, lease.topics)
        lease.writer.write([*output.entries, *messages, mark])
        lease.writer.commit()
        lease.checkpoint, lease.committed_at = checkpoint, time.monotonic()
        self.committed = self.committed | {lease.partition: offset}
        log.debug("committed", extra={"next": origin_of(lease.partition, offset)})
        for message in output.messages:
            metrics.MESSAGES.labels(message.type).inc()
            if isinstance(message, Rejected):
                log.warning("rejected", extra={"origin": message.origin, "id": message.id})

    def _report(self, consumer: KafkaConsumer) -> None:
        """Copy the checkpoints to the group's offsets, for Kafka's tools. We never read them."""
        if self._leases and consumer.group_metadata().state == MemberState.STABLE:
            offsets = {
                partition: OffsetAndMetadata(lease.checkpoint.offset, "", -1)
                for partition, lease in self._leases.items()
            }
            consumer.commit_async(offsets, callback=lambda *_: None)

    def _note(self, crash: Crashed) -> None:
        metrics.RESTARTS.labels(self.name, "child").inc()
        details = {"stage": self.name, "cause": crash.cause, "trace": crash.trace}
        log.error("restarting a child process", extra=details)
        self._work.close()


def _leave(consumer: KafkaConsumer) -> None:
    with suppress(KafkaError):
        consumer.close(autocommit=False, timeout_ms=2_000)
