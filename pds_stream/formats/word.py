"""A DOCX file's text as one report."""

import zipfile
from collections.abc import Iterator
from contextlib import suppress

from lxml import etree

from pds_stream.errors import InvalidEvent
from pds_stream.formats.archives import checked_archive, damage_reported
from pds_stream.formats.options import InputOptions, Item
from pds_stream.formats.prose import file_report
from pds_stream.formats.sources import MEGABYTE, Source, Unreadable
from pds_stream.formats.times import TimeReader
from pds_stream.formats.trees import MAX_XML_BYTES, Element, child_text, local_name, xml_tree

_PROPERTIES = "docProps/core.xml"
# Tracked deletions, and the second copy that Word keeps of every text box.
_UNSEEN = ("{*}del", "{*}moveFrom", "{*}Fallback", "{*}pPr")
_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_AFTER = {"p": "\n\n", "tc": " | ", "tr": "\n\n"}


def read_docx(source: Source, options: InputOptions) -> Iterator[Item]:
    with damage_reported("DOCX"), zipfile.ZipFile(checked_archive(source)) as archive:
        names = archive.namelist()
        main = next(
            (name for name in names if name.startswith("word/document")), "word/document.xml"
        )
        body = _part(archive, main)
        about = _part(archive, _PROPERTIES) if _PROPERTIES in names else etree.Element("none")
    saved = None
    with suppress(InvalidEvent):
        saved = TimeReader(options).read(child_text(about, "modified", "created"))
    yield file_report(source, _text(body), options, saved=saved, title=child_text(about, "title"))


def _part(archive: zipfile.ZipFile, name: str) -> Element:
    if archive.getinfo(name).file_size > MAX_XML_BYTES:
        raise Unreadable(f"{name} is larger than the limit of {MAX_XML_BYTES // MEGABYTE} MB")
    return xml_tree(archive.read(name))


def _text(body: Element) -> str:
    """Paragraphs and table rows in reading order, as with every tracked change accepted."""
    etree.strip_elements(body, *_UNSEEN)
    pieces, cells_open = [], 0
    for step, element in etree.iterwalk(body, events=("start", "end")):
        name = local_name(element)
        if name == "tc":
            cells_open += 1 if step == "start" else -1
        if step == "start":
            continue
        if name == "t" and not _struck_out(element):
            pieces.append(element.text or "")
        elif name == "p" and cells_open:
            pieces.append(" ")
        elif name != "tc" or element.getnext() is not None:
            pieces.append(_CHARACTERS.get(name) or _AFTER.get(name, ""))
    return "".join(pieces)


def _struck_out(text: Element) -> bool:
    marks = text.iterfind("../{*}rPr/{*}strike")
    return any(not {"0", "false", "off"}.intersection(mark.values()) for mark in marks)
