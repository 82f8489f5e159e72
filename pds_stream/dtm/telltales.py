"""Single words, facts and people that give a decision away.

One word among dozens can settle what comes next, and a few sightings show it long before gradient
steps would. So each action is also raised by the one level whose counts favour it most beyond
what chance would explain. A commander's own record is likewise set against the team's. How far to
trust each of these is itself learned.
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
OWN_BACK_OFF = 3.0
SOURCES = FACTS, WORDS, PERSON = range(3)


def telltale_lifts(
    groups: list[Group], counts: np.ndarray, decisions: int, crowded: bool
) -> np.ndarray | None:
    """Log-odds by column from each of the SOURCES, or None where none applies.

    counts: (levels of `groups`, width). Returns (SOURCES, width).
    """
    youth = 1 - decisions / YOUTH
    (owner, _), levels = groups[-1]
    if youth <= 0 and owner == TEAM and levels[0][0] not in WORD_KINDS:
        return None
    lifts = np.zeros((len(SOURCES), counts.shape[1]), np.float32)
    wholes: dict[str | None, int] = {}
    against: list[int] = []  # For each row, that of all the team's decisions in its scope.
    facts = 0
    for (owner, last), levels in groups:
        start = len(against)
        if owner == TEAM and levels[0] == ALWAYS:
            wholes[last] = start
        elif last is not None and levels[0] == ALWAYS:
            lifts[PERSON] = _departure(counts[start], counts[wholes[last]])
        if crowded and last is None:  # Its columns mix actions. Against itself, a row lifts none.
            against += range(start, start + len(levels))
        else:
            against += [wholes[last]] * len(levels)
        if levels[0][0] not in WORD_KINDS:
            facts = len(against)
    if youth > 0:
        lifts[FACTS] = youth * _lift(counts[:facts], counts.take(against[:facts], axis=0))
    if facts < len(against):
        lifts[WORDS] = _lift(counts[facts:], counts.take(against[facts:], axis=0))
    return lifts


def _departure(own: np.ndarray, whole: np.ndarray) -> np.ndarray:
    usual = whole / (float(whole[TOTAL]) + 1e-9) + 1e-3
    lift: np.ndarray = np.log((own / usual + OWN_BACK_OFF) / (float(own[TOTAL]) + OWN_BACK_OFF))
    return lift


def _lift(counts: np.ndarray, wholes: np.ndarray) -> np.ndarray:
    expected = wholes * (counts[:, TOTAL] / (wholes[:, TOTAL] + 1e-9))[:, None] + 1e-3
    seen = np.maximum(counts, expected)
    surprise = seen * np.log(seen / expected) - seen + expected  # Poisson, against `expected`.
    doubt = np.exp(np.maximum(SHARPNESS * (SIGNIFICANT - surprise), -30))
    lift: np.ndarray = (np.log((seen + 0.5) / (expected + 0.5)) / (1 + doubt)).max(axis=0)
    return lift


class Trust(Struct):
    dials: list[Dial] = field(default_factory=lambda: [Dial(FIRST_TRUST) for _ in SOURCES])

    def scores(self, lifts: np.ndarray) -> np.ndarray:
        """lifts: (SOURCES, width), or a stack of those."""
        scores: np.ndarray = np.array([dial.value for dial in self.dials], np.float32) @ lifts
        return scores

    def correct(self, lifts: np.ndarray, errors: np.ndarray, weights: list[float]) -> None:
        for slopes, weight in zip(np.matvec(lifts, errors).tolist(), weights, strict=True):
            for dial, slope in zip(self.dials, slopes, strict=True):
                dial.turn(slope, TRUST_RATE * weight)
