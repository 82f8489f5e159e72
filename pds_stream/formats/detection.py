"""Which format a file is in, and the reader for it. A reader is imported when first needed."""

import importlib
import re
from collections.abc import Iterator

from pds_stream.errors import InvalidEvent
from pds_stream.formats.archives import part_names
from pds_stream.formats.json_events import read_json
from pds_stream.formats.options import InputOptions, Item
from pds_stream.formats.rows import holds_events, read_tables
from pds_stream.formats.sources import Source, Unreadable, not_decodable
from pds_stream.formats.tables import ZIP_MAGIC
from pds_stream.records.stamping import Stamper

_BY_SUFFIX = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".eml", ".mbox"), "mail"),
    **{f".{kind}": kind for kind in ("xes", "pdf", "docx", "xlsx")},
}
_REPORT_READERS = {
    "xml": ("feeds", "read_xml"),
    "html": ("pages", "read_page"),
    "markdown": ("prose", "read_markdown"),
    "text": ("prose", "read_text"),
    "pdf": ("pdf.reader", "read_pdf"),
    "docx": ("word", "read_docx"),
    "mail": ("mail", "read_mail"),
}
_OLD_OFFICE_MAGIC = b"\xd0\xcf\x11\xe0"
_UNICODE_MARKS = (b"\xff\xfe", b"\xfe\xff")
_XML_SUFFIXES = (".xml", ".rss", ".atom", ".cap", ".rdf")
_JSON = re.compile(r'\A\s*(?:\[\s*)?\{\s*(?:"|$)|\A\s*\[\s*\]?\s*\Z|^\{.*"type" ?:', re.MULTILINE)
_ROOT = re.compile(
    r"\s*(?:(?:<\?.*?\?>|<!--.*?-->)\s*)*+<(?:!doctype\s+)?(?:\w+:)?(\w+)", re.I | re.S
)
_MAIL = re.compile(r"(?:From \S+ .*\r?\n)?(?:[\w-]+:.*\r?\n(?:[ \t].*\r?\n)*){2,}")
_XML_ROOTS = {"log": "xes", "alert": "xml", "rss": "xml", "feed": "xml", "rdf": "xml"}


def glimpse(head: bytes, options: InputOptions) -> str:
    """The start of a file as text, good enough to tell its format."""
    return head.decode(options.encoding or "utf-8", "replace").removeprefix("\ufeff")


def looks_like_json(text: str) -> bool:
    return bool(_JSON.search(text))


def format_of(source: Source, options: InputOptions) -> str:
    """By the flag, then by what the bytes plainly are, then by the name, then by the text."""
    if options.format:
        return options.format
    head = source.head()
    if head.startswith(b"%PDF-"):
        return "pdf"
    if head.startswith(ZIP_MAGIC):
        return _office_format(part_names(source))
    if head.startswith(_OLD_OFFICE_MAGIC):
        raise Unreadable("an old or password-protected Office file; save it as DOCX, XLSX or EML")
    return _BY_SUFFIX.get(source.suffix) or _text_format(source, head, options)


def read_source(
    source: Source, kind: str, options: InputOptions, stamper: Stamper
) -> Iterator[Item]:
    """The file's items in its own order. A report that states no time has none yet."""
    if kind == "json":
        head = glimpse(source.head(), options)
        with source.open() as stream:
            yield from read_json(stream, source.name, head, options, stamper, source.first_line)
    elif kind in ("csv", "xlsx"):
        yield from read_tables(source, options, stamper)
    elif kind == "xes":
        from pds_stream.formats.xes import read_xes

        yield from read_xes(source, options, stamper)
    else:
        module, function = _REPORT_READERS[kind]
        read = getattr(importlib.import_module(f"{__package__}.{module}"), function)
        try:
            yield from read(source, options)
        except InvalidEvent as error:
            raise Unreadable(str(error)) from None


def _office_format(parts: list[str]) -> str:
    if any(part.startswith("word/") for part in parts):
        return "docx"
    if any(part.startswith("xl/") for part in parts):
        return "xlsx"
    raise Unreadable("a ZIP archive that is neither DOCX nor XLSX; unpack it, or save it as one")


def _text_format(source: Source, head: bytes, options: InputOptions) -> str:
    text = glimpse(head, options)
    root = found[1].lower() if (found := _ROOT.match(text)) else None
    if root in _XML_ROOTS:
        return _XML_ROOTS[root]
    if root == "html":
        return "html"
    if source.suffix in _XML_SUFFIXES or text.startswith("<?xml"):
        return "xml"
    if head.startswith(_UNICODE_MARKS) and not options.encoding:
        raise Unreadable(not_decodable(None))
    if text.count("\0") > 1 and text.count("\0") + text.count("\ufffd") > len(text) / 10:
        raise Unreadable("not a supported format (or text that needs --encoding)")
    if (headers := _MAIL.match(text)) and re.search(r"(?im)^from:.*@", headers[0]):
        return "mail"
    if looks_like_json(text) or not text.strip():
        return "json"
    return "csv" if holds_events(source, options) else "text"
