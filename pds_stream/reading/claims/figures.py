"""A sentence's quantities and cues, indexed, with the numbers that English leaves unspoken."""

import re
from dataclasses import dataclass

from pds_stream.reading.claims.cues import Cue, Match, Use
from pds_stream.reading.claims.nouns import FAMILIES, HOUSES, PEOPLE, is_one_person
from pds_stream.reading.claims.numbers import Number, add_bound
from pds_stream.reading.claims.quantities import Quantity, find_quantities, with_unit
from pds_stream.reading.claims.sentences import Sentence, wordset

AFTER_NO = wordset(
    "reports report reported confirmed known immediate immediately of direct human serious major "
    "civilian any official recorded"
)
_CAUSED = re.compile(r"\b(?:caus\w+|(?:led|leading|contributed) to|result\w+ in|responsible for)$")
_ENDS = wordset("in on at near when after and , . was occurred")
_INSTITUTIONS = ("nursing home", "care home", "retirement home", "funeral home")
_ARTICLES = wordset("a another the")
_ONE_DEATH = re.compile(r"(?:a|the) (?:single|lone|sole|only|second|third) (?:death|fatality)$")
_ONE_MORE = re.compile(
    r"(?:and|while|,|;) (another|the other|a (?:second|third|fourth)) "
    r"(?:in|on|at|near|was|is|went|remains|died|drowned|injured|missing|dead)\b"
)
_NONE_OF = (PEOPLE | HOUSES | FAMILIES) - {"other"}


@dataclass(slots=True)
class Count:
    """A quantity and its cue, which take words `first` to `stop` of the sentence.

    A `borrowed` cue was said of another number: "12 died in Palo and 7 in Tolosa". A `total` is
    given as a toll: "the toll rose to 12".
    """

    quantity: Quantity
    cue: Cue
    first: int
    stop: int
    unit: str
    borrowed: bool = False
    total: bool = False

    @property
    def number(self) -> Number:
        return self.quantity.number


@dataclass(frozen=True, slots=True)
class Topic:
    """What was last being counted."""

    cue: Cue
    unit: str


def topic_of(counts: list[Count], cues: list[Match[Cue]]) -> Topic | None:
    """Of a sentence's last count, or of a toll that it names with no figure."""
    if counts:
        return Topic(counts[-1].cue, counts[-1].unit)
    tolls = [cue.meaning for cue in cues if Use.TOTAL in cue.meaning.use]
    return Topic(tolls[-1], "people") if tolls else None


def _one_more(sentence: Sentence, index: int) -> str | None:
    """The pronoun in "one drowned and another was hurt"."""
    match = _ONE_MORE.match(sentence.phrase(index - 1, index + 3))
    return match[1] if match else None


class Figures:
    """`starts` and `stops` find a cue by either end, and `leads` a quantity by its first word.

    `earlier` is the topic of the sentence before, whose measure or unit may go unsaid here.
    """

    def __init__(self, sentence: Sentence, cues: list[Match[Cue]], earlier: Topic | None) -> None:
        self.sentence = sentence
        self.earlier = earlier
        # "Flood-affected" describes a noun and counts nothing.
        self.cues = [
            cue
            for cue in cues
            if sentence.gap(cue.first) != "-" or sentence[cue.first - 1].low.isdecimal()
        ]
        self.starts = {cue.first: cue for cue in self.cues}
        self.stops = {cue.stop: cue for cue in self.cues}
        stated = find_quantities(sentence, self.starts)
        self.quantities = sorted(stated + self._unspoken(stated), key=lambda q: q.number.first)
        self.leads = {quantity.number.lead: quantity for quantity in self.quantities}

    def countable(self) -> list[Quantity]:
        """Whole numbers of things, leaving out the 23 of "17 of the 23"."""
        return [
            quantity
            for i, quantity in enumerate(self.quantities)
            if quantity.kind not in ("money", "share", "measurement")
            and float(quantity.number.value).is_integer()
            and not (i and self.quantities[i - 1].stop > quantity.number.first)
        ]

    def _unspoken(self, stated: list[Quantity]) -> list[Quantity]:
        """The 1 in "a man drowned" and the 0 in "no deaths"."""
        sentence, found = self.sentence, []
        used = {i for q in stated for i in range(q.number.lead, q.number.stop)}
        for index, word in enumerate(sentence.words):
            if index in used:
                continue
            if sentence.phrase(index - 1, index + 2) == "not a single":
                found.append(
                    with_unit(sentence, Number(0, index, index + 2, index - 1), self.starts)
                )
            elif word.low in _ARTICLES and (pronoun := _one_more(sentence, index)):
                stop = index + len(pronoun.split())
                found.append(Quantity(Number(1, index, stop, index), stop, stop))
            elif word.low in _ARTICLES and self._is_one_death(index):
                found.append(Quantity(Number(1, index, index + 2, index), index + 2, index + 2))
            elif word.low in ("a", "an", "another"):
                found += self._one(index)
            elif (
                word.low in ("nobody", "noone", "none")
                or sentence.phrase(index, index + 2) == "no one"
            ):
                stop = index + 1 + (word.low == "no")
                if sentence[stop].low not in ("of", "else"):
                    found.append(Quantity(Number(0, index, stop, index), stop, stop))
            elif word.low in ("no", "without", "neither") or (
                word.low == "any" and re.search(r"not\b|n't", sentence.phrase(index - 6, index))
            ):
                found += self._none(index)
        return found

    def _is_one_death(self, index: int) -> bool:
        cue = self.starts.get(index + 2)
        return bool(cue and _ONE_DEATH.match(self.sentence.phrase(index, cue.stop)))

    def _one(self, index: int) -> list[Quantity]:
        sentence = self.sentence
        if sentence[index + 1].low in ("death", "fatality") and sentence[index + 2].low in _ENDS:
            cue = self.starts.get(index + 1)
            is_told = sentence[index + 2].low in ("was", "occurred")
            is_caused = is_told or _CAUSED.search(sentence.phrase(index - 2, index))
            number = Number(1, index, index + 1, index)
            return [Quantity(number, index + 1, index + 1)] if cue and is_caused else []
        aged = re.match(r"\w+ (?:year|month|yr) old\b", sentence.phrase(index + 1, index + 4))
        number = Number(1, index, index + (4 if aged else 1))
        add_bound(sentence, number)
        quantity = with_unit(sentence, number, self.starts)
        noun = quantity.noun.low if quantity.noun else ""
        if aged and quantity.noun is None:  # "a 19-year-old drowned"
            return [quantity]
        if noun == "couple" and sentence[quantity.stop].low != "of":
            number.value, quantity.kind = 2, "people"
            return [quantity]
        if sentence.phrase(quantity.stop - 2, quantity.stop) in _INSTITUTIONS:
            return []
        is_house = noun in HOUSES and not noun.endswith("s")
        is_one = is_house or (quantity.noun and is_one_person(quantity.noun))
        return [quantity] if is_one and not quantity.part else []

    def _none(self, index: int) -> list[Quantity]:
        sentence = self.sentence
        stop = sentence.skip(index + 1, AFTER_NO)
        if other := re.match(r"(?:\w+ )?damage (?:or|nor|and)\b", sentence.phrase(stop, stop + 3)):
            stop += len(other[0].split())
        number = Number(0, index, stop, index)
        if sentence.has(
            ("reports", "report", "immediate", "immediately", "known"), index, stop + 4
        ):
            number.bound = "at_least"  # None heard of is not none.
        if (cue := self.starts.get(stop)) and Use.NOUN in cue.meaning.use:
            is_unknown = sentence[cue.stop].low in ("figures", "numbers", "data", "reports")
            return [] if is_unknown else [Quantity(number, stop, stop)]
        return [with_unit(sentence, number, self.starts)] if sentence[stop].low in _NONE_OF else []
