"""One team's learner: decisions in, ranked next steps with their reasons out."""

from collections import OrderedDict

from msgspec import Struct, structs

from pds_stream.advice.ranking import chances, rank
from pds_stream.advice.reasons import habit_reason, setting, untried_reason
from pds_stream.dtm.episodes import Episode, Episodes, EpisodesState
from pds_stream.dtm.habit import Evidence, Forecast, Habit, HabitState
from pds_stream.dtm.junctions import END, PRECEDENTS, Passage
from pds_stream.dtm.state import START, Cues
from pds_stream.dtm.table import TEAM, TOTAL
from pds_stream.dtm.targets import Aim
from pds_stream.irl.learner import RewardLearner, RewardLearnerState
from pds_stream.records.events import Action, Observation, Outcome
from pds_stream.records.transitions import Plan, Transition
from pds_stream.settings.engine import Settings

DEFAULT_LIMIT = 3


class Score(Struct, array_like=True):
    """Of the `predictions` that a decision followed, `hits` had put it first."""

    decisions: int = 0
    predictions: int = 0
    hits: int = 0


class Profile(Struct):
    """All that the advisor holds under one commander's name."""

    commander: str
    decisions: int
    predictions: int
    hits: int
    open_episodes: list[str]


class AdvisorState(Struct):
    episodes: EpisodesState
    habit: HabitState
    rewards: RewardLearnerState
    scores: dict[str, Score]
    score: Score
    shared: bool


class Advisor:
    def __init__(self, settings: Settings) -> None:
        self.rewards = RewardLearner(settings.rewards)
        self._settings = settings.habit
        self._episodes = Episodes(settings.habit.max_open_episodes)
        self._habit = Habit(settings.habit)
        self._scores: OrderedDict[str, Score] = OrderedDict()
        self._score = Score()
        self._shared = False  # Until a second person acts, the team's model is the first's own.
        self._fresh: tuple[tuple[str, str, Cues], Plan] | None = None

    def act(self, event: Action, before: Cues, after: Cues, weight: float = 1.0) -> None:
        """Learn a decision. Its `weight` is below 1 where it only followed this advisor."""
        commander, action, junctions = event.commander, event.action, self._habit.junctions
        episode = self._episodes.touch(event.episode)
        score = self._enrol(commander)
        for tally in (score, self._score):
            tally.decisions += 1
            if episode.advice is not None:
                tally.predictions += 1
                tally.hits += episode.advice == action
        passage = self._habit.learn(self._person(commander), episode, before, action, weight)
        passage.precedents.pop(event.episode, None)
        passage.precedents[event.episode] = commander
        if len(passage.precedents) > PRECEDENTS:
            del passage.precedents[next(iter(passage.precedents))]
        if event.target:
            for holder in (passage, junctions.usage[action]):
                holder.aim = holder.aim or Aim()
                holder.aim.learn(action, event.target, episode, before)
        self._carry_on(episode, action)
        origin = episode.state(before)
        episode.take(action, event.target, event.time.timestamp() if event.time else 0.0)
        self._episodes.update(episode, event.context)
        self.rewards.step(commander, event.episode, origin, action, episode.state(after))
        self._look_ahead(commander, event.episode, episode, after)

    def observe(self, event: Observation, cues: Cues) -> None:
        episode = self._episodes.touch(event.episode)
        self._episodes.update(episode, event.context)
        self._look_ahead(event.commander, event.episode, episode, cues)

    def close(self, event: Outcome) -> None:
        self._fresh = None
        if episode := self._episodes.close(event.episode):
            self._carry_on(episode, END)
        last = episode.state(episode.cues) if episode else None
        self.rewards.close(event.commander, event.episode, event.score, last=last)

    def dismiss(self, commander: str, episode: str, action: str) -> None:
        self._fresh = None

    def erase(self, commander: str) -> None:
        self._fresh = None
        self._scores.pop(commander, None)
        for holder in (self._episodes, self._habit, self.rewards):
            holder.erase(commander)

    def advise(
        self, commander: str | None, episode: str | None, cues: Cues, limit: int | None = None
    ) -> Plan:
        """Changes nothing. With no decision on record, the plan is empty."""
        limit = DEFAULT_LIMIT if limit is None else limit
        if self._fresh and limit == DEFAULT_LIMIT and self._fresh[0] == (commander, episode, cues):
            return self._fresh[1]
        known = self._episodes.open.get(episode or "") or Episode()
        forecast = self._habit.forecast(self._person(commander), known, cues, claim=False)
        return self._plan(commander, episode, known, cues, forecast, limit)

    def hit_rate(self, commander: str | None = None) -> tuple[int, int]:
        score = self._score if commander is None else self._scores.get(commander, Score())
        return score.hits, score.predictions

    def export(self, commander: str) -> Profile:
        return Profile(
            commander=commander,
            **structs.asdict(self._scores.get(commander, Score())),
            open_episodes=[n for n, e in self._episodes.open.items() if e.advised == commander],
        )

    def _enrol(self, commander: str) -> Score:
        if commander not in self._scores:
            self._shared = self._score.decisions > 0
            self._scores[commander] = Score()
        self._scores.move_to_end(commander)
        return self._scores[commander]

    def _person(self, commander: str | None) -> str | None:
        personal = self._shared and self._settings.personal and commander in self._scores
        return commander if personal else None

    def _carry_on(self, episode: Episode, action: str) -> None:
        if episode.actions:
            before = episode.actions[-2] if episode.steps > 1 else START
            self._habit.junctions.carry_on(before, episode.last, action)

    def _look_ahead(self, commander: str, name: str, episode: Episode, cues: Cues) -> None:
        episode.advised, episode.cues = commander, cues
        for evicted, lapsed in self._episodes.evict():
            self.rewards.drop(lapsed.advised or commander, evicted)
        forecast = self._habit.forecast(self._person(commander), episode, cues, claim=True)
        plan = self._plan(commander, name, episode, cues, forecast, DEFAULT_LIMIT)
        episode.advice = plan.transitions[0].action if plan.transitions else None
        self._fresh = (commander, name, cues), plan

    def _plan(
        self,
        commander: str | None,
        name: str | None,
        episode: Episode,
        cues: Cues,
        forecast: Forecast,
        limit: int,
    ) -> Plan:
        junctions, last = self._habit.junctions, forecast.last
        found = chances(forecast, junctions)
        ranked = rank(found, self.rewards, commander, episode.state(cues), limit)
        if not ranked:
            return Plan()
        sole = not self._shared and commander in self._scores
        evidence = self._habit.evidence(forecast, own=self._person(commander) is not None)
        transitions = []
        for action, probability, appraisal in ranked:
            passage, usage = junctions.passage(last, action), junctions.usage.get(action)
            support, why = self._reason(sole, evidence, last, action, passage)
            if commander is not None and commander not in self._scores:
                why = f"you have no history yet; {why}"
            aim = passage.aim if passage else usage and usage.aim
            transitions.append(
                Transition(
                    action=action,
                    target=aim.choose(action, episode, cues) if aim else None,
                    next_state=appraisal.next_state,
                    probability=round(probability, 4),
                    value=appraisal.value,
                    support=support,
                    why=f"{appraisal.reason}; {why}" if appraisal.reason else why,
                    similar=tuple(e for e in reversed(passage.precedents) if e != name)
                    if passage
                    else (),
                )
            )
        return Plan(
            transitions=tuple(transitions),
            course=tuple(junctions.course(last, ranked[0][0])),
            basis="own" if commander in self._scores else "team",
        )

    def _reason(
        self, sole: bool, evidence: Evidence, last: str, action: str, passage: Passage | None
    ) -> tuple[int, str]:
        junctions = self._habit.junctions
        if passage is None:
            usage = junctions.usage.get(action)
            times = max(round(usage.times), 1) if usage else 0
            return times, untried_reason(sole, last, times, max(round(junctions.total), 1))
        if times := round(evidence.counts[passage.column]):
            owner, after = evidence.scope
            total, where = round(evidence.counts[TOTAL]), setting(after, evidence.level)
            return times, habit_reason(sole or owner != TEAM, times, total, where)
        total = sum(other.times for other in junctions.at[last].passages.values())
        return passage.times, habit_reason(sole, passage.times, total, setting(last, None))

    def snapshot(self) -> AdvisorState:
        return AdvisorState(
            episodes=self._episodes.snapshot(),
            habit=self._habit.snapshot(),
            rewards=self.rewards.snapshot(),
            scores=dict(self._scores.items()),
            score=self._score,
            shared=self._shared,
        )

    @classmethod
    def restore(cls, state: AdvisorState, settings: Settings) -> "Advisor":
        advisor = cls(settings)
        advisor.rewards = RewardLearner.restore(state.rewards, settings.rewards)
        advisor._episodes = Episodes.restore(state.episodes, settings.habit.max_open_episodes)
        advisor._habit = Habit.restore(state.habit, settings.habit)
        advisor._scores.update(state.scores)
        advisor._score, advisor._shared = state.score, state.shared
        return advisor
