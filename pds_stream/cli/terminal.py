"""Users' text on a terminal stays text."""

import re

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BREAKS = re.compile(r"\s*[\t\n\r\u2028\u2029]\s*")


def plain(text: str, keep_lines: bool = False) -> str:
    """The text with no escape or direction controls, and on one line unless told otherwise."""
    return _CONTROLS.sub("\ufffd", text if keep_lines else _BREAKS.sub(" ", text))
