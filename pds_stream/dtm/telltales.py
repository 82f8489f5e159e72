"""Single words and facts that give a decision away.

One word among dozens can settle what comes next, and a few sightings show it long before gradient
steps would. So each action is also raised by the one level whose counts favour it most beyond
what chance would explain. How far to trust that is itself learned.
"""

import numpy as np
from msgspec import Struct, field

from pds_stream.dtm.dial import Dial
from pds_stream.dtm.levels import ALWAYS, WORD_KINDS
from pds_stream.dtm.table import TEAM, TOTAL, Group

SIGNIFICANT = 2.0  # The log-likelihood ratio at which an excess is half believed.
SHARPNESS = 1.5
FIRST_TRUST = 0.7
TRUST_RATE = 0.5
YOUTH = 2_000  # Facts recur, so by this many decisions the weights have learned them.
FACTS, WORDS = range(2)


def telltale_lifts(
    groups: list[Group], counts: np.ndarray, decisions: int, crowded: bool
) -> np.ndarray | None:
    """Log-odds by column from FACTS and from WORDS, or None where neither applies.

    counts: (levels of `groups`, width). Returns (2, width).
    """
    youth = 1 - decisions / YOUTH
    if youth <= 0 and groups[-1][1][0][0] not in WORD_KINDS:
        return None
    lifts, wholes, end = np.zeros((2, counts.shape[1]), np.float32), {}, 0
    for (owner, last), levels in groups:
        start, end = end, end + len(levels)
        if owner == TEAM and levels[0] == ALWAYS:
            wholes[last] = counts[start] / (counts[start, TOTAL] + 1e-9)
        source = WORDS if levels[0][0] in WORD_KINDS else FACTS
        if end == 1 or (crowded and last is None) or (source == FACTS and youth <= 0):
            continue
        np.maximum(lifts[source], _lift(counts[start:end], wholes[last]), out=lifts[source])
    lifts[FACTS] *= max(youth, 0)
    return lifts


def _lift(counts: np.ndarray, shares: np.ndarray) -> np.ndarray:
    expected = counts[:, TOTAL, None] * shares + 1e-3
    seen = np.maximum(counts, expected)
    surprise = seen * np.log(seen / expected) - seen + expected  # Poisson, against `expected`.
    doubt = np.exp(np.maximum(SHARPNESS * (SIGNIFICANT - surprise), -30))
    lift: np.ndarray = (np.log((seen + 0.5) / (expected + 0.5)) / (1 + doubt)).max(axis=0)
    return lift


class Trust(Struct):
    facts: Dial = field(default_factory=lambda: Dial(FIRST_TRUST))
    words: Dial = field(default_factory=lambda: Dial(FIRST_TRUST))

    def scores(self, lifts: np.ndarray) -> np.ndarray:
        scores: np.ndarray = self.facts.value * lifts[FACTS] + self.words.value * lifts[WORDS]
        return scores

    def correct(self, lifts: np.ndarray, error: np.ndarray, weight: float) -> None:
        for dial, slope in zip((self.facts, self.words), (lifts @ error).tolist(), strict=True):
            dial.turn(slope, TRUST_RATE * weight)
