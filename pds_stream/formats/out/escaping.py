"""Users' text stays text, in a spreadsheet, in Markdown, in XML and on a terminal."""

import re
from urllib.parse import quote

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_RAW_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# A spreadsheet that splits at semicolons would start a new cell after one.
_FORMULA = re.compile('(^|;)(?=[ "]*[=+\\-@\uff1d\uff0b\uff0d\uff20])')
_MARKDOWN = re.compile(r"[\\`*_\[\]#|~$@{}]|:(?=//)|(?<=www)\.|^[+=-]", re.I)
_LIST_NUMBER = re.compile(r"^\d+(?=[.)](?: |$))")
_HTML = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_WEB_LINK = re.compile(r"https?://\S+", re.IGNORECASE)


def without_controls(text: str) -> str:
    """No escape or direction controls. Tabs and line feeds stay."""
    return _CONTROLS.sub("\ufffd", text)


def one_line(text: str) -> str:
    return without_controls(" ".join(text.split()))


def cell(text: str) -> str:
    """Text that no spreadsheet takes for a formula.

    >>> cell("=1+1"), cell("Leyte")
    ("'=1+1", 'Leyte')
    """
    return _FORMULA.sub(r"\1'", one_line(text))


def markdown(text: str) -> str:
    """Text that shows as itself: no markup, tag, image or link."""
    escaped = _MARKDOWN.sub(r"\\\g<0>", one_line(text))
    return _LIST_NUMBER.sub(r"\g<0>\\", escaped).translate(_HTML)


def web_link(url: str | None) -> str | None:
    """The URL if it is a web address, with nothing in it that could end a link."""
    if not url or not _WEB_LINK.fullmatch(url):
        return None
    return quote(url, safe=":/?#&=%+,;@!~")


def json_text(encoded: bytes) -> bytes:
    """The same JSON, with the control characters that JSON may leave raw written as escapes."""
    if encoded.isascii() and b"\x7f" not in encoded:
        return encoded
    return _RAW_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", encoded.decode()).encode()
