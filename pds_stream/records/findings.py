"""What the memory says: beliefs, their changes, and answers to questions."""

from datetime import datetime

from msgspec import Struct

from pds_stream.records.places import Place


class Ranked(Struct, frozen=True):
    label: str
    probability: float


class Finding(Struct, frozen=True, kw_only=True):
    """The substance of an answer. `understood` is the question as a vector: its QTG node."""

    question: str
    text: str
    ranking: tuple[Ranked, ...] = ()
    estimate: float | None = None
    sources: tuple[str, ...] = ()
    understood: str | None = None
    places: tuple[str, ...] = ()
    incident: str | None = None


class Belief(Struct, frozen=True, kw_only=True):
    """What is believed of one measure at one place. `text` says it in one plain sentence."""

    incident: str | None
    place: Place | None
    measure: str
    text: str
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    level: str | None = None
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
