"""The words with which questions name measures and levels."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pds_stream.belief.measures import DAMAGE, DEAD, FAMILIES, GRADES, NEED, RECOVERY, SERVICES
from pds_stream.belief.questions import Test
from pds_stream.belief.thresholds import THRESHOLD, count_test, is_figure, opposite
from pds_stream.errors import PdsError


def words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b")


_HOUSES = r"(?:houses?|homes?|dwellings?)"
_BUILDINGS = r"(?:buildings?|structures?)"
_RAZED = r"(?:destroyed|flattened|razed|lost|levell?ed|collapsed|destruction)"
_COUNTS = {  # The first to match a word takes it.
    "houses_damaged": rf"{_HOUSES}[^?]{{0,30}}? damaged?(?: or destroyed)?|damaged {_HOUSES}",
    "houses_destroyed": rf"{_HOUSES}[^?]{{0,30}}? {_RAZED}|{_RAZED} {_HOUSES}",
    "buildings_damaged": rf"{_BUILDINGS}[^?]{{0,30}}? damaged|damaged {_BUILDINGS}",
    "buildings_destroyed": rf"{_BUILDINGS}[^?]{{0,30}}? {_RAZED}|{_RAZED} {_BUILDINGS}",
    "missing": "missing|unaccounted(?: for)?",
    "injured": "injur(?:ed|y|ies)|hurt|wounded",
    "displaced": "displace(?:d|ment)|homeless|evacu(?:ated|ees?)|fled|lost their homes",
    DEAD: "dead|deaths?|died?|dying|kill(?:ed|s)?|fatalit(?:y|ies)|casualt(?:y|ies)|perished"
    "|bodies(?:(?: were| have been)? found)?|body count|lives|loss of life"
    "|lost (?:the )?(?:most|more) people|deadl(?:y|ier|iest)",
    "affected": r"(?<!worst )(?<!worse )(?<!most )(?<!more )(?<!least )(?<!less )(?<!badly )"
    "(?:affected|impacted)",
}
_CONDITIONS = {
    "airport": "airports?|airfields?|airstrips?|runways?|land|fly in(?:to)?|flights",
    "port": "(?:sea)?ports?|harbou?rs?|piers?",
    "road": "roads?|highways?|bridges?|cut off|reachable|accessible",
    "power": "power|electricity|blackouts?",
    "water": "water(?: supply)?",
    "communications": "communications?|comms|(?:tele)?phones?(?: lines)?|internet|cell service",
    RECOVERY: "recovering|recovery|rebuilding|reconstruction",
    DAMAGE: "(?:un)?damaged?|destroyed|destruction|devastat(?:ed|ion)|ruins|ruined|wrecked|hit"
    "|affected|impact(?:ed)?|recovered|rebuilt|repaired|back to normal|suffer(?:ed|ing)?",
}
_NEEDS = {
    "food": "food|rice|meals",
    "water": "water",
    "shelter": "shelters?|tents|tarpaulins|tarps",
    "medicine": "medicines?|medical(?: \\w+)?|doctors|drugs",
    "fuel": "fuel|diesel|petrol|gasoline",
    "rescue": "rescue(?:rs)?",
    "sanitation": "sanitation|toilets|latrines",
    "clothing": "clothing|clothes|blankets",
    "blood": "blood",
    "security": "security",
}
NEEDING = words(
    "need(?:s|ed|ing)?|requir(?:e|es|ed)|short of|supplies"
    "|ask(?:ed|ing) for|shortages?|lack(?:s|ing)?"
)
_BROKEN = words(
    "closed|blocked|shut|cut|impassable|unusable|out|outages?|off|down|without|blackouts?|lost"
    "|damaged|destroyed|inaccessible"
)
_WORKING = words(
    "(?:re)?open(?:ed)?|passable|clear(?:ed)?|usable|use|work(?:s|ing)?|operat(?:ional|ing)"
    "|restored|back|running|up|available|accessible|functioning|land|reachable"
)
NEGATION = words(r"(?<!or )not|no longer|no")
_NOT = words(r"(?<!or )not|never|no longer")
_NONE_OF = re.compile(r"\b(?:no|without(?: any)?) (?:(?:reported|confirmed|known|people) )?$")
_SEVERE = words(
    "severe(?:ly)?|badly|heav(?:y|ily)|serious(?:ly)?|hard|destroyed|devastated|ruins|wrecked"
    "|catastrophic|major|bad"
)
_LIGHT = words(
    "light(?:ly)?|minor|slight(?:ly)?|undamaged|recovered|rebuilt|repaired|back to normal"
)
_PATTERNS = {name: words(pattern) for name, pattern in (_COUNTS | _CONDITIONS).items()}
_NEED_PATTERNS = {name: words(pattern) for name, pattern in _NEEDS.items()}
KNOWN = words(
    "|".join((*_COUNTS.values(), *_CONDITIONS.values(), *_NEEDS.values(), _HOUSES, _BUILDINGS))
    + "".join(f"|{p.pattern}" for p in (NEEDING, _BROKEN, _WORKING, _SEVERE, _LIGHT))
)


class Named(NamedTuple):
    start: int
    measure: str
    is_count: bool


class Vocabulary:
    """The standard measures, and those that the settings add."""

    def __init__(self, counts: Collection[str] = (), conditions: Collection[str] = ()) -> None:
        self.counts = {*_COUNTS, *counts}
        self._patterns = {
            name: words(r"s?\b[^?]{0,20}?\b".join(re.escape(w.rstrip("s")) for w in spelt) + "s?")
            for name in sorted({*counts, *conditions} - {*_PATTERNS, NEED})
            if (spelt := re.findall(r"[^\W_]+", name.lower()))
        } | _PATTERNS

    def knows(self, measure: str) -> bool:
        return measure.removeprefix(FAMILIES) in self._patterns or measure == NEED

    def is_count(self, measure: str) -> bool:
        return measure.removeprefix(FAMILIES) in self.counts

    def without_measures(self, text: str) -> str:
        for pattern in self._patterns.values():
            text = pattern.sub(" ", text)
        return text

    def measures(self, text: str) -> list[Named]:
        """The measures that the text names, in order."""
        found = []
        families = re.search(r"\b(families|households)\b", text)
        for measure, pattern in self._patterns.items():
            for match in pattern.finditer(text):
                unit = FAMILIES if families and measure in ("displaced", "affected") else ""
                found.append(Named(match.start(), unit + measure, measure in self.counts))
                text = text.replace(match[0], " " * len(match[0]), 1)
        if not any(named.is_count for named in found):
            if toll := re.search(r"\btolls?\b", text):
                found.append(Named(toll.start(), DEAD, True))
            elif houses := re.search(rf"\bmany {_HOUSES}\b", text):
                found.append(Named(houses.start(), "houses_destroyed", True))
        return sorted(found)

    def tests(self, text: str) -> Iterator[Test]:
        """What the text requires: each threshold of its nearest count, then any condition."""
        named = self.measures(text)
        counts = [n for n in named if n.is_count]
        conditions = [n.measure for n in named if not n.is_count]
        if counts:
            yield from _count_tests(text, counts, alone=not (conditions or NEEDING.search(text)))
        if NEEDING.search(text) and (items := needs_in(text)):
            yield Test(NEED, (items[0],))
        elif conditions:
            yield _level_test(min(conditions, key=lambda measure: measure == DAMAGE), text)


def _count_tests(text: str, counts: Sequence[Named], alone: bool) -> Iterator[Test]:
    """A "not" is taken to be about a count only if the count is `alone` in the text."""
    figures = list(filter(is_figure, THRESHOLD.finditer(text)))
    for match in figures:
        after = [n for n in counts if 0 <= n.start - match.end() < 25]
        nearest = min(after or counts, key=lambda n: abs(n.start - match.end()))
        test = count_test(nearest.measure, match)
        meant = opposite(test) if alone and _NOT.search(text) else test
        if meant is None:
            raise PdsError(f'Ask whether there are {test.words}, without the "not".')
        yield meant
    if not figures:
        for named in counts:
            if _NONE_OF.search(text[: named.start]) or (alone and _NOT.search(text)):
                yield Test(named.measure, high=0)


def needs_in(text: str) -> list[str]:
    return [need for need, pattern in _NEED_PATTERNS.items() if pattern.search(text)]


def offers_both(text: str) -> bool:
    """Whether it asks which of two levels holds, as in "open or closed"."""
    return any(
        bool(_BROKEN.fullmatch(one)) != bool(_BROKEN.fullmatch(other))
        and any(map(_WORKING.fullmatch, (one, other)))
        for one, other in re.findall(r"(\w+) or (\w+)", text)
        if other != "not"
    )


def _level_test(measure: str, text: str) -> Test:
    negated = bool(NEGATION.search(text))
    if measure in SERVICES:
        return Test(measure, (SERVICES[measure][bool(_BROKEN.search(text)) != negated],))
    if measure == RECOVERY:
        return Test(measure, ("under_way",))
    if measure != DAMAGE:
        return Test(measure, (re.findall(r"\w+", text)[-1],))
    if _LIGHT.search(text):
        levels = {"light"}
    elif "moderate" in text:
        levels = {"moderate"}
    else:
        levels = {"severe"} if _SEVERE.search(text) else {"moderate", "severe"}
    return Test(DAMAGE, tuple(sorted({*GRADES} - levels if negated else levels)))
