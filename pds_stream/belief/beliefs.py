"""A hearing summed up as a belief, and which moves of a belief are worth telling."""

import math
from collections.abc import Mapping
from datetime import datetime, tzinfo

from msgspec import structs

from pds_stream.belief import wording
from pds_stream.belief.conditions import shares
from pds_stream.belief.measures import (
    DAMAGE,
    DEAD,
    FAMILIES,
    NEED,
    RECOVERY,
    gravity,
    is_broken,
)
from pds_stream.belief.voices import COMPARABLE, Hearing, Voice, hours_between
from pds_stream.records.findings import Belief, Change
from pds_stream.records.places import Place
from pds_stream.settings.belief import BeliefSettings

MAX_SOURCES = 8
_RIVAL = 0.25  # A figure with this much of the lead's weight is still in contention.
_CLEAR = 0.6  # The share that a level needs to count as undisputed.
_A_DAY = 24
_OLD_DAYS = 7
_GRAVE_TOLL = 100
_SMALL_MOVE = 0.3  # In deaths, by gravity: a smaller move is not news at any ratio.
_GRADE_SEVERITY = {"light": 0.2, "moderate": 1.2, "severe": 2.2}


def sum_up(
    hearing: Hearing, incident: str, place: Place | None, measure: str, zone: tzinfo
) -> Belief | None:
    lead = hearing.lead
    if lead is None:
        return None
    backers = [v for v in hearing.standing if v.said.figure == lead.said.figure or measure == NEED]
    statement, level, values = wording.says(lead, measure), None, []
    if lead.said.value is not None:
        values = [voice.value for voice in (lead, *rivals(hearing))]
        disputed = any(_disputes(voice, lead) for voice in rivals(hearing))
    elif measure == NEED:
        level, disputed = ", ".join(sorted(list(shares(hearing))[:5])), False
        statement = wording.condition(NEED, wording.listed(level.split(", ")))
    else:
        level = lead.said.level
        disputed = shares(hearing)[level or ""] < _CLEAR
    text = f"{statement} {wording.where(place)} ({wording.credit(lead, zone)})"
    if feared := hearing.feared:
        text += f"; unconfirmed reports say {wording.number(feared.value)}"
        text += f" in {feared.via}" if feared.via else ""
    cited = (document for v in (lead, *backers, feared) if v for document in v.documents)
    return Belief(
        incident=incident or None,
        place=place,
        measure=measure,
        text=wording.sentence(text + ("; disputed" if disputed else "")),
        label=statement,
        estimate=lead.said.value,
        low=min(values, default=None),
        high=max([*values, lead.said.high or 0]) if values else None,
        level=level,
        unit="families" if measure.startswith(FAMILIES) else None,
        unconfirmed=lead.estimated,
        feared=feared.value if feared else None,
        reliability=lead.trust,
        disputed=disputed,
        updated=max(voice.time for voice in (lead, *backers)),
        sources=tuple(dict.fromkeys(cited))[:MAX_SOURCES],
    )


def aged(belief: Belief, now: datetime) -> Belief:
    """The belief, with a warning if nobody has renewed it. Only damage done stays true."""
    days = (now - belief.updated).days
    if days < _OLD_DAYS or belief.measure == DAMAGE:
        return belief
    return structs.replace(belief, text=f"{belief.text[:-1]}; no report for {days} days.")


def rivals(hearing: Hearing) -> list[Voice]:
    """The other figures that are still in contention, heaviest first."""
    lead = hearing.lead
    if lead is None:
        return []
    best: dict[object, Voice] = {}
    for voice in sorted(hearing.standing, key=lambda voice: -voice.weight):
        strong = voice.weight >= lead.weight * _RIVAL or voice is hearing.feared
        confirmed_floor = lead.estimated and not voice.estimated and voice.note is None
        if voice.value != lead.value and (
            strong or confirmed_floor or _is_peer(voice, lead, _A_DAY)
        ):
            best.setdefault(voice.value, voice)
    return list(best.values())


def _is_peer(voice: Voice, lead: Voice, hours: float) -> bool:
    """Whether it is the count of a known origin of like standing, at most `hours` older."""
    alike = voice.said.speaker is not None and voice.trust >= lead.trust * COMPARABLE
    recent = hours_between(voice.time, lead.time) <= hours
    return alike and recent and not voice.estimated and not lead.via


def _disputes(voice: Voice, lead: Voice) -> bool:
    """A lower count from some hours before is no dispute: it is the toll as it then was."""
    differs = abs(voice.value - lead.value) > 0.05 * lead.value
    return differs and _is_peer(voice, lead, 1 if voice.value < lead.value else _A_DAY)


def is_credible(belief: Belief, settings: BeliefSettings) -> bool:
    """Whether it rests on more than one unattributed report."""
    return belief.reliability > settings.unnamed or len(belief.sources) > 1


def severity(beliefs: Mapping[str, Belief]) -> float:
    """How badly a place is hit, from about 0 to 4: for putting places in order, never shown."""
    counts = [gravity(m, b.estimate) for m, b in beliefs.items() if b.estimate is not None]
    damage = beliefs.get(DAMAGE)
    return grade_and_toll(damage.level if damage else None, max(counts, default=0))


def grade_and_toll(level: str | None, dead: float) -> float:
    grade, toll = _GRADE_SEVERITY.get(level or "", 0.0), math.log10(1 + dead)
    return max(grade, 0.8 * toll) + 0.1 * (grade + toll)


def urgency(beliefs: Mapping[str, Belief]) -> float:
    """Severity, raised by what is broken or lacking and lowered by recovery."""
    cut_off = sum(is_broken(measure, belief.level) for measure, belief in beliefs.items())
    return (
        severity(beliefs) + 0.3 * min(cut_off, 3) + 0.5 * (NEED in beliefs) - (RECOVERY in beliefs)
    )


def change_between(
    told: Belief | None,
    belief: Belief | None,
    struck: bool,
    new_fear: bool,
    settings: BeliefSettings,
) -> Change | None:
    """The move from what was last told, if it is material.

    Measuring from what was told, not from the last claim, lets small steps add up and keeps a
    figure that wavers from being told again. `struck` means that the told figure was withdrawn,
    and `new_fear` that the estimate beside the count has not been told before.
    """
    either = belief or told
    if either is None:
        return None
    credible = is_credible(either, settings)
    if either.estimate is not None:
        size, grave = _count_move(told, belief, struck, new_fear, settings.material_ratio)
    else:
        size, grave = _condition_move(told, belief, struck, credible)
    if not size:
        return None
    size = round(min(1.0, size) * (1 if credible and not either.unconfirmed else 0.75), 3)
    return Change(before=told, after=belief, size=size, grave=grave)


def _count_move(
    told: Belief | None, belief: Belief | None, struck: bool, new_fear: bool, ratio: float
) -> tuple[float, bool]:
    measure = next(b.measure for b in (belief, told) if b)
    before, after = ((b.estimate or 0.0) if b else 0.0 for b in (told, belief))
    low, high = sorted((before, after))
    # A toll that is put right matters at a smaller ratio than one that grows.
    needed = 1.0 if struck else ratio if after > before else math.sqrt(ratio)
    moved = high > low and high >= low * needed and gravity(measure, high - low) >= _SMALL_MOVE
    if new_fear and belief and belief.feared and gravity(measure, belief.feared) >= 10:
        low, high, moved = before, belief.feared, True
    if not moved:
        return (0.1, False) if struck or told is None else (0.0, False)
    scale = math.log10(1 + gravity(measure, high)) / 5
    size = 0.1 + (0.1 + scale) * math.sqrt(1 - low / high)
    grave = measure == DEAD and high >= _GRAVE_TOLL and (struck or high >= 3 * low)
    return size, grave


def _condition_move(
    told: Belief | None, belief: Belief | None, struck: bool, credible: bool
) -> tuple[float, bool]:
    before, after = (b.level if b else None for b in (told, belief))
    either = next(b for b in (belief, told) if b)
    if before == after:
        return 0.0, False
    if either.measure == NEED:
        added = set((after or "").split(", ")) - set((before or "").split(", "))
        return (0.3 if added or (struck and not after) else 0.0), False
    # Bad news of a place is told on one report. Good news, or a reversal, has to be clear.
    worse = (after in ("severe", "moderate") and not before) or is_broken(either.measure, after)
    unclear = (told is not None and either.disputed) or not (credible or worse)
    if unclear and not struck:
        return 0.0, False
    if either.measure == DAMAGE:
        grades = [_GRADE_SEVERITY.get(level or "", 0.0) for level in (before, after)]
        grave = before == "light" and after == "severe" and not either.unconfirmed
        return 0.1 + abs(grades[1] - grades[0]) / 4, grave
    return (0.4 if told is not None or worse else 0.2), False
