"""A DOCX file's text as one report."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress

from lxml import etree

from pds_stream.errors import InvalidEvent
from pds_stream.formats.archives import checked_archive, damage_reported
from pds_stream.formats.documents import is_layout, row_text
from pds_stream.formats.file_reports import file_report
from pds_stream.formats.options import InputOptions, Item
from pds_stream.formats.sources import MEGABYTE, Source, Unreadable
from pds_stream.formats.times import TimeReader
from pds_stream.formats.trees import MAX_XML_BYTES, Element, child_text, local_name, xml_tree

_MAIN = re.compile(r"word/document\d*\.xml")  # Word for the web numbers it.
_PROPERTIES = "docProps/core.xml"
# Tracked deletions, and the second copy that Word keeps of every text box.
_UNSEEN = ("{*}del", "{*}moveFrom", "{*}Fallback", "{*}pPr")
_STRUCK_OR_HIDDEN = ("strike", "dstrike", "vanish")
_AFTER = {"p": "\n\n", "tr": "\n\n", "br": "\n", "cr": "\n", "tab": " ", "noBreakHyphen": "-"}
_WIDEST_TABLE = 63  # Word's own limit.


def read_docx(source: Source, options: InputOptions) -> Iterator[Item]:
    with damage_reported("DOCX"), zipfile.ZipFile(checked_archive(source)) as archive:
        names = archive.namelist()
        main = next(filter(_MAIN.fullmatch, names), "word/document.xml")
        text = _text(_part(archive, main))
        about = _part(archive, _PROPERTIES) if _PROPERTIES in names else etree.Element("none")
    saved = None
    with suppress(InvalidEvent):
        saved = TimeReader(options).read(child_text(about, "modified", "created"))
    yield file_report(source, text, options, saved=saved, title=child_text(about, "title"))


def _part(archive: zipfile.ZipFile, name: str) -> Element:
    if archive.getinfo(name).file_size > MAX_XML_BYTES:
        raise Unreadable(f"{name} is larger than the limit of {MAX_XML_BYTES // MEGABYTE} MB")
    return xml_tree(archive.read(name))


def _text(body: Element) -> str:
    """Paragraphs and table rows in reading order, as with every tracked change accepted."""
    etree.strip_elements(body, *_UNSEEN)
    for run in [run for run in body.iter("{*}r") if _is_unseen(run)]:
        run.clear()
    return "".join(_pieces(body))


def _pieces(element: Element) -> Iterator[str]:
    name = local_name(element)
    if name == "t":
        yield element.text or ""
    elif name == "tr":
        yield _row(element)
    else:
        for child in element:
            yield from _pieces(child)
    yield _AFTER.get(name, "")


def _row(row: Element) -> str:
    """Merged and skipped cells keep their places. A frame keeps its paragraphs."""
    cells = [""] * _count(row, "{*}trPr/{*}gridBefore", 0)
    for cell in row.iter("{*}tc"):
        if next(cell.iterancestors("{*}tr")) is row:
            cells += ["".join(_pieces(cell)), *[""] * (_count(cell, "{*}tcPr/{*}gridSpan", 1) - 1)]
    return "\n\n".join(cells) if is_layout(cells) else row_text(cells)


def _count(element: Element, path: str, default: int) -> int:
    setting = element.find(path)
    return default if setting is None else min(int(setting.values()[0]), _WIDEST_TABLE)


def _is_unseen(run: Element) -> bool:
    marks = (mark for mark in run.iterfind("{*}rPr/*") if local_name(mark) in _STRUCK_OR_HIDDEN)
    return any(not {"0", "false", "off"}.intersection(mark.values()) for mark in marks)
