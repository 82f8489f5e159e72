"""A whole XML file as a tree, with no entities, no network and a bounded size."""

import re
from html.entities import name2codepoint

from lxml import etree

from pds_stream.formats.archives import ENTITIES_REFUSED
from pds_stream.formats.sources import MEGABYTE, Unreadable, declared_encoding, decode

Element = etree._Element

MAX_XML_BYTES = 30 * MEGABYTE
MAX_NODES = 1_000_000
_NAMED_CHARACTER = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!(?:amp|lt|gt|quot);)(\w{2,8});", re.S
)


def xml_tree(content: bytes, encoding: str | None = None) -> Element:
    text = decode(content, encoding or declared_encoding(content[:200])).lstrip()
    if "<!ENTITY" in text:
        raise Unreadable(ENTITIES_REFUSED)
    if text.count("<") + text.count("=") > MAX_NODES:
        raise Unreadable(f"it has more than the limit of {MAX_NODES:,} tags and attributes")
    parser = etree.XMLParser(
        encoding="utf-8",
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        return etree.fromstring(_NAMED_CHARACTER.sub(_numbered, text).encode(), parser)
    except etree.XMLSyntaxError as error:
        raise Unreadable(f"the XML is broken: {error.msg}") from None


def _numbered(found: re.Match[str]) -> str:
    """Feeds often use HTML's names, such as &nbsp;, which XML lacks."""
    return f"&#{name2codepoint[found[1]]};" if found[1] in name2codepoint else found[0]


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def child_text(parent: Element, *names: str) -> str:
    """The text of the first of these children that has any. A bare name is in any namespace."""
    children = (child for name in names for child in parent.iterfind(_path(name)))
    return next(filter(None, ("".join(child.itertext()).strip() for child in children)), "")


def _path(name: str) -> str:
    return name if name.startswith("{") else "/".join(f"{{*}}{part}" for part in name.split("/"))
