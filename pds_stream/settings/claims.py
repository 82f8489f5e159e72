"""Which claims are looked for."""

from typing import Annotated

from msgspec import Meta

from pds_stream.settings.section import Section

Name = Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
Phrase = Annotated[str, Meta(pattern=r"[^\W\d_]", max_length=80)]
Phrases = Annotated[tuple[Phrase, ...], Meta(min_length=1, max_length=500)]


class ClaimSettings(Section, frozen=True):
    """Cue words on top of the built-in ones, for a built-in measure or a new one.

    `counts` maps a measure to the words that go with its number. `conditions` maps a measure to
    its levels, and each level to the words that state it.
    """

    counts: dict[Name, Phrases] = {}  # noqa: RUF012 - msgspec copies an empty default
    conditions: dict[Name, dict[Name, Phrases]] = {}  # noqa: RUF012
