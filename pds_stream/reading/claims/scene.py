"""The place for a claim whose own sentence names none, from the sentences around it."""

import re
from dataclasses import dataclass, field

from pds_stream.reading.claims.nouns import HAZARDS, MONTHS, WEEKDAYS
from pds_stream.reading.claims.roles import KIND, Role
from pds_stream.reading.claims.sentences import PLACE, Sentence, Text, wordset
from pds_stream.reading.claims.sites import Site, Where, find_sites
from pds_stream.records.claims import Claim

LOOK_BACK = 6  # sentences of the same paragraph

_THERE = re.compile(
    rf"\b(?:(?:the|that|this) {KIND}\b(?! of)|there\b(?! (?:is|are|was|were|ha[sd]|have|may)))"
)
_IS_KIND = re.compile(KIND)
_STRUCK = HAZARDS | {"hit", "struck", "devastated", "landfall", "damage"}
_SUFFERING = _STRUCK | wordset(
    "pray prayer prayers praying thoughts heart hearts donate donations flooded"
)
_WAS_HIT = re.compile(r"(?:was|is|has been) (?:hit|struck|devastated|shaken)")
_TOTAL = re.compile(r"\b(?:toll|total)\b", re.IGNORECASE)


@dataclass(slots=True)
class Passed:
    """A sentence already read."""

    span: tuple[int, int]
    claims: list[Claim] = field(default_factory=list)


class Scene:
    """Conditions stay where a paragraph last was. Counts move to a place only on a clear sign,
    because a national toll taken for a town's is worse than a town's with no place."""

    def __init__(self, text: Text) -> None:
        self._text = text
        self._paragraph: list[Passed] = []

    def passed(self, span: tuple[int, int], claims: list[Claim]) -> None:
        if re.search(r"\n\s*\n", self._text.plain[slice(*span)]):
            self._paragraph = []
        else:
            self._paragraph.append(Passed(span, claims))

    def where(self, sentence: Sentence, claim: Claim, following: tuple[int, int] | None) -> Where:
        if claim.comparison or _names_something_else(sentence):
            return ()
        refers = bool(_THERE.search(sentence.phrase(0, len(sentence))))
        if claim.value is None or refers:
            where = self._heading() or self._last_place()
        else:
            where = self._for_count(claim) or self._heading()
        return where or self._hashtag(following)

    def _sites(self, span: tuple[int, int]) -> tuple[Sentence, list[Site]]:
        sentence = self._text.sentence(*span)
        return sentence, find_sites(sentence)

    def _heading(self) -> Where:
        """A paragraph that opens with just a place, or a list of them, is about it throughout."""
        return self._label(self._paragraph[0].span) if self._paragraph else ()

    def _hashtag(self, span: tuple[int, int] | None) -> Where:
        return (
            self._label(span) if span and self._text.plain[slice(*span)].lstrip()[0] == "#" else ()
        )

    def _label(self, span: tuple[int, int]) -> Where:
        sentence, sites = self._sites(span)
        others = [
            word
            for word in sentence.words
            if word.low.isalpha()
            and word.low not in ("and", "update")
            and not _IS_KIND.fullmatch(word.low)
            and sentence.report[word.start - 1] != "#"
        ]
        return sites[0].where if len(sites) == 1 and not others else ()

    def _last_place(self) -> Where:
        for passed in reversed(self._paragraph[-LOOK_BACK:]):
            sentence, sites = self._sites(passed.span)
            sites = [
                site for site in sites if site.role > Role.ELSEWHERE or _is_arrival(sentence, site)
            ]
            if passed.claims and passed.claims[-1].mention is not None and sites:
                return (passed.claims[-1].mention,)
            if sites:
                return sites[0].where if len(sites) == len(sites[0].where) == 1 else ()
        return ()

    def _for_count(self, claim: Claim) -> Where:
        if not self._paragraph:
            return ()
        counts = [c for p in self._paragraph[-LOOK_BACK:] for c in p.claims if c.value is not None]
        last = self._paragraph[-1]
        if last.claims and last.claims[-1].value is not None:
            earlier = last.claims[-1]
            is_rival = "denied" in (claim.status, earlier.status)
            adds = claim.measure != earlier.measure and not _TOTAL.search(claim.words)
            one_place = len({count.mention for count in counts}) == 1 and not earlier.comparison
            if earlier.mention is not None and (is_rival or (adds and one_place)):
                return (earlier.mention,)
            return ()
        sentence, sites = self._sites(last.span)
        sites = [site for site in sites if sentence[site.stop].low in HAZARDS] or sites
        if counts or len(sites) != 1 or len(sites[0].where) > 1 or sites[0].role == Role.ELSEWHERE:
            return ()
        struck = sites[0].role == Role.STRUCK or sentence.has(_STRUCK, 0, sites[0].first)
        return sites[0].where if struck or self._label(last.span) else ()


def stricken(sentence: Sentence) -> Where:
    """The places that a sentence shows to be suffering: "fires rage in Chile", "pray for Chile"."""
    if not sentence.has(_SUFFERING, 0, len(sentence)):
        return ()
    return tuple(
        mention
        for site in find_sites(sentence)
        if site.role >= Role.STRUCK or _WAS_HIT.match(sentence.phrase(site.stop, site.stop + 3))
        for mention in site.where
    )


def _is_arrival(sentence: Sentence, site: Site) -> bool:
    """ "Returned to Bohol" sets the scene; "aid is heading to Bohol" does not."""
    return sentence.phrase(site.first - 2, site.first) in (
        "returned to",
        "got to",
        "came to",
        "went to",
    )


def _names_something_else(sentence: Sentence) -> bool:
    """Whether it is set in a place that the gazetteer does not know."""
    return any(
        word.text.istitle()
        and word.low != PLACE
        and word.low not in HAZARDS
        and word.low not in MONTHS
        and word.low not in WEEKDAYS
        and sentence[i - 1].text in ("in", "In", "across", "near", "The")
        and (word.tag.startswith("NNP") or sentence[i + 1].text.istitle())
        for i, word in enumerate(sentence.words)
    )
