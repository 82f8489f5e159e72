"""Which measure each number in a sentence counts."""

import re
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from pds_stream.reading.claims.cues import Cue, Match, Use
from pds_stream.reading.claims.ellipsis import borrowed_count
from pds_stream.reading.claims.figures import AFTER_NO, Count, Figures, Topic
from pds_stream.reading.claims.joint import join_lists
from pds_stream.reading.claims.lookalikes import is_no_count
from pds_stream.reading.claims.nouns import kind_of
from pds_stream.reading.claims.predicates import cue_by_parse, following_cue
from pds_stream.reading.claims.quantities import Quantity
from pds_stream.reading.claims.sentences import PLACE, Sentence, wordset
from pds_stream.reading.claims.totals import total_cue
from pds_stream.reading.claims.units import unit_of
from pds_stream.reading.places.wording import STORM_NAMES
from pds_stream.reading.syntax import dependencies

if TYPE_CHECKING:
    from spacy.tokens import Doc

_PRESUMED = re.compile(
    r"(?:, |and )+(?:(?:is|are|was|were|later) )*(?:presumed|feared|believed) (?:to be )?"
    r"(?:dead|drowned)\b"
)
_DESCRIBE = STORM_NAMES | {PLACE, "confirmed", "reported"}
_LABEL_MARKS = wordset(": = - –")


def find_counts(sentence: Sentence, cues: list[Match[Cue]], earlier: Topic | None) -> list[Count]:
    """`earlier` is the topic of the sentence before."""
    return _Counter(Figures(sentence, cues, earlier)).counts()


class _Counter:
    """Goes left to right. A cue that follows one number is `taken`, and leads no other."""

    def __init__(self, figures: Figures) -> None:
        self._figures = figures
        self._sentence = figures.sentence
        self._taken: set[int] = set()
        self._refused: set[int] = set()
        self._following: dict[int, Match[Cue] | None] = {}

    def counts(self) -> list[Count]:
        quantities = self._figures.countable()
        stated = [self._stated(quantity) for quantity in quantities]
        counts: list[Count] = []
        for i, (quantity, count) in enumerate(zip(quantities, stated, strict=True)):
            if count is None and quantity.number.first not in self._refused:
                before, after = counts[-1] if counts else None, next(filter(None, stated[i:]), None)
                count = borrowed_count(self._figures, quantity, before, after)
            if count:
                counts += [count, *self._also_none(count), *self._also_dead(count)]
        return join_lists(self._sentence, counts)

    def _stated(self, quantity: Quantity) -> Count | None:
        number = quantity.number
        for find in (self._named, self._led, self._followed, self._totalled, self._parsed):
            cue = find(quantity)
            unit = unit_of(self._figures, quantity, cue.meaning) if cue else None
            if cue is None or unit is None:
                continue
            total = find == self._totalled
            if not total and is_no_count(self._sentence, quantity, cue):
                self._refused.add(number.first)
                return None
            if cue.first >= number.stop:
                self._taken.add(cue.first)
            first, stop = min(cue.first, number.lead), max(cue.stop, quantity.stop)
            return Count(quantity, cue.meaning, first, stop, unit, total=total)
        return None

    def _named(self, quantity: Quantity) -> Match[Cue] | None:
        """ "12 confirmed deaths"."""
        sentence, starts = self._sentence, self._figures.starts
        index = quantity.stop
        while index not in starts and index < quantity.stop + 3:
            word = sentence[index]
            describes = word.tag in ("JJ", "VBN") or word.low in _DESCRIBE
            if not (describes or "-" in (sentence.gap(index), sentence.gap(index + 1))):
                break
            index += 1
        cue = starts.get(index)
        if cue is None or Use.NOUN not in cue.meaning.use or self._is_label(cue):
            return None
        if quantity.noun and quantity.noun.tag != "NNS" and not quantity.part:
            quantity.noun = quantity.kind = None  # "12 cholera deaths"
        return cue

    def _led(self, quantity: Quantity) -> Match[Cue] | None:
        """ "Killing 12", "Dead: 12", and down a list: "destroyed 5 bridges and 91 houses"."""
        sentence, stops = self._sentence, self._figures.stops
        lead = quantity.number.lead
        index = sentence.skip(lead - 1, _LABEL_MARKS | {"all"}, -1) + 1
        labelled = sentence[index].low in _LABEL_MARKS
        index -= labelled and index not in stops and kind_of(sentence[index - 1]) is not None
        labelled = labelled and index in stops
        index -= 3 * (sentence.phrase(index - 3, index) == "a family of")
        listed = index not in stops
        cue = stops.get(self._list_start(index) if listed and quantity.noun else index)
        if cue is None or cue.first in self._taken:
            return None
        own = self._followed(quantity)
        if own and (listed or labelled or own.first == quantity.stop):
            return None
        opens = cue.first == 0 or sentence[cue.first - 1].low in (",", ";", ":")
        return cue if labelled or Use.LEADS in cue.meaning.use or (opens and not own) else None

    def _list_start(self, index: int) -> int:
        """Where the first of the counted things before `index` starts."""
        while index not in self._figures.stops:
            joint = self._sentence.skip(index - 1, (",", "and", "&"), -1) + 1
            items = (q for q in self._figures.quantities if q.noun and q.stop == joint < index)
            if item := next(items, None):
                index = item.number.lead
            elif (start := self._uncounted_start(joint)) < joint < index:
                index = start
            else:
                break
        return index

    def _uncounted_start(self, stop: int) -> int:
        """Where the "crops" of "damaged crops and 25 homes" starts."""
        start = stop
        while start > stop - 3 and start not in self._figures.stops:
            if not self._sentence[start - 1].tag.startswith(("NN", "JJ", "DT")):
                break
            start -= 1
        cue = self._figures.stops.get(start)
        return start if cue and cue.meaning.houses else stop

    def _followed(self, quantity: Quantity) -> Match[Cue] | None:
        key = quantity.number.first
        if key not in self._following:
            figures = self._figures
            cue = following_cue(self._sentence, quantity, figures.starts, figures.leads)
            self._following[key] = None if cue is None or self._has_object(cue) else cue
        return self._following[key]

    def _is_label(self, cue: Match[Cue]) -> bool:
        """Whether it is the second cue of "Dead: 12 Injured: 30"."""
        first = self._figures.cues[0]
        return (
            cue is not first
            and self._sentence[cue.stop].low in _LABEL_MARKS
            and self._sentence[first.stop].low == self._sentence[cue.stop].low
            and cue.stop + 1 in self._figures.leads
        )

    def _has_object(self, cue: Match[Cue]) -> bool:
        """Whether the cue is about the number after it, as in "two gunmen killed five"."""
        if self._is_label(cue):
            return True
        following, after = self._figures.leads.get(cue.stop), self._sentence[cue.stop]
        if following is None and cue.meaning.measure == "dead" and Use.LEADS in cue.meaning.use:
            is_active = self._sentence[cue.first - 1].tag == "NNS" and after.text.islower()
            return is_active and after.tag == "NNS" and self._sentence[cue.stop + 1].low[:2] != "sa"
        return (
            following is not None
            and Use.LEADS in cue.meaning.use
            and following.kind not in ("measurement", "money")
            and following.number.value > 0
            and self._sentence[cue.first - 1].low not in ("were", "was", "are", "been")
            and self._followed(following) is None
        )

    def _totalled(self, quantity: Quantity) -> Match[Cue] | None:
        return total_cue(self._figures, quantity, self._taken)

    def _parsed(self, quantity: Quantity) -> Match[Cue] | None:
        """The parser is slow, so it is asked only about a cue that no other number has."""
        if quantity.noun is None or quantity.kind == "other" or quantity.number.value == 0:
            return None
        sentence, figures = self._sentence, self._figures
        spoken_for = {cue.first for q in figures.quantities if (cue := self._followed(q))}
        cues = {
            sentence[cue.first].token: cue
            for cue in figures.cues
            if cue.first > quantity.stop
            and Use.FOLLOWS in cue.meaning.use
            and cue.first not in spoken_for
            and not self._has_object(cue)
            and unit_of(figures, quantity, cue.meaning)
        }
        return cue_by_parse(self._parse, sentence[0].token, quantity.noun, cues) if cues else None

    @cached_property
    def _parse(self) -> Doc:
        words = self._sentence.words
        return dependencies(self._sentence.doc, words[0].token, words[-1].token + 1)

    def _also_dead(self, count: Count) -> list[Count]:
        """ "Missing and presumed dead" is a guess at deaths as well."""
        words = self._sentence.phrase(count.stop, count.stop + 7)
        if count.cue.measure != "missing" or not (match := _PRESUMED.match(words)):
            return []
        cue = self._figures.starts.get(count.stop + len(match[0].split()) - 1)
        return [replace(count, cue=cue.meaning, stop=cue.stop)] if cue else []

    def _also_none(self, count: Count) -> list[Count]:
        """ "No deaths or injuries" denies both."""
        more = []
        index, joints = count.stop, {"or", "nor", "and", ","}
        while count.number.value == 0 and self._sentence[index].low in joints:
            cue = self._figures.starts.get(self._sentence.skip(index, AFTER_NO | joints))
            if cue is None or cue.meaning.houses or cue.stop in self._figures.leads:
                break
            if self._sentence[index].low == "and" and Use.NOUN not in cue.meaning.use:
                break
            more.append(Count(count.quantity, cue.meaning, count.first, cue.stop, "people"))
            index = cue.stop
        return more
