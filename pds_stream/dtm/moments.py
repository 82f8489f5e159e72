"""Episodes as they happened, before any merging, so that they can be merged again another way."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from math import isfinite
from zlib import crc32

from msgspec import Struct

from pds_stream.dtm.state import ASK, Cues, State
from pds_stream.records.events import Action, Event, Observation, Outcome, Query, Scalar

MAX_FEATURES = 64
MAX_READ = 16
MAX_VALUE_CHARACTERS = 60
MAX_NUMBER = 2**53
MAX_SCORE = 1e100
HISTORY = 64


class Moment(Struct, frozen=True, array_like=True, gc=False):
    """A state of bounded size. Its `depth` latest actions are kept once, by the episode."""

    context: dict[str, Scalar]
    question: str
    memory: str
    read: tuple[str, ...]
    depth: int

    @classmethod
    def of(cls, state: State) -> "Moment":
        cues = state.cues
        return cls(
            bounded(state.context),
            cues.question,
            cues.memory,
            cues.read[:MAX_READ],
            min(len(state.actions), HISTORY),
        )


def bounded(context: dict[str, Scalar]) -> dict[str, Scalar]:
    """The first features of a context, with long text and unruly numbers as short text."""
    kept = dict(context if len(context) <= MAX_FEATURES else islice(context.items(), MAX_FEATURES))
    for name, value in kept.items():
        if isinstance(value, str):
            if len(value) > MAX_VALUE_CHARACTERS:
                kept[name] = f"{value[:40]}...{crc32(value.encode(errors='replace')):08x}"
        elif not -MAX_NUMBER < value < MAX_NUMBER:
            kept[name] = "out of range"
    return kept


class Transcript(Struct, array_like=True):
    """`moments[i]` is the state in which `commanders[i]` chose `actions[i]`; one more follows.

    `earlier` are the actions before the first one kept. `ended` means that an outcome came.
    """

    name: str
    earlier: list[str]
    moments: list[Moment]
    actions: list[str] = []
    commanders: list[str] = []
    ended: bool = False
    score: float | None = None

    @classmethod
    def starting(cls, name: str, state: State) -> "Transcript":
        return cls(name, list(state.actions[-HISTORY:]), [Moment.of(state)])

    @property
    def commander(self) -> str:
        """Whoever took most of its decisions."""
        return Counter(self.commanders).most_common(1)[0][0]

    def extend(self, commander: str, action: str, after: State) -> None:
        self.commanders.append(commander)
        self.actions.append(action)
        self.moments.append(Moment.of(after))

    def end(self, score: float | None) -> None:
        self.ended = True
        if score is not None and isfinite(score):
            self.score = float(max(-MAX_SCORE, min(MAX_SCORE, score)))

    def forget_first(self, steps: int) -> None:
        self.earlier = (self.earlier + self.actions[:steps])[-HISTORY:]
        del self.moments[:steps], self.actions[:steps], self.commanders[:steps]

    def states(self) -> list[State]:
        history = (*self.earlier, *self.actions)
        return [
            State(
                actions=history[max(0, position - moment.depth) : position],
                context=moment.context,
                cues=Cues(question=moment.question, memory=moment.memory, read=moment.read),
            )
            for position, moment in enumerate(self.moments, len(self.earlier))
        ]


def transcribe(events: Iterable[Event]) -> list[Transcript]:
    """The episodes among one team's events, in order of starting. Reports are not read."""
    episodes: list[Transcript] = []
    running: dict[str, tuple[Transcript, State]] = {}
    for event in events:
        if isinstance(event, Outcome) and event.episode in running:
            running.pop(event.episode)[0].end(event.score)
        if not isinstance(event, Action | Observation | Query):
            continue
        if event.episode not in running:
            episodes.append(Transcript.starting(event.episode, State()))
            running[event.episode] = episodes[-1], State()
        episode, state = running[event.episode]
        context = state.context if isinstance(event, Query) else state.context | event.context
        if isinstance(event, Observation):
            state = State(actions=state.actions, context=context)
            episode.moments[-1] = Moment.of(state)
        else:
            action = ASK if isinstance(event, Query) else event.action
            state = State(actions=(*state.actions, action)[-HISTORY:], context=context)
            episode.extend(event.commander, action, state)
        running[event.episode] = episode, state
    return [episode for episode in episodes if episode.actions]
