"""Scoring forecasts against what was done."""

from collections.abc import Sequence
from itertools import pairwise
from math import log

from msgspec import Struct

BINS = 10
CURVE_POINTS = 10
LEAST_PROBABILITY = 1e-4  # What an action that was given less, or not named, counts as.


class Bin(Struct, frozen=True):
    """The top steps whose probability was from `low` to `high`: its mean, and the share right."""

    low: float
    high: float
    predictions: int
    confidence: float
    accuracy: float


class Stretch(Struct, frozen=True):
    """Top-1 over the predictions since the last stretch, up to the `until`-th."""

    until: int
    top1: float


class Scores(Struct, frozen=True):
    """`log_loss` is in nats; `calibration_error` is the expected one, over ten equal bins."""

    name: str
    top1: float
    top3: float
    log_loss: float
    calibration_error: float
    calibration: list[Bin]
    curve: list[Stretch]


class Scorer:
    def __init__(self, name: str) -> None:
        self.name = name
        self.hits = bytearray()
        self._top3 = 0
        self._loss = 0.0
        self._bins = [[0.0, 0.0, 0.0] for _ in range(BINS)]

    def add(self, ranked: Sequence[str], confidence: float, chance: float, action: str) -> None:
        """`confidence` is the probability of the first of `ranked`, and `chance` of `action`."""
        hit = bool(ranked) and ranked[0] == action
        self.hits.append(hit)
        self._top3 += action in ranked[:3]
        self._loss -= log(max(chance, LEAST_PROBABILITY))
        sums = self._bins[min(int(confidence * BINS), BINS - 1)]
        sums[0] += 1
        sums[1] += confidence
        sums[2] += hit

    def scores(self) -> Scores:
        total = len(self.hits)
        ends = sorted({total * point // CURVE_POINTS for point in range(CURVE_POINTS + 1)})
        return Scores(
            name=self.name,
            top1=sum(self.hits) / total,
            top3=self._top3 / total,
            log_loss=self._loss / total,
            calibration_error=sum(abs(sure - right) for _, sure, right in self._bins) / total,
            calibration=[
                Bin(index / BINS, (index + 1) / BINS, int(count), sure / count, right / count)
                for index, (count, sure, right) in enumerate(self._bins)
                if count
            ],
            curve=[Stretch(b, sum(self.hits[a:b]) / (b - a)) for a, b in pairwise(ends)],
        )
