"""Numbers whose measure goes unsaid: items of a list, rival figures and corrections."""

import re

from pds_stream.reading.claims.cues import Use
from pds_stream.reading.claims.figures import Count, Figures, Topic, topic_of
from pds_stream.reading.claims.nouns import HAZARDS, MONTHS
from pds_stream.reading.claims.quantities import YEAR, Quantity
from pds_stream.reading.claims.sentences import wordset
from pds_stream.reading.claims.stance import INSTEAD, IS_WRONG
from pds_stream.reading.claims.totals import LINK, MOVED, OTHER_NUMBER
from pds_stream.reading.claims.units import unit_of
from pds_stream.reading.places.wording import STORM_NAMES

_LONGEST_LINK = 8  # words from "the figure" to its number
# Another figure for the same thing: "put the number at 300", "police say 300".
_FIGURE = re.compile(r"\b(?:figures?|numbers?|total|count|tally|estimates?|it|that)\b(?! of \D)")
_GIVES = re.compile(
    r"\b(?:sa(?:id|ys?)|report(?:s|ed)|count(?:s|ed)|confirm(?:s|ed)|fears?|estimat(?:es?|ed))$"
)
# A bare number has no noun after it, only a mark or a word such as these.
_ENDS = re.compile(r"$|[^\w<]|and\b|but\b")
_ENDS_FIGURE = re.compile(rf"{_ENDS.pattern}|(?:in|on|was|is|were|after|as|from|by|earlier)\b")
_GUESSED = re.compile(r"(?:(?:are|were|more|others) )*(?:feared|confirmed)(?:$| [^\w<]| in\b)")
# An item of a list stands after one of these and before its place, known or not: ", 7 in Palo".
_OPENS_ITEM = wordset(
    ", ; : ( and & with including include includes by against plus while but - – — > or | / them "
    "which whom …"
) | {""}
_PLACE_AFTER = re.compile(
    r"(?:(?:were|was|are|is|reported|recorded|occurred|confirmed|found|feared|estimated|more|others"
    r"|alone|have|been|each|of|those|these|them) )*"
    r"(?:in|on|at|near|from|across) (?:[a-z]+ ){0,4}<place>(?: [a-z<>]+){0,2}"
    r"(?: [^\w\s<]| (?:and|due|after|when)\b|$)|\( <place> \)"
)
_NAME_AFTER = re.compile(
    r"(?:in|near) (?:nearby |neighbou?ring )?[A-Z][a-z]+(?: [A-Z][a-z]+){0,2}(?: [,.;)]| and\b|$)"
)
_NOT_NAMES = HAZARDS | MONTHS | STORM_NAMES
# Or its place comes first: "Leyte 310, Samar 95"; "followed by Samar with 200".
_PLACE_BEFORE = re.compile(
    r"(?:^|[,;:(|–-] |\b(?:and|by|while|in|with) )(?:the )?<place>"
    r"(?: (?:province|city|town|district|county|island|alone))*"
    r"(?: [:(–,-]| with| ha[sd]| reported| recorded| counted| accounted for| lost)?$"
)
# A list that goes on from the sentence before: "Another 12 were in Palo."
_CONTINUES = re.compile(r"\b(?:another|further|more|others?|of th\w+|include[sd]?|most)\b")
# The same people in another unit: "800 families, or 3,900 people".
_RESTATES = re.compile(r"(?:[,(/] ?)?(?:or|comprising|representing|equivalent to)?")


def borrowed_count(
    figures: Figures, quantity: Quantity, before: Count | None, after: Count | None
) -> Count | None:
    """`before` and `after` are the nearest counts in the sentence that have a measure."""
    sentence, number = figures.sentence, quantity.number
    is_unspoken = sentence[number.first].low in ("a", "an", "no", "without") and number.value <= 1
    if is_unspoken and (quantity.noun or not number.value):
        return None
    left = sentence.phrase(before.stop if before else 0, number.lead)
    right = sentence.phrase(quantity.stop, quantity.stop + 14)
    lender: Count | Topic | None
    corrects = (
        left.endswith("but") and sentence.has(("not",), 0, number.lead) and _ENDS.match(right)
    )
    if corrects or _is_other_figure(quantity, left, right):
        lender = before or after or topic_of([], figures.cues) or figures.earlier
    elif _is_list_item(figures, quantity, left, right):
        continues = _CONTINUES.search(sentence.phrase(0, quantity.stop + 2))
        lender = before or _heading(figures, quantity) or (figures.earlier if continues else None)
        if before and _is_past_another_measure(figures, before, quantity):
            return None
    elif after and _shares_a_noun(figures, quantity, after):
        return Count(quantity, after.cue, number.lead, after.stop, after.unit)
    elif before and {quantity.kind, before.unit} == {"people", "families"}:
        lender = before if _RESTATES.fullmatch(left) else None
    elif before and (before.unit, quantity.kind) == ("buildings", "houses"):
        lender = before if left.endswith("including") else None
    else:
        return None
    if lender is None:
        return None
    unit = lender.unit if quantity.kind is None else unit_of(figures, quantity, lender.cue)
    if unit is None:
        return None
    return Count(quantity, lender.cue, number.lead, quantity.stop, unit, borrowed=True)


def _shares_a_noun(figures: Figures, quantity: Quantity, after: Count) -> bool:
    """The 24 of "24 direct and 17 indirect deaths"."""
    sentence, stop = figures.sentence, quantity.number.stop
    is_pair = sentence[stop].tag == "JJ" and sentence[stop + 1].low == "and"
    return is_pair and after.number.lead == stop + 2 and sentence[after.number.stop].tag == "JJ"


def _is_past_another_measure(figures: Figures, before: Count, quantity: Quantity) -> bool:
    """The 600 of "7 died and many were affected, 600 in Palo" are not dead."""
    return any(
        before.stop <= cue.first < quantity.number.lead
        and cue.meaning.measure != before.cue.measure
        and figures.sentence[cue.first].low not in HAZARDS
        for cue in figures.cues
    )


def _is_other_figure(quantity: Quantity, left: str, right: str) -> bool:
    """ "Not 4,000"; "police put the number at 300"; "the 900 figure was wrong"."""
    if quantity.noun and quantity.noun.low in ("figure", "estimate", "count", "number"):
        quantity.noun = quantity.kind = None
        return True
    if quantity.kind == "other":
        return False
    if INSTEAD.search(left) or IS_WRONG.match(right) or _GUESSED.match(right):
        return True
    figure = [*_FIGURE.finditer(left)][-1:]
    if figure and _ENDS_FIGURE.match(right) and (link := left[figure[0].end() :].strip()):
        moved_to = link.endswith("to") and MOVED.search(left, 0, figure[0].start())
        is_near = len(link.split()) <= _LONGEST_LINK and not OTHER_NUMBER.search(link)
        return is_near and bool(moved_to or LINK.search(link))
    return bool(_GIVES.search(left) and quantity.noun is None and _ENDS.match(right))


def _is_list_item(figures: Figures, quantity: Quantity, left: str, right: str) -> bool:
    if figures.sentence[quantity.number.lead - 1].low in _OPENS_ITEM or left.endswith("as well as"):
        words = figures.sentence.words[quantity.stop : quantity.stop + 7]
        if _PLACE_AFTER.match(right) or _NAME_AFTER.match(" ".join(w.text for w in words)):
            return not (words[1:] and words[1].low in _NOT_NAMES)
    if left.endswith("<place>") and YEAR.fullmatch(figures.sentence[quantity.number.first].low):
        return False
    return bool(quantity.noun is None and _ENDS.match(right) and _PLACE_BEFORE.search(left))


def _heading(figures: Figures, quantity: Quantity) -> Topic | None:
    """The measure that opens a list: "Deaths: Leyte 310, Samar 95"."""
    sentence = figures.sentence
    for cue in reversed([cue for cue in figures.cues if cue.stop <= quantity.number.lead]):
        opens = sentence.has((":",), cue.stop, min(cue.stop + 5, quantity.number.lead))
        if opens or Use.TOTAL in cue.meaning.use:
            return Topic(cue.meaning, "houses" if cue.meaning.houses else "people")
    return None
