"""Learning rewards as decisions and outcomes arrive."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from pds_stream.dtm.abstraction import Abstraction
from pds_stream.dtm.graph import Graph, Node, Trajectory
from pds_stream.dtm.history import History, HistoryState
from pds_stream.dtm.moments import Moment, Transcript
from pds_stream.dtm.relevance import relevant_features
from pds_stream.dtm.state import State
from pds_stream.irl.ledger import Ledger, SolveCounts
from pds_stream.irl.model import RewardModel, values_of
from pds_stream.irl.outcomes import Outcomes
from pds_stream.irl.prospects import Prospect
from pds_stream.irl.style import Style, spread_over_commanders, stretches
from pds_stream.records.packing import pack
from pds_stream.settings.rewards import RewardSettings

FIRST_SOLVE = 4
MAX_PROMISING = 3
_label = lru_cache(maxsize=4096)(Node.__str__)


class Appraisal(Struct, frozen=True, gc=False):
    """Rank actions by probability * exp(tilt). The tilt is 0 unless outcomes support it."""

    value: float
    tilt: float
    next_state: str
    reason: str | None = None


class Schedule(Struct):
    """The counts, of decisions for style and of `scores` for the rest, at which work falls due.

    Gaps grow with the counts up to a limit, so the cost of an event does not grow with history.
    """

    style_drawn: int = 0
    style_due: int = FIRST_SOLVE
    scores: int = 0
    outcomes_due: int = 2
    features_due: int = 2


class RewardLearnerState(Struct):
    history: HistoryState
    style: Style
    outcomes: Outcomes
    schedule: Schedule


class RewardLearner:
    """One team's DTM and rewards. An episode is known by its name, whoever acts in it."""

    def __init__(self, settings: RewardSettings) -> None:
        self._settings = settings
        self._history = History(settings)
        self._style = Style()
        self._outcomes = Outcomes(self._history.abstraction)
        self._schedule = Schedule()

    @property
    def solves(self) -> SolveCounts:
        return self._style.ledger.counts + self._outcomes.ledger.counts

    @property
    def decisions(self) -> int:
        """All that it was ever given, whether it still holds them or not."""
        return self._history.turns

    def step(self, commander: str, episode: str, before: State, action: str, after: State) -> None:
        self._history.step(commander, episode, before, action, after)
        if self._history.turns >= self._schedule.style_due:
            self._solve_style()

    def close(
        self, commander: str, episode: str, score: float | None, last: State | None = None
    ) -> None:
        closed = self._history.close(episode, score, last)
        if closed is not None and closed.score is not None:
            self._outcomes.review(self._history.trajectory(next(reversed(self._history.scored))))
            self._schedule.scores += 1
            if self._schedule.scores >= self._schedule.outcomes_due:
                self._solve_outcomes()

    def drop(self, commander: str, episode: str) -> None:
        self._history.drop(episode)

    def erase(self, commander: str) -> None:
        """Forget their episodes, and learn everything anew from those that remain."""
        erased = self._history.erase(commander)
        if not erased and commander.encode() not in pack((self._style, self._outcomes)):
            return
        self._history.retrace(Abstraction(exact=self._history.abstraction.exact))
        counts = self._outcomes.ledger.counts
        self._outcomes = Outcomes(self._history.abstraction, ledger=Ledger(counts=counts))
        self._schedule.features_due = 0
        self._solve_outcomes()
        self._restart_style()

    def appraise(
        self, commander: str | None, state: State, actions: Sequence[str]
    ) -> list[Appraisal]:
        node, outcomes = self._node(commander, state), self._outcomes
        values = values_of(self._style, outcomes, commander, node, actions)
        strength = outcomes.trust * self._settings.tilt
        prospects = outcomes.outlook(node).prospects if strength else {}
        appraisals = []
        for action, value in zip(actions, values, strict=True):
            arrival = self._history.dtm.likeliest(node, action) or replace(node, action=action)
            if (prospect := prospects.get(action)) is None:
                appraisals.append(Appraisal(value, 0.0, _label(arrival)))
            else:
                tilt = strength * prospect.tilt
                appraisals.append(Appraisal(value, tilt, _label(arrival), _reason(prospect)))
        return appraisals

    def promising(self, commander: str | None, state: State) -> tuple[str, ...]:
        if not self._outcomes.trust * self._settings.tilt:
            return ()
        prospects = self._outcomes.outlook(self._node(commander, state)).prospects
        best = islice(prospects.items(), MAX_PROMISING)
        return tuple(action for action, prospect in best if prospect.tilt > 0)

    def episodes(self) -> list[Transcript]:
        """Those still held, in order of their last decisions."""
        return sorted((e for _, e in self._history.episodes()), key=lambda e: e.turns[-1])

    def model(self, commander: str | None = None, steps: int | None = None) -> RewardModel:
        """The rewards as they stand, to be read before the next event.

        Its trajectories can be kept to one commander's, and to the latest with so many `steps`.
        """
        history, trajectories, held = self._history, {}, 0
        for serial, episode in sorted(history.episodes(), key=lambda item: -item[1].turns[-1]):
            if steps is not None and held >= steps:
                break
            if commander is None or commander == episode.commander:
                trajectories[serial] = history.trajectory(serial)
                held += len(episode.actions)
        in_order = dict(sorted(trajectories.items()))
        parts = history.abstraction, history.dtm, in_order, self._style, self._outcomes
        return RewardModel(self._settings, *parts)

    def graph(self, commander: str | None = None) -> Graph:
        return self.model().graph(commander)

    def _node(self, commander: str | None, state: State) -> Node:
        abstraction, cues = self._history.abstraction, state.cues
        if state.actions and not (abstraction.features or abstraction.exact):
            return Node(state.actions[-1], cues.question, cues.memory)  # The context is not read.
        return abstraction.node(Moment.of(state, commander or ""))

    def _solve_style(self) -> None:
        settings, history, schedule = self._settings, self._history, self._schedule
        # Half of the rows stay, so that the last basis is still worth starting from.
        room = max(settings.neighbour_rows - len(self._style.rows), settings.neighbour_rows // 2)
        fresh = list(islice(self._fresh_stretches(), 4 * room))[::-1]
        observed = {stretch.triples for stretch in fresh}
        self._style.draw(spread_over_commanders(fresh, room), history.dtm, settings, observed)
        self._style.rows = spread_over_commanders(self._style.rows, settings.neighbour_rows)
        self._style.solve(history.dtm, settings)
        steps = schedule.style_drawn = history.turns
        gap = min(max(FIRST_SOLVE, steps**2 // 256), steps, settings.solve_every)
        schedule.style_due = steps + gap

    def _fresh_stretches(self) -> Iterator[Trajectory]:
        """What was decided since rows were last drawn, latest first."""
        for trajectory in self._history.since(self._schedule.style_drawn):
            yield from reversed(stretches(trajectory, self._settings))

    def _restart_style(self) -> None:
        self._style = Style(ledger=Ledger(counts=self._style.ledger.counts))
        self._schedule.style_drawn = 0
        self._solve_style()

    def _solve_outcomes(self) -> None:
        history, schedule, settings = self._history, self._schedule, self._settings
        held = len(history.scored)
        schedule.outcomes_due = schedule.scores + max(1, held // 5)
        if settings.method != "default" or len({e.score for e in history.scored.values()}) < 2:
            return
        old = new = history.abstraction
        reconsider = schedule.scores >= schedule.features_due
        if reconsider:
            schedule.features_due = schedule.scores + max(1, held // 3)
            new = old if old.exact else relevant_features(list(history.scored.values()))
        scored = {
            serial: history.trajectory(serial) if new == old else new.trajectory(episode)
            for serial, episode in history.scored.items()
        }
        if self._outcomes.solve(scored, new, settings.iteration_limit, reconsider) and new != old:
            history.retrace(new)
            self._restart_style()

    def snapshot(self) -> RewardLearnerState:
        history = self._history.snapshot()
        return RewardLearnerState(history, self._style, self._outcomes, self._schedule)

    @classmethod
    def restore(cls, state: RewardLearnerState, settings: RewardSettings) -> RewardLearner:
        learner = cls(settings)
        learner._history = History.restore(state.history, settings)
        learner._style, learner._outcomes = state.style, state.outcomes
        learner._schedule = state.schedule
        return learner


def _reason(prospect: Prospect) -> str | None:
    if not prospect.clear:
        return "this may go better than the usual choice" if prospect.tilt > 1 else None
    verdict = "better" if prospect.gain > 0 else "worse"
    times = f"{prospect.tries:,} time{'s' * (prospect.tries != 1)}"
    return f"this went {verdict} here (about {prospect.gain:+.2g} in score, tried {times})"
