"""The tags of a large XML file that keeps all its data in attributes, as XES does.

Such a file repeats a few thousand tags millions of times. No attribute may hold a "<", so the text
is split there and each distinct tag is parsed once, by expat. That takes half the time of
expat's own events, and a third of lxml's.
"""

import io
import re
from collections.abc import Iterator
from xml.parsers import expat

from pds_stream.formats.archives import ENTITIES_REFUSED
from pds_stream.formats.sources import MEGABYTE, Source, Unreadable, declared_encoding

OPENS, CLOSES, STANDS_ALONE = range(3)
MAX_TAG_CHARACTERS = 8 * MEGABYTE
_PIECE = 262_144
_ASIDE = re.compile(r"<(?:!--.*?(-->|\Z)|\?.*?(\?>|\Z)|!\[CDATA\[.*?(\]\]>|\Z))", re.DOTALL)
_USUAL = re.compile(r'(\w+) key="([^"&\n\t]*)" value="([^"&\n\t]*)" ?/>')
_TAG = re.compile(r"""(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")


def tag_texts(source: Source, encoding: str | None) -> Iterator[list[str]]:
    """Batches of the stretches that follow each "<", without comments and instructions."""
    encoding = encoding or declared_encoding(source.head())
    with source.open() as stream, io.TextIOWrapper(stream, encoding or "utf-8") as text:
        rest = ""
        while piece := text.read(max(_PIECE, len(rest))):
            whole, unfinished = _without_asides(rest + piece)
            _, *tags = whole.split("<")
            rest = (f"<{tags.pop()}" if tags else "") + unfinished
            if len(rest) > MAX_TAG_CHARACTERS:
                limit = MAX_TAG_CHARACTERS // MEGABYTE
                raise Unreadable(f"a tag or comment is longer than the limit of {limit} MB")
            yield tags
        yield _without_asides(rest)[0].split("<")[1:]


def parse_tag(text: str) -> tuple[int, str, str, str]:
    """What the tag does, its name with no prefix, and its `key` and `value` attributes.

    >>> parse_tag("xes:string value='a &amp; b' key='k'>") == (OPENS, "string", "k", "a & b")
    True
    """
    if usual := _USUAL.match(text):
        return STANDS_ALONE, usual[1], usual[2], usual[3]
    if text.startswith("!ENTITY"):
        raise Unreadable(ENTITIES_REFUSED)
    if text.startswith("!"):
        return STANDS_ALONE, "", "", ""
    if not (tag := _TAG.match(text)):
        raise Unreadable(f"the XML is broken or cut short at <{text:.80}")
    if text.startswith("/"):
        return CLOSES, tag[0][1:-1].strip().rpartition(":")[2], "", ""
    found: list[tuple[str, dict[str, str]]] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda name, attributes: found.append((name, attributes))
    try:
        parser.Parse(f"<{tag[0][:-1].removesuffix('/')}/>", True)
    except expat.ExpatError as error:
        raise Unreadable(
            f"the XML is broken ({expat.ErrorString(error.code)}) at <{text:.80}"
        ) from None
    name, attributes = found[0]
    does = STANDS_ALONE if tag[0].endswith("/>") else OPENS
    return does, name.rpartition(":")[2], attributes.get("key", ""), attributes.get("value", "")


def _without_asides(text: str) -> tuple[str, str]:
    """The text with no comments, and apart from it a last comment that has not ended yet."""
    kept, position = [], 0
    for aside in _ASIDE.finditer(text):
        kept.append(text[position : aside.start()])
        position = aside.end()
        if not any(aside.groups()):
            return "".join(kept), aside[0]
    return "".join([*kept, text[position:]]), ""
