"""Messages: everything that comes out."""

from datetime import datetime
from hashlib import blake2b

from msgspec import Struct

from pds_stream.records.findings import Finding
from pds_stream.records.transitions import Basis, Transition


def stable_id(prefix: str, *parts: object) -> str:
    """An id that depends on its parts alone."""
    digest = blake2b(ascii(parts).encode(), digest_size=10)
    return f"{prefix}-{digest.hexdigest()}"


class Suggestion(Struct, frozen=True):
    """A report to read now."""

    id: str
    why: str


class Recommendation(Struct, frozen=True, kw_only=True, tag_field="type", tag="recommendation"):
    """Advice for one episode or, where `commander` is null, for the whole team.

    `headline` says what prompted unasked advice, `find_out` which unknown matters most, and
    `withdraws` which earlier recommendations have lost their basis.
    """

    id: str
    time: datetime
    team: str
    cause: str
    commander: str | None
    episode: str | None
    transitions: tuple[Transition, ...] = ()
    documents: tuple[Suggestion, ...] = ()
    course: tuple[str, ...] = ()
    basis: Basis = "none"
    headline: str | None = None
    find_out: str | None = None
    withdraws: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    incident: str | None = None

    @property
    def type(self) -> str:
        return "recommendation"


class Answer(Finding, frozen=True, kw_only=True, tag_field="type", tag="answer"):
    """The reply to a question. `revised` marks a standing question whose answer has flipped."""

    id: str
    time: datetime
    team: str
    cause: str
    commander: str | None = None
    episode: str | None = None
    revised: bool = False

    @property
    def type(self) -> str:
        return "answer"


class Rejected(Struct, frozen=True, kw_only=True, tag_field="type", tag="rejected"):
    """An `input` that was not an event. `origin` is its file and line, or its topic and offset."""

    id: str
    time: datetime
    team: str
    cause: str | None
    reason: str
    origin: str
    input: str

    @property
    def type(self) -> str:
        return "rejected"


Message = Recommendation | Answer | Rejected
