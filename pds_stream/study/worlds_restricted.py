"""Worlds with more variables, in which some actions are impossible or fatal in some states."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from itertools import product
from random import Random

from pds_stream.records.events import Scalar
from pds_stream.study.worlds import Chance, Situation, World


def either(chance: float) -> tuple[tuple[float, bool], ...]:
    return (chance, True), (1 - chance, False)


class Restricted(World):
    """The situation is in view, and ends with the time. The commander draws actions by weight."""

    variables: tuple[str, ...]
    jitter = 0.0

    @abstractmethod
    def inclinations(self, situation: Situation) -> Mapping[str, float]:
        """The weight of each action, which is 0 if it is impossible."""

    def possible(self, situation: Situation) -> Sequence[str]:
        return [action for action, weight in self.inclinations(situation).items() if weight]

    def usual(self, situation: Situation) -> str:
        weights = self.inclinations(situation)
        return max(weights, key=weights.__getitem__)

    def habit(self, situation: Situation, random: Random) -> str:
        weights = self.inclinations(situation)
        return random.choices(list(weights), list(weights.values()))[0]

    def context(self, situation: Situation) -> dict[str, Scalar]:
        return dict(zip(self.variables, situation, strict=False))

    def score(self, total: float, random: Random) -> float:
        return total + random.gauss(0, self.jitter)


class Ford(Restricted):
    """Drive four legs in eight turns. A ford saves one, but is deadly if damaged or in a storm."""

    name, horizon = "ford", 8
    actions = ("drive", "ford", "refuel", "repair", "wait")
    variables = ("leg", "fuel", "storm", "damaged", "turn")

    def starts(self) -> Sequence[Situation]:
        storms = [True] * 3 + [False] * 7
        return [(0, fuel, storm, False, 0) for fuel, storm in product((2, 3), storms)]

    def inclinations(self, situation: Situation) -> Mapping[str, float]:
        leg, fuel, _, damaged, _ = situation
        return {
            "drive": 5 * (fuel > 0),
            "ford": 2 * (fuel > 0 and leg in (1, 2)),
            "refuel": 1.5 * (fuel < 3 and leg in (0, 2)),
            "repair": damaged,
            "wait": 1.5,
        }

    def chances(self, situation: Situation, action: str) -> list[Chance]:
        leg, fuel, storm, damaged, turn = situation
        chances: list[Chance] = []
        results = [(1.0, leg, fuel, damaged)]
        if action == "drive":
            luck = product(either(0.45 if damaged else 0.9), either(0.4 if storm else 0.05))
            results = [(p * q, leg + on, fuel - 1, damaged or hit) for (p, on), (q, hit) in luck]
        elif action == "ford":
            sinks = 0.8 if storm or damaged else 0.15
            chances.append((sinks, (*situation[:-1], turn + 1, "sunk"), 0.0))
            results = [(1 - sinks, leg + 2, fuel - 1, damaged)]
        elif action == "refuel":
            results = [(0.9, leg, 3, damaged), (0.1, leg, fuel, damaged)]
        elif action == "repair":
            results = [(p, leg, fuel, still) for p, still in either(0.2)]
        return chances + [
            (p * q, (at, left, then, broken, turn + 1), float(at == 4))
            for p, at, left, broken in results
            for q, then in either(0.5 if storm else 0.2)
        ]

    def over(self, situation: Situation) -> bool:
        return bool(situation[0] == 4 or situation[-1] == "sunk")


class Ward(Restricted):
    """A test tells which drug works. Surgery is quick, and kills the frail and the unprepared."""

    name, horizon, jitter = "ward", 6, 0.5
    actions = ("test", "drug a", "drug b", "fluids", "surgery", "discharge")
    variables = ("severity", "germ", "frail", "fluids", "day")

    def starts(self) -> Sequence[Situation]:
        return list(product((2, 3), ["unknown"], (False, True), [False], [0]))

    def inclinations(self, situation: Situation) -> Mapping[str, float]:
        severity, germ, _, fluids, _ = situation
        discharge = (6, 2, 0.4)[min(severity, 2)]
        weights = 1.5 * (germ == "unknown"), 4, 2, 1.5 * (not fluids), 1, discharge
        return dict(zip(self.actions, weights, strict=True))

    def chances(self, situation: Situation, action: str) -> list[Chance]:
        severity, germ, frail, fluids, day = situation
        results = [(1.0, severity, germ)]
        if action == "test":
            results = [(0.5, severity, found) for found in "ab"]
        elif action == "surgery":
            dies = 0.6 if frail else 0.1 if fluids else 0.35
            results = [(dies, 5, germ), (1 - dies, max(0, severity - 2), germ)]
        elif action.startswith("drug"):
            works = 0.35 if germ == "unknown" else 0.85 if action == f"drug {germ}" else 0.05
            results = [
                (works, max(0, severity - 1), germ),
                (0.35 * (1 - works), severity + 1, germ),
                (0.65 * (1 - works), severity, germ),
            ]
        chances = []
        for chance, then, known in results:
            after: Situation = then, known, frail, fluids or action == "fluids", day + 1
            if then == 5 or action == "discharge" or day + 1 == self.horizon:
                score = -5 if then == 5 else 10 - 2.5 * then - 0.3 * (day + (action != "discharge"))
                chances.append((chance, (*after, "over"), score))
            else:
                chances.append((chance, after, 0.0))
        return chances

    def over(self, situation: Situation) -> bool:
        return bool(situation[-1] == "over")


class Blaze(Restricted):
    """Fight a fire for seven hours. All seven variables matter, so exact states are thin."""

    name, horizon, jitter = "blaze", 7, 3.0
    actions = ("douse", "refill", "dig", "evacuate", "rest", "backburn")
    variables = ("fire", "gusty", "water", "line", "evacuated", "tired", "hour")

    def starts(self) -> Sequence[Situation]:
        return list(product((2, 3), (False, True), [2], [False], [False], [False], [0]))

    def inclinations(self, situation: Situation) -> Mapping[str, float]:
        _, _, water, line, evacuated, _, _ = situation
        weights = 4 * (water > 0), 2 * (water < 2), not line, 2 * (not evacuated), 1.5, 1
        return dict(zip(self.actions, weights, strict=True))

    def chances(self, situation: Situation, action: str) -> list[Chance]:
        _, gusty, _, _, evacuated, _, hour = situation
        evacuated = evacuated or action == "evacuate"
        chances = []
        for chance, fire, water, line, tired in self._efforts(situation, action):
            spreads = 0.0 if fire == 0 else 0.05 if line else 0.35 if gusty else 0.15
            for (p, grows), (q, turns) in product(either(spreads), either(0.25)):
                size = min(5, fire + grows)
                after = size, gusty != turns, water, line, evacuated, tired, hour + 1
                score = 100 - 15 * size - 25 * (size >= 3 and not evacuated) - 2 * hour
                chances.append((chance * p * q, after, float(score * self.over(after))))
        return chances

    def over(self, situation: Situation) -> bool:
        return bool(situation[0] in (0, 5) or situation[-1] == self.horizon)

    def _efforts(
        self, situation: Situation, action: str
    ) -> list[tuple[float, int, int, bool, bool]]:
        """Chances of the fire, water, line and tiredness, before the wind has its turn."""
        fire, gusty, water, line, _, tired, _ = situation
        if action == "douse":
            luck = product(either(0.4 if tired else 0.85), either(0.3))
            return [(p * q, fire - out, water - 1, line, tired or t) for (p, out), (q, t) in luck]
        if action == "dig":
            return [(p, fire, water, dug, True) for p, dug in either(0.8)]
        if action == "backburn":
            works = 0.15 if not line else 0.45 if gusty else 0.85
            sizes = (works, max(0, fire - 2)), (1 - works, fire + 1)
            return [(p, size, water, line, tired) for p, size in sizes]
        return [(1.0, fire, 2 if action == "refill" else water, line, tired and action != "rest")]
