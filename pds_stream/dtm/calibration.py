"""Making "80% likely" come true 80% of the time."""

from msgspec import Struct, field

BINS = 10
CAUTION = 15  # A band's record counts for half once this many misses were due.
KEEP = 0.999


class Calibration(Struct):
    """For each band of confidence, fading counts of misses and of the misses due."""

    missed: list[float] = field(default_factory=lambda: [0.0] * BINS)
    due: list[float] = field(default_factory=lambda: [0.0] * BINS)

    def record(self, confidence: float, hit: bool, weight: float) -> None:
        band = min(int(confidence * BINS), BINS - 1)
        self.missed[band] = KEEP * self.missed[band] + weight * (not hit)
        self.due[band] = KEEP * self.due[band] + weight * max(1 - confidence, 0.0)

    def adjust(self, probabilities: list[float], top: int) -> list[float]:
        """Scale the chance of a miss by the band's record, short of changing the order."""
        highest = probabilities[top]
        if not 0 < highest < 0.9999:
            return probabilities
        band = int(highest * BINS)
        factor = (self.missed[band] + CAUTION) / (self.due[band] + CAUTION)
        if factor > 1:
            second = sorted(probabilities)[-2]
            factor = max(1.0, min(factor, 0.999 / (1 - highest + second)))
        adjusted = [factor * probability for probability in probabilities]
        adjusted[top] = 1 - factor * (1 - highest)
        return adjusted
