"""Episodes as they happened, before any merging, so that they can be merged again another way."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from math import isfinite
from zlib import crc32

from msgspec import Struct
from msgspec.structs import replace

from pds_stream.dtm.state import ASK, START, State
from pds_stream.records.events import Action, Event, Observation, Outcome, Query, Scalar

MAX_FEATURES = 64
MAX_READ = 16
MAX_VALUE_CHARACTERS = 60
MAX_NUMBER = 2**53
MAX_SCORE = 1e100
MAX_DONE = 32


class Moment(Struct, frozen=True, array_like=True, gc=False):
    """A state of bounded size, with who was in command of it and the last action."""

    commander: str
    action: str
    question: str
    memory: str
    context: dict[str, Scalar]
    read: tuple[str, ...]
    steps: int
    done: tuple[str, ...]

    @classmethod
    def of(cls, state: State, commander: str) -> Moment:
        cues = state.cues
        return cls(
            commander,
            state.actions[-1] if state.actions else START,
            cues.question,
            cues.memory,
            bounded(state.context),
            cues.read[:MAX_READ],
            state.steps,
            state.done[-MAX_DONE:],
        )

    def stands(self, state: State, commander: str) -> bool:
        """A quick test that the state is still this one. A context is replaced, never changed."""
        cues = state.cues
        return (
            self.context is state.context
            and (self.commander, self.steps) == (commander, state.steps)
            and (self.question, self.memory, self.read) == (cues.question, cues.memory, cues.read)
            and state.actions[-1:] == (self.action,)
            and self.done == state.done
        )


def bounded(context: dict[str, Scalar]) -> dict[str, Scalar]:
    """The first features of a context, with long text and unruly numbers as short text."""
    kept = context if len(context) <= MAX_FEATURES else dict(islice(context.items(), MAX_FEATURES))
    for name, value in kept.items():
        if isinstance(value, str):
            if len(value) > MAX_VALUE_CHARACTERS:
                kept = kept | {name: f"{value[:40]}...{crc32(value.encode(errors='replace')):08x}"}
        elif not -MAX_NUMBER < value < MAX_NUMBER:
            kept = kept | {name: "out of range"}
    return kept


class Transcript(Struct, array_like=True, gc=False):
    """`moments[i]` is the state in which `actions[i]` was chosen, and one more follows the last.

    `ended` means that an outcome came, with a score or without. `turns` numbers its decisions
    among all the team's, where that is known.
    """

    name: str
    moments: list[Moment]
    actions: list[str] = []
    ended: bool = False
    score: float | None = None
    turns: list[int] = []

    @property
    def commander(self) -> str:
        """Whoever took most of its decisions."""
        return Counter(moment.commander for moment in self.moments[:-1]).most_common(1)[0][0]

    def end(self, score: float | None) -> None:
        self.ended = True
        if score is not None and isfinite(score):
            self.score = float(max(-MAX_SCORE, min(MAX_SCORE, score)))

    def mentions(self, commander: str) -> bool:
        return self.name == commander or any(
            commander in (moment.commander, *moment.context, *moment.context.values())
            for moment in self.moments
        )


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
            episodes.append(Transcript(event.episode, [Moment.of(State(), event.commander)]))
            running[event.episode] = episodes[-1], State()
        episode, state = running[event.episode]
        before = episode.moments.pop()
        if not isinstance(event, Observation):
            action = ASK if isinstance(event, Query) else event.action
            done = (*(other for other in state.done if other != action), action)[-MAX_DONE:]
            state = replace(state, actions=(action,), steps=state.steps + 1, done=done)
            episode.moments.append(replace(before, commander=event.commander))
            episode.actions.append(action)
        if not isinstance(event, Query):
            state = replace(state, context=state.context | event.context)
        episode.moments.append(Moment.of(state, event.commander))
        running[event.episode] = episode, state
    return [episode for episode in episodes if episode.actions]
