"""The worlds in which advice is set against the commander's own habits."""

from collections.abc import Sequence
from itertools import product
from random import Random
from typing import ClassVar

from pds_stream.records.events import Scalar
from pds_stream.study.worlds import Chance, Situation, World
from pds_stream.study.worlds_restricted import Blaze, Ford, Ward


class Convoy(World):
    """Cross a grid before an unstated deadline. The straight road floods. Scores are 0 or 1."""

    name, horizon = "convoy", 14
    actions = ("east", "north", "south", "west")
    HEADINGS: ClassVar = {"east": (1, 0), "north": (0, 1), "south": (0, -1), "west": (-1, 0)}
    FLOODS: ClassVar = {(1, 1): 0.3, (2, 1): 0.4, (3, 1): 0.3, (2, 0): 0.5, (3, 3): 0.5}
    GOAL = (4, 1)

    def starts(self) -> Sequence[Situation]:
        return [(0, 0, False), (0, 1, False)]

    def chances(self, situation: Situation, action: str) -> list[Chance]:
        x, y, _ = situation
        east, north = self.HEADINGS[action]
        cell = min(4, max(0, x + east)), min(3, max(0, y + north))
        flood = self.FLOODS.get(cell, 0.0)
        return [
            (0.85 * (1 - flood), (*cell, False), float(cell == self.GOAL)),
            (0.85 * flood, (*cell, True), 0.0),
            (0.15, situation, 0.0),
        ]

    def over(self, situation: Situation) -> bool:
        return bool(situation[2]) or situation[:2] == self.GOAL

    def context(self, situation: Situation) -> dict[str, Scalar]:
        return {"x": situation[0], "y": situation[1]}

    def usual(self, situation: Situation) -> str:
        return "east" if situation[0] < 4 else "north" if situation[1] < 1 else "south"


class Relief(World):
    """Five stages whose pay-offs show nowhere until a win or a loss is drawn at the end.

    A survey pays only through a later airlift, and no context records that it was made.
    """

    name, horizon = "relief", 5
    actions = ("truck", "airlift", "survey", "boat")
    opens_with_observation = False

    def starts(self) -> Sequence[Situation]:
        return [(0, "unknown", False)]

    def chances(self, situation: Situation, action: str) -> list[Chance]:
        stage, weather, surveyed = situation
        payoff = {
            "truck": 0.05,
            "airlift": 0.24 if surveyed and weather == "clear" else 0.0,
            "boat": 0.22 if weather == "flood" else 0.0,
            "survey": 0.0,
        }[action]
        surveyed = surveyed or action == "survey"
        return [(0.5, (stage + 1, then, surveyed), payoff) for then in ("clear", "flood")]

    def score(self, total: float, random: Random) -> float:
        return float(random.random() < total)

    def context(self, situation: Situation) -> dict[str, Scalar]:
        return {"stage": situation[0], "weather": situation[1]}

    def usual(self, situation: Situation) -> str:
        return "truck"


class Depot(World):
    """Ten days of stock-keeping, with a noisy continuous score and a running total in view."""

    name, horizon = "depot", 10
    actions = ("hold", "order one", "order three")
    observes_results = True

    def starts(self) -> Sequence[Situation]:
        return [(stock, need, 0) for stock in (0, 2) for need in ("low", "high")]

    def chances(self, situation: Situation, action: str) -> list[Chance]:
        stock, need, delivered = situation
        ordered = (0, 1, 3)[self.actions.index(action)]
        stock = min(5, stock + ordered)
        chances = []
        for demand in (0, 1) if need == "low" else (2, 4):
            sent = min(stock, demand)
            payoff = 10.0 * sent - 3 * ordered - 4 * (ordered > 0) - 2 * (stock - sent)
            for then in ("low", "high"):
                after = stock - sent, then, delivered + sent
                chances.append((0.4 if then == need else 0.1, after, payoff))
        return chances

    def score(self, total: float, random: Random) -> float:
        return total + random.gauss(0, 8)

    def context(self, situation: Situation) -> dict[str, Scalar]:
        return dict(zip(("stock", "need", "delivered"), situation, strict=True))

    def usual(self, situation: Situation) -> str:
        return "order one"


class Triage(World):
    """One decision. Two signs matter only together, and a reading only past a threshold."""

    name, horizon = "triage", 1
    actions = ("treat", "refer", "evacuate")

    def starts(self) -> Sequence[Situation]:
        return list(product((False, True), (False, True), range(60, 160)))

    def chances(self, situation: Situation, action: str) -> list[Chance]:
        fever, rash, pulse = situation
        right = "evacuate" if pulse >= 135 else "refer" if fever != rash else "treat"
        return [(1.0, situation, 0.85 if action == right else 0.3)]

    def score(self, total: float, random: Random) -> float:
        return float(random.random() < total)

    def context(self, situation: Situation) -> dict[str, Scalar]:
        return dict(zip(("fever", "rash", "pulse"), situation, strict=True))

    def usual(self, situation: Situation) -> str:
        return "treat"


class Maze(World):
    """A random MDP over two features, with a pay-off hidden in every choice. Each seed is new."""

    name, horizon = "maze", 8
    actions = ("a", "b", "c", "d")

    def __init__(self, seed: int = 0) -> None:
        random = Random(seed)
        self._rooms: list[Situation] = list(product(range(6), ("dry", "wet", "dark")))
        self._habits = {room: random.choice(self.actions) for room in self._rooms}
        worth = {room: random.gauss(0, 1) for room in self._rooms}
        self._exits = {
            (room, action): [
                (chance, after, worth[after] + bonus)
                for chance, after in zip(
                    (0.6, 0.3, 0.1), random.sample(self._rooms, 3), strict=True
                )
            ]
            for room, action in product(self._rooms, self.actions)
            for bonus in [random.gauss(0, 0.5)]
        }

    def starts(self) -> Sequence[Situation]:
        return self._rooms

    def chances(self, situation: Situation, action: str) -> list[Chance]:
        return self._exits[situation, action]

    def score(self, total: float, random: Random) -> float:
        return total + random.gauss(0, 2)

    def context(self, situation: Situation) -> dict[str, Scalar]:
        return {"sector": situation[0], "ground": situation[1]}

    def usual(self, situation: Situation) -> str:
        return self._habits[situation]


class Pass(World):
    """Rushing is quick and often fatal. The safe way is long, and the commander seldom goes it."""

    name, horizon, erratic = "pass", 12, 0.45
    actions = ("rush", "walk", "rest", "retreat")
    opens_with_observation = False

    def starts(self) -> Sequence[Situation]:
        return [(0, 2, False)]

    def chances(self, situation: Situation, action: str) -> list[Chance]:
        stage, fuel, _ = situation

        def onward(chance: float, stages: int, burnt: int) -> Chance:
            after = min(6, max(0, stage + stages)), min(3, max(0, fuel - burnt)), False
            return chance, after, float(after[0] == 6)

        if action == "rush":
            risk = 0.1 if fuel == 3 else 0.35
            return [onward(1 - risk, 2, 1), (risk, (stage, fuel, True), 0.0)]
        if action == "walk":
            moving = 0.85 if fuel else 0.3
            return [
                onward(0.7 * moving, 1, 0),
                onward(0.3 * moving, 1, 1),
                onward(1 - moving, 0, 0),
            ]
        return [onward(1.0, 0, -2) if action == "rest" else onward(1.0, -1, 0)]

    def over(self, situation: Situation) -> bool:
        return bool(situation[2] or situation[0] == 6)

    def context(self, situation: Situation) -> dict[str, Scalar]:
        return {"camp": f"camp {situation[0]}", "fuel": situation[1]}

    def usual(self, situation: Situation) -> str:
        return "rush"


class Pump(World):
    """Fill a tank with a pump that wears out. Episodes are long, and their length costs."""

    name, horizon, erratic = "pump", 30, 0.4
    actions = ("run hard", "run gently", "service", "wait")

    def starts(self) -> Sequence[Situation]:
        return [(0, 0), (0, 1)]

    def chances(self, situation: Situation, action: str) -> list[Chance]:
        level, wear = situation
        if action in ("service", "wait"):
            return [(1.0, (level, wear if action == "wait" else 0), -1.0)]
        hard = action == "run hard"
        level = min(12, level + 1 + hard)
        breaks, wears = (0.01, 0.06, 0.2, 0.45)[wear] * (1.0 if hard else 0.3), 0.7 if hard else 0.3
        payoff = 50.0 * (level == 12) - 1
        return [
            (breaks, (situation[0], 4), -1.0),
            ((1 - breaks) * wears, (level, min(3, wear + 1)), payoff),
            ((1 - breaks) * (1 - wears), (level, wear), payoff),
        ]

    def over(self, situation: Situation) -> bool:
        return bool(situation[0] == 12 or situation[1] == 4)

    def context(self, situation: Situation) -> dict[str, Scalar]:
        return {"litres": 250.0 * situation[0], "wear": situation[1]}

    def usual(self, situation: Situation) -> str:
        return "run hard"


WORLDS: tuple[World, ...] = (
    *(Convoy(), Relief(), Depot(), Triage(), Maze(), Pass(), Pump()),
    *(Ford(), Ward(), Blaze()),
)
