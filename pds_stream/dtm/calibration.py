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
        band = int(confidence * BINS) if confidence < 1 else BINS - 1
        self.missed[band] = KEEP * self.missed[band] + weight * (not hit)
        self.due[band] = KEEP * self.due[band] + weight * (1 - confidence)

    def miss_factor(self, odds: list[float], confidence: float) -> float:
        """A factor for the chance of a miss, by the band's record, short of changing the order."""
        if not 0 < confidence < 0.9999:
            return 1.0
        band = int(confidence * BINS)
        factor = (self.missed[band] + CAUTION) / (self.due[band] + CAUTION)
        if factor <= 1 or factor * (1 - confidence) < 0.49:
            return factor
        second = sorted(odds)[-2] / max(odds) * confidence
        return max(1.0, min(factor, 0.999 / (1 - confidence + second)))
