"""On whose word a claim stands, in a form that is the same however a report puts it."""

import re
from dataclasses import dataclass

from pds_stream.reading.claims.nouns import HAZARDS, MONTHS, WEEKDAYS
from pds_stream.reading.claims.sentences import PLACE, Sentence, Word, wordset

SAME_SPEAKER = "<same>"

SAYS = wordset(
    "said says say told tells reported reports report confirmed confirms confirm announced "
    "announces estimated estimates estimate stated states added adds warned warns fears fear "
    "feared believes believe put puts raised raises raise revised revises lowered lowers counted "
    "counts recorded listed lists denied denies deny withdrew withdraws retracted retracts "
    "dismissed dismisses rejected rejects disputed disputes corrected corrects expect expects "
    "tallies claimed gave gives projects"
)
_AUXILIARY = wordset(
    "has have had now also later earlier initially officially since then still is are"
)
# The first that matches names the origin, so a body comes before the titles of its people.
_CANONICAL = {
    "red cross": r"red ?cross|red crescent|ifrc|icrc|philredcross",
    "un": r"un|united nations|ocha|unocha|coordination of humanitarian affairs",
    "usgs": r"usgs|geological survey",
    "police": r"police|pnp|cops|sheriff|superintendent",
    "military": r"military|army|navy|air force|armed forces",
    "coast guard": r"coast ?guard",
    "fire service": r"fire (?:service|dept|department|brigade|officials?|chief)|firefighters",
    "health ministry": r"health (?:ministry|department|minister|secretary)|(?:ministry"
    r"|department) of health",
    "interior ministry": r"interior (?:ministry|minister|secretary)|ministry of (?:the )?interior",
    "civil defence": r"civil (?:defen[cs]e|protection)",
    "disaster agency": r"(?:disaster|emergency)(?: \w+){0,3} (?:agency|council|office|authority"
    r"|officials?)",
    "president": r"president|palace",
    "prime minister": r"prime minister|pm|premier",
    "governor": r"governor|gov",
    "mayor": r"mayor|city hall",
    "government": r"government|govt|gov't",
    "hospital": r"hospitals?|doctors?|medics",
    "officials": r"officials?|authorities|authority|administrator",
    "residents": r"residents?|locals|witness(?:es)?|survivors?|villagers",
    "media": r"media|radio|television|tv|newspapers?",
}
_PATTERNS = [(name, re.compile(rf"\b(?:{words})\b")) for name, words in _CANONICAL.items()]
_SPEAKERS = wordset(
    "agency ministry minister department office council committee commission organisation "
    "organization group groups spokesman spokeswoman spokesperson chief director secretary "
    "rescuers workers experts researchers coroner operator utility company services prefect "
    "institute centre center service"
)
_BODIES = wordset(
    "council agency organization organisation programme program authority administration"
)
_AGENCIES = wordset("reuters ap afp cnn bbc xinhua unicef oxfam who fema")
_NO_SPEAKER = (
    wordset(
        "today breaking update updated news urgent just in video photo photos watch live latest rt "
        "alert flash correction note report reports new now death toll dead total summary "
        "situation sos help please via read more source sources earlier initial"
    )
    | HAZARDS
    | MONTHS
    | frozenset(WEEKDAYS)
)
_CONNECTORS = wordset("of for and the 's")
_BEFORE_TAG = frozenset(',"”')
# What may follow the "said" of a closing "..., police said": a few words, and no figure.
_ENDS_TAG = re.compile(r" ?(?:(?!that )[a-z<>']+ |\d\d? (?=[a-z]{3,9} [,.])){0,7}[,.;…()|@–-]")
_LONGEST_NAME = 12


@dataclass(frozen=True, slots=True)
class Attribution:
    """An origin named at `position`. A `trailing` one covers what came before it."""

    position: int
    origin: str
    trailing: bool


def find_attributions(sentence: Sentence) -> list[Attribution]:
    found = []
    for index, word in enumerate(sentence.words):
        if attribution := _attribution(sentence, index, word):
            found.append(attribution)
    return found


def origin_at(sentence: Sentence, attributions: list[Attribution], index: int) -> str | None:
    """The origin in the same clause, else the last one before, else the next one after."""
    first, stop = sentence.clause(index)
    before = [a for a in attributions if a.position < index and not a.trailing]
    after = [a for a in attributions if a.position > index][:1]
    after = [a for a in after if a.trailing]
    inserted = [a for a in attributions if a.position < index and a.trailing][-1:]
    near = [a for a in before[-1:] + after + inserted if first <= a.position < stop]
    if len(near) == 2 and near[0].position < first + 4 and sentence[near[0].position].low == ":":
        near.reverse()  # "BBC: 12 dead, police say"
    return next((a.origin for a in near + before[-1:] + after), None)


def _attribution(sentence: Sentence, index: int, word: Word) -> Attribution | None:
    low, previous = word.low, sentence[index - 1].low
    if (low == "to" and previous in ("according", "acc", "accdg")) or (
        low in ("per", "citing") and sentence[index + 1].low != "cent"
    ):
        name = _name_after(sentence, index + 1)
        opens = index <= 2 or sentence[index - 2].low in ("but", "while", "and", ";")
        origin = canonical(name, sure=low != "per")
        return Attribution(index, origin, not opens) if origin else None
    if low in SAYS:
        return _reported_speech(sentence, index)
    if low in (":", "-", "–", "—", "(", "|") and not (low != ":" and not sentence.gap(index)):
        name = _name_after(sentence, index + 1)
        end = sentence.skip(index + 1 + len(name), (")",))
        closes = sentence[end].low in ("", ".", "…", "via") or "#" in sentence.gap(end)
        if index > 2 and closes and (origin := canonical(name, sure=False)):
            return Attribution(index, origin, trailing=True)
        name = _name_before(sentence, index - 1 - (previous == "."))
        opener = index - 1 - (previous == ".") - len(name)
        is_timed = opener == 0 and sentence[0].low.isdigit() and len(sentence[0].low) == 4
        opens = is_timed or sentence[opener].low in ("", ":", ";", "|")
        if low == ":" and opens and (origin := canonical(name, sure=False)):
            return Attribution(index, origin, trailing=False)
    return None


def _reported_speech(sentence: Sentence, verb: int) -> Attribution | None:
    said = sentence[verb].low
    by = sentence[verb + 1].low == "by" and said.endswith("ed")
    if by or (sentence[verb - 1].low in _BEFORE_TAG and said in ("said", "says", "say")):
        origin = canonical(_name_after(sentence, verb + 1 + by), sure=not by)
        return Attribution(verb, origin, trailing=True) if origin else None
    last = sentence.skip(verb - 1, _AUXILIARY | set(WEEKDAYS) | {"on"}, -1)
    last -= sentence[last].low == ","  # "Ana Cruz, the mayor, said"
    name = _name_before(sentence, last)
    opener = last - len(name)
    if sentence[opener].low in ("in", "at", "from") and name and name[-1].low == PLACE:
        name = _name_before(sentence, opener - 1)
        opener -= len(name) + 1
    if sentence[opener].tag == "CD" and said == "reported":
        return None  # "12 officials reported missing"
    speaks = said in ("said", "says", "told", "announced", "denied", "withdrew")
    if sentence[last].low in ("he", "she", "it", "they") and (speaks or last == verb - 1):
        origin, opener = SAME_SPEAKER, last - 1
    else:
        origin = canonical(name, sure=speaks)
    trailing = opener > 0 and _ENDS_TAG.match(sentence.phrase(verb + 1, len(sentence)) + " .")
    return Attribution(verb, origin, bool(trailing)) if origin else None


def _is_name_word(word: Word) -> bool:
    if word.low in SAYS or word.low in ("dead", "killed", "missing", "injured", "toll"):
        return False
    return word.tag.startswith(("NN", "JJ")) or word.text.isupper() or word.low[:1] == "@"


def _name_after(sentence: Sentence, first: int) -> list[Word]:
    stop = first
    while stop < first + _LONGEST_NAME and "#" not in sentence.gap(stop):
        word = sentence[stop]
        acronym = word.low == "(" and sentence[stop + 2].low == ")" and stop > first
        if not (acronym or _is_name_word(word) or word.low in _CONNECTORS | {"a", "an"}):
            break
        if word.low == "and" and not sentence[stop + 1].text.istitle():
            break
        stop += 3 if acronym else 1
    return sentence.words[first:stop]


def _name_before(sentence: Sentence, last: int) -> list[Word]:
    first = last - 3 if sentence[last].low == ")" and sentence[last - 2].low == "(" else last
    while first > last - _LONGEST_NAME and first >= 0:
        word = sentence[first]
        inner = word.low in _CONNECTORS and first < last
        if word.low == "and":
            inner = (
                sentence[first - 1].text.istitle()
                and sentence[first - 1].low != PLACE
                and sentence[first + 1].text.istitle()
            )
        if not (_is_name_word(word) or inner or word.low in ("a", "an")):
            break
        first -= 1
    return sentence.words[first + 1 : max(last + 1, 0)]


def canonical(name: list[Word], sure: bool) -> str | None:
    """Unless the grammar makes it `sure`, a name has to look like one that gives figures."""
    words = [w for w in name if w.low not in (PLACE, "the", "a", "an", "'s", "(", ")")]
    text = " ".join(word.text.lower().lstrip("@") for word in name)
    shouting = len(words) > 2 and all(word.text.isupper() for word in words)
    acronyms = [
        w.low for w in words if w.text.isupper() and 2 < len(w.low) < 9 and w.low not in _NO_SPEAKER
    ]
    known = next((origin for origin, pattern in _PATTERNS if pattern.search(text)), None)
    if known in ("red cross", "un", "usgs", "police"):
        return known
    if acronyms and not shouting and acronyms[0].isalpha():
        return acronyms[0]
    capitals = [word.low for word in words if word.text.istitle()]
    if body := next((i for i, low in enumerate(capitals) if low in _BODIES and i >= 2), None):
        return "".join(low[0] for low in capitals[: body + 1]) if body > 2 or not known else known
    lows = [word.low.lstrip("@") for word in words if word.low not in _NO_SPEAKER]
    if known or not lows:
        return known
    if agency := next((low for low in lows if low in _AGENCIES - {"who"}), None):
        return agency
    if any(low in _SPEAKERS for low in lows):
        return " ".join(lows[-4:])
    named = sure and words[-1].text.istitle() and words[-1].tag == "NNP"
    return words[-1].low if named and words[-1].low not in _NO_SPEAKER else None
