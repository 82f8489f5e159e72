"""What one report implies: the weights of the rules in its fragment.

These are stated judgements, not fitted values. docs/beliefs.md gives the reasons.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from pds_stream.belief.measures import gravity
from pds_stream.belief.voices import Voice

Row = tuple[float, ...]

COUNT_PRIOR_RELIABILITY = 0.015
CONDITION_PRIOR_RELIABILITY = 0.05
CONDITION_ACCURACY = 0.95

# Rows over light, moderate and severe.
DAMAGE_PRIOR: Row = (0.5, 0.3, 0.2)
DAMAGE_SAID: dict[str, Row] = {
    "light": (0.85, 0.12, 0.03),
    "moderate": (0.12, 0.73, 0.15),
    "severe": (0.02, 0.1, 0.88),
}
DAMAGE_IF_PART_SAID: dict[str, Row] = {
    "light": (0.65, 0.25, 0.1),
    "moderate": (0.25, 0.55, 0.2),
    "severe": (0.06, 0.34, 0.6),
}
DAMAGE_IF_RECOVERING: Row = (0.35, 0.5, 0.15)
DAMAGE_IF_WORKING: Row = (0.5, 0.35, 0.15)
DAMAGE_IF_BROKEN: Row = (0.25, 0.45, 0.3)
TOLL_EDGES = (1, 10, 100, 1_000)
_DAMAGE_BY_TOLL: tuple[Row, ...] = (
    (0.65, 0.27, 0.08),
    (0.4, 0.42, 0.18),
    (0.15, 0.43, 0.42),
    (0.04, 0.21, 0.75),
    (0.01, 0.07, 0.92),
)

_ESTIMATE_SPREAD = 0.8  # Standard deviations of the logarithm of a count.
_COUNT_SPREAD = 0.5
_SETTLING_DAYS = 7
_MISCOUNTED = 0.04
_LONE_POST = 0.6  # What is left of the chance that a count is right, if nobody answers for it.
_SHARE_OF_GROWTH = 0.7


def damage_given(measure: str, count: float) -> Row:
    return _DAMAGE_BY_TOLL[bisect_right(TOLL_EDGES, gravity(measure, count))]


def count_prior(edges: Sequence[int]) -> Row:
    """Each tenfold larger count is about half as likely."""
    return _bins([1 - (edge + 1) ** -0.3 for edge in edges])


def count_said(
    voice: Voice, edges: Sequence[int], cumulative: bool, days: float, growth: float
) -> Row:
    """A count is mostly right and otherwise too low; an estimate can be far out either way.

    The later in the incident it was made, by `days`, the less is left to count. A place's
    count is likelier too low, and by more, the greater the `growth` of the nation's since.
    """
    said = voice.said
    floor = said.bound == "at_least" or voice.via is not None
    low = round(voice.value) + (said.bound == "at_least" and not voice.via and voice.value > 0)
    high = max(low, round(said.high or 0))
    if voice.estimated:
        stated, higher, spread = 0.2, 0.0, _ESTIMATE_SPREAD
    else:
        higher = 0.45 if floor else (0.16 if voice.official else 0.26) if cumulative else 0.0
        stated, spread = 1 - higher - (_MISCOUNTED if higher else 0.25), _COUNT_SPREAD
        spread *= 2 / (1 + days / _SETTLING_DAYS) if cumulative else 1
        if said.speaker is None and len(voice.documents) == 1:
            stated *= _LONE_POST
        overtaken = stated * (1 - growth**-0.5)
        stated, higher = stated - overtaken, higher + overtaken
        spread = max(spread, math.log(growth) * _SHARE_OF_GROWTH)
    below = []
    for edge in edges:
        distance = math.erf(math.log((edge + 0.5) / (low + 1)) / (spread * math.sqrt(2)))
        within = min(1.0, max(0.0, (edge - low) / (high - low + 1)))
        astray = (1 - stated - higher) * (1 + distance) / 2
        below.append(stated * within + higher * max(0.0, distance) + astray)
    return _bins(below)


def _bins(below: Sequence[float]) -> Row:
    return tuple(max(0.0, upper - lower) for lower, upper in pairwise((0.0, *below, 1.0)))
