"""Weighing rival reports of a condition, such as a grade of damage or an airport's state."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from pds_stream.belief.measures import DAMAGE, NEED
from pds_stream.belief.testimony import Testimony
from pds_stream.belief.voices import (
    COMPARABLE,
    HEDGED,
    Hearing,
    gather,
    halved,
    heaviest,
    hours_between,
)
from pds_stream.settings.belief import BeliefSettings

_FAINT = 0.02
_NEED_LIVES = 7


def weigh_conditions(
    testimonies: Sequence[Testimony], as_of: datetime | None, measure: str, settings: BeliefSettings
) -> Hearing:
    """A report fades only as later ones contradict it: the longer the gap, the more."""
    hearing = Hearing(gather(testimonies, as_of, settings, exclusive=measure != NEED))
    standing = hearing.standing
    reports = Counter((voice.said.speaker, voice.when) for voice in standing)
    for voice in standing:
        voice.weight *= HEDGED if voice.estimated else 1
        if measure != NEED:  # A report that says two things of a place is half a voice for each.
            voice.weight /= reports[voice.said.speaker, voice.when]
    # A road can open within hours, but a grade of damage is only ever reassessed.
    life = settings.half_life_hours / (1 if measure == DAMAGE else 12)
    for index, voice in enumerate(standing):
        if measure == NEED:
            age = hours_between(voice.time, standing[-1].time)
            voice.discount(halved(age, _NEED_LIVES * settings.half_life_hours, _FAINT), "old")
            continue
        left = 1.0
        for later in standing[index + 1 :]:
            if later.said.level != voice.said.level and later.weight >= voice.trust * COMPARABLE:
                left *= 0.9 if later.when > voice.when else 1
                left *= halved(hours_between(voice.time, later.time), life, _FAINT)
                left *= 0.3 if later.official and not voice.official else 1
        voice.discount(max(left, _FAINT), "contradicted by later reports")
    hearing.lead = heaviest(standing[-1:] if measure == NEED else standing)
    return hearing


def shares(hearing: Hearing) -> dict[str, float]:
    """Each level's part of the weight, largest first."""
    weights: dict[str, float] = {}
    for voice in hearing.standing:
        level = voice.said.level or ""
        weights[level] = weights.get(level, 0.0) + voice.weight
    total = sum(weights.values())
    return {level: weights[level] / total for level in sorted(weights, key=lambda x: -weights[x])}
