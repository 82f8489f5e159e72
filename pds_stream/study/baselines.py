"""Simple predictors of the next action, to hold the advice against."""

from collections import Counter, defaultdict
from heapq import nlargest

Path = tuple[str, ...]
Chances = dict[str, float]

BACK_OFF = 2.0
KEPT = 30  # The commonest actions after each path that count as candidates.
_RESORT = 64


class Tally:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.total = 0
        self.leaders: dict[str, None] = {}

    def add(self, action: str) -> None:
        self.counts[action] += 1
        self.total += 1
        self.leaders[action] = None
        if len(self.leaders) > KEPT + _RESORT:
            self.leaders = dict.fromkeys(nlargest(KEPT, self.leaders, key=self.counts.__getitem__))


class NGram:
    """Counts after the last `order` actions, backed off to those after fewer."""

    def __init__(self, order: int) -> None:
        self._order = order
        self._tallies: defaultdict[Path, Tally] = defaultdict(Tally)

    def _suffixes(self, path: Path) -> list[Path]:
        padded = ("",) * self._order + path
        return [padded[len(padded) - length :] for length in range(self._order, -1, -1)]

    def predict(self, path: Path) -> Chances:
        chances: Chances = {}
        left = 1.0
        for suffix in self._suffixes(path):
            if tally := self._tallies.get(suffix):
                left /= tally.total + BACK_OFF
                for action in tally.leaders:
                    chances[action] = chances.get(action, 0.0) + left * tally.counts[action]
                left *= BACK_OFF
        return chances

    def learn(self, path: Path, action: str) -> None:
        for suffix in self._suffixes(path):
            self._tallies[suffix].add(action)


BASELINES = {"commonest action": 0, "last action": 1, "last 3 actions": 3, "last 5 actions": 5}
LONGEST = max(BASELINES.values())
