"""The end of a search: "all 40 missing people have been found" leaves none missing."""

import re

from msgspec.structs import replace

from pds_stream.reading.claims.conditions import NOT_YET
from pds_stream.reading.claims.nouns import SUBGROUPS
from pds_stream.reading.claims.sentences import Sentence
from pds_stream.reading.claims.siting import Statement
from pds_stream.reading.claims.stance import DENIES, IS_WRONG
from pds_stream.records.claims import Claim

_WORD = r"(?!(?:but|except|not|never|and|were|are|remain|still|yet|to|be|\w+n't) )[\w<>',]+ "
_ALL_FOUND = re.compile(
    rf"(?P<all>all |everyone |everybody |both |the last )?(?:{_WORD}){{0,5}}?"
    rf"(?:(?:who|that) (?:were|was|had been|went) (?:reported )?)?missing (?:{_WORD}){{0,6}}?"
    r"(?:(?:have|has|had|were|was|are|is|now|since|been) )*(?P<each>all |both )?(?:(?:now|been) )*"
    r"(?:found|located|rescued|accounted for|turned up)\b"
)
_OPENERS = ("all", "everyone", "everybody", "both", "the")
_NOT_ALL = re.compile(r"\b(?:not|nearly|almost|virtually|of|for|before|when)$")


def none_missing(sentence: Sentence, quote: Claim) -> tuple[Statement, Claim] | None:
    """With no place, one search party's success would pass for the whole incident's."""
    if not sentence.has(("missing",), 0, len(sentence)) or sentence.words[-1].low == "?":
        return None
    for first, word in enumerate(sentence.words):
        said = word.low in _OPENERS and _ALL_FOUND.match(sentence.phrase(first, first + 24))
        if not said or not (said["all"] or said["each"]):
            continue
        stop = first + len(said[0].split())
        start, end = sentence.clause(first)
        before = sentence.phrase(start, first)
        doubted = DENIES.search(before) or IS_WRONG.search(sentence.phrase(stop, end))
        if doubted or _NOT_ALL.search(before) or NOT_YET.search(sentence.phrase(start, stop)):
            return None
        subgroup = next((w.low for w in sentence.words[first:stop] if w.low in SUBGROUPS), None)
        claim = replace(quote, measure="missing", value=0.0, unit="people", subgroup=subgroup)
        return Statement(first, first, stop, "missing", needs_place=True), claim
    return None
