"""A web page as a report: its article, without menus, banners and comments."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from datetime import datetime

from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring

from pds_stream.errors import InvalidEvent
from pds_stream.formats.archives import damage_reported
from pds_stream.formats.documents import paragraphs, tidy
from pds_stream.formats.file_reports import file_report
from pds_stream.formats.markup import html_tree, tree_text
from pds_stream.formats.options import InputOptions, Item
from pds_stream.formats.sources import MEGABYTE, Source, declared_encoding, decode
from pds_stream.formats.times import TimeReader

with warnings.catch_warnings(action="ignore"):  # It warns of proxies that we never use.
    import trafilatura

MAX_PAGE_BYTES = 10 * MEGABYTE
_FURNITURE = etree.XPath(
    "//nav | //aside | //footer | //button | //select | //dialog | //*[@hidden]"
    " | //header[not(ancestor::article or ancestor::main)]"
    " | //*[@role='navigation' or @role='banner' or @role='contentinfo']"
)
# The parts that speak of other stories, or of the site, and have dates of their own.
_ELSEWHERE = etree.XPath(
    "(//nav | //aside | //footer[not(ancestor::article)] | //div[@id='sidebar'"
    " or contains(concat(' ', @class, ' '), ' sidebar ') or starts-with(@class, 'related')])"
    "[not(.//main or .//h1)]"
)
_PUBLISHED = etree.XPath(
    "//meta[@property='article:published_time' or @itemprop='datePublished' or @name='date']"
    "/@content | //time/@datetime"
)
_ARTICLE_TAGS = {"head": "h2", "item": "li", "row": "tr", "cell": "td", "quote": "blockquote"}


def read_page(source: Source, options: InputOptions) -> Iterator[Item]:
    content = source.read(MAX_PAGE_BYTES)
    markup = decode(content, options.encoding or declared_encoding(content[:4096]))
    page = html_tree(markup)
    if page is None:
        raise InvalidEvent("the page has no text")
    with damage_reported("HTML"):
        with_scripts = document_fromstring(markup.encode(), HTMLParser(encoding="utf-8"))
        for element in _ELSEWHERE(with_scripts):
            element.drop_tree()
        about = trafilatura.extract_metadata(with_scripts, extensive=False)
        for element in dict.fromkeys(_FURNITURE(page) + _ELSEWHERE(page)):
            element.drop_tree()
        time = _published(page, about.date, options)
        title, text = tidy(about.title or ""), _article(page)
    yield file_report(
        source,
        text if title in text or not text else paragraphs(title, text),
        options,
        time,
        title=title,
        source=about.sitename,
        url=about.url,
    )


def _article(page: HtmlElement) -> str:
    shown = tidy(tree_text(deepcopy(page)))
    found = trafilatura.bare_extraction(page, include_comments=False, fast=True, favor_recall=True)
    if not isinstance(found, trafilatura.settings.Document):
        return shown
    for element in found.body.iter(*_ARTICLE_TAGS):
        element.tag = _ARTICLE_TAGS[str(element.tag)]
    extracted = tidy(tree_text(found.body))
    if "".join(extracted.split()) == "".join(shown.split()):
        return shown  # The extractor runs a short page's paragraphs together.
    # The extractor can give a short page's paragraphs twice, but a page may repeat itself too.
    on_the_page, used, kept = Counter(shown.split("\n\n")), Counter[str](), []
    for paragraph in extracted.split("\n\n"):
        used[paragraph] += 1
        if used[paragraph] <= max(1, on_the_page[paragraph]):
            kept.append(paragraph)
    return "\n\n".join(kept)


def _published(page: HtmlElement, day: str | None, options: InputOptions) -> datetime | None:
    """The page's own time stamp, which unlike the extractor's `day` has the hour."""
    for written in [*_PUBLISHED(page)[:5], day or ""]:
        with suppress(InvalidEvent):
            return TimeReader(options).read(str(written).strip())
    return None
