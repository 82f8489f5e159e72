"""Figures that are not this incident's toll: another disaster's, or a side event's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import chain

from pds_stream.reading.claims.nouns import HAZARDS, MONTHS, STORMS, WEEKDAYS
from pds_stream.reading.claims.numbers import is_year
from pds_stream.reading.claims.sentences import PLACE, Sentence, wordset
from pds_stream.reading.claims.siting import Statement
from pds_stream.reading.places.wording import HURRICANES, STORM_NAMES, international

_NOT_A_NAME = (
    wordset(
        "death deaths toll dead kills killed killing hits hit strikes slams leaves victims "
        "survivors relief aid update warning signal surge season center centre damage the a in at "
        "on and as of is has was may could news response appeal ravaged devastated affected "
        "stricken batters"
    )
    | HAZARDS
    | MONTHS
    | frozenset(WEEKDAYS)
)
_FAMILY = {
    **dict.fromkeys(STORMS, "storm"),
    **dict.fromkeys(("earthquake", "quake", "tremor", "temblor"), "earthquake"),
    **dict.fromkeys(("fire", "wildfire", "bushfire", "blaze"), "fire"),
    **dict.fromkeys(("flood", "floods", "flooding"), "flood"),
    **{word: word for word in ("tsunami", "eruption", "drought", "tornado", "heatwave")},
}
_DISASTER = re.compile(rf"\b({'|'.join(_FAMILY)})\b(?:[ #]+((?-i:[A-Z])[a-z]+))?", re.IGNORECASE)
_COMPARED = re.compile(
    r"\b(?:(?:by|in|for) (?:comparison|contrast)|compared? (?:with|to)|previous record)\b"
)
# "Fewer than the 900 killed by ..."; "the storm, the worst since Cyclone Bo killed 900, ...".
_YARDSTICK = re.compile(
    r"\bthan the$|[,(–—-] the (?:\w+ 's )?(?:worst|\w+est)\b[^,]* since (?:[\w<>]+ ){0,3}"
    rf"(?:{'|'.join(_FAMILY)})(?: [\w<>]+)?$"
)
# What follows a storm's name and gives its other one: "(Yolanda)", ", known locally as Yolanda".
_ALIAS = re.compile(
    r"\W*?(?:[(/]|(?:(?:which|as it|is|was|also) )*(?:known|locally|called|named|aka|or "
    r"|(?:local|international) name))[^.,)]*"
)
# The first alone marks another disaster; the second, only one of another kind.
_LONG_AGO = re.compile(r"\b(?:last year|(?:years?|decades?|century) (?:ago|earlier|before))\b")
_EARLIER = re.compile(
    r"\b(?:last (?:month|week)|(?:weeks?|months?) (?:ago|earlier|before)|previous|earlier"
    r"|recovering|reeling"
    rf"|(?:in|last) (?:{'|'.join(sorted(MONTHS))})|(?:{'|'.join(sorted(MONTHS))}) 's)\b"
)
_ALWAYS_ASIDE = re.compile(
    r"\b(stampede|looting|riot|shootout|gunfight|firefight|ambush)(?:e?s|ed)?\b"
)
_ASIDE_IN_A_DISASTER = re.compile(r"\b(crash|collision|accident|shooting|clash)(?:e?s|ed)?\b")
_TOLL = re.compile(r"\b(?:toll|total)\b")
_RELIEF = re.compile(r"\b(?:relief|aid|evacuees|survivors|supplies)\b", re.IGNORECASE)
_CAPITALISED = re.compile(r"[A-Z][a-z]+")
# A bare name is a storm's in "Katrina killed 1,800" and "1,800 died in Katrina".
_DID_HARM = re.compile(
    r"(?:(?:, )?which |had |only )?(?:killed|left|claimed|caused|destroyed|displaced)\b"
    r"|(?:'s )?(?:death )?toll\b"
)
_HARMED_BY = re.compile(r"\b(?:killed|died|dead|deaths|toll|displaced) (?:by|in|from|during)$")
_OPENING = 120  # characters
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_SAME_EVENT = timedelta(days=120)  # a toll is still being counted in the next year's first months


@dataclass(frozen=True, slots=True)
class Scope:
    """`incident` may name the storm behind a figure that the text itself gives as its own."""

    incident: str | None = None
    comparison: bool = False
    side_event: str | None = None


class Subject:
    """The disaster that a report is about, taken to be the first that it names."""

    def __init__(self, text: str, time: datetime | None) -> None:
        self._text = text
        self._first_claim = len(text)
        self._year = time and time.year - (time.timetuple().tm_yday <= _SAME_EVENT.days)

    def scope(self, sentence: Sentence, statements: Sequence[Statement], index: int) -> Scope:
        first, stop = statements[index].first, statements[index].stop
        self._first_claim = min(self._first_claim, sentence[0].start)
        start, end = sentence.clause(first)
        own_start = max([start, *(min(s.stop, first) for s in statements[:index])])
        end = min([end, *(max(s.first, stop) for s in statements[index + 1 :])])
        end = next((i for i in range(stop, end) if sentence[i].low in (",", "since", "than")), end)
        storm = _bare_storm(sentence, range(own_start, end), first)
        if storm and self._is_other_storm(storm):
            return Scope(storm, comparison=True)
        agent = self._agent(sentence, (start, first, end))
        opening = own_start if agent is None else min(first, max(start, agent - 5))
        if self._is_comparison(sentence, agent, opening, (first, end)):
            return Scope(None if agent is None else _name(sentence, agent), comparison=True)
        near = sentence.phrase(start, end)
        aside = _ALWAYS_ASIDE.search(near) or (
            self._is_disaster and _ASIDE_IN_A_DISASTER.search(near)
        )
        # "A stampede killed 8, bringing the toll to 900" ends with the incident's own toll.
        is_whole = own_start > start and _TOLL.search(sentence.phrase(own_start, end))
        if storm is None and agent is not None and _is_name(sentence, agent):
            storm = _name(sentence, agent) if _did_harm(sentence, agent + 1, first) else None
        return Scope(storm, side_event=aside[1] if aside and not is_whole else None)

    @cached_property
    def _first(self) -> re.Match[str] | None:
        return _DISASTER.search(self._text)

    @cached_property
    def _latest_year(self) -> str:
        return max(_YEAR.findall(self._text), default="")

    @cached_property
    def _is_disaster(self) -> bool:
        return bool(self._first or _RELIEF.search(self._text))

    @cached_property
    def _names(self) -> set[str]:
        """The first storm's name, and any other given for it anywhere: "Haiyan (Yolanda)"."""
        names: set[str] = set()
        for match in _DISASTER.finditer(self._text):
            if match[1].lower() in STORMS and match[2] and match[2].lower() not in _NOT_A_NAME:
                alias = _ALIAS.match(self._text[match.end() : match.end() + 80])
                aside = alias[0] if alias else ""
                own = {name.lower() for name in (match[2], *re.findall(r"[A-Z][a-z]+", aside))}
                own -= _NOT_A_NAME
                if not names or names & own or aside.lstrip(", (").startswith("as it"):
                    names |= own
        return names

    def _is_other_storm(self, storm: str) -> bool:
        name = international(storm)
        is_typhoon = self._first and self._first[1].lower().endswith("typhoon")
        is_other = name not in self._own_storm or (is_typhoon and name in HURRICANES)
        return bool(is_other) and name not in self._names

    @cached_property
    def _own_storm(self) -> set[str]:
        """The names of the first storm, whether or not "Hurricane" stands before it."""
        words = (match[0].lower() for match in _CAPITALISED.finditer(self._text))
        first = next((word for word in words if word in STORM_NAMES or word in self._names), "")
        return {international(name) for name in (first, *self._names)}

    def _agent(self, sentence: Sentence, span: tuple[int, int, int]) -> int | None:
        """The disaster named with the claim, else the nearest before that is no mere yardstick."""
        start, first, end = span
        for index in chain(range(first, end), range(first - 1, start - 1, -1)):
            if sentence[index].low in _FAMILY:
                yardstick = sentence.has(("since", "than", "like", "unlike"), index - 4, index)
                resumed = sentence.has(("which", "that", "when", "whose"), index, first)
                if _YARDSTICK.search(sentence.phrase(first - 14, first)) and index < first:
                    return index
                if not yardstick or (
                    resumed and not sentence.has(("has", "have"), first - 2, first)
                ):
                    return index
        return None

    def _is_comparison(
        self, sentence: Sentence, agent: int | None, opening: int, span: tuple[int, int]
    ) -> bool:
        first, end = span
        words = sentence.phrase(opening, end)
        if _COMPARED.search(sentence.phrase(opening - 3, first)):
            return True
        if _YARDSTICK.search(sentence.phrase(first - 14, first)) and agent is not None:
            return True
        is_first = bool(
            agent is not None and self._first and self._first.start() == sentence[agent].start
        )
        for index in {*range(min(4, first)), *range(opening, end)}:
            dated = is_year(sentence, index) and self._dates_it(sentence, index, first)
            if dated and self._is_past(sentence, index, agent, is_first):
                return True
        if _LONG_AGO.search(re.sub(r"\b(?:since|than)\b[^,]*,?(?! which)", "", words)):
            return True
        if agent is None or self._first is None or is_first:
            return False
        name = sentence[agent + 1]
        own = {international(known) for known in self._names}
        if _is_name(sentence, agent) and own and international(name.text) not in own:
            return True
        other = _FAMILY[sentence[agent].low] != _FAMILY.get(self._first[1].lower())
        return other and bool(_EARLIER.search(words))

    def _is_past(self, sentence: Sentence, year: int, agent: int | None, is_first: bool) -> bool:
        """An undated report is about the year in its opening, and about what it counts first."""
        stated = sentence[year].low
        if self._year:
            return int(stated) < self._year
        opening = self._text[: min(_OPENING, sentence[0].start)]
        if re.search(rf"(?<!since )\b{stated}\b", opening):
            return False
        if is_first:
            return year == 1 and self._first_claim < sentence[0].start  # "In 2012, Typhoon Bo"
        return bool(self._first) and (agent is not None or stated < self._latest_year)

    def _dates_it(self, sentence: Sentence, year: int, first: int) -> bool:
        """The year in "the worst since 1990" dates nothing, unless "when" or "which" follows."""
        yardstick = sentence.has(("since", "than"), year - 7, year)
        return not yardstick or sentence.has(("when", "which", "that"), year, first)


def _bare_storm(sentence: Sentence, words: range, count: int) -> str | None:
    """The "Katrina" of "Katrina killed 1,800"."""
    names = (index for index in words if sentence[index].text.lower() in STORM_NAMES)
    return next((sentence[i].text for i in names if _is_bare_storm(sentence, i, count)), None)


def _is_bare_storm(sentence: Sentence, index: int, count: int) -> bool:
    is_bare = sentence[index].text.istitle() and sentence[index - 1].low not in STORMS
    return is_bare and _did_harm(sentence, index, count)


def _did_harm(sentence: Sentence, index: int, count: int) -> bool:
    """Whether the name is what did the harm counted at word `count`, and so is no person's."""
    lead = index - (sentence[index - 1].low in STORMS)
    is_agent = _DID_HARM.match(sentence.phrase(index + 1, index + 4))
    is_cause = index > count and _HARMED_BY.search(sentence.phrase(lead - 2, lead))
    return bool(is_agent or (is_cause and not sentence[index + 1].text.istitle()))


def _is_name(sentence: Sentence, hazard: int) -> bool:
    word = sentence[hazard + 1]
    named = word.text.istitle() and word.low not in _NOT_A_NAME and word.tag in ("NNP", "NN")
    return sentence[hazard].low in STORMS and named


def _name(sentence: Sentence, hazard: int) -> str:
    """As written: "Typhoon Bopha", "2004 tsunami", "Bohol earthquake"."""
    first = hazard
    while sentence[first - 1].low in (PLACE, "tropical") or is_year(sentence, first - 1):
        first -= 1
    last = hazard + _is_name(sentence, hazard)
    return sentence.report[sentence[first].start : sentence[last].end].replace("#", "")
