"""Figures given as a toll: "the toll from the quake has risen to 12"."""

import re

from pds_stream.reading.claims.cues import Cue, Match, Use
from pds_stream.reading.claims.figures import Figures
from pds_stream.reading.claims.quantities import Quantity

_MOVES = (
    r"(?:r[io]s(?:e|es|en|ing)|(?:climb|jump|soar|surg|increas|mount|swell|balloon|spik|leap|doubl"
    r"|tripl|rais|revis|lower|updat|adjust|correct|reduc|push|bring|drop|decreas|declin|amount|edg"
    r"|inch|grow|fall|put|plac|downgrad|upgrad|tall|lift|tak|scal|escalat|skyrocket|mov|limit)\w*"
    r"|grew|fell|brought|took|shot|cut|up|ups|down|goes|gone|went|came|comes|leapt|sen[dt]s?)"
)
_PASSES = (
    r"(?:(?:sur)?pass(?:es|ed|ing)?|past|top(?:s|ped|ping)?|exceed\w*|breach\w*|cross\w*|beyond)"
)
_NEARS = r"(?:near(?:s|ed|ing)|approach\w*|towards?|clos\w+ in on)"
_STANDS = (
    r"(?:reach\w*|hits?|hitting|touch\w+|at|is|was|are|were|be|been|now|stands|remains|numbers?"
    r"|numbered|total\w*|confirmed|in the|^with|rang\w+ from|var\w+ from|(?:put|given|reported"
    r"|listed) as)"
)
_HEDGES = r"(?: (?:now|not|already|still|\w+ly|likely|confirmed|the|an?|low|high|alarming|grim))*"
# What may join a toll to its figure: "rose sharply to", "tops", "is now", a colon, or nothing.
LINK = re.compile(
    rf"(?:\b{_MOVES}\b.*\b(?:to|into|by)|\b(?:{_PASSES}|{_NEARS}|{_STANDS}|{_MOVES})|[:=–-]|^of"
    rf"|^(?:likely|\w+ly)?){_HEDGES}$"
)
_PASSED = re.compile(rf"\b{_PASSES}{_HEDGES}$")
_NEARED = re.compile(rf"\b{_NEARS}{_HEDGES}$")
MOVED = re.compile(rf"\b{_MOVES}\b")
_ROSE_UP_TO = re.compile(rf"\b{_MOVES} up to$|^(?:is |now )*up to$")
# These make a toll of any cue: "the number of injured", "the injured now total".
_NUMBER_OF = re.compile(r"\b(?:numbers?|total|count|tally|list|no \.)( of)?(?: [\w<>]+){0,4}$")
_NUMBERS = re.compile(
    r"(?:(?:now|ha[sd]|have|so far|in <place>) )*"
    r"(?:(?:is|are|was|were)(?: now)? at|totals?|totall?ed|number(?:s|ed|ing)?|stands? at"
    r"|(?:rose|risen|rises?|climbed|fell) to)"
)
# The figure after "the cost of repairs" is no longer the toll's.
OTHER_NUMBER = re.compile(r"\b(?:number|total|count|cost|population) of [a-z]")
_REACH = 30  # words from "toll" to its figure
_NOUN_REACH = 9  # and from a plain noun such as "deaths"
# Too slight to overrule a noun after the number, as in "the toll of a 300 room hotel".
_WEAK_LINK = re.compile(r"(?:^|\b(?:of|the|an?|at|hits?)|[:–-])$")


def total_cue(figures: Figures, quantity: Quantity, taken: set[int]) -> Match[Cue] | None:
    """The toll that the number is given for. "Tops" and "nears" set the number's bound."""
    sentence, number = figures.sentence, quantity.number
    if quantity.kind == "other" and quantity.noun and quantity.noun.tag in ("NNS", "NNPS"):
        return None
    cue = _last_toll(figures, number.lead, taken)
    if cue is None or (quantity.noun and _is_spent(figures, cue, number.lead)):
        return None
    between = sentence.phrase(cue.stop, number.lead)
    reach = (
        _NOUN_REACH if Use.NOUN in cue.meaning.use and not _is_numbered(figures, cue) else _REACH
    )
    if number.lead - cue.stop > reach or OTHER_NUMBER.search(between):
        return None
    if MOVED.search(sentence.phrase(cue.first - 8, cue.first)):
        between = re.sub(r"\b(to|by)\b", r"moves \1", between)  # "bringing the toll to"
    up_to = _ROSE_UP_TO.search(sentence.phrase(cue.stop, number.first))
    if not (up_to or LINK.search(between)) or (between.endswith("in the") and not number.vague):
        return None
    if quantity.kind == "other":
        if _WEAK_LINK.search(between) and not (quantity.noun and quantity.noun.low == "mark"):
            return None
        quantity.noun, quantity.kind, quantity.stop = None, None, number.stop
    if number.bound == "exact" or up_to:
        passed, neared = _PASSED.search(between), _NEARED.search(between)
        number.bound = "at_least" if passed else "about" if neared else "exact"
    return cue


def _last_toll(figures: Figures, stop: int, taken: set[int]) -> Match[Cue] | None:
    sentence = figures.sentence
    cues = [cue for cue in figures.cues if cue.stop <= stop]
    for cue in reversed(cues):
        if cue.first in taken or sentence[cue.stop].low in ("road", "roads", "free", "booth"):
            continue
        if (
            Use.TOTAL in cue.meaning.use
            or _is_numbered(figures, cue)
            or _NUMBERS.fullmatch(sentence.phrase(cue.stop, stop))
            or _is_second_toll(figures, cue, stop)
        ):
            # A toll that has had its figure does not reach past another measure.
            return None if cue is not cues[-1] and _is_spent(figures, cue, stop) else cue
    return None


def _is_spent(figures: Figures, cue: Match[Cue], stop: int) -> bool:
    return any(cue.stop <= q.number.first < stop and not q.noun for q in figures.countable())


def _is_numbered(figures: Figures, cue: Match[Cue]) -> bool:
    """Only the first cue after "number of" is: "the number of dead in the quake that hit"."""
    start = max([cue.first - 6, *(c.stop for c in figures.cues if c.stop < cue.first - 1)])
    return bool(_NUMBER_OF.search(figures.sentence.phrase(start, cue.first)))


def _is_second_toll(figures: Figures, cue: Match[Cue], stop: int) -> bool:
    """ "The toll rose to 19 and the injured to 300"."""
    follows_toll = any(Use.TOTAL in c.meaning.use for c in figures.cues if c.stop <= cue.first)
    return follows_toll and figures.sentence.phrase(cue.stop, stop) in ("to", "at")
