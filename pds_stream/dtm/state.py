"""Where an episode stands."""

from msgspec import Struct

from pds_stream.records.events import Scalar

ASK = "ask"  # The action that a question counts as.
COLUMNS = 48  # One for the total, and one for each action told apart after another.
START = ""  # Stands for the last action of an episode that has had none.

Level = tuple[str | int, ...]
"""A merged state: the kind of thing that its members share, and then what they share."""


class Cues(Struct, frozen=True, kw_only=True, cache_hash=True):
    """What reports, beliefs and questions add to a state.

    `question` is the QTG node and `memory` the MTG node. Both leave out which place is meant, so
    that what is learned at one carries over to the next. `read` holds the features of the reports
    that the episode last cited, and `news` those of the team's newest report. `targets` are the
    places that call for attention, the episode's own first.
    """

    question: str = ""
    memory: str = ""
    read: tuple[str, ...] = ()
    news: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()


NO_CUES = Cues()


class State(Struct, frozen=True, gc=False):
    """A DTM state before any merging. `actions` are the episode's latest, oldest first.

    `steps` counts all its actions, and `done` names the distinct ones, the latest last.
    """

    actions: tuple[str, ...] = ()
    context: dict[str, Scalar] = {}
    cues: Cues = NO_CUES
    steps: int = 0
    done: tuple[str, ...] = ()
