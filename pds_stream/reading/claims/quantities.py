"""Numbers with their units: "1.1 million people", "35% of households", "USD 220"."""

import itertools
import re
from collections.abc import Container
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pds_stream.reading.claims.nouns import CURRENCIES, MEASUREMENTS, MONTHS, WEEKDAYS, kind_of
from pds_stream.reading.claims.numbers import Number, find_numbers
from pds_stream.reading.claims.sentences import PLACE, Sentence, Text, Word, wordset

if TYPE_CHECKING:
    from spacy.tokens import Doc

_MORE = wordset("more other additional further")
_SHARE_ASIDE = re.compile(r"\( [\d.]+ (?:%|percent|per cent) \)")
_DETERMINERS = wordset("the these those its their our all his her")
# The tagger takes these for names in headlines.
_NEVER_IN_A_UNIT = wordset(
    "in on at to by for from with as after before and or but of is are was were be been have has "
    "had the a an that who which when while across near via not now still so today yesterday "
    "tonight overnight nationwide said say says feared believed left remain per amid due than"
) | {*WEEKDAYS, *MONTHS}
_OF = ("of", "of the", "out of", "out of the", "of those")
_PLACED = re.compile(r"(?:occurred|happened|were(?: re(?:port|cord)ed)?) in\b")
_LONGEST_UNIT = 6
YEAR = re.compile(r"19\d\d|20\d\d")


@dataclass(slots=True)
class Quantity:
    """A number and the words `unit_first` to `stop`, which end in its noun, if it has one.

    `kind` is people, families, houses or buildings; money, share or measurement; other for any
    other noun; None for a bare number. `part` marks "12 of the ...".
    """

    number: Number
    unit_first: int
    stop: int
    noun: Word | None = None
    kind: str | None = None
    part: bool = False


@dataclass(frozen=True, slots=True)
class Amount:
    """A quantity in a text, with the character spans of its number and its unit."""

    value: float
    number: tuple[int, int]
    unit: tuple[int, int] | None


def find_amounts(doc: Doc) -> list[Amount]:
    """Every number of a text with its unit, whatever it counts."""
    text = Text(doc)
    amounts = []
    for span in text.spans():
        sentence = text.sentence(*span)
        units: dict[bool, tuple[int, int] | None] = {}
        for quantity in find_quantities(sentence):
            number, is_share = quantity.number, quantity.kind == "share"
            digits = (sentence[number.first].start, sentence[number.stop - 1].end)
            if not quantity.noun and YEAR.fullmatch(text.plain, *digits):
                continue
            # A bare number counts what the one before it did: "900 cases, 70 of them fatal".
            units[is_share] = _unit_span(sentence, quantity) or units.get(is_share)
            amounts.append(Amount(number.value, digits, units[is_share]))
    return amounts


def _unit_span(sentence: Sentence, quantity: Quantity) -> tuple[int, int] | None:
    """The unit after the number, or else the noun in "400 are children" or "girls: 400"."""
    if quantity.noun:
        return min(sentence[quantity.unit_first].start, quantity.noun.start), quantity.noun.end
    if sentence[quantity.stop].low in ("are", "were", "for", "among"):
        last = _noun_position(sentence, quantity.stop + 1, ())
        return None if last is None else (sentence[quantity.stop + 1].start, sentence[last].end)
    label = sentence[quantity.number.lead - 2]
    labelled = sentence[quantity.number.lead - 1].low in (":", "(") and label.tag in ("NN", "NNS")
    return (label.start, label.end) if labelled else None


def find_quantities(sentence: Sentence, cue_starts: Container[int] = ()) -> list[Quantity]:
    """A unit ends before any word whose position is in `cue_starts`."""
    quantities = [with_unit(sentence, number, cue_starts) for number in find_numbers(sentence)]
    for part, whole in itertools.pairwise(quantities):
        between = sentence.phrase(part.number.stop, whole.number.lead)
        is_ratio = between in ("in", "in every") and part.number.value < whole.number.value <= 100
        if is_ratio:
            whole.kind = "share"  # "one in ten homes"
        # In "12 of the 50 dead were children" it is the 50 who are dead.
        is_verb = whole.noun and sentence[whole.stop].low in ("died", "drowned", "perished", "lost")
        is_placed = _PLACED.match(sentence.phrase(whole.stop + 1, whole.stop + 4))
        if whole.stop in cue_starts and not (is_verb or is_placed):
            continue
        if part.noun is None and (between in _OF or is_ratio):
            part.noun, part.part = whole.noun, True
            part.kind = "share" if part.kind == "share" else whole.kind
            part.unit_first, part.stop = whole.unit_first, whole.stop
    return quantities


def with_unit(sentence: Sentence, number: Number, cue_starts: Container[int]) -> Quantity:
    if currency := _currency(sentence, number):
        return Quantity(number, number.stop, number.stop, currency, "money")
    percent = sentence.phrase(number.stop, number.stop + 2)
    is_share = percent == "per cent" or sentence[number.stop].low in ("%", "percent", "pct")
    if is_share:
        number.stop += 1 + (percent == "per cent")
    aside = _SHARE_ASIDE.match(sentence.phrase(number.stop, number.stop + 5))
    index = sentence.skip(number.stop + (len(aside[0].split()) if aside else 0), _MORE)
    quantity = Quantity(number, index, index, kind="share" if is_share else None)
    if sentence[index].low in MEASUREMENTS and not is_share:
        return Quantity(number, index, index + 1, sentence[index], "measurement")
    if sentence[index].low == "of":
        index = sentence.skip(index + 1, _DETERMINERS)
        quantity.part = index > quantity.stop + 1 or not number.vague
        if sentence[index].low in ("them", "whom", "which"):
            quantity.stop = index + 1
            return quantity
        quantity.stop = quantity.unit_first = index
    if (last := _noun_position(sentence, index, cue_starts)) is not None:
        quantity.noun, quantity.stop = sentence[last], last + 1
        if not is_share:
            homes = sentence.phrase(last - 1, last + 1) in ("housing units", "residential units")
            quantity.kind = "houses" if homes else kind_of(sentence[last]) or "other"
    return quantity


def _currency(sentence: Sentence, number: Number) -> Word | None:
    before = sentence[number.first - 1]
    # A code of three capitals may as well be an agency's name, unless a sum follows "worth".
    is_code = len(before.text) == 3 and before.text.isupper() and before.mention is None
    priced = sentence[number.first - 2].low in ("worth", "of", "to", "(")
    return before if before.low in CURRENCIES or (is_code and priced) else None


def _noun_position(sentence: Sentence, first: int, cue_starts: Container[int]) -> int | None:
    """The first plural noun, since English puts only singulars before it; else the last noun."""
    last = None
    for index in range(first, first + _LONGEST_UNIT):
        word = sentence[index]
        compound = sentence.gap(index) == "-" or sentence.gap(index + 1) == "-"
        if not compound and (word.low in _NEVER_IN_A_UNIT or index in cue_starts):
            break
        if ("#" in sentence.gap(index) or len(sentence.gap(index)) > 4) and kind_of(word) is None:
            break  # a hashtag, or the far side of a link
        if word.low in (PLACE, "'s") or (compound and sentence.gap(index + 1) == "-"):
            continue
        known = kind_of(word) is not None
        if word.low.isalpha() and (known or word.tag.startswith("NN")):
            last = index
            plural = word.tag in ("NNS", "NNPS") or word.low.endswith(("people", "ppl", "ren"))
            if plural or (known and word.low.endswith("s")):
                break
        elif not (compound or _modifies(word, follows_noun=last is not None)):
            break
    return last


def _modifies(word: Word, follows_noun: bool) -> bool:
    if follows_noun:
        return word.tag == "JJ"
    return word.low.isalpha() and word.tag in ("JJ", "JJR", "VBN", "VBG", "RB", "FW")
