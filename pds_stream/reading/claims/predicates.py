"""From a counted noun to the cue that is said of it."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from pds_stream.reading.claims.cues import Cue, Match, Use
from pds_stream.reading.claims.nouns import WEEKDAYS
from pds_stream.reading.claims.quantities import Quantity
from pds_stream.reading.claims.sentences import PLACE, Sentence, Word, wordset

if TYPE_CHECKING:
    from spacy.tokens import Doc

AUXILIARIES = wordset(
    "is are was were be been being have has had having remain remains remained r got get may might "
    "could would will must should"
)
NEGATIONS = wordset(
    "not never no cannot isn't aren't wasn't weren't hasn't haven't hadn't didn't don't doesn't "
    "can't won't couldn't nor neither"
)
_QUOTES = frozenset("'\"“”‘’")
_FILLERS = (
    AUXILIARIES
    | _QUOTES
    | wordset(
        "reported confirmed feared believed thought presumed estimated expected said known "
        "declared listed found left made rendered forced driven moved went gone go now still "
        "already also so far to as either likely others more alone who that which all since later "
        "then yet treated for deemed considered classified judged assessed "
        "required ordered told urged advised asked pronounced counted recorded "
        "registered staying stayed living sheltering sheltered housed became become taken "
        "becoming shifted transferred accommodated placed brought sent lodged "
        "projected unofficially who've mass today overnight nationwide statewide countrywide"
    )
)
_UNDERGOES = wordset(
    "suffer suffered suffering sustain sustained sustaining received receiving experienced "
    "experiencing incurred had reported"
)
_IN_A_DEGREE = wordset("some of to or and only , head burn roof water flood wind structural")
_LONGEST_DEGREE = 6  # words
_PREPOSITIONS = wordset(
    "in on at of from across throughout near around along aboard within inside outside"
)
_ASIDES = wordset(
    "including incl most mostly many mainly among all of half some nearly about or both aged one "
    "who according"
)
_OPENERS = wordset(
    ", ; : ( and that but while when where with said says say reported left leaving leaves forcing "
    "forced after as"
) | {""}
_IN_NOUN_PHRASE = ("NN", "JJ", "DT", "CD", "POS", "PRP$")
_INTRANSITIVE = wordset("died perished drowned fled")
_NEW_CLAUSE = wordset("when after as while that which who because before but ; said")
_REACH = 30  # words
_VERB_PHRASE = 12


def following_cue(
    sentence: Sentence,
    quantity: Quantity,
    cues: Mapping[int, Match[Cue]],
    quantities: Mapping[int, Quantity],
) -> Match[Cue] | None:
    """Walk from the unit, over its place, asides and auxiliaries, to a cue or a dead end."""
    index, in_phrase, has_verb = quantity.stop, False, False
    may_list = sentence[quantity.number.lead - 1].low in _OPENERS
    while index < min(len(sentence), quantity.stop + _REACH):
        word = sentence[index]
        if cue := cues.get(index):
            # In "people in areas affected" it is the areas that are affected.
            own = not in_phrase or sentence[index - 1].low == PLACE or not _may_describe(word)
            return cue if Use.FOLLOWS in cue.meaning.use and own else None
        if word.low in _UNDERGOES and (harm := _harm_undergone(sentence, index, cues)):
            return harm
        if not has_verb and (end := _aside_end(sentence, index, cues)):
            index = end
            continue
        if not has_verb and may_list and (quantity.noun or in_phrase):
            joint = sentence.skip(index, (",", "and", "&", "or", "(", "/", "her", "his", "their"))
            if joint > index and (item := _list_item_end(sentence, joint, quantities, cues)):
                index = item
                continue
        if word.low in _PREPOSITIONS and not has_verb:
            in_phrase = True
        elif in_phrase and word.low in ("who", "that", "which"):
            if sentence.phrase(index - 1, index + 1) != f"{PLACE} who":
                return None
            in_phrase = False
        elif word.low in _FILLERS or word.low in WEEKDAYS or _is_adverb(word):
            has_verb = has_verb or word.low in AUXILIARIES or word.tag.startswith("VB")
            in_phrase = in_phrase and not has_verb
        elif not (continues_phrase(sentence, index) if in_phrase else word.low == ")"):
            is_verb = has_verb and word.tag in ("VBN", "VBD", "VBG") and quantity.kind != "other"
            return _second_verb(sentence, index, cues, quantities) if is_verb else None
        index += 1
    return None


def _harm_undergone(
    sentence: Sentence, verb: int, cues: Mapping[int, Match[Cue]]
) -> Match[Cue] | None:
    """The cue in "suffered some degree of flood damage" and "sustained minor injuries"."""
    for index in range(verb + 1, verb + 2 + _LONGEST_DEGREE):
        word = sentence[index]
        if word.low in ("damage", "damages", "flooding", "injuries", "wounds"):
            return cues.get(index)
        is_degree = word.tag in ("JJ", "NN") or "-" in (
            sentence.gap(index),
            sentence.gap(index + 1),
        )
        if word.low in ("no", "little") or not (is_degree or word.low in _IN_A_DEGREE):
            break
    return None


def _second_verb(
    sentence: Sentence, first: int, cues: Mapping[int, Match[Cue]], quantities: Mapping[int, object]
) -> Match[Cue] | None:
    """The cue in "were swept away by the flood and later died"."""
    for index in range(first + 1, first + _VERB_PHRASE):
        if sentence[index].low in _NEW_CLAUSE or index in quantities:
            break
        if sentence[index].low == "and" and (cue := cues.get(sentence.skip(index + 1, _FILLERS))):
            takes_object = sentence[cue.stop].tag.startswith(("DT", "NN", "JJ", "PRP"))
            takes_object = takes_object and Use.LEADS in cue.meaning.use
            return cue if Use.FOLLOWS in cue.meaning.use and not takes_object else None
    return None


def cue_by_parse(
    parse: Doc, offset: int, noun: Word, cues: Mapping[int, Match[Cue]]
) -> Match[Cue] | None:
    """The cue of a long sentence whose subject is `noun`: "were swept away and drowned".

    `parse` starts at token `offset` of the report, and `cues` are keyed by their first token.
    """
    subject = parse[noun.token - offset]
    if subject.dep_ not in ("nsubj", "nsubjpass"):
        return None
    verbs = [subject.head, *(verb for verb in subject.head.conjuncts if verb.i > subject.head.i)]
    said_of_it = []
    for verb in verbs:
        children = list(verb.children)
        if any(c.dep_ == "neg" or (c.dep_.startswith("nsubj") and c != subject) for c in children):
            break
        if not any(child.dep_ == "dobj" for child in children):
            said_of_it.append(verb.i)
        if verb.lower_ in _FILLERS:
            said_of_it += [c.i for c in children if c.dep_ in ("acomp", "oprd", "xcomp")]
    return next((cues[i + offset] for i in said_of_it if i + offset in cues), None)


def _is_adverb(word: Word) -> bool:
    return (
        word.low.endswith("ly") and word.tag in ("RB", "NNP") and word.low not in ("nearly", "july")
    )


def _may_describe(cue: Word) -> bool:
    """Whether it can be said of the noun just before it, as "affected" and "missing" can."""
    return cue.low.endswith(("ed", "ing", "hit", "damage")) and cue.low not in _INTRANSITIVE


def continues_phrase(sentence: Sentence, index: int) -> bool:
    word = sentence[index]
    if word.low in (",", "and", "&"):
        closes = word.low == "," and sentence.phrase(index - 3, index) == f"{PLACE} , {PLACE}"
        before, after = (sentence.skip(index, (",", "and", "&"), step) for step in (-1, 1))
        return closes or sentence[before].low == PLACE == sentence[after].low
    joined = "-" in (sentence.gap(index), sentence.gap(index + 1))
    return word.low not in NEGATIONS and (joined or word.tag.startswith(_IN_NOUN_PHRASE))


def _aside_end(sentence: Sentence, index: int, cues: Mapping[int, object]) -> int | None:
    """Where a remark in brackets, or between commas or dashes, ends."""
    mark = sentence[index].low
    if mark == "(":
        closing = (")",)
    elif mark in (",", "-", "–", "—") and (
        mark == "—"
        or sentence[index + 1].low in _ASIDES
        or re.match(r"\S+ of (?:them|whom)\b", sentence.phrase(index + 1, index + 4))
    ):
        closing = (mark,)
    elif mark == "including":
        return next((i for i in range(index, index + 10) if sentence[i].low in AUXILIARIES), None)
    else:
        return None
    for end in range(index + 2, index + 20):
        resumes = end + 1 in cues or sentence[end + 1].tag.startswith(("VB", "RB", "MD"))
        if sentence[end].low in closing and (mark == "(" or resumes):
            return end + 1
    return None


def _list_item_end(
    sentence: Sentence, index: int, quantities: Mapping[int, Quantity], cues: Mapping[int, object]
) -> int | None:
    """The end of a further subject: "20 homes, 3 schools and a clinic were destroyed"."""
    if item := quantities.get(index):
        return item.stop if item.noun or sentence[item.stop].low == "in" else None
    end = index
    while end not in cues and end < index + 3 and sentence[end].tag.startswith(("NN", "JJ", "DT")):
        end += 1
    is_noun = end > index and sentence[end - 1].tag.startswith("NN")
    return end if is_noun and sentence[index].low != PLACE else None
