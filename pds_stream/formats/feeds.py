"""RSS and Atom feeds, with GDACS's and CAP's own fields, and XML files of CAP alerts."""

from collections.abc import Iterator

from lxml import etree

from pds_stream.errors import InvalidEvent
from pds_stream.formats.cap import is_drill, read_alert
from pds_stream.formats.documents import document, paragraphs, rejected, tidy
from pds_stream.formats.markup import html_text, text_or_html
from pds_stream.formats.options import InputOptions, Item
from pds_stream.formats.sources import Source, Unreadable
from pds_stream.formats.times import TimeReader, internet_time
from pds_stream.formats.trees import MAX_XML_BYTES, Element, child_text, local_name, xml_tree
from pds_stream.records.events import Event
from pds_stream.records.messages import stable_id

_GDACS = "{http://www.gdacs.org}"
_CAP = [f"{{urn:oasis:names:tc:emergency:cap:{version}}}" for version in ("1.2", "1.1")]
_HAZARDS = {
    "TC": "tropical cyclone",
    "EQ": "earthquake",
    "FL": "flood",
    "VO": "eruption",
    "DR": "drought",
    "WF": "wildfire",
    "TS": "tsunami",
}


def read_xml(source: Source, options: InputOptions) -> Iterator[Item]:
    """A document for each entry or alert."""
    root = xml_tree(source.read(MAX_XML_BYTES), options.encoding)
    if local_name(root) == "alert":
        yield read_alert(root, options)
        return
    if local_name(root) in ("rss", "feed", "RDF"):
        entries = list(root.iter("{*}item", "{*}entry"))
    elif not (entries := list(root.iter("{*}alert"))):
        raise Unreadable(f"XML that starts with <{local_name(root)}> is not RSS, Atom, CAP or XES")
    publisher = child_text(root, "channel/title", "title")
    for entry in entries:
        try:
            alerts = [read_alert(alert, options) for alert in entry.iter(*_cap_tags("alert"))]
            yield from alerts or [_read_entry(entry, publisher, options)]
        except InvalidEvent as error:
            markup = etree.tostring(entry, encoding="unicode", with_tail=False)
            yield rejected(markup, error, f"{source.name} line {entry.sourceline}", options)


def _read_entry(entry: Element, publisher: str, options: InputOptions) -> Event:
    title, link = _words(entry, "title"), _link(entry)
    body = _words(entry, "encoded", "content", "description", "summary")
    area = child_text(entry, *_cap_tags("areaDesc"))
    status = child_text(entry, *_cap_tags("status"))
    text = paragraphs(title, body, *_gdacs_facts(entry), f"Area: {area}" if area else "")
    if child_text(entry, *_cap_tags("msgType")).lower() == "cancel":
        text, title = "Alert cancelled.", f"Cancelled: {title}"
    written = child_text(entry, f"{_GDACS}datemodified", "updated", "pubDate", "published", "date")
    time = (internet_time(written) or TimeReader(options).read(written)) if written else None
    # An entry whose words change is news again; one whose date alone changes is not.
    identity = child_text(entry, "guid", "id") or (link, time and time.timestamp())
    is_gdacs = bool(child_text(entry, f"{_GDACS}eventid"))
    return document(
        text,
        options,
        time,
        id=stable_id("feed", identity, text),
        title=title,
        source="GDACS" if is_gdacs else child_text(entry, "source/title", "source") or publisher,
        url=link,
        incident=_gdacs_incident(entry) if is_gdacs else None,
        exercise=bool(status) and is_drill(status),
    )


def _cap_tags(name: str) -> list[str]:
    return [namespace + name for namespace in _CAP]


def _words(entry: Element, *names: str) -> str:
    for element in (child for name in names for child in entry.iterfind(f"{{*}}{name}")):
        if "search.yahoo.com/mrss" in str(element.tag):
            continue  # A picture's caption, not the entry's text.
        if len(element):
            words = html_text(etree.tostring(element, encoding="unicode", with_tail=False))
        else:
            words = text_or_html(element.text or "")
        if words := tidy(words):
            return words
    return ""


def _link(entry: Element) -> str:
    pages = (link for link in entry.iterfind("{*}link") if link.get("rel") in (None, "alternate"))
    return next(filter(None, (link.get("href") or link.text for link in pages)), "").strip()


def _gdacs_facts(entry: Element) -> list[str]:
    """The fields that the title and description leave out."""
    said = " ".join(child_text(entry, name) for name in ("title", "description")).lower()
    labels = {"country": "Country", "alertlevel": "Alert level", "severity": "Severity"}
    labels["population"] = "Impact"
    facts = {label: child_text(entry, _GDACS + name) for name, label in labels.items()}
    return [f"{label}: {fact}" for label, fact in facts.items() if fact.lower() not in said]


def _gdacs_incident(entry: Element) -> str:
    kind, number, name = (child_text(entry, f"{_GDACS}event{n}") for n in ("type", "id", "name"))
    hazard = _HAZARDS.get(kind, kind)
    return f"{hazard} {name}" if kind == "TC" and name else f"{hazard} {kind}{number}"
