"""Keeping a junction's forecasts, on average, at the shares that its episodes will come to.

While many decisions are outstanding, the weights learn from whichever have come lately: quick
actions for weeks, then a batch of slow ones. One factor for each action takes that swing out, and
leaves alone how the forecasts for different episodes differ.
"""

import numpy as np
from msgspec import Struct

SAMPLE = 32
RATE = 0.09  # Any faster, and a change in the mix of arrivals is taken for a swing.
RARE = 0.005  # Shares below this are too uncertain to compare.
MAX_FACTOR = 10.0  # So that a run of unusual episodes cannot overrule what their context shows.


class Steering(Struct, array_like=True):
    """By column, the `target` shares and the `usual` forecast before any lift.

    `latest` holds the odds forecast since the lift last changed.
    """

    target: np.ndarray
    strength: float = 0.0
    usual: np.ndarray | None = None
    latest: list[np.ndarray] = []

    def aim(self, shares: np.ndarray, strength: float) -> None:
        self.target[: len(shares)], self.strength = shares, strength

    def note(self, odds: np.ndarray) -> None:
        if self.latest and len(odds) != len(self.latest[0]):
            self.latest = []
        if len(self.latest) < SAMPLE:
            self.latest.append(odds)

    def steer(self, applied: np.ndarray | None, lift: np.ndarray) -> np.ndarray:
        """The next lift: the plain `lift` at no strength. The last was `applied` to `latest`."""
        if self.latest and applied is not None:
            width = len(self.latest[0])
            odds = np.array(self.latest, np.float64) / applied[:width]
            mean = np.zeros_like(self.target)
            mean[:width] = (1 / (len(odds) * odds.sum(axis=1) + 1e-300)).dot(odds)
            self.usual = mean if self.usual is None else self.usual + RATE * (mean - self.usual)
        self.latest = []
        if self.usual is None:
            return lift
        factors = (self.target + RARE) / (self.usual + RARE)
        factors = np.minimum(np.maximum(factors, 1 / MAX_FACTOR), MAX_FACTOR)
        steered: np.ndarray = lift * (factors / lift) ** self.strength
        return steered
