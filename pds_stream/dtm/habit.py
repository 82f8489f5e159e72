"""What a commander tends to do next, from the DTM merged at many levels."""

import numpy as np
from msgspec import Struct, structs

from pds_stream.dtm.calibration import Calibration
from pds_stream.dtm.delay import Queue
from pds_stream.dtm.episodes import Episode, Pending, mentions
from pds_stream.dtm.junctions import Junctions, Passage
from pds_stream.dtm.lessons import Lesson, Lessons, teach
from pds_stream.dtm.levels import (
    ALWAYS,
    LOCAL,
    PATHS,
    PLAIN_KINDS,
    path_levels,
    progress_levels,
    report_levels,
    situation_levels,
)
from pds_stream.dtm.mixture import Gates, Mixture, odds_of, prior_odds
from pds_stream.dtm.state import Cues, Level
from pds_stream.dtm.table import TEAM, Group, Table, TableState
from pds_stream.dtm.telltales import Trust, telltale_lifts
from pds_stream.settings.habit import HabitSettings

PRIOR_FLOOR = 1e-4
CERTAIN = 0.965  # A hit this sure leaves nothing to correct.
UNREPEATED = 1.2  # Being common elsewhere is a poor reason to do again what was just done.
DISMISSAL = 4.0  # A refusal is rare and deliberate, so it moves the weights as far as this many.
_UNSEEN = np.float32(PRIOR_FLOOR**0.5).tobytes()  # The prior of a column newer than the advice.


class Forecast(Struct, gc=False):
    """`odds` are by column. Times `scale`, they are the chances of the actions that `legend` names.

    That is before `novelty`, the chance of some other action, is taken off. `counts` has a row for
    each level of `groups`.
    """

    last: str
    groups: list[Group]
    legend: dict[int, str]
    odds: list[float]
    scale: float
    novelty: float
    counts: np.ndarray


class HabitState(Struct):
    table: TableState
    gates: Gates
    trust: Trust
    calibration: Calibration
    junctions: Junctions
    lessons: Lessons


class Habit:
    """A `person` of None is the team as a whole."""

    def __init__(self, settings: HabitSettings) -> None:
        self.junctions = Junctions()
        self._table = Table(settings.max_merged_states)
        self._mixture = Mixture()
        self._settings = settings
        self._trust = Trust()
        self._calibration = Calibration()
        self._lessons = Lessons()

    def forecast(
        self, person: str | None, episode: Episode, cues: Cues, keep: bool = False
    ) -> Forecast:
        """Changes nothing, unless told to `keep` what the next decision is to be learned from."""
        table, junctions, last = self._table, self.junctions, episode.last
        if keep and table.full:
            self._catch_up()
            table.prune()
        groups = _groups(person, episode, cues)
        rows = table.rows(groups, keep)
        cells = table.cells.take(rows, axis=0)
        counts = table.counts(cells)
        if junctions.crowded:
            prior = prior_odds(counts[LOCAL : LOCAL + PATHS + 1], 0.0)
        else:
            prior = prior_odds(counts[: LOCAL + PATHS + 1], PRIOR_FLOOR)
        lifts = telltale_lifts(groups, counts, junctions.decisions, junctions.crowded)
        scores = self._mixture.scores(table, rows, cells)
        if lifts is not None:
            scores += self._trust.scores(lifts)
        junction, lifted = junctions.at.get(last), prior
        if junction is not None and junction.lift is not None:
            lifted = prior * junction.lift[: table.width]
        repeated = junction is not None and last in junction.passages
        if not (repeated or junctions.crowded) and last in junctions.usage:
            scores[junctions.usage[last].home] -= UNREPEATED
        raw = odds_of(scores, lifted)
        arriving = keep and episode.pending is None  # Steering counts each episode once.
        if arriving and junction is not None and junction.queue.steering:
            junction.queue.steering.note(raw)
        odds = raw.tolist()
        legend, novelty = junctions.candidates(junction)
        highest, total = max(odds), sum(odds) or 1.0
        top, confidence = odds.index(highest), highest / total
        if keep:
            episode.pending = Pending(
                person,
                table.generation,
                rows.tobytes(),
                prior.tobytes(),
                b"" if lifts is None else lifts.tobytes(),
                legend.get(top),
                confidence,
            )
        factor = self._calibration.miss_factor(odds, confidence)
        scale, confidence = factor / total, 1 - factor * (1 - confidence)
        if highest:
            odds[top] = confidence / scale
        if junction is not None and confidence > junction.queue.ceiling:
            scale *= junction.queue.ceiling / confidence
        return Forecast(last, groups, legend, odds, scale, novelty, counts)

    def learn(
        self,
        person: str | None,
        episode: Episode,
        cues: Cues,
        action: str,
        time: float,
        weight: float,
    ) -> Passage:
        """Take in the decision that was made in `episode` as it stands."""
        table, junctions, last = self._table, self.junctions, episode.last
        if len(junctions.usage) >= self._settings.max_actions:
            self._retire_actions()
        junction = junctions.junction(last)
        known = action in (junction.passages if junctions.crowded else junctions.usage)
        if freed := junctions.make_room(junction, action):
            self._catch_up()
            table.clear(last, freed)
        passage = junctions.record(junction, action, weight)
        column, queue = passage.column, junction.queue
        if column == table.width:
            self._catch_up()
            table.widen()
        pending = self._as_advised(person, episode, cues)
        arrival = min(episode.arrival, queue.decisions)
        if known:
            hit = action == pending.likeliest
            self._calibration.record(pending.confidence, hit, weight * queue.credit(arrival))
            # Where episodes overlap, the weights have moved since the advice, however sure it was.
            if not hit or pending.confidence < CERTAIN or queue.overlapping:
                self._note(pending, last, queue, column, weight, hit)
        table.tally(np.frombuffer(pending.rows, np.intp), column, weight)
        if episode.steps:
            if time > episode.time:
                passage.wait += time - episode.time
            queue.decide(column, arrival, episode.time, time)
        return passage

    def _as_advised(self, person: str | None, episode: Episode, cues: Cues) -> Pending:
        """What the advice rested on. A prior made now would hold the rest of this batch."""
        advised = episode.pending
        same_cues = cues is episode.cues or cues == episode.cues
        if advised and same_cues and advised.person == person:
            if advised.generation == self._table.generation:
                return advised
            rows = self._table.rows(_groups(person, episode, cues), claim=True)
            return structs.replace(advised, rows=rows.tobytes())
        # A report has come in, or the episode has changed hands.
        self.forecast(person, episode, cues, keep=True)
        assert episode.pending is not None
        if advised and len(advised.prior) == len(episode.pending.prior):
            episode.pending.prior = advised.prior
        return episode.pending

    def _note(
        self, pending: Pending, last: str, queue: Queue, column: int, weight: float, hit: bool
    ) -> None:
        prior, lifts = pending.prior, pending.lifts
        if newer := self._table.width - len(prior) // len(_UNSEEN):
            prior, lifts = prior + newer * _UNSEEN, b""
        recent = queue.recent if queue.overlapping else 0
        lesson = Lesson(last, pending.rows, prior, lifts, recent, column, weight, queue.pace())
        if self._lessons.add(lesson, hit, pending.confidence, self.junctions.decisions):
            self._catch_up()

    def _catch_up(self) -> None:
        """Also needed before a row or a column changes its meaning."""
        if waiting := self._lessons.take():
            teach(waiting, self._table, self._mixture, self._trust, self.junctions)

    def discourage(self, person: str | None, episode: Episode, action: str) -> None:
        """Lower an action's odds in this state, for this person alone. No count changes."""
        table = self._table
        forecast = self.forecast(person, episode, episode.cues)
        column = next((c for c, name in forecast.legend.items() if name == action), None)
        if column is None:
            return
        groups = [group for group in forecast.groups if group[0][0] == (person or TEAM)]
        activity = self._mixture.activate(table, [table.rows(groups, claim=True).tobytes()])
        # The slope of -log(1 - p): towards the other actions, in proportion to their odds.
        error = (-forecast.scale * np.array(forecast.odds)).astype(np.float32)
        chance, error[column] = -error[column], 0
        error *= chance / (-error.sum() or 1.0)
        error[column] = -error.sum()
        self._mixture.correct(table, activity, error[None], np.array([DISMISSAL], np.float32))

    def tallies(self, person: str | None) -> dict[str, dict[str, float]]:
        """How often each action has followed each other."""
        table, tallies = self._table, {}
        for last, junction in self.junctions.at.items():
            rows = table.rows([((person or TEAM, last), [ALWAYS])])
            [counts] = table.counts(table.cells[rows]).tolist()
            if found := {name: counts[c] for c, name in junction.legend.items() if counts[c]}:
                tallies[last] = found
        return tallies

    def single_out(self, person: str) -> None:
        """Start the own model of the one person whose decisions the team's holds so far."""
        self._table.copy_counts(
            person, lambda level: level[0] in PLAIN_KINDS and (level[0] != "path" or level[1] == 1)
        )

    def forget(self, people: set[str]) -> None:
        self._catch_up()
        self._table.drop(lambda scope, known: list(known) if scope[0] in people else [])

    def erase(self, name: str) -> None:
        def named(level: Level) -> bool:
            return any(isinstance(part, str) and mentions(part, name) for part in level[1:])

        self.forget({name})
        self._table.drop(lambda _, known: [level for level in known if named(level)])
        self.junctions.erase(name)

    def _retire_actions(self) -> None:
        self._catch_up()
        usage = self.junctions.usage
        stale = set(sorted(usage, key=lambda action: usage[action].latest)[: len(usage) // 2])
        self._table.drop(lambda scope, known: list(known) if scope[1] in stale else [])
        for last, columns in self.junctions.retire(stale).items():
            self._table.clear(last, columns)

    def snapshot(self) -> HabitState:
        return HabitState(
            self._table.snapshot(),
            self._mixture.snapshot(),
            self._trust,
            self._calibration,
            self.junctions,
            self._lessons,
        )

    @classmethod
    def restore(cls, state: HabitState, settings: HabitSettings) -> Habit:
        habit = cls(settings)
        habit._table = Table.restore(state.table, settings.max_merged_states)
        habit._mixture = Mixture.restore(state.gates)
        habit._trust, habit.junctions = state.trust, state.junctions
        habit._calibration, habit._lessons = state.calibration, state.lessons
        return habit


def _groups(person: str | None, episode: Episode, cues: Cues) -> list[Group]:
    """The state's levels by scope. Those of the prior lead, and then all that can be worded."""
    last, paths, situation = episode.last, path_levels(episode), situation_levels(episode, cues)
    local, anywhere = progress_levels(episode)
    groups: list[Group] = [
        ((TEAM, None), [ALWAYS]),
        ((TEAM, last), [*paths, *situation, *local]),
        ((TEAM, None), situation + anywhere),
    ]
    if person is not None:
        groups += [
            ((person, last), [*paths[:2], *situation]),
            ((person, None), [ALWAYS, *situation]),
        ]
    if (cues.read or cues.news) and (words := report_levels(cues)):
        groups += [(scope, words) for scope, _ in groups[1:]]
    return groups
