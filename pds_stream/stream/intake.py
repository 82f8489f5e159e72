"""The reading stage: check and stamp each input, parse documents, and write the journal.

It keeps no state, so any worker can read any partition, whichever teams its events belong to.
"""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from pds_stream.records.events import EPOCH, Document
from pds_stream.records.messages import Message, Rejected
from pds_stream.records.packing import pack
from pds_stream.settings.configuration import Configuration, changed_settings
from pds_stream.settings.engine import Settings
from pds_stream.stream.admission import admit
from pds_stream.stream.archive import Archive
from pds_stream.stream.child import Child
from pds_stream.stream.envelope import seal
from pds_stream.stream.journal import Entry
from pds_stream.stream.lease import Lease, Output
from pds_stream.stream.record import Record, rejection
from pds_stream.stream.topics import Topic, Topics, find_report_topics
from pds_stream.stream.transactions import Outgoing

_RECORD_OVERHEAD = 4_096


class Parser:
    """Lives in a child process."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        # A missing model must fail here, where no user's event can be blamed for it.
        self.parse([Document(time=EPOCH, text="Two people were injured in Lima.")])

    def parse(self, documents: list[Document]) -> list[bytes]:
        from pds_stream.reading.parser import parse_documents

        return [pack(parse) for parse in parse_documents(documents, self._settings)]


class Intake:
    name = "reading"

    def __init__(self, config: Configuration) -> None:
        self._config = config
        self._settings = changed_settings(config.settings)
        self._parsers: list[Child[Parser]] = []

    def inputs(self, topics: Topics) -> list[Topic]:
        return [topics.documents, topics.actions, *find_report_topics(self._config.kafka)]

    def start(self) -> None:
        make, daemon = partial(Parser, self._config.settings), self._config.daemon
        while len(self._parsers) < daemon.parsers:
            self._parsers.append(Child(make, daemon.work_seconds))
        for parser in self._parsers:
            parser.wait_until_ready()

    def close(self) -> None:
        while self._parsers:
            self._parsers.pop().close()

    def take(self, lease: Lease, archive: Archive) -> int:
        return lease.checkpoint.offset

    def release(self, lease: Lease) -> None:
        """There is no state to drop."""

    def tend(self, lease: Lease, stopping: bool) -> None:
        """There is no state to save."""

    def process(self, lease: Lease, records: Sequence[Record]) -> Output:
        items = [admit(record, self._config) for record in records]
        parses = iter(self._parse([item for item in items if isinstance(item, Document)]))
        limit = self._config.kafka.max_message_bytes - _RECORD_OVERHEAD
        rejects: list[Message] = []
        entries = []
        for record, item in zip(records, items, strict=True):
            if isinstance(item, Rejected):
                rejects.append(item)
                continue
            entry = Entry(
                item, next(parses) if isinstance(item, Document) else None, self._settings
            )
            if len(value := seal(entry)) > limit:
                value = seal(replace(entry, parse=None))  # The learning stage parses it again.
            if len(value) > limit:
                rejects.append(rejection(record, f"the event is over the limit of {limit:,} bytes"))
            else:
                partition = lease.topics.journal.partition_of(item.team)
                entries.append(Outgoing(partition, item.team.encode(), value))
        return Output(rejects, entries)

    def refuse(self, record: Record, reason: str) -> Output:
        return Output([rejection(record, reason)])

    def _parse(self, documents: list[Document]) -> list[bytes]:
        """Share the documents out among the parsers, as cards are dealt."""
        parsers = self._parsers[: len(documents)]
        shares = [slice(number, None, len(parsers)) for number in range(len(parsers))]
        pending = [
            parser.start(Parser.parse, documents[share])
            for parser, share in zip(parsers, shares, strict=True)
        ]
        parses = [b""] * len(documents)
        for share, result in zip(shares, pending, strict=True):
            parses[share] = result()
        return parses
