"""Which claims are looked for."""

import re
from typing import Annotated

from msgspec import Meta

from pds_stream.settings.section import Section

_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
Phrase = Annotated[str, Meta(pattern=r"[^\W\d_]", max_length=80)]
Phrases = Annotated[tuple[Phrase, ...], Meta(min_length=1, max_length=500)]


class ClaimSettings(Section, frozen=True):
    """Cue words on top of the built-in ones, for a built-in measure or a new one.

    `counts` maps a measure to the words that go with its number. `conditions` maps a measure to
    its levels, and each level to the words that state it.
    """

    counts: dict[str, Phrases] = {}  # noqa: RUF012 - msgspec copies an empty default
    conditions: dict[str, dict[str, Phrases]] = {}  # noqa: RUF012

    def __post_init__(self) -> None:
        tables = {"counts": [*self.counts], "conditions": [*self.conditions]}
        tables |= {f"conditions.{name}": [*levels] for name, levels in self.conditions.items()}
        for table, names in tables.items():
            for name in names:
                if not _NAME.fullmatch(name):
                    raise ValueError(
                        f"{name[:60]!r} in [claims.{table}] is not a usable name: write up to 40 "
                        "lower-case letters, digits and underscores, starting with a letter"
                    )
