"""Corrections for decisions that come long after the advice, as they do in overlapping episodes.

Slow actions are under-counted while episodes still wait for them, and they often come in batches
that say nothing about the next episode to arrive.
"""

from bisect import bisect_right

import numpy as np
from msgspec import Struct, field

from pds_stream.dtm.dial import Dial

MAX_MARKS = 128
SMOOTHING = 5
REFRESH = 16
BATCH_KEEP = 0.6
BATCH_RATE = 0.3
ACCOUNTED = 0.35  # With a smaller share of its episodes accounted for, a junction is unsettled.
UNSETTLED = 0.7  # The lowest that this can push the ceiling on a probability.
OVERDUE = 3.5  # An episode this many mean waits old has more likely ended than not.
PATIENCE = 600  # Learning runs at half speed where this many decisions come between the two.
_KEEP = np.array(BATCH_KEEP, np.float32)  # A Python number is converted at every use.
_FLOOR = np.array(0.01, np.float32)


class Queue(Struct, array_like=True):
    """The episodes that have come to one junction. `marks` are the times of every `stride`-th.

    `lag` sums, over its decisions, how many others came between the advice and the decision.
    `recent` is the mix of the last few decisions, and `batching` how far they repeat each other.
    """

    recent: np.ndarray
    entered: int = 0
    left: int = 0
    decisions: int = 0
    lag: int = 0
    marks: list[float] = []
    stride: int = 1
    batching: Dial = field(default_factory=Dial)

    @property
    def overlapping(self) -> bool:
        return self.lag > self.decisions

    def enter(self, time: float) -> None:
        self.entered += 1
        if self.entered % self.stride == 0:
            self.marks.append(max(time, self.marks[-1]) if self.marks else time)
            if len(self.marks) == MAX_MARKS:
                self.marks, self.stride = self.marks[1::2], 2 * self.stride

    def lift(self, times: int, wait: float) -> float:
        """How far an action's count falls short, given that it takes `wait` seconds to come."""
        waiting = self.entered - self.left - 1
        if waiting <= 0:
            return 1.0
        ripe = bisect_right(self.marks, self.marks[-1] - wait) * self.entered / len(self.marks)
        return min((self.entered + SMOOTHING) / (max(ripe, times) + SMOOTHING), 1 + waiting / times)

    def ceiling(self, expected: float, wait: float) -> float:
        """The most that one action may be given, while many episodes may wait for an unseen one.

        `expected` is how many decisions the known actions will come to, and `wait` their mean time.
        """
        accounted = (expected + self.left - self.decisions + 1) / self.entered
        if accounted >= ACCOUNTED:
            return 1.0
        age = self.marks[-1] - self.marks[len(self.marks) // 2]
        alive = min((OVERDUE * wait + 1) / (age + 1), 1.0)
        return max(accounted / (accounted + alive * (1 - accounted / ACCOUNTED)), UNSETTLED)

    def freshness(self, arrival: int) -> float:
        """The share of today's experience that advice had, given after `arrival` decisions."""
        return (arrival + SMOOTHING) / (self.decisions + SMOOTHING)

    def pace(self) -> float:
        """The share of the learning rate to use here: stale advice makes for noisy steps."""
        return 1 / (1 + self.lag / (self.decisions * PATIENCE + 1))

    def batch_scores(self, counts: np.ndarray) -> np.ndarray:
        """How far the last few decisions depart from the junction's `counts`, in log-odds."""
        usual = counts / (float(counts[0]) + 1e-9) + _FLOOR
        scores: np.ndarray = np.log((self.recent[: len(counts)] + _FLOOR) / usual)
        return scores

    def decide(self, column: int, arrival: int) -> None:
        self.lag += self.decisions - arrival
        self.decisions += 1
        self.left += 1
        self.recent *= _KEEP
        self.recent[column] += 1 - BATCH_KEEP
