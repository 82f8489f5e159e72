"""HTML and Markdown as the words that a reader sees."""

import re
from collections.abc import Iterator, Sequence

from lxml import etree, html

from pds_stream.errors import InvalidEvent
from pds_stream.formats.documents import is_layout, row_text, tidy
from pds_stream.records.events import MAX_TEXT_CHARACTERS

MAX_TAGS = 200_000
_BLOCKS = ("p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "li", "tr", "dt", "dd", "pre", "table")
_SECTIONS = ("blockquote", "section", "article", "header", "footer", "caption", "ul", "ol", "hr")
# Struck-out words are a correction: keeping them would revive the old figure.
_UNSEEN = ("script", "style", "head", "template", "noscript", "svg", "del", "s", "strike")
_STRUCK_BY_STYLE = "//body//*[contains(@style, 'line-through')]"
_WIDEST_SPAN, _WIDEST_ROW = 50, 200
_MARKDOWN_MARKS = "*_[`<>|~&\\\n"
_SPACE = re.compile(r"\s+")
_MARKUP = re.compile(r"</\w+>|<(?:br|p|img|hr)\b[^<>]*>|&#?\w+;", re.IGNORECASE)


def html_tree(markup: str) -> html.HtmlElement | None:
    if markup.count("<") > MAX_TAGS:
        raise InvalidEvent(f"the page has more than the limit of {MAX_TAGS:,} tags")
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    try:
        tree = html.document_fromstring(markup.encode(errors="replace"), parser=parser)
    except etree.ParserError:
        return None
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise InvalidEvent("the page is nested more deeply than the limit of 256 levels")
    etree.strip_elements(tree, *(tag for tag in _UNSEEN if tag != "head"), with_tail=False)
    for element in tree.xpath(_STRUCK_BY_STYLE):
        element.drop_tree()
    for table in tree.xpath("//table[not(.//table)]"):
        _square(table)
    return tree


def _square(table: html.HtmlElement) -> None:
    """Put each cell on one line, and fill the places that merged cells take, so columns align."""
    covered: dict[int, int] = {}  # By column, the last row that a cell above reaches.
    for number, row in enumerate(table.iter("tr")):
        cells: list[str] = []
        for cell in row.xpath("td | th"):
            while covered.get(len(cells), -1) >= number:
                cells.append("")
            words = "".join(_pieces(cell)).strip(" |") if len(cell) else cell.text or ""
            for part in [words, *[""] * (_span(cell, "colspan") - 1)]:
                covered[len(cells)] = number + _span(cell, "rowspan") - 1
                cells.append(part)
            if len(cells) > _WIDEST_ROW:
                return
        while covered.get(len(cells), -1) >= number:
            cells.append("")
        if not is_layout(cells):
            row.clear()
            etree.SubElement(row, "td").text = tidy(row_text(cells))


def _span(cell: html.HtmlElement, name: str) -> int:
    written = cell.get(name, "").strip()
    return min(max(int(written[:9]), 1), _WIDEST_SPAN) if written.isdecimal() else 1


def html_text(markup: str, without: Sequence[str] = ()) -> str:
    """All the visible text of a fragment, a paragraph to each block."""
    tree = html_tree(markup)
    if tree is None:
        return ""
    etree.strip_elements(tree, *without, with_tail=False)
    return tree_text(tree)


def tree_text(tree: etree._Element) -> str:
    etree.strip_elements(tree, *_UNSEEN, with_tail=False)
    return "".join(_pieces(tree))


def _pieces(tree: etree._Element) -> Iterator[str]:
    preformatted = 0
    for step, element in etree.iterwalk(tree, events=("start", "end")):
        if element.tag == "pre":
            preformatted += 1 if step == "start" else -1
        if element.tag in _BLOCKS or element.tag in _SECTIONS:
            yield "\n\n"
        elif element.tag in ("br", "lb") and step == "end":
            yield "\n"
        elif element.tag in ("td", "th") and step == "start" and element.getprevious() is not None:
            yield " | "
        words = (element.text if step == "start" else element.tail) or ""
        yield words if preformatted else _SPACE.sub(" ", words)


def markdown_text(markdown: str) -> str:
    from markdown_it import MarkdownIt

    marks = sum(map(markdown.count, _MARKDOWN_MARKS))
    if len(markdown) > MAX_TEXT_CHARACTERS or marks > MAX_TAGS:
        raise InvalidEvent(
            f"it is over the limit of {MAX_TEXT_CHARACTERS:,} characters or {MAX_TAGS:,} marks"
        )
    return html_text(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))


def text_or_html(text: str) -> str:
    """The words of a field that some publishers fill with HTML and others with plain text."""
    return html_text(text) if _MARKUP.search(text) else text
