"""Events: everything that goes in."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

DEFAULT_TEAM = "default"
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MAX_EVENT_BYTES = 8_000_000
MAX_TEXT_CHARACTERS = 2_000_000

Name = Annotated[str, Meta(min_length=1, max_length=500)]
Line = Annotated[str, Meta(max_length=10_000)]
Names = Annotated[tuple[Name, ...], Meta(max_length=1_000)]
Scalar = Line | bool | int | float
Context = Annotated[dict[Name, Scalar], Meta(max_length=10_000)]


class BaseEvent(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="type"):
    """An empty `id`, or a `time` of None, is filled in on entry. `note` is never learned from."""

    id: Annotated[str, Meta(max_length=500)] = ""
    time: datetime | None = None
    team: Name = DEFAULT_TEAM
    note: Line | None = None

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)


class Document(BaseEvent, frozen=True, kw_only=True, tag="document"):
    """A report reached the team.

    It withdraws the documents that it `supersedes`. An `exercise` never counts as real.
    `groups` gives names to sets of places, for this report and those that follow.
    """

    text: Annotated[str, Meta(max_length=MAX_TEXT_CHARACTERS)]
    title: Line | None = None
    source: Line | None = None
    url: Line | None = None
    incident: Name | None = None
    supersedes: Names = ()
    exercise: bool = False
    groups: Annotated[dict[Name, Names], Meta(max_length=100)] = {}


class Action(BaseEvent, frozen=True, kw_only=True, tag="action"):
    """The commander did something. `context` is what is known once it is done."""

    commander: Name
    episode: Name
    action: Name
    target: Line | None = None
    context: Context = {}
    documents: Names = ()


class Observation(BaseEvent, frozen=True, kw_only=True, tag="observation"):
    """The situation changed, or starts, with no action."""

    commander: Name
    episode: Name
    context: Context


class Query(BaseEvent, frozen=True, kw_only=True, tag="query"):
    """The commander asked a question, which is itself a decision."""

    commander: Name
    episode: Name
    text: Annotated[str, Meta(min_length=1, max_length=2_000)]


class Outcome(BaseEvent, frozen=True, kw_only=True, tag="outcome"):
    """The episode ended. A higher score is better."""

    commander: Name
    episode: Name
    score: float | None = None


class Feedback(BaseEvent, frozen=True, kw_only=True, tag="feedback"):
    """What the commander made of a recommendation."""

    commander: Name
    recommendation: Name
    verdict: Literal["accepted", "dismissed", "snoozed"]


class Retraction(BaseEvent, frozen=True, kw_only=True, tag="retraction"):
    """A report is withdrawn, or one `claim` of it: its position from 0, or its measure."""

    document: Name
    claim: Annotated[int, Meta(ge=0, le=MAX_TEXT_CHARACTERS)] | Name | None = None


class Erasure(BaseEvent, frozen=True, kw_only=True, tag="erasure"):
    """Forget this person."""

    commander: Name


class Reconfiguration(BaseEvent, frozen=True, kw_only=True, tag="settings"):
    """From here on the team ran under these settings. Only a recorded timeline may hold one."""

    settings: dict[str, Any]


EpisodeEvent = Action | Observation | Query | Outcome
Event = Document | EpisodeEvent | Feedback | Retraction | Erasure | Reconfiguration
