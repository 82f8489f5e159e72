"""Counts for a place that was not recognised, which must not pass for a wider toll."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pds_stream.reading.claims.nouns import HAZARDS, MONTHS, WEEKDAYS
from pds_stream.reading.claims.sentences import PLACE, Sentence, Word
from pds_stream.reading.claims.sites import ADJECTIVES
from pds_stream.reading.claims.siting import PART, SUBORDINATE, Statement

_BEFORE_PLACE = re.compile(
    r"\b(?:in|at|near|across|(?:residents?|people|families) of|(?:displaced|evacuated) from)$"
)
_SETS_SCENE = re.compile(r"\b(?:(?:mayor|governor) of|(?:tore|swept|ripped) through|hit|struck)$")
_AREA = r"(?:village|hamlet|town|city|district|county|province|state|municipality|barangay|suburb)"
_ONE_PLACE = re.compile(
    rf"(?:in|at|near|on) (?:an?|one|another) (?:[a-z]+ )?(?:{_AREA}|island|neighbou?rhood|camp"
    r"|school|church|(?:nursing|care) home)\b(?! wide)"
)
_THE_PLACE = re.compile(
    rf"(?:in|near|across) (?:the|that|this) (?:\w+ hit )?(?:{_AREA}|capital)\b(?! of| '| <)"
    r"|(?:elsewhere|(?:state|province|county|city) ?wide)\b|there ,"
)
_BEFORE_NAME = re.compile(ADJECTIVES)
_NEVER_NAMES = HAZARDS | MONTHS | {*WEEKDAYS, PLACE, "'s", "tropical", "super", "category"}
_LONGEST_LEAD = 6  # words from "in" to a name


@dataclass(frozen=True, slots=True)
class Locality:
    """One that `refers` back, as "the town" does, may be a place that was named before."""

    name: str | None = None
    refers: bool = False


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
    return _locality_at(sentence, first) or _scene(sentence, first, statement.first)


def _scene(sentence: Sentence, first: int, stop: int) -> Locality | None:
    """The last name before the count, as in "a tornado tore through Vellingby, killing 6"."""
    for at in range(stop - 1, first - 1, -1):
        if sentence[at].low == PLACE:
            break
        if sentence[at].low == "alone" and sentence[at - 1].text.istitle():
            return None if sentence[at - 1].low == PLACE else Locality()
        sets_scene = _SETS_SCENE.search(sentence.phrase(at - 1, at + 1))
        if sets_scene and (name := _name_after(sentence, at)):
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
        if word in SUBORDINATE or word in PART or (word in (",", ":") and at not in listed):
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
    is_name = sentence[stop - 1].tag.startswith("NNP") and sentence[stop].tag != "NN"
    return sentence.report[sentence[first].start : sentence[stop - 1].end] if is_name else None


def _is_headline(sentence: Sentence) -> bool:
    """Where every word has a capital, a capital says nothing."""
    return not any(map(_is_plain, sentence.words))


def _is_plain(word: Word) -> bool:
    return word.text.islower() and word.tag.startswith(("NN", "VB", "JJ"))
