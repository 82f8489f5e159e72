"""E-mail: one message, or a mailbox of them, with any attached reports."""

import email
import email.policy
import re
import tempfile
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from email.message import EmailMessage, MIMEPart
from pathlib import Path

from pds_stream.errors import InvalidEvent, PdsError
from pds_stream.formats.archives import damage_reported
from pds_stream.formats.detection import format_of, read_source
from pds_stream.formats.documents import document, rejected, tidy
from pds_stream.formats.markup import html_text
from pds_stream.formats.options import InputOptions, Item
from pds_stream.formats.quoting import Letter, is_reply, sender, unquoted
from pds_stream.formats.sources import MEGABYTE, Source, Unreadable, blamed_on, decode
from pds_stream.formats.times import TimeReader, internet_time
from pds_stream.records.events import EPOCH
from pds_stream.records.stamping import Stamper

MAX_MESSAGE_BYTES = 40 * MEGABYTE
_MAX_LINES = 600_000
_MAX_PARTS = 1_000
_ENVELOPE = re.compile(rb"From \S+ +\w{3} \w{3} [ \d]\d \d\d:")
_ESCAPED_FROM = re.compile(rb">+From ")  # How a mailbox keeps a line from being an envelope.
_ENCLOSED = "message/rfc822"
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
            content += line[1:] if is_mailbox and _ESCAPED_FROM.match(line) else line
            if len(content) > MAX_MESSAGE_BYTES or number - first > _MAX_LINES:
                raise Unreadable(
                    f"a message is over the limit of {MAX_MESSAGE_BYTES // MEGABYTE} MB "
                    f"or {_MAX_LINES:,} lines"
                )
        yield first, bytes(content), first == 1


def _read_message(content: bytes, origin: str, options: InputOptions) -> Iterator[Item]:
    if content.count(b"\n--") > 2 * _MAX_PARTS:
        raise Unreadable(f"the message has more than the limit of {_MAX_PARTS:,} parts")
    # Gateways may pad lines or change their ends, which would spoil quoted-printable (RFC 2045).
    lines = map(bytes.rstrip, content.removeprefix(BOM_UTF8).splitlines())
    with damage_reported("e-mail"):
        outer = email.message_from_bytes(b"\n".join(lines), policy=email.policy.default)
        enclosed = [p.get_content() for p in outer.walk() if p.get_content_type() == _ENCLOSED]
    if not outer.keys():
        raise InvalidEvent("not an e-mail: it has no headers (or it needs --encoding)")
    for message in (outer, *enclosed):
        with damage_reported("e-mail"):
            subject, time = str(message.get("subject", "")), _sent(message, options)
            letter = Letter(_body(message, subject, options), sender(message.get("from", "")), time)
            attached = list(_attached_reports(message))
        letters = unquoted(letter, subject, options)
        if not (letters or attached or enclosed):
            raise InvalidEvent("the report has no text")
        for each in letters:
            yield document(each.text, options, each.time, title=subject, source=each.sender)
        inherited = replace(options, format=None, time=time or options.time, source=letter.sender)
        for name, part in attached:
            yield from _read_attachment(part, f"{origin} attachment {name}", inherited)


def _attached_reports(part: MIMEPart) -> Iterator[tuple[str, MIMEPart]]:
    """Those of this message, and not of one that it encloses."""
    name = part.get_filename() or ""
    if part.get_content_maintype() == "multipart":
        for inner in part.iter_parts():
            yield from _attached_reports(inner)
    elif name.lower().endswith(_ATTACHED_REPORTS):
        yield name, part


def _sent(message: EmailMessage, options: InputOptions) -> datetime | None:
    # As written: the parsed header shows a time with no zone as one in UTC.
    dates = (value for name, value in message.raw_items() if name.lower() == "date")
    if not (date := " ".join(next(dates, "").split())):
        return None
    # A memo typed with From: and Date: lines may write its date in any way.
    return internet_time(date) or TimeReader(options).read(date)


def _body(message: EmailMessage, subject: str, options: InputOptions) -> str:
    """From the HTML if there is any, since the plain copy loses tables and what is struck out."""
    if (body := message.get_body(("html", "plain"))) is None:
        return ""
    text = _decoded(body, options)
    if body.get_content_subtype() == "html":
        text = html_text(text, without=["blockquote"] if is_reply(subject) else [])
    return tidy(text)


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
