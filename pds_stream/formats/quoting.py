"""Older words inside an e-mail, which must not pass for its sender's latest."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from email.utils import parseaddr

from pds_stream.errors import InvalidEvent
from pds_stream.formats.documents import paragraphs
from pds_stream.formats.options import InputOptions
from pds_stream.formats.sources import Unreadable
from pds_stream.formats.times import TimeReader

_REPLY = re.compile(r"\s*(?:re|aw|sv):", re.IGNORECASE)
_FORWARD = re.compile(r"\s*(?:fwd?|wg|tr):", re.IGNORECASE)
_QUOTED_LINE = re.compile(r"^(?:>.*|On .{1,200} wrote:\s*)$", re.MULTILINE)
_QUOTE_MARK = re.compile(r"^> ?", re.MULTILINE)
_RULE = r"(?:-+ ?(?:Original|Forwarded) [Mm]essage ?-+|Begin forwarded message:|_{10,})\s*"
_ORIGINAL = re.compile(r"^-+ ?Original Message ?-+", re.MULTILINE)
_OTHER_HEADERS = r"(?:\n+(?:To|Cc|Reply-To|Subject|Importance): .*){0,5}"
_SUBJECT = re.compile(r"^Subject: (.*)", re.MULTILINE)
# The lines that a mail program writes above an earlier message.
_HEADERS = re.compile(
    rf"^(?:{_RULE})?From: (?P<sender>.*){_OTHER_HEADERS}\n+(?:Sent|Date): (?P<sent>.*)"
    rf"{_OTHER_HEADERS}",
    re.MULTILINE,
)


@dataclass(frozen=True, slots=True)
class Letter:
    text: str
    sender: str
    time: datetime | None


def is_reply(subject: str) -> bool:
    return bool(_REPLY.match(subject))


def sender(written: str) -> str:
    name, address = parseaddr(str(written))
    return name or (address if "@" in address else str(written).partition("<")[0].strip())


def unquoted(letter: Letter, subject: str, options: InputOptions) -> list[Letter]:
    """A reply loses its subject and what it quotes. What is forwarded is a letter of its own."""
    if _FORWARD.match(subject) and (headers := _HEADERS.search(_QUOTE_MARK.sub("", letter.text))):
        cover, body = headers.string[: headers.start()], headers.string[headers.end() :]
        time = _sent(headers["sent"], letter.time, options)
        inner = Letter(body, sender(headers["sender"]) or letter.sender, time)
        letters = [replace(letter, text=cover), _own(inner, "".join(_SUBJECT.findall(headers[0])))]
    else:
        letters = [_own(letter, subject)]
    return [each for each in letters if each.text.strip()]


def _own(letter: Letter, subject: str) -> Letter:
    if not is_reply(subject):
        return replace(letter, text=paragraphs(subject, letter.text))
    latest = _HEADERS.split(_ORIGINAL.split(letter.text, maxsplit=1)[0], maxsplit=1)[0]
    return replace(letter, text=_QUOTED_LINE.sub("", latest).strip() or subject)


def _sent(written: str, forwarded: datetime | None, options: InputOptions) -> datetime | None:
    """It was written by the program that forwarded it, in that program's zone."""
    zone = (forwarded and forwarded.tzinfo) or options.zone
    with suppress(InvalidEvent, Unreadable):
        return TimeReader(replace(options, zone=zone)).read(" ".join(written.split()))
    return forwarded
