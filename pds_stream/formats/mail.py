"""E-mail: one message, or a mailbox of them, with any attached reports."""

import email
import email.policy
import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from email.message import EmailMessage, MIMEPart
from email.utils import parseaddr
from pathlib import Path

from pds_stream.errors import InvalidEvent, PdsError
from pds_stream.formats.archives import damage_reported
from pds_stream.formats.detection import format_of, read_source
from pds_stream.formats.documents import document, paragraphs, rejected
from pds_stream.formats.markup import html_text
from pds_stream.formats.options import InputOptions, Item
from pds_stream.formats.sources import MEGABYTE, Source, Unreadable, blamed_on, decode
from pds_stream.formats.times import TimeReader
from pds_stream.records.events import EPOCH
from pds_stream.records.stamping import Stamper

MAX_MESSAGE_BYTES = 40 * MEGABYTE
_MAX_LINES = 600_000
_MAX_PARTS = 1_000
_ENVELOPE = re.compile(rb"From \S+ +\w{3} \w{3} [ \d]\d \d\d:")
_REPLY = re.compile(r"\s*(?:re|aw|sv):", re.IGNORECASE)
_QUOTED_LINE = re.compile(r"^(?:>.*|On .{1,200} wrote:\s*)$", re.MULTILINE)
_QUOTED_REST = re.compile(r"^(?:-+ ?Original Message ?-+|From: .*\n+(?:Sent|Date): )", re.MULTILINE)
_ATTACHED_REPORTS = (".pdf", ".docx", ".txt", ".md", ".cap")


def read_mail(source: Source, options: InputOptions) -> Iterator[Item]:
    for line, content, alone in _messages(source):
        origin = f"{source.name} line {line}"
        try:
            yield from _read_message(content, origin, options)
        except PdsError as error:
            if alone:
                raise
            yield rejected("", error, origin, options)


def _messages(source: Source) -> Iterator[tuple[int, bytes, bool]]:
    """Each message's first line and bytes, and whether it is the only one."""
    with source.open() as stream:
        is_mailbox = bool(_ENVELOPE.match(source.head()))
        content, first = bytearray(), 1
        for number, line in enumerate(iter(lambda: stream.readline(MEGABYTE), b""), 1):
            if is_mailbox and content and _ENVELOPE.match(line):
                yield first, bytes(content), False
                content, first = bytearray(), number
            content += line
            if len(content) > MAX_MESSAGE_BYTES or number - first > _MAX_LINES:
                raise Unreadable(
                    f"a message is over the limit of {MAX_MESSAGE_BYTES // MEGABYTE} MB "
                    f"or {_MAX_LINES:,} lines"
                )
        yield first, bytes(content), first == 1


def _read_message(content: bytes, origin: str, options: InputOptions) -> Iterator[Item]:
    if content.count(b"\n--") > 2 * _MAX_PARTS:
        raise Unreadable(f"the message has more than the limit of {_MAX_PARTS:,} parts")
    with damage_reported("e-mail"):
        message = email.message_from_bytes(
            content.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default
        )
        subject, time = str(message.get("subject", "")), _sent(message, options)
        name, address = parseaddr(str(message.get("from", "")))
        text = _own_words(message, subject, options)
        attached = [(part.get_filename() or "", part) for part in message.walk()]
    if not message.keys():
        raise InvalidEvent("not an e-mail: it has no headers (or it needs --encoding)")
    reports = [each for each in attached if each[0].lower().endswith(_ATTACHED_REPORTS)]
    if text.strip() or not reports:
        yield document(text, options, time, title=subject, source=name or address)
    inherited = replace(options, format=None, time=time or options.time, source=name or address)
    for filename, part in reports:
        yield from _read_attachment(part, f"{origin} attachment {filename}", inherited)


def _sent(message: EmailMessage, options: InputOptions) -> datetime | None:
    if not (date := message.get("date")):
        return None
    if date.datetime is None:
        return TimeReader(options).read(str(date))  # A memo typed with From: and Date: lines.
    time: datetime = date.datetime
    return time.replace(tzinfo=time.tzinfo or (UTC if "-0000" in date else options.zone))


def _own_words(message: EmailMessage, subject: str, options: InputOptions) -> str:
    """A reply's subject and quotations are older news, which must not pass for the latest."""
    body = message.get_body(("plain", "html"))
    is_reply = bool(_REPLY.match(subject))
    text = "" if body is None else _decoded(body, options).replace("\r\n", "\n")
    if body is not None and body.get_content_subtype() == "html":
        text = html_text(text, without=["blockquote"] if is_reply else [])
    if is_reply:
        return _QUOTED_LINE.sub("", _QUOTED_REST.split(text, maxsplit=1)[0]).strip() or subject
    return paragraphs(subject, text)


def _decoded(part: MIMEPart, options: InputOptions) -> str:
    charset = part.get_content_charset()
    return decode(_payload(part), options.encoding or (None if charset == "us-ascii" else charset))


def _payload(part: MIMEPart) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _read_attachment(part: MIMEPart, name: str, options: InputOptions) -> Iterator[Item]:
    with tempfile.TemporaryDirectory() as folder:
        source = Source(Path(folder) / "attachment", name)
        source.path.write_bytes(_payload(part))
        try:
            with blamed_on(name, options.encoding):
                # Anyone can send mail, so an attachment is a report and never a decision.
                kind = format_of(source, options)
                kind = kind if kind in ("pdf", "docx", "markdown", "xml") else "text"
                items = list(read_source(source, kind, options, Stamper()))
        except PdsError as error:
            reason = str(error).removeprefix(f"{name}: ")
            items = [rejected("", reason, name, options, options.time or EPOCH)]
    yield from items
