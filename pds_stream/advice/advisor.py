"""One team's learner: decisions in, ranked next steps with their reasons out."""

from collections.abc import Sequence
from math import log

from msgspec import Struct, structs

from pds_stream.advice.ranking import probabilities, rank
from pds_stream.advice.roster import Roster, Score
from pds_stream.advice.steps import make_plan
from pds_stream.dtm.episodes import Episode, Episodes, EpisodesState
from pds_stream.dtm.habit import Habit, HabitState
from pds_stream.dtm.junctions import END
from pds_stream.dtm.state import ASK, Cues, State
from pds_stream.dtm.tempo import Tempo
from pds_stream.irl.learner import RewardLearner, RewardLearnerState
from pds_stream.records.events import Action, Observation, Outcome
from pds_stream.records.transitions import Plan
from pds_stream.settings.engine import Settings

DEFAULT_LIMIT = 3
NEGLIGIBLE = 0.005  # Unless a limit is asked for, a step this unlikely is not worth the reading.
LIKELY = 0.5
UNHEARD_OF = 1e-6


class Profile(Struct):
    """What the advisor holds under one commander's name. `habits` maps last action to next."""

    commander: str
    decisions: int
    predictions: int
    hits: int
    open_episodes: list[str]
    habits: dict[str, dict[str, float]]


class AdvisorState(Struct):
    episodes: EpisodesState
    habit: HabitState
    rewards: RewardLearnerState
    roster: Roster
    tempo: Tempo


class Advisor:
    def __init__(self, settings: Settings) -> None:
        self.rewards = RewardLearner(settings.rewards)
        self._settings = settings.habit
        self._episodes = Episodes(settings.habit.max_open_episodes)
        self._habit = Habit(settings.habit)
        self._roster = Roster()
        self._tempo = Tempo()
        self._fresh: tuple[tuple[str, str, Cues], Plan] | None = None

    def act(self, event: Action, before: Cues, after: Cues, weight: float = 1.0) -> None:
        """Learn a decision. Its `weight` is below 1 where it only followed this advisor."""
        commander, name, action = event.commander, event.episode, event.action
        time = event.time.timestamp() if event.time else 0.0
        episode, junctions = self._episodes.touch(name), self._habit.junctions
        if commander not in self._roster.scores:
            self._admit()
        self._roster.record(commander, episode.advice, action)
        passage = self._habit.learn(self._person(commander), episode, before, action, time, weight)
        passage.cite(name, commander)
        if event.target:
            junctions.aim(passage, action, event.target, episode, before)
        junctions.carry_on(episode.actions, action)
        origin, last = episode.state(before), episode.last
        episode.take(action, event.target, time)
        episode.arrival = junctions.junction(action).enter(episode.time)
        self._episodes.update(episode, event.context)
        episode.tempo = self._tempo.note(commander, last, episode)
        state = episode.state(after)
        self.rewards.step(commander, name, origin, action, state)
        self._look_ahead(commander, name, episode, state)

    def observe(self, event: Observation, cues: Cues) -> None:
        episode = self._episodes.touch(event.episode)
        self._episodes.update(episode, event.context)
        self._look_ahead(event.commander, event.episode, episode, episode.state(cues))

    def close(self, event: Outcome) -> None:
        episode = self._end(event.episode)
        if episode:
            self._habit.junctions.carry_on(episode.actions, END)
        last = episode.state(episode.cues) if episode else None
        self.rewards.close(event.commander, event.episode, event.score, last=last)

    def dismiss(self, commander: str, episode: str, action: str) -> None:
        """Withhold the step until the episode moves on, and expect it less in like states."""
        self._fresh = None
        known = self._episodes.open.get(episode)
        if known is None or action in known.dismissed:
            return
        known.dismissed = (*known.dismissed[-15:], action)
        if commander in self._roster.scores:
            self._habit.discourage(self._person(commander), known, action)

    def erase(self, commander: str) -> None:
        """Their past decisions stay in a shared model's sums, under no name."""
        self._fresh = None
        for name, episode in list(self._episodes.open.items()):
            if commander in (episode.advised, name):
                self._end(name)
                self.rewards.drop(commander, name)
        if self._roster.standing(commander) == "sole":
            self._habit, self._roster, self._tempo = Habit(self._settings), Roster(), Tempo()
            self._episodes.unlearn()
        self._roster.scores.pop(commander, None)
        for holder in (self._episodes, self._habit, self._tempo, self.rewards):
            holder.erase(commander)

    def advise(
        self, commander: str | None, episode: str | None, cues: Cues, limit: int | None = None
    ) -> Plan:
        """Changes nothing. With no decision on record, the plan is empty."""
        if self._fresh and limit is None and self._fresh[0] == (commander, episode, cues):
            return self._fresh[1]
        known = self._episodes.open.get(episode or "") or Episode(episode or "")
        return self._plan(commander, known, known.state(cues), limit, keep=False)

    def probabilities(self, commander: str | None, episode: str, cues: Cues) -> dict[str, float]:
        """The chance of each action that is a candidate now. Changes nothing."""
        return self._probabilities(commander, self._episodes.open.get(episode) or Episode(), cues)

    def likelihoods(
        self, commanders: Sequence[str], steps: Sequence[tuple[Action | Observation, Cues]]
    ) -> list[list[float]]:
        """For each action of an unseen episode, its log probability under each commander's model.

        Each event comes with the cues that stood before it. Changes nothing.
        """
        episode, rows = Episode(), []
        for event, cues in steps:
            if isinstance(event, Action):
                found = (self._probabilities(name, episode, cues) for name in commanders)
                rows.append([log(max(f.get(event.action, 0.0), UNHEARD_OF)) for f in found])
                time = event.time.timestamp() if event.time else 0.0
                episode.take(event.action, event.target, time)
            episode.update(event.context, self._episodes.bins, note=False)
        return rows

    def hit_rate(self, commander: str | None = None) -> tuple[int, int]:
        roster = self._roster
        score = roster.overall if commander is None else roster.scores.get(commander, Score())
        return score.hits, score.predictions

    def export(self, commander: str) -> Profile:
        known = commander in self._roster.scores
        return Profile(
            commander=commander,
            **structs.asdict(self._roster.scores.get(commander, Score())),
            open_episodes=[n for n, e in self._episodes.open.items() if e.advised == commander],
            habits=self._habit.tallies(commander if self._roster.shared else None) if known else {},
        )

    def _admit(self) -> None:
        roster = self._roster
        if roster.scores and not roster.shared:
            roster.shared = True
            if self._settings.personal:
                self._habit.single_out(next(iter(roster.scores)))
        if len(roster.scores) >= self._settings.max_commanders:
            self._habit.forget(roster.retire())

    def _person(self, commander: str | None) -> str | None:
        roster = self._roster
        personal = roster.shared and self._settings.personal and commander in roster.scores
        return commander if personal else None

    def _end(self, name: str) -> Episode | None:
        self._fresh = None
        episode = self._episodes.close(name)
        if episode and (junction := self._habit.junctions.at.get(episode.last)):
            junction.queue.end(episode.time)
        return episode

    def _look_ahead(self, commander: str, name: str, episode: Episode, state: State) -> None:
        episode.advised, episode.cues = commander, state.cues
        while (overdue := self._episodes.overdue()) is not None:
            self.rewards.drop(self._episodes.open[overdue].advised, overdue)
            self._end(overdue)
        plan = self._plan(commander, episode, state, None, keep=True)
        episode.advice = plan.transitions[0].action if plan.transitions else None
        self._fresh = (commander, name, state.cues), plan

    def _probabilities(
        self, commander: str | None, episode: Episode, cues: Cues
    ) -> dict[str, float]:
        forecast = self._habit.forecast(self._person(commander), episode, cues)
        return probabilities(forecast, self._habit.junctions)

    def _plan(
        self,
        commander: str | None,
        episode: Episode,
        state: State,
        limit: int | None,
        keep: bool,
    ) -> Plan:
        junctions, cues = self._habit.junctions, state.cues
        forecast = self._habit.forecast(self._person(commander), episode, cues, keep)
        found = probabilities(forecast, junctions)
        limit, negligible = (DEFAULT_LIMIT, NEGLIGIBLE) if limit is None else (limit, 0.0)
        withheld = episode.dismissed
        # A bare "ask" helps nobody, unless asking is clearly what comes next.
        doubtful = 0 < found.get(ASK, 0) < LIKELY and junctions.usage[ASK].aim is not None
        if doubtful and not junctions.target(None, ASK, episode, cues):
            withheld += (ASK,)
        ranked = rank(found, self.rewards, commander, state, limit, negligible, withheld)
        standing = self._roster.standing(commander)
        return make_plan(ranked, found, forecast, junctions, standing, episode, cues)

    def snapshot(self) -> AdvisorState:
        """It shares this advisor's live structures, so pack it before the next event."""
        return AdvisorState(
            self._episodes.snapshot(),
            self._habit.snapshot(),
            self.rewards.snapshot(),
            self._roster,
            self._tempo,
        )

    @classmethod
    def restore(cls, state: AdvisorState, settings: Settings) -> Advisor:
        advisor = cls(settings)
        advisor.rewards = RewardLearner.restore(state.rewards, settings.rewards)
        advisor._episodes = Episodes.restore(state.episodes, settings.habit.max_open_episodes)
        advisor._habit = Habit.restore(state.habit, settings.habit)
        advisor._roster, advisor._tempo = state.roster, state.tempo
        return advisor
