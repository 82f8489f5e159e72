"""Open episodes: what has happened in each so far."""

import re
from collections import OrderedDict

from msgspec import Struct

from pds_stream.dtm.bins import Bins, Scale
from pds_stream.dtm.state import ASK, NO_CUES, START, Cues, Level, State
from pds_stream.records.events import Scalar

HISTORY = 6
MAX_DISTINCT = 32
MAX_ASKED = 8
MAX_FRESH = 2
MAX_CHANGED = 8
SITTING_SECONDS = 3600
BURST_SECONDS = 5
MAX_CONTEXT_NAMES = 200
MAX_VALUE_CHARACTERS = 120
CELLS_PER_EPISODE = 24  # The mean number of context names allowed for, over a full window.


class Pending(Struct, array_like=True, gc=False):
    """What a forecast rested on, kept so that the next decision is learned against the same."""

    person: str | None
    generation: int
    rows: bytes
    prior: bytes
    lifts: bytes
    likeliest: str | None
    confidence: float


class Episode(Struct, array_like=True, gc=False):
    """`facts` is the context as levels. The last event set the `fresh` ones and `changed` some.

    `done` lists its distinct actions by latest use, and `repertoire` by name. `sitting` holds
    those since the last long pause, and `burst` those of the last moment. `tempo` has the
    levels that the team's other episodes gave its last action.
    `arrival` counts the decisions that had followed its last action when it took that action.
    The latest `advice` was for the commander `advised`, under `cues`.
    """

    name: str = ""
    actions: tuple[str, ...] = ()
    done: tuple[str, ...] = ()
    repertoire: tuple[str, ...] = ()
    steps: int = 0
    context: dict[str, Scalar] = {}
    facts: dict[str, tuple[Level, ...]] = {}
    fresh: tuple[Level, ...] = ()
    changed: tuple[str, ...] = ()
    target: str | None = None
    asked: tuple[str, ...] = ()
    started: float = 0.0
    time: float = 0.0
    gap: float = 0.0
    sitting: tuple[str, ...] = ()
    burst: tuple[str, ...] = ()
    tempo: tuple[Level, ...] = ()
    arrival: int = 0
    advised: str = ""
    cues: Cues = NO_CUES
    pending: Pending | None = None
    advice: str | None = None
    dismissed: tuple[str, ...] = ()

    @property
    def last(self) -> str:
        return self.actions[-1] if self.actions else START

    def state(self, cues: Cues) -> State:
        return State(self.actions, self.context, cues, self.steps, self.done)

    def take(self, action: str, target: str | None, time: float) -> None:
        if not self.steps:
            self.started = self.time = time
        self.steps += 1
        self.actions = (*self.actions[1 - HISTORY :], action)
        if target and action == ASK:
            self.asked = (*self.asked[1 - MAX_ASKED :], target)
        elif target:
            self.target = target
        gap = self.gap = time - self.time if time > self.time else 0.0
        self.time += gap
        done = self.done
        if action in done:
            position = done.index(action)
            self.done = done[:position] + done[position + 1 :] + (action,)
        else:
            self.done = (*done[1 - MAX_DISTINCT :], action)
            self.repertoire = tuple(sorted(self.done))
        self.sitting = _with(self.sitting, action) if gap <= SITTING_SECONDS else (action,)
        self.burst = _with(self.burst, action) if gap <= BURST_SECONDS else (action,)
        self.fresh = self.changed = self.dismissed = ()
        self.pending = None

    def update(self, context: dict[str, Scalar], bins: Bins, note: bool = True) -> None:
        """Merge in new context. States made earlier keep the context that they had."""
        known = self.context
        altered = [item for item in context.items() if known.get(item[0]) != item[1]]
        if not altered:
            return
        merged, facts, fresh, changed = known.copy(), self.facts, [], []
        for name, value in altered[:MAX_CONTEXT_NAMES]:
            if isinstance(value, str):
                value = value[:MAX_VALUE_CHARACTERS]
                levels: tuple[Level, ...] = (("fact", name, value),)
            elif isinstance(value, bool):
                levels = (("fact", name, "true" if value else "false"),)
            else:
                if note:
                    bins.note(name, value)
                levels = tuple([("fact", name, label) for label in bins.labels(name, value)])
            if merged.pop(name, None) is not None:
                changed.append(name)
            merged[name], facts[name] = value, levels
            fresh.append(levels[0])
        while len(merged) > MAX_CONTEXT_NAMES:
            stalest = next(iter(merged))
            del merged[stalest], facts[stalest]
        self.context, self.fresh = merged, tuple(fresh[:MAX_FRESH])
        changed.sort()
        self.changed = tuple(changed[:MAX_CHANGED])

    def erase(self, name: str) -> None:
        named = {key for key, value in self.context.items() if mentions(f"{key} {value}", name)}
        self.context = {key: value for key, value in self.context.items() if key not in named}
        self.facts = {key: levels for key, levels in self.facts.items() if key not in named}
        self.fresh = tuple(level for level in self.fresh if level[1] not in named)
        self.changed = tuple(key for key in self.changed if not mentions(key, name))
        self.asked = tuple(text for text in self.asked if not mentions(text, name))
        if self.target and mentions(self.target, name):
            self.target = None


def mentions(text: str, name: str) -> bool:
    """Whether the name stands in the text as a whole word."""
    return name in text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) is not None


def _with(actions: tuple[str, ...], action: str) -> tuple[str, ...]:
    """A set as a sorted tuple, which is the same whatever the order of its members' arrival."""
    if action in actions or len(actions) >= MAX_DISTINCT:
        return actions
    return tuple(sorted((*actions, action)))


class EpisodesState(Struct):
    open: dict[str, Episode]
    scales: dict[str, Scale]


class Episodes:
    """A window of the most recently active episodes."""

    def __init__(self, limit: int) -> None:
        self.open: OrderedDict[str, Episode] = OrderedDict()
        self._limit = limit
        self._cell_limit = limit * CELLS_PER_EPISODE + MAX_CONTEXT_NAMES
        self._cells = 0
        self.bins = Bins()

    def touch(self, name: str) -> Episode:
        episode = self.open.get(name)
        if episode is None:
            episode = self.open[name] = Episode(name)
        else:
            self.open.move_to_end(name)
        return episode

    def update(self, episode: Episode, context: dict[str, Scalar]) -> None:
        self._cells -= len(episode.context)
        episode.update(context, self.bins)
        self._cells += len(episode.context)

    def close(self, name: str) -> Episode | None:
        episode = self.open.pop(name, None)
        if episode is not None:
            self._cells -= len(episode.context)
        return episode

    def overdue(self) -> str | None:
        """The episode that has fallen out of the window, if any."""
        if len(self.open) > self._limit or self._cells > self._cell_limit:
            return next(iter(self.open))
        return None

    def erase(self, name: str) -> None:
        self.bins.scales = {k: v for k, v in self.bins.scales.items() if not mentions(k, name)}
        for episode in self.open.values():
            episode.erase(name)
        self._cells = sum(len(episode.context) for episode in self.open.values())

    def unlearn(self) -> None:
        """Let go of all that came from a model which no longer exists."""
        self.bins = Bins()
        for episode in self.open.values():
            episode.pending = episode.advice = None

    def snapshot(self) -> EpisodesState:
        return EpisodesState(dict(self.open.items()), self.bins.scales)

    @classmethod
    def restore(cls, state: EpisodesState, limit: int) -> Episodes:
        episodes = cls(limit)
        episodes.open.update(state.open)
        episodes._cells = sum(len(episode.context) for episode in state.open.values())
        episodes.bins = Bins(state.scales)
        return episodes
