"""Claims as the memory keeps them, and the bounded file of those on one subject."""

import math
import re
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from pds_stream.belief.origins import origin_of
from pds_stream.records.claims import Bound, Status
from pds_stream.records.readings import Report
from pds_stream.settings.belief import BeliefSettings

When = tuple[datetime, int]  # Of two reports with one time, the later to arrive is the later.
MAX_WITNESSES = 4  # Reports kept of one figure from one origin, or from the unnamed crowd.
MAX_WORDS = 240
_CORRECTS = re.compile(
    r"\b(revis|lower|correct|reduc|withdr|retract|downgrad|down (to|from)|fell to|drop(s|ped) to)",
    re.IGNORECASE,
)
_RISES = re.compile(
    r"\b(ris|ros|rais|climb|jump|soar|increas)\w*\b.{0,30}?\b(to|above|past|over)\b", re.IGNORECASE
)
_NARRATES = re.compile(
    r"\b(when|while|overnight|today|yesterday|family of|(after|as|by|in) (an?|another|their)"
    r"|(?<!said )on \w+day)\b",
    re.IGNORECASE,
)
_TOTALS = re.compile(
    r"\b(toll|total|so far|in all|overall|only|now|number of|update|statement)\b", re.IGNORECASE
)


class Testimony(Struct, frozen=True, kw_only=True, array_like=True):
    """One claim. It arrived at `time`, describes the moment `dated`, and may be `withdrawn`.

    Its words may say that it `corrects` an earlier figure, or that the count `rises`.
    It was `replaced` if a new version of its report, and no retraction, withdrew it.
    A `partial` count, such as "12 more" or "9 children", shows only that the total is no lower;
    the first of those is an `increment`.
    An `episodic` one is told as a single happening, such as "two died when a wall fell".
    """

    document: str
    position: int
    time: datetime
    dated: datetime
    sequence: int
    source: str | None
    origin: str | None
    speaker: str | None
    trust: float
    firsthand: bool
    confirmed: bool
    corrects: bool
    rises: bool
    value: float | None
    high: float | None
    level: str | None
    status: Status
    bound: Bound
    partial: bool
    vague: bool
    combined: bool
    words: str
    withdrawn: datetime | None = None
    replaced: bool = False
    episodic: bool = False
    increment: bool = False

    @property
    def figure(self) -> float | str | None:
        return self.level if self.value is None else self.value

    @property
    def when(self) -> When:
        return self.dated, self.sequence

    def stood(self, as_of: datetime | None) -> bool:
        return self.withdrawn is None or (as_of is not None and self.withdrawn > as_of)


def testify(report: Report, position: int, sequence: int, settings: BeliefSettings) -> Testimony:
    claim = report.reading.claims[position]
    origin = origin_of(claim, report.source, settings)
    unheard_of = claim.value == 0 and claim.bound == "at_least"  # "No reports of deaths yet."
    some = claim.increment or claim.local or bool(claim.among or claim.subgroup)
    partial = some or claim.vague or unheard_of
    guessed = claim.status == "reported" and (claim.vague or claim.bound == "at_most")
    return Testimony(
        document=report.id,
        position=position,
        time=report.time,
        dated=min(claim.as_of or report.time, report.time),
        sequence=sequence,
        source=report.source,
        origin=origin.name,
        speaker=origin.speaker,
        trust=origin.trust,
        firsthand=origin.firsthand,
        confirmed=claim.official,
        corrects=bool(_CORRECTS.search(claim.words)),
        rises=bool(_RISES.search(claim.words)),
        value=None if claim.value is None else float(claim.value),
        high=None if claim.high is None else float(claim.high),
        level=claim.level,
        status="estimated" if guessed else claim.status,
        bound="at_least" if partial else claim.bound,
        partial=partial and claim.value is not None,
        vague=claim.vague,
        combined=claim.combined,
        words=claim.words[:MAX_WORDS],
        episodic=bool(_NARRATES.search(claim.words)) and not _TOTALS.search(claim.words),
        increment=claim.increment,
    )


def is_repeat(copy: Testimony, filed: Sequence[Testimony]) -> bool:
    """Whether a claim in a copied report adds nothing.

    A near-copy still counts when its figure is new, when a source restates its own bulletin, or
    when an origin of more weight takes the figure up.
    """
    denial = copy.status == "denied"
    same = [t for t in filed if t.figure == copy.figure and (t.status == "denied") == denial]
    if all(t.replaced for t in same):
        return False
    restated = copy.firsthand and any(t.source == copy.source for t in same)
    return not restated and copy.trust <= max(t.trust for t in same)


def with_testimony(filed: Sequence[Testimony], new: Testimony, limit: int) -> tuple[Testimony, ...]:
    """The file with one more claim, in order of time, less the one that is least missed."""
    kept = sorted([*filed, new], key=lambda t: t.when)
    alike = [
        t
        for t in kept
        if t.figure == new.figure and t.speaker == new.speaker and t.status == new.status
    ]
    if len(alike) > MAX_WITNESSES:
        # The first dates the figure and the last shows that it is still said.
        kept.remove(min(alike[1:-1], key=lambda t: (t.withdrawn is None, t.trust)))
    while len(kept) > limit:
        del kept[_least_missed(kept)]
    return tuple(kept)


def _least_missed(kept: Sequence[Testimony]) -> int:
    """Among the older three quarters, the claim that adds least to the one before it."""
    anchor = max(reversed(kept), key=lambda t: (t.withdrawn is None, t.trust))

    def worth(index: int) -> float:
        earlier, later = kept[index - 1], kept[index]
        if later is anchor:
            return math.inf
        if earlier.value is None or later.value is None:
            moved = float(earlier.level != later.level)
        else:
            moved = min(1.0, abs(math.log1p(later.value) - math.log1p(earlier.value)))
        days = (later.dated - earlier.dated).total_seconds() / 86_400
        return later.trust**2 * (0.05 + moved + min(days, 1) / 4 + (later.status == "denied"))

    return min(range(1, len(kept) * 3 // 4), key=worth)
