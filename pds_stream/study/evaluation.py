"""Predict, then learn: how well the advice foresees a log's own decisions.

A decision is scored against the advice that stood before it: that given right after its episode's
previous event or, where a report has come in since, right before the decision. An episode's first
event has no advice, and there is no end symbol.
"""

from collections import defaultdict
from collections.abc import Iterable
from heapq import nlargest

from msgspec import Struct

from pds_stream.dtm.state import ASK
from pds_stream.engine import Engine
from pds_stream.errors import PdsError
from pds_stream.reading.parse import Parse
from pds_stream.reading.pool import parse_ahead
from pds_stream.records.events import Action, Document, Event, Observation, Outcome, Query
from pds_stream.records.messages import Recommendation
from pds_stream.settings.engine import Settings
from pds_stream.study.baselines import BASELINES, LONGEST, Chances, NGram, Path
from pds_stream.study.evaluation_scores import Scorer, Scores
from pds_stream.team import Team

OURS = "pds-stream"


class Evaluation(Struct, frozen=True):
    """`scores` has pds-stream's first, and then each baseline's."""

    events: int
    decisions: int
    predictions: int
    scores: list[Scores]


class _Guess(Struct):
    ranked: list[str]
    chances: Chances


class _Standing(Struct):
    """Every model's guess for one open episode, made when the team had read `reports`."""

    path: Path
    reports: int
    guesses: list[_Guess]


class Evaluator:
    def __init__(self, settings: Settings | None = None, baselines: bool = True) -> None:
        self.engine = Engine(settings)
        orders = BASELINES if baselines else {}
        self._scorers = [Scorer(name) for name in (OURS, *orders)]
        self._baselines: defaultdict[str, list[NGram]] = defaultdict(
            lambda: [NGram(order) for order in orders.values()]
        )
        self._open: dict[tuple[str, str], _Standing] = {}
        self._reports: defaultdict[str, int] = defaultdict(int)
        self._events = self._decisions = 0

    def step(self, event: Event, parse: Parse | None = None) -> None:
        team = self.engine.team(event.team)
        standing = None
        if isinstance(event, Action | Query | Observation):
            standing = self._open.get((event.team, event.episode))
            if standing and standing.reports != self._reports[event.team]:
                standing.guesses[0] = _guess(team, team.recommend(event.commander, event.episode))
        step = team.step(event, parse if team.settings is self.engine.settings else None)
        if step.duplicate:
            return
        self._events += 1
        if isinstance(event, Document):
            self._reports[event.team] += 1
        elif isinstance(event, Outcome):
            self._open.pop((event.team, event.episode), None)
        elif isinstance(event, Action | Query | Observation):
            baselines, path = self._baselines[event.team], standing.path if standing else ()
            if not isinstance(event, Observation):
                action = event.action if isinstance(event, Action) else ASK
                self._judge(standing, action)
                if standing:  # Opening actions are never asked for, so they would only mislead.
                    for baseline in baselines:
                        baseline.learn(path, action)
                path = (*path, action)[-LONGEST:]
            advice = next(m for m in step.messages if isinstance(m, Recommendation))
            guesses = [_guess(team, advice), *(_best(model.predict(path)) for model in baselines)]
            standing = _Standing(path, self._reports[event.team], guesses)
            self._open[event.team, event.episode] = standing

    def _judge(self, standing: _Standing | None, action: str) -> None:
        self._decisions += 1
        if standing:
            for scorer, guess in zip(self._scorers, standing.guesses, strict=True):
                confidence = guess.chances[guess.ranked[0]] if guess.ranked else 0.0
                scorer.add(guess.ranked, confidence, guess.chances.get(action, 0.0), action)

    def result(self) -> Evaluation:
        predictions = len(self._scorers[0].hits)
        if not predictions:
            raise PdsError(
                f"Nothing to score in {self._events:,} events: a decision is predicted only when "
                "its episode has an earlier event. Check which column holds the case."
            )
        scores = [scorer.scores() for scorer in self._scorers]
        return Evaluation(self._events, self._decisions, predictions, scores)


def evaluate(
    events: Iterable[Event], settings: Settings | None = None, baselines: bool = True
) -> Evaluation:
    evaluator = Evaluator(settings, baselines)
    for event, parse in parse_ahead(events, evaluator.engine.settings):
        evaluator.step(event, parse)
    return evaluator.result()


def _guess(team: Team, advice: Recommendation) -> _Guess:
    """The steps as they were shown, and the probabilities of the candidates that were not."""
    cues = team.desk.cues(advice.commander, advice.episode)
    unshown = team.advisor.probabilities(advice.commander, advice.episode or "", cues)
    shown = {step.action: step.probability for step in advice.transitions}
    return _Guess(list(shown), unshown | shown)


def _best(chances: Chances) -> _Guess:
    return _Guess(nlargest(3, chances, key=chances.__getitem__), chances)
