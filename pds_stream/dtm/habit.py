"""What a commander tends to do next, from the DTM merged at many levels."""

import numpy as np
from msgspec import Struct

from pds_stream.dtm.episodes import Episode
from pds_stream.dtm.junctions import NOVEL, Junctions, Passage
from pds_stream.dtm.levels import history_levels, situation_levels
from pds_stream.dtm.state import Cues, Level
from pds_stream.dtm.table import TEAM, TOTAL, Scope, Table, TableState
from pds_stream.settings.habit import HabitSettings

Group = tuple[Scope, list[Level]]


class Forecast(Struct):
    """`probabilities` are by column, which `legend` names; `rows` are those of `groups` in turn."""

    last: str
    groups: list[Group]
    rows: np.ndarray
    legend: dict[int, str]
    probabilities: list[float]


class Evidence(Struct, frozen=True):
    """The decisions made in one merged state: `counts` by column, and all of them at TOTAL."""

    scope: Scope
    level: Level
    counts: list[float]


class HabitState(Struct):
    table: TableState
    junctions: Junctions


class Habit:
    def __init__(self, settings: HabitSettings) -> None:
        self.junctions = Junctions()
        self._table = Table(settings.max_merged_states)
        self._settings = settings

    def forecast(self, person: str | None, episode: Episode, cues: Cues, claim: bool) -> Forecast:
        table, last = self._table, episode.last
        situation = situation_levels(episode, cues)
        groups: list[Group] = [
            ((TEAM, last), situation + history_levels(episode)),
            ((TEAM, None), situation),
        ]
        if person is not None:
            groups.append(((person, last), situation))
        find = table.claim if claim else table.find
        rows = np.array([row for group in groups for row in find(*group)])
        legend = self.junctions.candidates(last)
        return Forecast(last, groups, rows, legend, self._predict(rows, legend).tolist())

    def _predict(self, rows: np.ndarray, legend: dict[int, str]) -> np.ndarray:
        scores = self._table.weights[rows].sum(axis=0)
        odds = np.zeros(len(scores))
        columns = [NOVEL, *legend]
        odds[columns] = np.exp(scores[columns] - scores[columns].max())
        return np.asarray(odds / odds.sum())

    def learn(
        self, person: str | None, episode: Episode, cues: Cues, action: str, weight: float
    ) -> Passage:
        table, last = self._table, episode.last
        table.prune()
        forecast = self.forecast(person, episode, cues, claim=True)
        known = action in forecast.legend.values()
        if freed := self.junctions.make_room(last, action):
            table.clear([scope for scope in table.scopes if scope[1] == last], freed)
        passage = self.junctions.record(last, action, weight)
        gradient = np.array(forecast.probabilities, np.float32)
        gradient[passage.column if known else NOVEL] -= 1
        rows = forecast.rows
        table.squares[rows] += gradient @ gradient
        table.weights[rows] -= np.outer(weight * 0.2 / np.sqrt(table.squares[rows] + 1), gradient)
        if passage.column >= table.counts.shape[1]:
            table.widen()
        table.counts[rows, TOTAL] += weight
        table.counts[rows, passage.column] += weight
        return passage

    def evidence(self, forecast: Forecast, own: bool) -> Evidence:
        """The merged state whose plain counts come closest to the forecast."""
        sizes = [len(levels) for _, levels in forecast.groups]
        groups = (
            forecast.groups[2:] if own else forecast.groups[: 1 if self.junctions.crowded else 2]
        )
        first = sizes[0] + sizes[1] if own else 0
        places = [(scope, level) for scope, levels in groups for level in levels]
        counts = self._table.counts[forecast.rows[first : first + len(places)]]
        shares = counts[:, 1:] / (counts[:, :1] + 2)
        best = int(((shares - forecast.probabilities[1:]) ** 2).sum(axis=1).argmin())
        return Evidence(*places[best], counts[best].tolist())

    def erase(self, commander: str) -> None:
        self._table.drop(lambda scope, level, _: scope[0] == commander or commander in level[1:])
        self.junctions.erase(commander)

    def snapshot(self) -> HabitState:
        return HabitState(self._table.snapshot(), self.junctions)

    @classmethod
    def restore(cls, state: HabitState, settings: HabitSettings) -> "Habit":
        habit = cls(settings)
        habit._table = Table.restore(state.table, settings.max_merged_states)
        habit.junctions = state.junctions
        return habit
