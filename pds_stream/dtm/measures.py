"""The chapter's four measures of a trajectory (12.4 and 12.5)."""

from collections.abc import Callable
from decimal import Decimal
from math import fsum, inf, log

from msgspec import Struct

from pds_stream.dtm.graph import Dtm, Triple, Walk


class Measures(Struct, frozen=True):
    """TP is kept as its natural logarithm, and given as a Decimal, which does not underflow."""

    log_tp: float
    rs: float
    exrw: float

    @property
    def tp(self) -> Decimal:
        return Decimal(self.log_tp).exp()

    @property
    def tprs(self) -> Decimal:
        return self.tp * Decimal(self.rs)


def log_probability(dtm: Dtm, walk: Walk) -> float:
    return fsum(log(chance) if chance else -inf for chance in map(dtm.probability, walk))


def expected_weights(dtm: Dtm, walk: Walk, discount: float) -> list[float]:
    """What 12.5 multiplies each step's reward by."""
    return [dtm.probability(triple) * discount**step for step, triple in enumerate(walk)]


def measure(dtm: Dtm, walk: Walk, reward: Callable[[Triple], float], discount: float) -> Measures:
    rewards = [reward(triple) for triple in walk]
    weights = expected_weights(dtm, walk, discount)
    expected = fsum(weight * value for weight, value in zip(weights, rewards, strict=True))
    return Measures(log_probability(dtm, walk), fsum(rewards), expected)
