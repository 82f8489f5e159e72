"""Small stochastic worlds with a mediocre commander, in which the best policy is known exactly."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from random import Random
from typing import Any

from pds_stream.engine import Engine
from pds_stream.records.events import Scalar

Situation = tuple[Any, ...]  # The true state. The commander sees only its context.
Chance = tuple[
    float, Situation, float
]  # A probability, where it leads, and what it adds to the score.
Event = dict[str, Any]
Chooser = Callable[[Situation], str]


class World(ABC):
    """The commander makes the `usual` move, but a share of the time (`erratic`) any move at all."""

    name: str
    actions: tuple[str, ...]
    horizon: int
    erratic = 0.5
    opens_with_observation = True
    observes_results = False  # If so, what an action led to arrives as an observation.

    @abstractmethod
    def starts(self) -> Sequence[Situation]:
        """Equally likely."""

    @abstractmethod
    def chances(self, situation: Situation, action: str) -> list[Chance]: ...

    @abstractmethod
    def context(self, situation: Situation) -> dict[str, Scalar]: ...

    @abstractmethod
    def usual(self, situation: Situation) -> str: ...

    def possible(self, situation: Situation) -> Sequence[str]:
        return self.actions

    def habit(self, situation: Situation, random: Random) -> str:
        """What the commander does this time."""
        erratic = random.random() < self.erratic
        return random.choice(self.possible(situation)) if erratic else self.usual(situation)

    def over(self, situation: Situation) -> bool:
        return False

    def score(self, total: float, random: Random) -> float:
        """What is reported for an episode. Its mean is the `total` of the pay-offs."""
        return total

    def expected(self, policy: Chooser | None = None) -> float:
        """A policy's mean score, or with none the optimum, by dynamic programming."""

        @cache
        def value(situation: Situation, steps: int) -> float:
            if steps == self.horizon or self.over(situation):
                return 0.0
            return max(
                sum(
                    chance * (payoff + value(after, steps + 1))
                    for chance, after, payoff in self.chances(situation, action)
                )
                for action in (self.possible(situation) if policy is None else [policy(situation)])
            )

        return sum(value(start, 0) for start in self.starts()) / len(self.starts())

    def gap_closed(self, mean_score: float) -> float:
        """0 for always making the usual move, 1 for the optimum."""
        imitation = self.expected(self.usual)
        return (mean_score - imitation) / (self.expected() - imitation)

    def demonstrations(self, episodes: int, seed: int) -> Iterator[Event]:
        random = Random(seed)
        choose = partial(self.habit, random=random)
        for number in range(episodes):
            yield from self.play(f"{self.name}-{seed}-{number}", choose, random)

    def advised(self, engine: Engine, episodes: int, seed: int) -> float:
        """The mean score from always doing what the engine puts first. It is told no scores.

        Advice that cannot be carried out leaves the commander to habit.
        """
        random, total = Random(seed), 0.0
        for number in range(episodes):
            name = f"advised-{seed}-{number}"

            def follow(situation: Situation, name: str = name) -> str:
                first = engine.recommend(commander="ops", episode=name).transitions[0].action
                return first if first in self.possible(situation) else self.habit(situation, random)

            for event in self.play(name, follow, random, exact_score=True):
                total += event.pop("score", 0.0)
                engine.process(event)
        return total / episodes

    def play(
        self, episode: str, choose: Chooser, random: Random, exact_score: bool = False
    ) -> Iterator[Event]:
        """One episode's events. `choose` is called only after the earlier ones were taken."""
        head = {"commander": "ops", "episode": episode}
        lasting: dict[str, Scalar] = {"ticket": episode, "shift": random.choice("ABC")}

        def seen(situation: Situation) -> dict[str, Scalar]:
            radio, humidity = random.choice("abcd"), round(random.uniform(40, 100), 2)
            return {**self.context(situation), **lasting, "radio": radio, "humidity": humidity}

        situation, total = random.choice(self.starts()), 0.0
        if self.opens_with_observation:
            yield head | {"type": "observation", "context": seen(situation)}
        for _ in range(self.horizon):
            action = choose(situation)
            chances = self.chances(situation, action)
            _, situation, payoff = random.choices(chances, [chance[0] for chance in chances])[0]
            total += payoff
            if self.observes_results:
                yield head | {"type": "action", "action": action}
                yield head | {"type": "observation", "context": seen(situation)}
            else:
                yield head | {"type": "action", "action": action, "context": seen(situation)}
            if self.over(situation):
                break
        score = total if exact_score else self.score(total, random)
        yield head | {"type": "outcome", "score": score}
