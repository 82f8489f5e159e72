"""Numbers as people write them, with their bounds. Dates, times and labels are not numbers."""

import re
from dataclasses import dataclass

from pds_stream.reading.claims.nouns import FAMILIES, HAZARDS, HOUSES, MONTHS, PEOPLE
from pds_stream.reading.claims.sentences import PLACE, Sentence, wordset
from pds_stream.records.claims import Bound

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELLED = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "lakh": 10**5, "million": 10**6}
_SCALES |= {"crore": 10**7, "billion": 10**9}
_SHORT_SCALES = {"k": 10**3, "lakhs": 10**5, "bn": 10**9, "b": 10**9, "millions": 10**6}
_SHORT_SCALES |= dict.fromkeys(("m", "mn", "mln", "mil", "mill", "mio"), 10**6)
_PLURAL_SCALES = {f"{word}s": value for word, value in _SCALES.items()} | {"scores": 20, "tens": 10}
NUMBER_WORDS = frozenset({*_SPELLED, *_SCALES, *_PLURAL_SCALES})
_SEVERAL = wordset("several few couple many")
_BY_METRES = wordset("high deep tall wide long above below waves wave surge storm away")

_BOUNDS: dict[Bound, str] = {
    "at_least": "at least, atleast, at the very least, more than, more then, over, above, "
    "in excess of, upwards of, upward of, no fewer than, no less than, not less than, "
    "a minimum of, >, ≥",
    "at_most": "up to, upto, as many as, as much as, as high as, at most, fewer than, less than, "
    "under, below, no more than, not more than, a maximum of, <, ≤",
    "about": "about, around, some, nearly, almost, roughly, approximately, approx, approx ., "
    "close to, closer to, near, circa, an estimated, estimated, est, est ., an est ., abt, ~",
    "exact": "a total of, total of, only, just, exactly, another, a further, an additional, "
    "a population of, a total population of, the remaining, the other, a staggering, well, "
    "between, possibly, perhaps, maybe, probably",
}
_BOUND_OF = {phrase: bound for bound, listed in _BOUNDS.items() for phrase in listed.split(", ")}
_OR_MORE = re.compile(r"\+|plus(?! \d)\b|or more\b|and counting\b")
_OR_SO = re.compile(r"or so\b|odd\b|ish\b")

_LABELS = wordset(
    "category cat signal no number magnitude mag intensity phase level route highway interstate "
    "day week table figure fig page part section sitrep update advisory bulletin aged age ages "
    "covid grade class zone ward region camp flight version chapter step chart annex"
)
_SPELLED_LABELS = wordset("category signal phase level day aged")
_BEFORE_PRONOUN = wordset("no not the this any every")
_FRACTIONS = wordset("third thirds quarter quarters fifth fifths half")
_AGE = re.compile(r"(?:- )?(?:year|yr|month) olds?\b")
_OF_AGE = re.compile(r"\b(?:age of|children (?:under|below|over))$")
_BEFORE_DECADE = wordset("his her their early mid late")  # "a man in his 40s"
_CLOCK = wordset("am pm utc gmt o'clock st nd rd th")
_BEFORE_YEAR = wordset("in since during until till by from the early late mid year between and")
_TOLLS = wordset("kills killed killing toll dead died deaths injured injures injuring missing")
_GROUPED = re.compile(r"\d{1,3}(?:,\d{2,3})*,\d{3}(?:\.\d+)?|[1-9]\d{0,2}(?:\.\d{3})+")
_PLAIN = re.compile(r"\d{1,12}(?:\.\d{1,12})?")
_THREE_DIGITS = re.compile(r"\d{3}")
_SPACES = (" ", "\N{NO-BREAK SPACE}", "\N{NARROW NO-BREAK SPACE}", "\N{THIN SPACE}")


@dataclass(slots=True)
class Number:
    """Words `first` to `stop` of a sentence; with its bound ("at least") it starts at `lead`."""

    value: float
    first: int
    stop: int
    lead: int = 0
    high: float | None = None
    bound: Bound = "exact"
    vague: bool = False
    scale: int = 1


def find_numbers(sentence: Sentence) -> list[Number]:
    numbers = []
    index = 0
    while index < len(sentence):
        number = _number_at(sentence, index)
        if number is None:
            index += 1
            continue
        _extend_to_range(sentence, number)
        again = _number_at(sentence, number.stop + 1) if sentence[number.stop].low == "(" else None
        if again and again.value == number.value and sentence[again.stop].low == ")":
            number.stop = again.stop + 1  # "seven (7)", "one lakh (100 thousand)"
        add_bound(sentence, number)
        index = number.stop
        if not (_is_label(sentence, number) or _is_cut_short(sentence, number)):
            numbers.append(number)
    return numbers


def add_bound(sentence: Sentence, number: Number) -> None:
    number.lead = number.first
    while size := next(
        (
            size
            for size in range(min(4, number.lead), 0, -1)
            if sentence.phrase(number.lead - size, number.lead) in _BOUND_OF
        ),
        0,
    ):
        if number.bound == "exact":
            number.bound = _BOUND_OF[sentence.phrase(number.lead - size, number.lead)]
        number.lead -= size
    after = sentence.phrase(number.stop, number.stop + 2)
    if suffix := _OR_MORE.match(after) or _OR_SO.match(after):
        number.bound = "at_least" if suffix.re is _OR_MORE else "about"
        number.stop += len(suffix[0].split())


def is_year(sentence: Sentence, index: int) -> bool:
    if not re.fullmatch(r"1[789]\d\d|20\d\d", sentence[index].low):
        return False
    before, after = sentence[index - 1].low, sentence[index + 1].low
    if before in MONTHS or before in HAZARDS or after == "'s":
        return True
    if before in ("in", "since", "during"):
        return True
    if after in PEOPLE or after in _TOLLS or after in HOUSES or after in FAMILIES:
        return False
    return (
        before in _BEFORE_YEAR
        or (before == "," and sentence.has(MONTHS, index - 4, index))
        or (before == "(" and after == ")" and sentence[index - 2].low != PLACE)
        or sentence.has(HAZARDS, index + 1, index + 3 if after == PLACE else index + 2)
    )


def _number_at(sentence: Sentence, index: int) -> Number | None:
    low = sentence[index].low
    if low[:1].isdecimal():
        return _digits(sentence, index)
    if low in _PLURAL_SCALES:
        return _vague(sentence, index)
    if low in _SPELLED or low in _SCALES:
        return _spelled(sentence, index)
    return None


def _digits(sentence: Sentence, index: int) -> Number | None:
    text, stop = sentence[index].low, index + 1
    while following := _next_group(sentence, index, stop):
        text, stop = f"{text},{sentence[following].low}", following + 1
    scale = _scale_at(sentence, stop)
    if scale > 1 and re.fullmatch(r"\d{1,3}(,\d\d?|\.\d+)", text):
        value = float(text.replace(",", "."))
    elif _GROUPED.fullmatch(text) and len(text) < 20:
        value = float(text.replace("," if "," in text else ".", ""))
    elif _PLAIN.fullmatch(text):
        value = float(text)
    else:
        return None
    number = Number(round(value * scale, 6), index, stop + (scale > 1), scale=scale)
    if (
        sentence[number.stop].low in ("s", "'s")
        and not sentence.gap(number.stop)
        and text[-1] == "0"
    ):
        number.stop, number.vague, number.bound = number.stop + 1, True, "at_least"
    return number


def _next_group(sentence: Sentence, first: int, stop: int) -> int | None:
    """The position of three more digits of the same number, as in "1 200" or "21, 894"."""
    head = sentence[first].low
    if not (head.isdecimal() and len(head) <= 3) or _is_named(sentence, first):
        return None
    if _THREE_DIGITS.fullmatch(sentence[stop].low) and sentence.gap(stop) in _SPACES:
        return stop
    group = sentence[stop + 1].low
    if sentence[stop].low == "," and _THREE_DIGITS.fullmatch(group):
        ends_item = sentence[first - 1].low in (PLACE, ":", "-") or sentence.has(_TOLLS, 0, first)
        return stop + 1 if group[0] == "0" or not ends_item else None
    return None


def _scale_at(sentence: Sentence, index: int) -> int:
    low = sentence[index].low
    if low in ("m", "b") and (
        sentence[index + 1].low in _BY_METRES | {")", "/"} or (low == "b" and sentence.gap(index))
    ):
        return 1
    return _SCALES.get(low) or _SHORT_SCALES.get(low, 1)


def _vague(sentence: Sentence, index: int) -> Number:
    """ "Hundreds" is at least 200, and "tens of thousands" at least 20,000."""
    value, stop = 2 * _PLURAL_SCALES[sentence[index].low], index + 1
    while sentence[stop].low in ("of", "and", "upon") and sentence[stop + 1].low in _PLURAL_SCALES:
        value *= _PLURAL_SCALES[sentence[stop + 1].low] if sentence[stop].low == "of" else 1
        stop += 2
    return Number(min(value, 10**10), index, stop, bound="at_least", vague=True)


def _spelled(sentence: Sentence, index: int) -> Number:
    total, group, stop, room, largest = 0.0, 0.0, index, 100, 10**12
    while True:
        low = sentence[stop].low
        if low in _SPELLED and _SPELLED[low] < room:
            group += _SPELLED[low]
            room = 10 if _SPELLED[low] >= 20 else 0
        elif low in ("hundred", "dozen") and group < 100:
            group, room = (group or 1) * _SCALES[low], 100
        elif low in _SCALES and 1000 <= _SCALES[low] < largest:
            total, group, room, largest = total + (group or 1) * _SCALES[low], 0, 100, _SCALES[low]
        elif sentence.phrase(stop, stop + 3) == "and a half" and sentence[stop + 3].low in _SCALES:
            group, stop = group + 0.5, stop + 2
        elif not (low == "and" and room == 100 and sentence[stop + 1].low in _SPELLED):
            break
        stop += 1
    number = Number(total + group, index, stop, scale=_SCALES.get(sentence[stop - 1].low, 1))
    if sentence[index].low in _SCALES:
        _add_multiplier(sentence, number)
    return number


def _add_multiplier(sentence: Sentence, number: Number) -> None:
    """What comes before a bare scale: "a dozen", "half a million", "several hundred"."""
    before = sentence.phrase(number.first - 4, number.first)
    if part := re.search(r"\b(half|(?:(?:a|three) )?quarters?)( of)?( a)?$", before):
        number.value *= 0.5 if part[1] == "half" else 0.75 if "three" in part[1] else 0.25
        number.first -= len(part[0].split())
        return
    if sentence[number.first - 1].low in _SEVERAL:
        number.value, number.vague, number.bound = 2 * number.value, True, "at_least"
        number.first -= 1
    number.first -= sentence[number.first - 1].low == "a"


def _extend_to_range(sentence: Sentence, number: Number) -> None:
    joint, before = sentence[number.stop].low, sentence[number.first - 1].low
    is_range = (
        joint in ("-", "–", "or")
        or (joint == "and" and before == "between")
        or (joint == "to" and not _is_change(sentence, number))
    )
    # In "toll rises to 77 - 588 injured" the dash parts two statements.
    parts = before == "to" and joint in "-–" and sentence.gap(number.stop) == " "
    upper = _number_at(sentence, number.stop + 1) if is_range and not parts else None
    if upper is None or (joint in "-–" and sentence[number.first - 1].low in MONTHS):
        return
    low = number.value
    if number.scale == 1 and low * upper.scale < upper.value:
        low *= upper.scale
    elif number.scale == 1 and low < upper.value / 1000 < 10 * low and upper.value % 1000 == 0:
        low *= 1000  # "2-3,000"
    if low < upper.value:
        number.value, number.high, number.bound = low, upper.value, "range"
        number.stop = upper.stop


def _is_change(sentence: Sentence, number: Number) -> bool:
    """ "Rose from 20 to 35" is no range, but "estimates range from 20 to 35" is."""
    before = sentence.phrase(number.first - 6, number.first)
    return bool(
        re.search(r"\b(from|by)( (an?|the|about|around|some|earlier|initial|previous))*$", before)
        and not re.search(r"\b(rang\w+|var\w+|anywhere)\b", before)
    )


def _is_named(sentence: Sentence, index: int) -> bool:
    """Whether the word before makes a name or a date of these digits."""
    before = index - 1 - (sentence[index - 1].low == ".")
    word = sentence[before]
    if before < index - 1 and word.text == "no":
        return False
    if word.low in MONTHS:
        has_day = sentence[before - 1].low.isdecimal() or sentence[before - 1].low == "in"
        return not has_day and len(sentence[index].low) <= 2
    if word.text.lower() in ("number", "figure", "update", "region", "camp", "day", "week"):
        counted = sentence[index + 1]
        return len(sentence[index].low) <= 2 and not (
            counted.low in PEOPLE or counted.low in _TOLLS or counted.tag == "NNS"
        )
    return word.text.lower() in _LABELS or sentence.gap(index).endswith("#")


def _is_label(sentence: Sentence, number: Number) -> bool:
    first, after = number.first, sentence[number.stop]
    before = sentence[first - 1]
    if _AGE.match(sentence.phrase(number.stop, number.stop + 3)) or _OF_AGE.search(
        sentence.phrase(first - 3, first)
    ):
        return True
    if not sentence[first].low[0].isdecimal():
        this_one = sentence[first].low == "one" and before.low in _BEFORE_PRONOUN
        return this_one or after.low in _FRACTIONS or before.low in _SPELLED_LABELS
    gap = sentence.gap(first)
    is_footnote = (
        not gap and before.low == "." and not sentence.gap(first - 1) and after.text.istitle()
    )
    return (
        is_footnote
        or _is_named(sentence, first)
        or (number.stop == first + 1 + 2 * bool(number.high) and is_year(sentence, first))
        or (after.low in MONTHS and after.text != "may" and number.value <= 31)
        or after.low in _CLOCK
        or (sentence[first + 1].low == "s" and before.low in _BEFORE_DECADE)
        or (before.text.isalpha() and (not gap or (gap == "-" and before.text.isupper())))
    )


def _is_cut_short(sentence: Sentence, number: Number) -> bool:
    """A shortened tweet may end inside a number, or inside the "million" after it."""
    index = number.stop
    rest = sentence[index].low
    if rest.isalpha() and any(scale.startswith(rest) for scale in _SCALES):
        index += 1
    elif not sentence[index - 1].low[-1].isdecimal():
        return False
    index += sentence[index].low == ","
    return sentence[index].low == "…" and not sentence.gap(index)
