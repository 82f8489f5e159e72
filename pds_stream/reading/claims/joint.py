"""People who are listed together make one count: "two guides and their driver died" is 3."""

from dataclasses import replace

from pds_stream.reading.claims.figures import Count
from pds_stream.reading.claims.nouns import PEOPLE, is_one_person
from pds_stream.reading.claims.sentences import Sentence, Word, wordset

_OWNERS = wordset("the his her their its")
_JOINTS = wordset(", and &")


def join_lists(sentence: Sentence, counts: list[Count]) -> list[Count]:
    joined: list[Count] = []
    in_breakdown = False
    for count in counts:
        if not (joined and _is_next_item(sentence, joined[-1], count)):
            joined.append(count)
            in_breakdown = False
        elif in_breakdown := in_breakdown or _opens_breakdown(sentence, joined[-1]):
            joined[-1].quantity.stop = count.quantity.stop
        else:
            _add(joined[-1], count.number.value, count.quantity.noun, count.quantity.stop)
        if _is_item(count) and not in_breakdown and (last := _companion(sentence, joined[-1])):
            _add(joined[-1], 1, sentence[last], last + 1)
    return joined


def _opens_breakdown(sentence: Sentence, count: Count) -> bool:
    """The comma in "killed five people, three women and two men"."""
    noun, stop = count.quantity.noun, count.quantity.stop
    is_comma = sentence[stop].low == "," and sentence[stop + 1].low != "and"
    return bool(noun and noun.low in PEOPLE and is_comma)


def _is_item(count: Count) -> bool:
    quantity = count.quantity
    is_plain = count.number.bound in ("exact", "at_least") and not count.number.vague
    is_named = count.unit == "people" and quantity.noun and quantity.noun.low != "others"
    return bool(is_plain and is_named and not (quantity.part or count.borrowed))


def _is_next_item(sentence: Sentence, before: Count, count: Count) -> bool:
    """The two have the same cue, be it before or after them, and only "and" between them."""
    shares_cue = before.first == count.first or before.stop == count.stop
    joint = sentence.skip(before.quantity.stop, _JOINTS)
    is_next = joint > before.quantity.stop and sentence.skip(joint, _OWNERS) == count.number.lead
    is_alike = _is_item(before) and _is_item(count) and before.cue == count.cue
    return shares_cue and is_next and is_alike


def _companion(sentence: Sentence, count: Count) -> int | None:
    """The position of "son" in "a farmer and his young son drowned"."""
    stop = count.quantity.stop
    if sentence[stop].low != "and" or sentence[stop + 1].low not in _OWNERS:
        return None
    last = next((at for at in range(stop + 2, stop + 7) if is_one_person(sentence[at])), None)
    if last is None or any(sentence[at].tag in ("IN", "VBD", "NNS") for at in range(stop, last)):
        return None
    has_own_verb = sentence[last + 1].tag in ("VBD", "VBZ") and count.stop <= last
    return None if has_own_verb else last


def _add(count: Count, people: float, noun: Word | None, stop: int) -> None:
    quantity = count.quantity
    count.number.value += people
    quantity.stop, count.stop = stop, max(count.stop, stop)
    if noun and quantity.noun and quantity.noun.low not in PEOPLE:
        names = noun.low if noun.low in PEOPLE else f"{quantity.noun.low} and {noun.low}"
        quantity.noun = replace(noun, low=names)
