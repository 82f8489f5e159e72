"""Whose style is this? Each commander's learned model is asked how likely the decisions were."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

import numpy as np
from msgspec import Struct, structs

from pds_stream.advice.advisor import Advisor
from pds_stream.dtm.state import ASK, NO_CUES
from pds_stream.errors import PdsError
from pds_stream.records.events import Action, EpisodeEvent, Observation, Outcome, Query
from pds_stream.settings.engine import Settings
from pds_stream.study.selection import number_episodes
from pds_stream.study.statistics import Untestable

CANDIDATES = 10
HELD_OUT = 0.3
MIN_TRIALS = 10


class Match(Struct, frozen=True):
    commander: str
    probability: float


class Identification(Struct, frozen=True):
    """The decisions that the log puts down to `commander` in one episode, and whose they seem.

    `ranking` is best first. It takes every candidate as equally likely beforehand, and assumes
    that it was one of them.
    """

    episode: str
    commander: str
    decisions: int
    ranking: list[Match]


class Recognition(Struct, frozen=True, tag="recognition"):
    """`balanced` is the mean of each commander's hit rate, and `chance` what guessing gives for it.

    `commonest` is the accuracy of always naming whoever has most trials. `confusion` counts the
    trials by who it was and then by who it was taken for.
    """

    trials: int
    accuracy: float
    commonest: float
    balanced: float
    chance: float
    confusion: dict[str, dict[str, int]]


class Recogniser:
    """Learns from one team's events with the product's own advisor, then tells styles apart."""

    def __init__(
        self,
        events: Iterable[EpisodeEvent],
        settings: Settings | None = None,
        candidates: Sequence[str] = (),
    ) -> None:
        """Without `candidates`, the choice is among the CANDIDATES busiest commanders."""
        settings = settings or Settings()
        habit = structs.replace(settings.habit, personal=True)
        self._advisor = Advisor(structs.replace(settings, habit=habit))
        decisions: Counter[str] = Counter()
        for event in map(_as_action, events):
            if isinstance(event, Action):
                self._advisor.act(event, NO_CUES, NO_CUES)
                decisions[event.commander] += 1
            elif isinstance(event, Observation):
                self._advisor.observe(event, NO_CUES)
            else:
                # Scores only shape rewards, which are costly and leave probabilities alone.
                self._advisor.close(structs.replace(event, score=None))
        busiest = [name for name, _ in decisions.most_common(CANDIDATES)]
        self.candidates = [name for name in candidates or busiest if name in decisions]

    def identify(self, events: Sequence[EpisodeEvent]) -> list[Identification]:
        """Judge each commander's part in each episode by its decisions alone. Learns nothing."""
        if len(self.candidates) < 2:
            raise PdsError("It takes decisions by two commanders to tell styles apart.")
        episodes: dict[int, list[Action | Observation]] = defaultdict(list)
        for serial, event in number_episodes(events):
            if not isinstance(step := _as_action(event), Outcome):
                episodes[serial].append(step)
        return [found for steps in episodes.values() for found in self._identify(steps)]

    def _identify(self, steps: list[Action | Observation]) -> Iterator[Identification]:
        rows = self._advisor.likelihoods(self.candidates, [(step, NO_CUES) for step in steps])
        parts: dict[str, list[list[float]]] = defaultdict(list)
        actions = [step for step in steps if isinstance(step, Action)]
        for action, row in zip(actions, rows, strict=True):
            parts[action.commander].append(row)
        for commander, part in parts.items():
            logs = np.sum(part, axis=0)
            odds = np.exp(logs - logs.max())
            matches = map(Match, self.candidates, (odds / odds.sum()).tolist(), strict=False)
            ranking = sorted(matches, key=lambda match: -match.probability)
            yield Identification(steps[0].episode, commander, len(part), ranking)


def recognise(
    events: Sequence[EpisodeEvent], settings: Settings | None = None, candidates: Sequence[str] = ()
) -> Recognition | Untestable:
    """Learn from the episodes that started first, and name who acted in the HELD_OUT rest."""
    earlier, unseen = split(events)
    recogniser = Recogniser(earlier, settings, candidates)
    if len(recogniser.candidates) < 2:
        return Untestable("it takes two commanders in the earlier episodes")
    confusion: dict[str, Counter[str]] = {name: Counter() for name in recogniser.candidates}
    for found in recogniser.identify(unseen):
        if found.commander in confusion:
            confusion[found.commander][found.ranking[0].commander] += 1
    trials = {name: taken.total() for name, taken in confusion.items() if taken}
    total = sum(trials.values())
    if total < MIN_TRIALS:
        return Untestable(f"it takes {MIN_TRIALS} held-out episodes, not {total}")
    return Recognition(
        trials=total,
        accuracy=sum(confusion[name][name] for name in trials) / total,
        commonest=max(trials.values()) / total,
        balanced=fmean(confusion[name][name] / count for name, count in trials.items()),
        chance=1 / len(confusion),
        confusion={name: dict(taken.most_common()) for name, taken in confusion.items()},
    )


def split(events: Sequence[EpisodeEvent]) -> tuple[list[EpisodeEvent], list[EpisodeEvent]]:
    """The events of the episodes that started first, and those of the HELD_OUT rest."""
    numbered = list(number_episodes(events))
    serials = sorted({serial for serial, _ in numbered})
    unseen = set(serials[round(len(serials) * (1 - HELD_OUT)) :])
    return (
        [event for serial, event in numbered if serial not in unseen],
        [event for serial, event in numbered if serial in unseen],
    )


def _as_action(event: EpisodeEvent) -> Action | Observation | Outcome:
    if not isinstance(event, Query):
        return event
    return Action(time=event.time, commander=event.commander, episode=event.episode, action=ASK)
