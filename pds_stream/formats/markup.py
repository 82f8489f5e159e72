"""HTML and Markdown as the words that a reader sees."""

import re
from collections.abc import Sequence

from lxml import etree, html

from pds_stream.errors import InvalidEvent
from pds_stream.records.events import MAX_TEXT_CHARACTERS

MAX_TAGS = 200_000
_BLOCKS = ("p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "li", "tr", "dt", "dd", "pre", "table")
_SECTIONS = ("blockquote", "section", "article", "header", "footer", "caption", "ul", "ol", "hr")
# Struck-out words are a correction: keeping them would revive the old figure.
_UNSEEN = ("script", "style", "head", "template", "noscript", "svg", "del", "s", "strike")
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
    return tree


def html_text(markup: str, without: Sequence[str] = ()) -> str:
    """All the visible text of a fragment, a paragraph to each block."""
    tree = html_tree(markup)
    if tree is None:
        return ""
    etree.strip_elements(tree, *without, with_tail=False)
    return tree_text(tree)


def tree_text(tree: etree._Element) -> str:
    etree.strip_elements(tree, *_UNSEEN, with_tail=False)
    pieces, preformatted = [], 0
    for step, element in etree.iterwalk(tree, events=("start", "end")):
        if element.tag == "pre":
            preformatted += 1 if step == "start" else -1
        if element.tag in _BLOCKS or element.tag in _SECTIONS:
            pieces.append("\n\n")
        elif element.tag in ("br", "lb") and step == "end":
            pieces.append("\n")
        elif element.tag in ("td", "th") and step == "start" and element.getprevious() is not None:
            pieces.append(" | ")
        words = (element.text if step == "start" else element.tail) or ""
        pieces.append(words if preformatted else _SPACE.sub(" ", words))
    return "".join(pieces)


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
