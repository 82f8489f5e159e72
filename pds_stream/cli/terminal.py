"""Users' text on a terminal stays text."""

import re

from pds_stream.formats.out.escaping import without_controls

_BREAKS = re.compile(r"\s*[\t\n\r\u2028\u2029]\s*")


def plain(text: str, keep_lines: bool = False) -> str:
    """The text with no escape or direction controls, and on one line unless told otherwise."""
    return without_controls(text if keep_lines else _BREAKS.sub(" ", text))
