"""Counts for a place that was not recognised, which must not pass for a wider toll."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pds_stream.reading.claims.nouns import HAZARDS, MONTHS, WEEKDAYS
from pds_stream.reading.claims.roles import MODIFIERS
from pds_stream.reading.claims.sentences import PLACE, Sentence, Word, wordset
from pds_stream.reading.claims.siting import PART, Statement, opens_subclause
from pds_stream.reading.places.wording import SELDOM_PLACES, STORM_NAMES
from pds_stream.reading.syntax import is_dictionary_word

_BEFORE_PLACE = re.compile(
    r"\b(?:in|at|near|across|along|(?:residents?|people|families) of|(?:displaced|evacuated) from)$"
)
_SETS_SCENE = re.compile(r"\b(?:(?:mayor|governor) of|(?:tore|swept|ripped) through|hit|struck)$")
_AREA = r"(?:village|hamlet|town|city|district|county|province|state|municipality|barangay|suburb)"
# An unnamed place: "in one village" is new, and "in the village" may have been named before.
_ONE_PLACE = re.compile(
    rf"(?:in|at|near|on) (?:an?|one|another) (?:[a-z]+ )?(?:{_AREA}|island|neighbou?rhood|camp"
    r"|school|church|(?:nursing|care) home)\b(?! wide)"
)
_THE_PLACE = re.compile(
    rf"(?:in|near|across) (?:the|that|this) (?:\w+ hit )?(?:{_AREA}|capital|area)\b(?! of| '| <)"
    r"|(?:elsewhere|(?:state|province|county|city) ?wide)\b|there ,"
)
_BEFORE_NAME = re.compile(MODIFIERS)
_NEVER_NAMES = HAZARDS | MONTHS | {*WEEKDAYS, PLACE, "'s", "tropical", "super", "category"}
_NEVER_NAMES |= {f"{name}s" for name in (*WEEKDAYS, *STORM_NAMES)}  # typed with no apostrophe
_NEVER_LABELS = _NEVER_NAMES | STORM_NAMES | SELDOM_PLACES
_PREMISES = wordset("hospital school university college hotel church center centre station mall")
_LANDS = wordset("area valley basin delta region district peninsula coast")
_LONGEST_LEAD = 6  # words from "in" to a name


@dataclass(frozen=True, slots=True)
class Locality:
    """One that `refers` back, as "the town" does, may be a place that was named before."""

    name: str | None = None
    refers: bool = False

    @property
    def is_settlement(self) -> bool:
        """A village's name says more than its district's; a hospital's, less than its town's."""
        return self.name is not None and _PREMISES.isdisjoint(self.name.lower().split())


def locality(sentence: Sentence, statements: Sequence[Statement], index: int) -> Locality | None:
    """From the words that go with the statement, or else those that open its clause."""
    statement = statements[index]
    for at in range(statement.first, _end(sentence, statements, index)):
        if sentence[at].low == PLACE and at >= statement.stop:
            return None
        if found := _locality_at(sentence, at):
            return found
    first = sentence.clause(statement.anchor)[0]
    first += first > 0
    repeats = any(s.measure == statement.measure and s.anchor >= first for s in statements[:index])
    if repeats:
        return None
    return (
        _locality_at(sentence, first)
        or _scene(sentence, first, statement.first)
        or _label(sentence, statement.first)
    )


def _label(sentence: Sentence, stop: int) -> Locality | None:
    """The strange name in "Vorsketi: 18 dead". "Update: 18 dead" has a dictionary word."""
    mark = next((at for at in range(1, 4) if sentence[at].low == ":"), None)
    if mark is None or not 0 < stop - mark <= 3 or sentence.has((PLACE,), 0, len(sentence)):
        return None
    words = sentence.words[:mark]
    is_name = all(
        w.text.istitle() and w.text.isalpha() and w.low not in _NEVER_LABELS for w in words
    )
    if not is_name or sentence.report.endswith("#", 0, words[0].start):
        return None
    if is_dictionary_word(sentence.doc, words[-1].low):
        return None
    return Locality(sentence.report[words[0].start : words[-1].end])


def _scene(sentence: Sentence, first: int, stop: int) -> Locality | None:
    """The last name before the count, as in "a tornado tore through Vellingby, killing 6"."""
    for at in range(stop - 1, first - 1, -1):
        if sentence[at].low == PLACE:
            break
        if sentence[at].low == "alone" and sentence[at - 1].text.istitle():
            return None if sentence[at - 1].low == PLACE else Locality()
        sets_scene = _SETS_SCENE.search(sentence.phrase(at - 1, at + 1))
        is_person = sentence.phrase(at, at + 3) in ("of the city", "of the town")
        if (
            sets_scene
            and not (is_person and sentence[at + 3].low != "of")
            and (name := _name_after(sentence, at))
        ):
            return Locality(name)
    return None


def _end(sentence: Sentence, statements: Sequence[Statement], index: int) -> int:
    """ "12 died and 4 were hurt in one town" is all there; "12 died, 4 in one town" is not."""
    statement, later = statements[index], statements[index + 1 :]
    rivals = (other.first for other in later if other.measure == statement.measure)
    end = min([sentence.clause(statement.anchor)[1], *rivals])
    listed = {other.first - 1 for other in later}
    for at in range(statement.stop, end):
        word = sentence[at].low
        parts = word in PART or (word in (",", ":") and at not in listed)
        if parts or opens_subclause(sentence, at):
            return at
    return end


def _locality_at(sentence: Sentence, index: int) -> Locality | None:
    words = sentence.phrase(index, index + _LONGEST_LEAD)
    leads = _BEFORE_PLACE.search(sentence.phrase(index - 1, index + 1))
    if leads and (name := _name_after(sentence, index)):
        return Locality(name)
    if _ONE_PLACE.match(words):
        return Locality()
    return Locality(refers=True) if _THE_PLACE.match(words) else None


def _name_after(sentence: Sentence, index: int) -> str | None:
    starts = (i for i in range(index + 1, index + _LONGEST_LEAD) if sentence[i].text[:1].isupper())
    first = stop = next(starts, index)
    lead = sentence.phrase(index + 1, first) + " " * (first > index + 1)
    if first == index or not _BEFORE_NAME.fullmatch(lead) or _is_headline(sentence):
        return None
    while sentence[stop].text.istitle() and sentence[stop].low not in _NEVER_NAMES:
        stop += 1
    # "In Hurricane Ida", "in the Camp Fire" and "in Monday's count" name no place.
    if stop == first or sentence[stop].low in _NEVER_NAMES - {*WEEKDAYS}:
        return None
    if sentence[stop].text.isupper():
        return None
    in_headline = index > 1 and any(_is_raised(sentence, at) for at in range(index - 2, index + 1))
    if in_headline and is_dictionary_word(sentence.doc, sentence[stop - 1].low):
        return None
    # "In Ahr valley" names a place, and "in Reuters footage" does not.
    describes = sentence[stop].tag == "NN" and sentence[stop].low not in _LANDS
    is_name = sentence[stop - 1].tag.startswith("NNP") and not describes
    return sentence.report[sentence[first].start : sentence[stop - 1].end] if is_name else None


def _is_raised(sentence: Sentence, index: int) -> bool:
    """Whether a common word has a capital, as in "Kills Dozens in Huge Wave"."""
    word = sentence[index]
    return word.text.istitle() and word.low != PLACE and sentence[index - 1].low.isalnum()


def _is_headline(sentence: Sentence) -> bool:
    """Where every word has a capital, a capital says nothing."""
    return not any(map(_is_plain, sentence.words))


def _is_plain(word: Word) -> bool:
    return word.text.islower() and word.tag.startswith(("NN", "VB", "JJ"))
