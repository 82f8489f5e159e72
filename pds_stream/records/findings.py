"""What the memory says: beliefs, their changes, and answers to questions."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from pds_stream.records.places import Place


class Ranked(Struct, frozen=True):
    label: str
    probability: float


class Citation(Struct, frozen=True, kw_only=True):
    """What one origin says, in which `documents`, and its `share` in the belief about `subject`.

    `note` says why it counts for less or nothing, such as "denied". `claim` is the claim's
    position in the first of the documents, which is what a retraction takes.
    """

    documents: tuple[str, ...]
    claim: int
    origin: str | None
    time: datetime
    subject: str
    says: str
    words: str
    stance: Literal["for", "against"]
    share: float
    note: str | None = None


class Finding(Struct, frozen=True, kw_only=True):
    """The substance of an answer. `understood` is the question as a vector: its QTG node.

    `low` and `high` bound an `estimate`. `unknowns` is what to find out, most telling first.
    """

    question: str
    text: str
    ranking: tuple[Ranked, ...] = ()
    estimate: float | None = None
    sources: tuple[str, ...] = ()
    understood: str | None = None
    places: tuple[str, ...] = ()
    incident: str | None = None
    low: float | None = None
    high: float | None = None
    evidence: tuple[Citation, ...] = ()
    unknowns: tuple[str, ...] = ()
    as_of: datetime | None = None


class Belief(Struct, frozen=True, kw_only=True):
    """What is believed of one measure at one place. `text` says it in one plain sentence.

    `label` is its gist, without place or origin. `low` and `high` span the figures that still
    stand. A figure is `unconfirmed` when it is only an estimate; `feared` is a far higher estimate
    that stands beside a count.
    """

    incident: str | None
    place: Place | None
    measure: str
    text: str
    label: str = ""
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    level: str | None = None
    unit: str | None = None
    unconfirmed: bool = False
    feared: float | None = None
    reliability: float = 0.0
    disputed: bool = False
    updated: datetime
    sources: tuple[str, ...] = ()


class Change(Struct, frozen=True, kw_only=True):
    """A material change of one belief: a step in the MTG.

    `size` runs from 0 to 1. `grave` marks news that must reach every commander.
    """

    before: Belief | None
    after: Belief | None
    size: float
    grave: bool = False
