"""Weighing rival figures for one count. Figures are chosen between, never added or averaged."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import takewhile

from msgspec import structs

from pds_stream.belief.testimony import Testimony
from pds_stream.belief.voices import (
    HEDGED,
    Hearing,
    Voice,
    gather,
    halved,
    heaviest,
    hours_between,
    is_round,
)
from pds_stream.settings.belief import BeliefSettings

_OUTDATED = 0.1  # What is left of a figure that a better one has overtaken.
_STALE = 0.03  # What is left of an old figure that turns up after a newer one.
_AGED = 0.2  # Age alone never takes a count below this: it was true once.
_FAINT = 1e-3
_BULLETIN_LIVES = 3  # An official's own count ages this many times more slowly.
_OUTRANKED = 0.6  # A voice with less than this share of another's trust cannot gainsay it.
_ALIKE = 1.5  # Figures within this ratio bear each other out.
_OVERSHOOT = 1.1  # A smaller rise does too little harm to be worth doubting.
_WILD = 20  # A leap by this ratio is suspect from anybody but an official.
_OTHER_SCALE = 200
_SMALL_RISE = 20  # No rise this small is suspect, whatever its ratio.
_EPISODE = 25  # The most that a single happening within a disaster is taken to count.


def weigh_counts(
    testimonies: Sequence[Testimony],
    as_of: datetime | None,
    cumulative: bool,
    settings: BeliefSettings,
) -> Hearing:
    if cumulative:
        testimonies = _episodes_as_parts(testimonies, as_of)
    hearing = Hearing(gather(testimonies, as_of, settings))
    standing = hearing.standing
    if not standing:
        return hearing
    _doubt_restated_fears(standing, testimonies)
    totals = [voice for voice in standing if not voice.said.partial]
    current = _screen([voice for voice in totals if not voice.estimated], cumulative, settings)
    _age_counts(current, cumulative, settings)
    count = heaviest(current)
    for voice in standing:
        if voice.said.partial and count and voice.value <= count.value:
            voice.discount(0, "only a part of the total")
        elif voice.said.partial and count and not count.said.partial:
            voice.estimated = True
        elif voice.said.partial and not voice.estimated:
            count = voice
    if count:
        for voice in totals:
            if not voice.estimated and voice not in current:
                voice.weight = min(voice.weight, count.weight * _STALE)
    estimates = [voice for voice in hearing.standing if voice.estimated]
    _age_estimates(estimates, count, settings)
    estimate = heaviest(estimates)
    outweighed = count and estimate and _outweighs(estimate, count, settings)
    hearing.lead = estimate if outweighed else count or estimate
    _find_feared(hearing)
    return hearing


def bound_by_part(whole: Hearing, part: Hearing, name: str) -> None:
    """Let the figures for a part, such as a town, bound those for the place that holds it."""
    for heard in filter(None, (part.lead, part.feared)):
        lead = whole.lead
        if (lead and heard.value <= lead.value) or not heard.value:
            continue
        voice = replace(heard, via=heard.via or name)
        whole.voices.append(voice)
        if lead is None or (lead.estimated and (lead.via or not voice.estimated)):
            whole.lead = voice
        elif voice.estimated or _overrules(lead, voice) or _is_lone_leap(voice, part, whole):
            voice.estimated = True
            later = lead.official and lead.when > voice.when
            voice.weight = min(voice.weight, lead.weight) * (_OUTDATED if later else HEDGED)
        else:
            whole.lead = voice
            voice.weight = max(voice.weight, voice.trust)
        if whole.lead is voice and not voice.estimated:
            for lower in whole.standing:
                if lower.value < voice.value:
                    lower.discount(_STALE, f"below the figure for {voice.via}")
    _find_feared(whole)


def is_lone_thousands(hearing: Hearing) -> bool:
    """Whether the count believed is a thousand or more, on nothing but the word of the crowd."""
    lead = hearing.lead
    if lead is None or lead.said.speaker or lead.estimated or lead.value < 1_000:
        return False
    return not _backers(lead, _figures(hearing.standing))


def strike_above(part: Hearing, total: Voice, name: str, settings: BeliefSettings) -> bool:
    """Set aside a part's rumour that dwarfs a fresh and better count for all of `name`."""
    lead = part.lead
    if lead is None or total.estimated or total.said.partial or not _overrules(total, lead):
        return False
    fresh = hours_between(total.time, lead.time) <= settings.half_life_hours
    if not fresh or lead.value < _WILD * total.value:
        return False
    for voice in part.standing:
        if voice.said.speaker is None and not voice.estimated and voice.value >= lead.value:
            voice.discount(0, f"far above the count for all of {name}")
    part.lead = heaviest(v for v in part.standing if not v.estimated) or heaviest(part.standing)
    _find_feared(part)
    return True


def _overrules(whole: Voice, part: Voice) -> bool:
    """Whether a total stands although a part of it is said to be larger."""
    newer_and_better = whole.when > part.when and whole.official and not part.official
    rumour = part.said.speaker is None and part.trust < whole.trust * _OUTRANKED
    return newer_and_better or rumour


def _is_lone_leap(voice: Voice, part: Hearing, whole: Hearing) -> bool:
    """Whether the crowd gives a part one figure, far above a total that is better borne out."""
    lead = whole.lead
    if lead is None or voice.said.speaker or voice.value < 2 * lead.value + _SMALL_RISE:
        return False
    if _backers(voice, _figures(part.standing)):
        return False
    settled = _backers(lead, _figures(whole.standing)) >= 2
    return settled or (voice.value >= _WILD * lead.value and not lead.via and not voice.said.rises)


def _episodes_as_parts(testimonies: Sequence[Testimony], as_of: datetime | None) -> list[Testimony]:
    """A few deaths in one happening, told after a far higher toll, do not correct that toll."""
    heard, highest = [], 0.0
    for said in testimonies:
        value = said.value or 0.0
        if said.episodic and not said.corrects and value <= min(_EPISODE, highest / 3):
            heard.append(structs.replace(said, partial=True, bound="at_least"))
            continue
        heard.append(said)
        if said.status == "reported" and said.stood(as_of):
            highest = max(highest, value) if not said.corrects else value
    return heard


def _doubt_restated_fears(voices: Sequence[Voice], testimonies: Sequence[Testimony]) -> None:
    """A round estimate does not become a count by being retold without its hedge."""
    guesses = {
        t.value for t in testimonies if t.status == "estimated" and not t.partial and t.value
    }
    for voice in voices:
        said = voice.said
        # The crowd also rounds an estimate down, as in "over 1,000" for 1,200.
        rounds = said.speaker is None and _is_round_thousands(voice.value) and not said.rises
        highest = voice.value * (_ALIKE if rounds else 1)
        if voice.estimated or not is_round(voice.value, 2):
            continue
        if not any(voice.value <= guess <= highest for guess in guesses):
            continue
        if not ((said.firsthand and voice.official) or (said.speaker and said.confirmed)):
            voice.estimated, voice.note = True, "elsewhere given as an estimate"


def _screen(counts: Sequence[Voice], cumulative: bool, settings: BeliefSettings) -> list[Voice]:
    """The counts that carry the series on: neither a lone leap above it nor a step back."""
    figures = _figures(counts)
    origins = Counter(voice.value for voice in counts if voice.said.speaker)
    current: list[Voice] = []
    for index, voice in enumerate(counts):
        last = current[-1] if current else None
        backers = _backers(voice, figures)
        seconded = origins[voice.value] > 1
        if cumulative and _is_outlived(voice, last, counts[index + 1 :], backers):
            voice.estimated, voice.note = True, "out of line with later counts"
        elif last and (
            _is_recalled(voice, last, settings)
            or (not (backers or seconded) and _leaps(voice, current, figures, settings))
        ):
            voice.estimated, voice.note = True, "an unconfirmed leap"
        elif last and cumulative and _is_stale(voice, last, _backers(last, figures)):
            voice.discount(_STALE, "likely an older figure")
        else:
            current.append(voice)
    return current


def _figures(voices: Sequence[Voice]) -> list[float]:
    """The different figures, in order, that can bear one another out."""
    return sorted({voice.value for voice in voices if not _is_round_thousands(voice.value)})


def _backers(voice: Voice, figures: Sequence[float]) -> int:
    """How many different figures of the same size bear it out. Retellings of itself do not."""
    low, high = (
        bisect_left(figures, voice.value / _ALIKE),
        bisect_right(figures, voice.value * _ALIKE),
    )
    return high - low - (voice.value in figures[low:high])


def _is_out_of_scale(voice: Voice, count: Voice) -> bool:
    """Thousands from the crowd beside a handful: memories of another disaster agree, too."""
    return voice.said.speaker is None and voice.value >= max(1_000, _OTHER_SCALE * count.value)


def _is_recalled(voice: Voice, last: Voice, settings: BeliefSettings) -> bool:
    soon = hours_between(last.time, voice.time) < 2 * settings.half_life_hours
    return soon and _is_out_of_scale(voice, last) and not voice.said.rises


def _is_outlived(voice: Voice, last: Voice | None, later: Sequence[Voice], backers: int) -> bool:
    """Whether the count went on rising below it, as it does below another disaster's toll."""
    if voice.said.speaker and voice.said.source:
        return False
    floor = last.value if last else 0
    below = {other.value: other.trust for other in later if floor < other.value < voice.value}
    far_below = sum(trust for value, trust in below.items() if value < voice.value / _ALIKE)
    if far_below > 1.5 * voice.trust * (1 + 2 * backers):
        return True
    since = list(takewhile(lambda other: _is_out_of_scale(voice, other), reversed(later)))
    rising = any(other.said.rises and other.value > floor for other in since)
    if rising and len(since) > 1 and backers <= 2:
        return True
    # A smaller overshoot shows when the count climbs on towards it and never gets there.
    if last is None or voice.said.speaker or voice.value < _OVERSHOOT * floor:
        return False
    reached = any(voice.value < other.value <= voice.value * _ALIKE for other in later)
    return not reached and sum(below.values()) > 2.5 * voice.trust


def _leaps(
    voice: Voice, earlier: Sequence[Voice], figures: Sequence[float], settings: BeliefSettings
) -> bool:
    last = earlier[-1]
    if voice.official or voice.value < 2 * last.value + _SMALL_RISE:
        return False
    counted = next((v for v in reversed(earlier) if not _is_round_thousands(v.value)), last)
    wild, outranked = voice.value >= _WILD * counted.value, voice.trust < last.trust * _OUTRANKED
    answerable = voice.said.firsthand and voice.trust >= last.trust
    if voice.said.rises and (answerable or not (wild or outranked)):
        return False
    sudden = hours_between(last.time, voice.time) < settings.half_life_hours
    crowd = voice.said.speaker is None
    if (crowd and _backers(last, figures) >= 2) or (outranked and (sudden or last.said.source)):
        return True
    # Thousands are not counted overnight, least of all to one round digit.
    guess = voice.value >= max(1_000, (3 if is_round(voice.value) else 5) * last.value)
    return guess and (last.official or (sudden and (wild or (crowd and len(earlier) > 1))))


def _is_round_thousands(value: float) -> bool:
    return value >= 1_000 and is_round(value)


def _is_stale(voice: Voice, last: Voice, backers: int) -> bool:
    """A toll does not fall unless somebody who would know says so."""
    if voice.value >= last.value or voice.when == last.when:
        return False
    if voice.said.corrects:
        return voice.trust < last.trust * _OUTRANKED
    if voice.official and voice.said.source:
        return not voice.said.firsthand and voice.trust < last.trust
    if voice.said.speaker and voice.said.source:
        return last.official or (voice.value < last.value / 2 and voice.trust <= last.trust)
    return bool(backers) or voice.trust <= last.trust


def _age_counts(counts: Sequence[Voice], cumulative: bool, settings: BeliefSettings) -> None:
    """Each count fades with age, and faster as the weight behind later figures grows."""
    fresh = [voice.weight for voice in counts]
    backing: dict[float, float] = {}
    for voice in counts:
        life = settings.half_life_hours
        life *= _BULLETIN_LIVES if voice.official and voice.said.firsthand else 1
        age = halved(hours_between(voice.time, counts[-1].time), life, _AGED)
        voice.discount(age, "older than other figures")
        backing[voice.value] = backing.get(voice.value, 0.0) + voice.trust * age
    for index, voice in enumerate(counts):
        pressure = 0.0
        for later, weight in zip(counts[index + 1 :], fresh[index + 1 :], strict=True):
            rises = later.value > voice.value or not cumulative
            if later.value == voice.value or later.when == voice.when:
                continue
            if later.said.corrects or (
                later.official and later.trust >= voice.trust + 0.1 * (not rises)
            ):
                weight = max(weight, backing[voice.value]) * (
                    1.5 if later.trust > voice.trust else 1
                )
            elif not rises:
                continue
            # Figures of the same hour are rivals; after half a half-life, the later is the newer.
            gap = min(1.0, 2 * hours_between(voice.time, later.time) / settings.half_life_hours)
            pressure += weight * (1 + gap) / backing[voice.value]
            if pressure > 10:
                break
        voice.discount(max(1 / (1 + pressure**3), _FAINT), "overtaken by later figures")


def _age_estimates(
    estimates: Sequence[Voice], count: Voice | None, settings: BeliefSettings
) -> None:
    newest = max((voice.time for voice in (*estimates, count) if voice), default=None)
    for voice in estimates:
        voice.weight *= HEDGED
        age = hours_between(voice.time, newest or voice.time)
        voice.discount(halved(age, 2 * settings.half_life_hours, _FAINT), "an old estimate")
        if count and count.value >= voice.value:
            voice.discount(_STALE, "overtaken by a count")
        elif count and count.official and count.when > voice.when:
            voice.discount(0.3, "above a later official count")


def _outweighs(estimate: Voice, count: Voice, settings: BeliefSettings) -> bool:
    """Feared is not confirmed: an estimate leads only a count that is far weaker or far older."""
    if count.said.partial and not count.value:
        return True
    if estimate.value <= count.value or estimate.note or estimate.said.partial:
        return False
    old = hours_between(count.time, estimate.time) > 3 * settings.half_life_hours
    return estimate.trust >= count.trust * (1 if old and not count.official else 2.5)


def _find_feared(hearing: Hearing) -> None:
    if lead := hearing.lead:
        hearing.feared = heaviest(
            voice
            for voice in hearing.standing
            if voice.estimated
            and voice.value >= 2 * lead.value + 1
            and voice.weight >= lead.weight * _STALE
            and not voice.said.partial
        )
