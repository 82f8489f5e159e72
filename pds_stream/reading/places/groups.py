"""Where a text uses the name of a group of places."""

import re
from collections.abc import Iterator
from functools import lru_cache

from pds_stream.reading.places.names import name_key


def group_id(name: str) -> str:
    return f"group/{name_key(name).removeprefix('the ')}"


def find_groups(text: str, names: tuple[str, ...]) -> Iterator[re.Match[str]]:
    return _pattern(names).finditer(text) if names else iter(())


@lru_cache(maxsize=128)
def _pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    """Any case, with or without "the"; the longest name wins."""
    words = (re.sub("(?i)^the ", "", name).split() for name in sorted(names, key=len, reverse=True))
    either = "|".join(r"[\s-]+".join(map(re.escape, name)) for name in words if name) or "(?!)"
    return re.compile(rf"(?<!\w)(?:{either})(?!\w)", re.IGNORECASE)
