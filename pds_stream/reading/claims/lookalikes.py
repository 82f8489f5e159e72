"""A number beside a cue that is still no toll: lives saved, orders to leave, people given aid."""

import re

from pds_stream.reading.claims.cues import Cue, Match
from pds_stream.reading.claims.figures import Count
from pds_stream.reading.claims.predicates import AUXILIARIES
from pds_stream.reading.claims.quantities import Quantity
from pds_stream.reading.claims.roles import MODIFIERS
from pds_stream.reading.claims.sentences import Sentence, wordset

_AIDED = re.compile(
    r"\b(?:for|to|reach\w*|help\w*|assist\w*|serv\w+|fe?ed\w*|support\w*|target\w*|visit\w*)$"
)
_ORDERS = (
    r"\b(?:order\w*|told|tells|urg\w+|advis\w+|ask\w+|plan\w*|prepar\w+|ready|need\w*|must|should"
    r"|will|call\w* (?:for|on)|aim\w*|tr(?:y|ying|ied)|refus\w+|set|about|warn\w+)"
)
_ORDERED = re.compile(rf"{_ORDERS}(?: (?:to|be|the|for|mandatory|forced))*$|^<place> to$")
_TAKEN = re.compile(r"\b(?:claim\w*|t[ao][ko]\w*|cost\w*|lost|loss|snuff\w*)\b")
_OUTAGE = wordset("outage outages blackout blackouts cuts electricity power")
_CLOSURES = wordset("classes cancellations delays")
_PLACED_PART = re.compile(rf"^account\w+ for| (?:in|on|near) (?:\w+ )?{MODIFIERS}<place>")
_FOUND = re.compile(r"(?:[\w<>]+ ){0,7}(?:found (?:alive|safe)|been (?:rescued|accounted for))")
_SOME_OF = re.compile(r"\b(?:none|some|many|most|several|few|half|any) of(?: the| its| their)?$")
_OUT_OF = re.compile(r"(?:%|percent|\w out) of(?: the| its)?(?: [\w<>]+ 's)?$")
_LODGES = wordset("housed housing accommodated accommodating")
_REFUGES = wordset("shelter shelters camps centres centers")
_RELATIVES = ("who", "that", "which")
_FEWEST_HIT = 1000  # Three people are hit by a car; three million, by a flood.


def is_no_count(sentence: Sentence, quantity: Quantity, cue: Match[Cue]) -> bool:
    number, measure = quantity.number, cue.meaning.measure
    said = sentence.phrase(cue.first, cue.stop)
    if sentence[cue.first - 1].low in ("the", "those", "these") and quantity.part:
        # "12 of the dead" is a count only when it gives one place's share.
        return not _PLACED_PART.search(sentence.phrase(number.lead - 2, cue.stop + 8))
    is_example = sentence.phrase(number.lead - 1, number.lead + 1) in (
        "including a",
        "including an",
    )
    if _is_only_some(sentence, quantity, cue) or (is_example and number.value == 1):
        return True
    if said == "lost" and cue.first > number.first:
        # "Homes were lost", but "homes lost power".
        return sentence[cue.stop].tag.startswith(("NN", "JJ", "DT", "PRP", "VBG")) or sentence.has(
            _OUTAGE, cue.stop, cue.stop + 2
        )
    if said in ("life", "lives", "life of"):
        return not _TAKEN.search(sentence.phrase(number.lead - 4, cue.stop + 5))
    if said in _LODGES:
        return not sentence.has(_REFUGES, 0, cue.first)
    if measure == "missing":
        found = _FOUND.match(sentence.phrase(cue.stop, cue.stop + 10))
        return bool(found) or (said == "disappeared" and quantity.kind is None)
    return measure in ("displaced", "affected") and _is_only_concerned(sentence, quantity, cue)


def is_setting(sentence: Sentence, count: Count, others: list[Count]) -> bool:
    """ "Two died when a house collapsed" says how they died, not how many houses were lost."""
    is_one = count.cue.houses and sentence[count.number.first].low in ("a", "an")
    is_one = is_one and count.number.value == 1
    return is_one and any(other.cue.measure in ("dead", "injured") for other in others)


def _is_only_some(sentence: Sentence, quantity: Quantity, cue: Match[Cue]) -> bool:
    """ "None of the 40 passengers was hurt" and "one of the homes destroyed" give no count."""
    number = quantity.number
    if quantity.part and number.value == 1 and cue.first == quantity.stop:
        return sentence[cue.first].low.endswith("ed") and cue.meaning.houses
    if _OUT_OF.search(sentence.phrase(number.lead - 6, number.lead)):
        return cue.first > quantity.stop and not sentence.has(_RELATIVES, quantity.stop, cue.first)
    said_of_some = sentence.has(AUXILIARIES, quantity.stop, cue.first) or (
        sentence[cue.first].low in ("died", "drowned") and cue.first == quantity.stop
    )
    relative = sentence.has(_RELATIVES, quantity.stop, cue.first)
    some = _SOME_OF.search(sentence.phrase(number.lead - 3, number.lead))
    return bool(some) and said_of_some and not relative


def _is_only_concerned(sentence: Sentence, quantity: Quantity, cue: Match[Cue]) -> bool:
    number, said = quantity.number, sentence.phrase(cue.first, cue.stop)
    if number.value == 1 and sentence[number.first].low in ("a", "an", "another"):
        return True
    before = sentence.phrase(number.lead - 4, number.lead)
    if 0 <= cue.first - quantity.stop <= 1 and _AIDED.search(before):
        return said.endswith(("ed", "evacuees", "idps", "homeless"))
    if cue.meaning.measure == "affected":
        few = said == "hit" and number.value < _FEWEST_HIT
        few = few or sentence.has(_CLOSURES, cue.first - 6, cue.stop + 6)
        return few or sentence.has(_OUTAGE, cue.first - 3, cue.stop + 4)
    is_order = sentence[cue.first - 1].low == "to" and _ORDERED.search(before)
    return bool(is_order or _ORDERED.search(sentence.phrase(cue.first - 5, cue.first)))
