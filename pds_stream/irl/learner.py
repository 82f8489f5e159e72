"""Learning rewards as decisions and outcomes arrive."""

from collections.abc import Iterator, Sequence
from itertools import islice

import networkx as nx
from msgspec import Struct
from msgspec.structs import replace

from pds_stream.dtm.graph import Dtm, Graph, Trajectory
from pds_stream.dtm.history import History, HistoryState
from pds_stream.dtm.state import State
from pds_stream.irl.ledger import SolveCounts
from pds_stream.irl.style import Style
from pds_stream.settings.rewards import RewardSettings

STRETCH = 6


class Appraisal(Struct, frozen=True, gc=False):
    """Rank actions by probability * exp(tilt). The tilt is 0 unless outcomes support it."""

    value: float
    tilt: float
    next_state: str
    reason: str | None = None


class RewardLearnerState(Struct):
    history: HistoryState
    style: Style
    fresh: list[tuple[int, int]]
    steps: int
    due: int


class RewardLearner:
    def __init__(self, settings: RewardSettings) -> None:
        self._settings = settings
        self._history = History(settings)
        self._style = Style()
        self._fresh: dict[int, int] = {}
        self._steps, self._due = 0, 4

    @property
    def solves(self) -> SolveCounts:
        return self._style.ledger.counts

    def step(self, commander: str, episode: str, before: State, action: str, after: State) -> None:
        serial = self._history.step(commander, episode, before, action, after)
        self._fresh[serial] = self._fresh.pop(serial, 0) + 1
        self._steps += 1
        if self._steps >= self._due:
            self._solve_style()

    def close(
        self, commander: str, episode: str, score: float | None, last: State | None = None
    ) -> None:
        self._history.close(episode, score, last)

    def drop(self, commander: str, episode: str) -> None:
        self._history.drop(episode)

    def erase(self, commander: str) -> None:
        self._history.erase(commander)
        self._style = Style()

    def appraise(
        self, commander: str | None, state: State, actions: Sequence[str]
    ) -> list[Appraisal]:
        node, dtm = self._history.abstraction.node(state), self._history.dtm
        values = self._style.values_at(commander, node, actions)
        return [
            Appraisal(value, 0.0, str(dtm.likeliest(node, action) or replace(node, action=action)))
            for action, value in zip(actions, values, strict=True)
        ]

    def promising(self, commander: str | None, state: State) -> tuple[str, ...]:
        return ()

    def graph(self, commander: str | None = None) -> Graph:
        walks = [self._history.trajectory(serial) for serial, _ in self._history.episodes()]
        dtm = Dtm(t for walk in walks if commander in (None, walk.commander) for t in walk.triples)
        graph: Graph = nx.MultiDiGraph()
        for triple, count in dtm.counts():
            reward = self._style.reward(triple, commander, self._settings)
            source, action, target = map(str, triple)
            graph.add_edge(source, target, action, action=action, count=count, reward=reward)
        return graph

    def _solve_style(self) -> None:
        settings, dtm, steps = self._settings, self._history.dtm, self._steps
        stretches = list(islice(self._stretches(), settings.neighbour_rows // 2 + 1))
        self._style.draw(reversed(stretches), dtm, settings)
        self._style.trim(settings.neighbour_rows)
        self._style.solve(dtm, settings)
        self._fresh = {}
        self._due = steps + min(max(4, steps**2 // 256), steps, settings.solve_every)

    def _stretches(self) -> Iterator[Trajectory]:
        for serial, fresh in reversed(self._fresh.items()):
            if self._history.episode(serial) is not None:
                whole = self._history.trajectory(serial)
                triples = whole.triples[-fresh:]
                for end in range(len(triples), 0, -STRETCH):
                    yield replace(whole, triples=triples[max(0, end - STRETCH) : end])

    def snapshot(self) -> RewardLearnerState:
        return RewardLearnerState(
            self._history.snapshot(), self._style, list(self._fresh.items()), self._steps, self._due
        )

    @classmethod
    def restore(cls, state: RewardLearnerState, settings: RewardSettings) -> "RewardLearner":
        learner = cls(settings)
        learner._history = History.restore(state.history, settings)
        learner._style, learner._fresh = state.style, dict(state.fresh)
        learner._steps, learner._due = state.steps, state.due
        return learner
