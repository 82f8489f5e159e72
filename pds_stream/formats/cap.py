"""Alerts in the Common Alerting Protocol, versions 1.1 and 1.2."""

import re

from pds_stream.errors import InvalidEvent
from pds_stream.formats.documents import document, paragraphs
from pds_stream.formats.markup import text_or_html
from pds_stream.formats.options import InputOptions
from pds_stream.formats.times import TimeReader
from pds_stream.formats.trees import Element, child_text
from pds_stream.records.events import Event
from pds_stream.records.messages import stable_id

_REFERENCE = re.compile(r"([^\s,]+),([^\s,]+)(?:,\S*)?")


def is_drill(status: str) -> bool:
    """Exercise, Test, System and Draft are not real, and nor is a status that CAP lacks."""
    return status.lower() != "actual"


def read_alert(alert: Element, options: InputOptions) -> Event:
    """One document, from the alert's English parts or else those in its first language."""
    sender, identifier, status = (child_text(alert, n) for n in ("sender", "identifier", "status"))
    if not identifier or not status:
        raise InvalidEvent(f"a CAP alert needs <{'status' if identifier else 'identifier'}>")
    kind, sent = child_text(alert, "msgType").lower(), child_text(alert, "sent")
    infos = _in_one_language(alert.findall("{*}info"))
    first = infos[0] if infos else alert
    title, note = child_text(first, "headline", "event"), child_text(alert, "note")
    earlier = _REFERENCE.findall(child_text(alert, "references"))
    if kind == "cancel":
        # A cancellation often repeats the alert's words, which must not be believed anew.
        cancelled = ", ".join(name for _, name in earlier)
        text = paragraphs(f"Alert cancelled. {cancelled}", note)
        title = f"Cancelled: {title}" if title else "Alert cancelled"
    else:
        text = paragraphs(*(part for info in infos for part in _parts(info)), note)
    return document(
        text or f"CAP {kind} message {identifier}.",
        options,
        TimeReader(options).read(sent) if sent else None,
        id=_alert_id(sender, identifier),
        title=title,
        source=child_text(first, "senderName") or sender,
        url=child_text(first, "web"),
        exercise=is_drill(status),
        supersedes=[_alert_id(*alert) for alert in earlier if kind in ("update", "cancel")],
    )


def _alert_id(sender: str, identifier: str) -> str:
    return stable_id("cap", sender, identifier)  # An identifier is unique only to its sender.


def _in_one_language(infos: list[Element]) -> list[Element]:
    languages = [(child_text(info, "language") or "en")[:2].lower() for info in infos]
    chosen = "en" if "en" in languages else next(iter(languages), "")
    return [info for info, language in zip(infos, languages, strict=True) if language == chosen]


def _parts(info: Element) -> list[str]:
    areas = dict.fromkeys(child_text(area, "areaDesc") for area in info.iterfind("{*}area"))
    where = "; ".join(filter(None, areas))
    return [
        child_text(info, "headline", "event"),
        text_or_html(child_text(info, "description")),
        text_or_html(child_text(info, "instruction")),
        f"Area: {where}" if where else "",
    ]
