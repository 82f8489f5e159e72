"""Open episodes: what has happened in each so far."""

from collections import OrderedDict
from collections.abc import Iterator

from msgspec import Struct

from pds_stream.dtm.bins import Bins, Scale
from pds_stream.dtm.state import ASK, NO_CUES, START, Cues, Level, State
from pds_stream.records.events import Scalar

HISTORY = 6
MAX_TALLIED = 32
MAX_CONTEXT_NAMES = 200
MAX_VALUE_CHARACTERS = 120
CELLS_PER_EPISODE = 24  # The mean number of context names allowed for, over a full window.


class Episode(Struct, array_like=True):
    """`facts` is the context as levels, and `changes` what the last event altered in it.

    `advised` and `cues` are whom and what the latest forecast was for; `forecast` is what is
    needed to learn from it, and `advice` the action that it put first.
    """

    actions: tuple[str, ...] = ()
    tally: dict[str, int] = {}
    steps: int = 0
    context: dict[str, Scalar] = {}
    facts: dict[str, list[Level]] = {}
    changes: list[Level] = []
    target: str | None = None
    started: float | None = None
    time: float | None = None
    gap: float | None = None
    advised: str | None = None
    cues: Cues = NO_CUES
    forecast: bytes = b""
    advice: str | None = None

    @property
    def last(self) -> str:
        return self.actions[-1] if self.actions else START

    def state(self, cues: Cues) -> State:
        return State(
            actions=self.actions,
            context=self.context,
            cues=cues,
            steps=self.steps,
            done=tuple(self.tally),
        )

    def take(self, action: str, target: str | None, time: float) -> None:
        self.actions = (*self.actions[1 - HISTORY :], action)
        self.steps += 1
        self.tally[action] = self.tally.pop(action, 0) + 1
        if len(self.tally) > MAX_TALLIED:
            del self.tally[next(iter(self.tally))]
        if target and action != ASK:
            self.target = target
        if self.time is None:
            self.started = time
        else:
            self.gap = max(time - self.time, 0.0)
        self.time = time
        self.changes = []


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
        self._bins = Bins()

    def touch(self, name: str) -> Episode:
        episode = self.open.get(name)
        if episode is None:
            episode = self.open[name] = Episode()
        else:
            self.open.move_to_end(name)
        return episode

    def update(self, episode: Episode, context: dict[str, Scalar]) -> None:
        """Merge in new context. States made earlier keep the context that they had."""
        known = episode.context
        fresh = [item for item in context.items() if known.get(item[0]) != item[1]]
        if not fresh:
            return
        merged, facts, changes = known.copy(), episode.facts, []
        for name, value in fresh[:MAX_CONTEXT_NAMES]:
            if isinstance(value, str):
                value = value[:MAX_VALUE_CHARACTERS]
                levels: list[Level] = [("fact", name, value)]
            elif isinstance(value, bool):
                levels = [("fact", name, "true" if value else "false")]
            else:
                levels = [("fact", name, label) for label in self._bins.place(name, value)]
            if merged.pop(name, None) is not None:
                changes.append(("changed", name))
            merged[name], facts[name] = value, levels
        while len(merged) > MAX_CONTEXT_NAMES:
            stalest = next(iter(merged))
            del merged[stalest], facts[stalest]
        self._cells += len(merged) - len(known)
        episode.context, episode.changes = merged, changes

    def close(self, name: str) -> Episode | None:
        episode = self.open.pop(name, None)
        if episode is not None:
            self._cells -= len(episode.context)
        return episode

    def evict(self) -> Iterator[tuple[str, Episode]]:
        """Drop the episodes that have fallen out of the window."""
        while len(self.open) > self._limit or self._cells > self._cell_limit:
            name, episode = self.open.popitem(last=False)
            self._cells -= len(episode.context)
            yield name, episode

    def erase(self, commander: str) -> None:
        """End the episodes that were last theirs, and strike their name from the rest."""
        self._bins.scales.pop(commander, None)
        for name, episode in list(self.open.items()):
            if commander in (episode.advised, name):
                self.close(name)
                continue
            named = [key for key, value in episode.context.items() if commander in (key, value)]
            episode.context = {k: v for k, v in episode.context.items() if k not in named}
            episode.facts = {k: v for k, v in episode.facts.items() if k not in named}
            episode.changes = [level for level in episode.changes if commander not in level[1:]]
            self._cells -= len(named)
            if episode.target == commander:
                episode.target = None

    def snapshot(self) -> EpisodesState:
        return EpisodesState(dict(self.open.items()), self._bins.scales)

    @classmethod
    def restore(cls, state: EpisodesState, limit: int) -> "Episodes":
        episodes = cls(limit)
        episodes.open.update(state.open)
        episodes._cells = sum(len(episode.context) for episode in state.open.values())
        episodes._bins = Bins(state.scales)
        return episodes
