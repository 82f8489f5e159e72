"""A hearing summed up as a belief, and which moves of a belief are worth telling."""

import math
from collections.abc import Mapping
from datetime import tzinfo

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
from pds_stream.belief.voices import Hearing, Voice
from pds_stream.records.findings import Belief, Change
from pds_stream.records.places import Place
from pds_stream.settings.belief import BeliefSettings

MAX_SOURCES = 8
_RIVAL = 0.25  # A figure with this much of the lead's weight is still in contention.
_CLEAR = 0.6  # The share that a level needs to count as undisputed.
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
        disputed = any(
            not v.estimated and abs(v.value - lead.value) > 0.1 * lead.value
            for v in rivals(hearing)
            if v.note is None
        )
    elif measure == NEED:
        level, disputed = ", ".join(sorted(list(shares(hearing))[:5])), False
        statement = wording.condition(NEED, wording.listed(level.split(", ")))
    else:
        level = lead.said.level
        disputed = shares(hearing)[level or ""] < _CLEAR
    text = f"{statement} {wording.where(place)} ({wording.credit(lead, zone)})"
    if feared := hearing.feared:
        text += f"; {wording.number(feared.value)} feared"
        text += f" in {feared.via}" if feared.via else ""
    cited = (document for v in (lead, *backers, feared) if v for document in v.documents)
    return Belief(
        incident=incident or None,
        place=place,
        measure=measure,
        text=wording.sentence(text + ("; disputed" if disputed else "")),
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


def rivals(hearing: Hearing) -> list[Voice]:
    """The other figures that are still in contention, heaviest first."""
    lead = hearing.lead
    if lead is None:
        return []
    best: dict[object, Voice] = {}
    for voice in sorted(hearing.standing, key=lambda voice: -voice.weight):
        strong = voice.weight >= lead.weight * _RIVAL or voice is hearing.feared
        confirmed_floor = lead.estimated and not voice.estimated and voice.note is None
        if voice.said.figure != lead.said.figure and (strong or confirmed_floor):
            best.setdefault(voice.said.figure, voice)
    return list(best.values())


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
    told: Belief | None, belief: Belief | None, struck: bool, settings: BeliefSettings
) -> Change | None:
    """The move from what was last told, if it is material.

    Measuring from what was told, not from the last claim, lets small steps add up and keeps a
    figure that wavers from being told again. `struck` means that the told figure was withdrawn.
    """
    either = belief or told
    if either is None:
        return None
    if either.estimate is not None:
        size, grave = _count_move(told, belief, struck, settings.material_ratio)
    else:
        size, grave = _condition_move(told, belief, struck)
    if not size:
        return None
    credible = either.reliability > settings.unnamed or len(either.sources) > 1
    size = round(min(1.0, size) * (1 if credible else 0.7), 3)
    return Change(before=told, after=belief, size=size, grave=grave)


def _count_move(
    told: Belief | None, belief: Belief | None, struck: bool, ratio: float
) -> tuple[float, bool]:
    measure = next(b.measure for b in (belief, told) if b)
    before, after = ((b.estimate or 0.0) if b else 0.0 for b in (told, belief))
    feared_before, feared = ((b.feared or 0.0) if b else 0.0 for b in (told, belief))
    low, high = sorted((before, after))
    # A toll that is put right matters at a smaller ratio than one that grows.
    needed = 1.0 if struck else ratio if after > before else math.sqrt(ratio)
    moved = high > low and high >= low * needed and gravity(measure, high - low) >= _SMALL_MOVE
    if feared >= 2 * max(before, feared_before) and gravity(measure, feared) >= 10:
        low, high, moved = max(before, feared_before), feared, True
    if not moved:
        return (0.1, False) if struck or told is None else (0.0, False)
    scale = math.log10(1 + gravity(measure, high)) / 4
    size = 0.1 + (0.15 + scale) * math.sqrt(1 - low / high)
    grave = measure == DEAD and high >= _GRAVE_TOLL and (struck or high >= 3 * low)
    return size, grave


def _condition_move(told: Belief | None, belief: Belief | None, struck: bool) -> tuple[float, bool]:
    before, after = (b.level if b else None for b in (told, belief))
    either = next(b for b in (belief, told) if b)
    if before == after or (told and belief and belief.disputed and not struck):
        return 0.0, False
    if either.measure == NEED:
        added = set((after or "").split(", ")) - set((before or "").split(", "))
        return (0.3 if added else 0.0), False
    if either.measure == DAMAGE:
        grades = [_GRADE_SEVERITY.get(level or "", 0.0) for level in (before, after)]
        firm = not either.unconfirmed and len(either.sources) > 1
        return 0.1 + abs(grades[1] - grades[0]) / 4, firm and told is not None and after == "severe"
    changed = told is not None or is_broken(either.measure, after)
    return (0.4 if changed else 0.2), False
