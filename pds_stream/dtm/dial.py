"""One non-negative number, learned online."""

from math import sqrt

from msgspec import Struct


class Dial(Struct, array_like=True, gc=False):
    value: float = 0.0
    squares: float = 1.0

    def turn(self, slope: float, rate: float) -> None:
        """One AdaGrad step against the slope of the loss."""
        self.squares += slope * slope
        self.value = max(0.0, self.value - rate * slope / sqrt(self.squares))
