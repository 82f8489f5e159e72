"""Testimony gathered into voices: one for each thing that each origin says."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from pds_stream.belief.testimony import MAX_WITNESSES, Testimony, When
from pds_stream.settings.belief import BeliefSettings

DENIED, WITHDRAWN = "denied", "withdrawn"
HEDGED = 0.5  # What is left of a claim's weight when it is an estimate.
COMPARABLE = 0.65  # The share of another's trust that puts a voice on a par with it.
_CONFIRMATION = 1 / 3  # What each further unnamed witness adds: four weigh as much as one named.
_SAME_FIGURE = 0.02


@dataclass(slots=True, eq=False)
class Voice:
    """`said` is its best witness. `weight` starts from `trust`, and `note` says why it fell.

    A voice heard `via` another place, a part of this one, names that place.
    """

    said: Testimony
    witnesses: tuple[Testimony, ...]
    when: When
    value: float
    trust: float
    weight: float
    official: bool
    estimated: bool
    note: str | None = None
    via: str | None = None

    @property
    def time(self) -> datetime:
        return self.when[0]

    @property
    def documents(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(t.document for t in (self.said, *self.witnesses)))

    def discount(self, factor: float, note: str) -> None:
        self.weight *= factor
        if factor <= 0.5 and (self.note is None or not factor):
            self.note = note


@dataclass(slots=True)
class Hearing:
    """All voices on one subject. The `lead` is believed; `feared` is a far higher estimate."""

    voices: list[Voice]
    lead: Voice | None = None
    feared: Voice | None = None

    @property
    def standing(self) -> list[Voice]:
        return [voice for voice in self.voices if voice.weight]


def gather(
    testimonies: Sequence[Testimony],
    as_of: datetime | None,
    settings: BeliefSettings,
    exclusive: bool = True,
) -> list[Voice]:
    """Voices in order of time. Those withdrawn, denied or replaced by their origin weigh nothing.

    Figures are `exclusive` when an origin can hold only one at a time, unlike needs.
    """
    groups: dict[tuple[object, ...], list[Testimony]] = {}
    first_heard: dict[float | None, When] = {}
    denials, withdrawn = [], []
    for said in testimonies:
        if not said.stood(as_of):
            withdrawn += [said] if said.status != "denied" and not said.replaced else []
        elif said.status == "denied":
            denials.append(said)
        else:
            key = (said.speaker, said.figure, said.status, said.partial)
            groups.setdefault(key, []).append(said)
            first_heard.setdefault(said.value, said.when)
    voices = [_voice(group, first_heard[group[0].value], settings) for group in groups.values()]
    for said in withdrawn:
        _withdraw_echoes(said, voices)
        voices.append(gone := _voice([said], said.when, settings))
        gone.discount(0, WITHDRAWN)
    voices.sort(key=lambda voice: (voice.when, voice.value))
    for denial in denials:
        _deny(denial, voices, settings)
    if exclusive:
        _replace_earlier(voices)
    return voices


def same_figure(one: Testimony, other: Testimony) -> bool:
    if one.value is None or other.value is None:
        return one.figure == other.figure
    return abs(one.value - other.value) <= _SAME_FIGURE * other.value and (
        one.value == other.value or is_round(one.value, 2)
    )


def is_round(value: float, digits: int = 1) -> bool:
    return value >= 10**digits and len(f"{value:.0f}".rstrip("0")) <= digits


def hours_between(earlier: datetime, later: datetime) -> float:
    return (later - earlier).total_seconds() / 3600


def halved(hours: float, half_life: float, floor: float) -> float:
    return max(floor, float(0.5 ** (max(0.0, hours) / half_life)))


def heaviest(voices: Iterable[Voice]) -> Voice | None:
    """The best voice for the figure with the most weight behind it; the later one on a tie."""
    backing: dict[object, float] = {}
    heard = list(voices)
    for voice in heard:
        backing[voice.said.figure] = backing.get(voice.said.figure, 0.0) + voice.weight
    return max(reversed(heard), key=lambda v: (backing[v.said.figure], v.weight), default=None)


def _voice(group: list[Testimony], first_heard: When, settings: BeliefSettings) -> Voice:
    said = group[0] if len(group) == 1 else max(group, key=lambda t: (t.trust, t.firsthand))
    weight, official = said.trust, said.trust > settings.agency
    if said.speaker is None and len(group) > 1:
        others = min(len({t.document for t in group}), MAX_WITNESSES) - 1
        weight += settings.unnamed * _CONFIRMATION * others
    # A figure passed on is as old as its first telling; only its own origin can renew it.
    if renewals := [t for t in group if t.firsthand or t.corrects or t.value is None]:
        when = renewals[-1].when
        said = max([*reversed(renewals), said], key=lambda t: t.trust)
    else:
        when = group[0].when if said.speaker or said.confirmed else first_heard
    estimated = said.status == "estimated"
    value = said.value or 0.0
    return Voice(said, tuple(group), when, value, said.trust, weight, official, estimated)


def _replace_earlier(voices: Sequence[Voice]) -> None:
    """An origin's later word replaces its earlier, but a higher fear leaves its count standing."""
    later: dict[str, list[Voice]] = {}
    for voice in reversed(voices):
        if voice.said.speaker is None or not voice.weight:
            continue
        newer = later.setdefault(voice.said.speaker, [])
        if any(_replaces(new, voice) for new in newer):
            voice.discount(0, "replaced by the same origin")
        elif not voice.said.partial:
            newer.append(voice)


def _replaces(new: Voice, old: Voice) -> bool:
    if new.when == old.when:  # Of one report's counts the largest is the total.
        return old.said.value is not None and new.estimated == old.estimated
    if new.value >= old.value:
        return old.estimated or not new.estimated
    # A fall that is only hearsay is more often an old figure, or one for a smaller place.
    suspect = new.trust < old.trust or (new.said.source is None and new.value < old.value / 5)
    return new.said.firsthand or new.said.corrects or not suspect


def _withdraw_echoes(said: Testimony, voices: Sequence[Voice]) -> None:
    """When a known origin's figure is retracted, so are the retellings that followed it."""
    if said.speaker is None or not said.value:
        return
    for voice in voices:
        quotes = {*(voice.said.speaker or "").split()} <= {*said.speaker.split()}
        followed = voice.value == said.value and voice.witnesses[0].when > said.when
        if followed and quotes and not voice.said.firsthand:
            voice.discount(0, WITHDRAWN)


def _deny(denial: Testimony, voices: Sequence[Voice], settings: BeliefSettings) -> None:
    for voice in voices:
        if not voice.weight or not same_figure(denial, voice.said):
            continue
        if voice.when > denial.when:
            own_word = voice.said.firsthand and (voice.official or voice.trust > denial.trust)
            if not (own_word or voice.trust >= settings.official or voice.said.value is None):
                voice.discount(0, DENIED)
        elif voice.official and denial.trust < voice.trust * 0.4 and not denial.corrects:
            voice.discount(0.7, "contested")
        else:
            voice.discount(0, DENIED)
