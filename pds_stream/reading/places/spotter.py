"""Finds the words that name places. Which place each one means is left to the team's context."""

import re
from collections.abc import Container, Iterator
from enum import IntEnum
from typing import NamedTuple

from msgspec import Struct

from pds_stream.reading.places import wording
from pds_stream.reading.places.adjectives import country_of
from pds_stream.reading.places.atlas import LARGE, MAJOR, SMALL, STATE_CODE
from pds_stream.reading.places.gazetteer import Gazetteer
from pds_stream.reading.places.names import name_key

_TOKEN = re.compile(
    r"(?P<skip>https?://\S+|www\.\S+|@\w+|(?<=\w['’])[sS]\b)|(?:[A-Z]\.){1,3}[A-Z]\b\.?|&(?!amp;)"
    r"|[^\W_](?:[^\W_]|[\u0300-\u036f]|['’](?![sS]\b)(?=\w))*"
)
_INSIDE_A_NAME = re.compile(r"[ \u00a0]{1,2}|-|\r?\n")
_SHORT_FORM = re.compile(r"(?:St|Sta|Sto|Ft|Mt|Brgy|Gen)", re.IGNORECASE)
_LONGEST_NAME = 7
_RENOWNED = 7.5
_NOTABLE = 4.6
_WHOLES = wording.DIRECTIONS | wording.PARTS
_NEVER = wording.FUNCTION_WORDS | wording.CALENDAR | wording.SELDOM_PLACES | set(wording.KIND_WORDS)


class Doubt(IntEnum):
    """What the context must already hold before the words count as a place."""

    NONE = 0
    COUNTRY = 1
    REGION = 2
    PLACE = 3


class Spot(Struct, array_like=True):
    """`key` is the name to look up, `stated` what the text says that it is, and `country` where."""

    start: int
    end: int
    key: str
    doubt: Doubt = Doubt.NONE
    stated: wording.Stated | None = None
    located: bool = False
    dateline: bool = False
    country: str | None = None


class Lexicon(NamedTuple):
    """Dictionary words. `nouns` holds well-known proper names too; `others` does not."""

    nouns: Container[str] = frozenset()
    others: Container[str] = frozenset()


class _Token(NamedTuple):
    text: str
    key: str
    start: int
    end: int
    gap: str
    joined: bool

    @property
    def capital(self) -> bool:
        return self.text[:1].isupper()


_EDGE = _Token("", "", 0, 0, "\n", False)


def spot_places(text: str, gazetteer: Gazetteer, lexicon: Lexicon) -> list[Spot]:
    """The names in the text, in order and never overlapping."""
    return _Spotter(text, gazetteer, lexicon).spots()


def _tokens(text: str) -> Iterator[_Token]:
    end, last = 0, ""
    for match in _TOKEN.finditer(text):
        if match.lastgroup is None:
            gap, word = text[end : match.start()], match[0]
            joined = bool(
                gap == " "
                or _INSIDE_A_NAME.fullmatch(gap)
                or (gap in {". ", "."} and _SHORT_FORM.fullmatch(last))
            )
            yield _Token(word, name_key(word[:60]), match.start(), match.end(), gap, joined)
            end, last = match.end(), word


class _Spotter:
    def __init__(self, text: str, gazetteer: Gazetteer, lexicon: Lexicon) -> None:
        self._text = text
        self._gazetteer = gazetteer
        self._lexicon = lexicon
        # The padding stands for the text's ends, from either side.
        self._tokens = [*_tokens(text), _EDGE, _EDGE, _EDGE]
        self._found: list[Spot] = []
        self._free = 0

    def spots(self) -> list[Spot]:
        at = 0
        while at < len(self._tokens) - 3:
            matches = list(self._matches(at))[::-1]
            if not (matches or self._tokens[at].capital):
                at += 1
            elif matches and matches[0][1] in wording.SELDOM_PLACES and " " in matches[0][1]:
                at = matches[0][0]
            elif found := self._known(at, matches) or self._adjective(at) or self._unknown(at):
                at = self._free = self._widen(at, *found)
            else:
                at += 1
        return self._found

    def _known(self, first: int, matches: list[tuple[int, str]]) -> tuple[int, str, Doubt] | None:
        token = self._tokens[first]
        # "USA" is not the town of Usa.
        if token.text.isupper() and self._weight(token.text) >= MAJOR:
            matches = [(stop, key) for stop, key in matches if stop > first + 1]
        for stop, key in matches:
            if (doubt := self._doubt(first, stop, key)) is not None:
                return stop, key, doubt
        return self._abbreviation(first) if token.text.isupper() else None

    def _adjective(self, first: int) -> tuple[int, str, Doubt] | None:
        """The "Italian quake" is in Italy, though an Italian tourist may be anywhere."""
        if not self._tokens[first].capital:
            return None
        for stop in (first + 1, first + 2):
            if self._tokens[stop].joined and self._tokens[stop].key.rstrip("s") in wording.HAZARDS:
                key = " ".join(token.key for token in self._tokens[first:stop])
                if country := country_of(key, self._gazetteer):
                    return stop, country[0], Doubt.NONE
        return None

    def _is_nationality(self, stop: int, key: str) -> bool:
        """As in "a Canadian oil town", though there is a Canadian County."""
        after = self._tokens[stop]
        describes = self._tokens[stop - 1].capital and after.joined and after.text.islower()
        return describes and country_of(key, self._gazetteer) is not None

    def _stated_country(self, first: int) -> str | None:
        """As in "the Indian city of Kochi" and "the Libyan port city of Derna"."""
        if self._before(first) != "of" or self._before(first - 1) not in wording.KIND_WORDS:
            return None
        adjectives = (
            token for token in self._tokens[max(first - 4, 0) : first - 2] if token.capital
        )
        countries = (country_of(token.key, self._gazetteer) for token in adjectives)
        return next((country[1] for country in countries if country), None)

    def _matches(self, first: int) -> Iterator[tuple[int, str]]:
        key = self._tokens[first].key
        for stop in range(first + 1, first + _LONGEST_NAME + 1):
            if self._gazetteer.named(key) or (" " in key and key in wording.SELDOM_PLACES):
                yield stop, key
            elif key.endswith("s") and self._is_bare_possessive(first, stop, key):
                yield stop, key[:-1]
            following = self._tokens[stop]
            possessive = following.gap[1:] == "s "
            key += "s" if possessive else ""
            if not (following.joined or possessive) or not self._gazetteer.opens_a_name(key):
                return
            key += f" {following.key}"

    def _is_bare_possessive(self, first: int, stop: int, key: str) -> bool:
        """Typed with no apostrophe, as in "Nepals capital"."""
        if not self._tokens[first].capital or self._common(key, inflected=False):
            return False
        is_plural = self._tokens[stop - 1].text[:-1] in wording.KIND_WORDS  # "Southern districts"
        return not is_plural and self._weight(key[:-1]) >= MAJOR

    def _abbreviation(self, at: int) -> tuple[int, str, Doubt] | None:
        token = self._tokens[at]
        code = token.text.replace(".", "")
        if not self._gazetteer.named(code):
            return None
        shouted = all(self._tokens[at + step].text.isupper() for step in (-1, 1))
        if self._weight(code) > STATE_CODE:
            money = self._tokens[at + 1].gap.strip() == "$"
            return None if money or (shouted and token.text == "US") else (at + 1, code, Doubt.NONE)
        if code in wording.UNSAFE_CODES and self._follows_a_place(at):
            return at + 1, code, Doubt.REGION
        if shouted or code in wording.UNSAFE_CODES:
            return None
        state = self._weight(code) == STATE_CODE
        clear = state and (code != token.text or self._is_located(at, at + 1))
        return at + 1, code, Doubt.NONE if clear else Doubt.COUNTRY

    def _doubt(self, first: int, stop: int, key: str) -> Doubt | None:
        """How far the spelling and the words around it fall short of proving a place."""
        token, weight = self._tokens[first], self._weight(key)
        if key in _NEVER or self._names_a_storm(first, weight) or self._follows_a_title(first):
            return None
        if self._is_inside_a_tag(first) or (weight < LARGE and self._is_nationality(stop, key)):
            return None
        last = self._tokens[stop - 1]
        # Official names hold their kind: "the province of Leyte", "Ruhango district".
        if not token.capital and token.key in wording.KIND_WORDS and last.capital:
            return None
        if token.capital and last.text in wording.KIND_WORDS and not self._common(token.key):
            return Doubt.NONE
        if not (token.capital and last.capital):
            return self._doubt_in_lower_case(first, stop, key, weight)
        if weight < MAJOR and self._runs_into_a_longer_name(stop):
            return None
        surname = token.gap == " " and self._could_be_a_name(first - 1)
        famous = self._is_famous(key, weight, everyday_too=not surname and weight >= _RENOWNED)
        if famous or self._is_said_to_be_a_place(first, stop):
            return Doubt.NONE
        if self._is_part_of_another_name(first, stop):
            return None
        if key in wording.STORM_NAMES and not (weight >= LARGE and self._is_located(first, stop)):
            return Doubt.REGION if self._is_located(first, stop) else Doubt.PLACE
        common = all(self._common(word) and word not in wording.SAINTS for word in key.split())
        moving = self._before(first) in wording.MOVING and (weight >= SMALL or not common)
        led = moving or (" " in key and self._is_led_to(first))
        located = led or self._is_located(first, stop)
        if not common or (weight >= LARGE and key not in self._lexicon.others):
            if located or weight >= LARGE or " " in key:
                return Doubt.NONE
            return Doubt.COUNTRY if len(key) > 3 else Doubt.REGION
        return self._doubt_in_common_words(first, stop, key, located)

    def _doubt_in_common_words(
        self, first: int, stop: int, key: str, located: bool
    ) -> Doubt | None:
        """For names such as Loon, Paradise and High Point."""
        after, weight = self._tokens[stop], self._weight(key)
        runs_on = after.joined and self._could_be_a_name(stop) and self._weight(after.key) < LARGE
        if runs_on and weight < _NOTABLE and " " not in key:
            return None
        if key in self._lexicon.others and self._before(first) not in wording.LOCATING:
            return Doubt.REGION if located else Doubt.PLACE
        notable = weight >= _NOTABLE and key not in self._lexicon.others
        if not self._capital_says_nothing(first, stop):
            return Doubt.NONE if located or notable else Doubt.REGION
        if notable:
            return Doubt.NONE if located else Doubt.COUNTRY
        has_news = after.key in wording.REPORTING or (after.key.isdigit() and after.gap != " ")
        if has_news and weight >= SMALL:
            return Doubt.COUNTRY
        return Doubt.REGION if located or " " in key else Doubt.PLACE

    def _is_inside_a_tag(self, at: int) -> bool:
        """As in "#Tom&Olivia"."""
        joint, tag = self._tokens[at - 1], self._tokens[at - 2]
        return joint.text == "&" and not (joint.gap or self._tokens[at].gap) and "#" in tag.gap

    def _runs_into_a_longer_name(self, stop: int) -> bool:
        """A "Pescara del Tronto" is not Pescara."""
        link = self._tokens[stop]
        return (
            link.gap == " " and link.text in wording.NAME_LINKS and self._could_be_a_name(stop + 1)
        )

    def _is_famous(self, key: str, weight: float, everyday_too: bool = False) -> bool:
        needed = _RENOWNED if key in self._lexicon.others else MAJOR
        return weight >= needed and (everyday_too or key not in wording.EVERYDAY)

    def _names_a_storm(self, first: int, weight: float) -> bool:
        """In "after the storm Tacloban was cut off", it does not."""
        if self._before(first) not in wording.STORM_WORDS or weight >= MAJOR:
            return False
        return self._tokens[first - 2].key not in {"the", "a", "this"}

    def _doubt_in_lower_case(self, first: int, stop: int, key: str, weight: float) -> Doubt | None:
        words = key.split()
        if words[0] in wording.FUNCTION_WORDS or words[-1] in wording.FUNCTION_WORDS:
            return None
        alone = first == 0 and self._tokens[stop] is _EDGE
        marked = alone or self._tokens[first].gap.endswith("#") or self._is_located(first, stop)
        if self._is_famous(key, weight) and (marked or weight >= _RENOWNED):
            return Doubt.NONE
        if key in self._lexicon.others or len(key) < 4:
            return None
        if self._is_famous(key, weight):
            return Doubt.COUNTRY
        if all(self._common(word) for word in words):
            return Doubt.REGION if marked else None
        if marked:
            return Doubt.NONE if weight >= LARGE else Doubt.COUNTRY
        return Doubt.REGION

    def _unknown(self, first: int) -> tuple[int, str, Doubt] | None:
        """A name that the gazetteer lacks, where the sentence treats it as a place."""
        tokens = self._tokens
        if not self._could_be_a_name(first) or tokens[first].key in wording.KIND_WORDS:
            return None
        stop = first + 1
        while (
            stop - first < 4 and tokens[stop].joined and tokens[stop].key not in wording.KIND_WORDS
        ):
            if self._could_be_a_name(stop):
                stop += 1
            elif tokens[stop].text in wording.NAME_LINKS and self._could_be_a_name(stop + 1):
                stop += 2
            else:
                break
        key = " ".join(token.key for token in tokens[first:stop])
        if {key, f"{key} {tokens[stop].key}"} & _NEVER or set(key.split()) & wording.STORM_WORDS:
            return None
        is_storm = not wording.STORM_NAMES.isdisjoint((key, key.removesuffix("s")))
        if is_storm or self._text.startswith(("…", "..."), tokens[stop - 1].end):
            return None
        strange = not any(self._common(word) for word in (tokens[first].key, tokens[stop - 1].key))
        if strange and self._is_nationality(stop, key):
            return None
        if self._is_said_to_be_a_place(first, stop):
            last = stop + (tokens[stop].joined and tokens[stop].key in wording.KIND_WORDS)
            titled = tokens[last - 1].capital and not self._capital_says_nothing(first, last)
            return (stop, key, Doubt.NONE) if strange or titled else None
        if tokens[first].key in wording.FEATURE_OPENINGS and stop > first + 1:
            is_name = self._is_led_to(first) and tokens[stop - 1].key not in wording.HAZARDS
            is_name = is_name and not self._capital_says_nothing(first, stop)
            return (stop, key, Doubt.NONE) if is_name else None
        # "In Leyte, Romualdez said" is no list of places.
        new_clause = tokens[stop].joined and tokens[stop].key not in wording.FUNCTION_WORDS
        if not strange or (new_clause and self._follows_a_place(first)):
            return None
        in_prose = not self._capital_says_nothing(first, stop) and tokens[first].gap == " "
        is_whole = tokens[stop - 1].end < len(self._text)  # A tweet may be cut inside a word.
        led = in_prose and is_whole and self._is_led_to(first)
        return (stop, key, Doubt.NONE) if led or self._is_located(first, stop) else None

    def _is_led_to(self, at: int) -> bool:
        return self._before(at) in wording.LOCATING or self._before(at) in wording.OFTEN_LOCATING

    def _widen(self, first: int, stop: int, key: str, doubt: Doubt) -> int:
        """Takes in "Mount", "County" and the like, and records the spot."""
        tokens, located = self._tokens, self._is_located(first, stop)
        stated = wording.KIND_WORDS.get(self._kind_word(first, stop))
        after, before = tokens[stop], tokens[first - 1]
        if self._text.startswith(wording.RESERVES, tokens[stop - 1].end):
            stop, stated = stop + 2, "feature"
        elif after.joined and after.capital and after.key in wording.KIND_WORDS:
            stop += 1
        elif stated == "feature":
            stated = None
        country = self._stated_country(first)
        opened = before.capital and before.key in wording.FEATURE_OPENINGS
        if opened and first > self._free and tokens[first].joined:
            first, stated = first - 1, "feature"
        span = tokens[first].start, tokens[stop - 1].end
        self._found.append(Spot(*span, key, doubt, stated, located, country=country))
        return stop

    def _kind_word(self, first: int, stop: int) -> str:
        """The "town" of "Palo town", "the town of Palo" or "Barangay Palo"."""
        after, before = self._tokens[stop], self._before(first)
        if after.joined and after.key in wording.KIND_WORDS:
            return after.key
        if before == "of" and self._tokens[first - 2].key in wording.KIND_WORDS:
            return self._tokens[first - 2].key
        return before if before in wording.QUARTER_WORDS else ""

    def _is_said_to_be_a_place(self, first: int, stop: int) -> bool:
        if self._text.startswith(wording.RESERVES, self._tokens[stop - 1].end):
            return True
        word = self._kind_word(first, stop)
        if word == self._tokens[stop].key and word:
            capital = self._tokens[stop].capital
            if word in {"state", "department"} or self._common(self._tokens[first].key):
                marked = capital or (word == "province" and self._before(first) in {"in", "the"})
                return marked and word in wording.TELLING_KINDS
            return capital or word not in wording.FEATURE_WORDS
        return bool(word) and word not in {"state", "department"}

    def _is_located(self, first: int, stop: int) -> bool:
        """Whether it follows "in", or stands next to another place: "Palo, Leyte and Samar"."""
        before, after = self._before(first), self._tokens[stop]
        if before in wording.DIRECTIONS or before in wording.SITUATED:
            return True
        if before == "of" and self._tokens[first - 2].key in _WHOLES:
            return True
        if before == "the" and after.joined and after.text in wording.PARTS:
            return True
        if before in wording.LOCATING or self._follows_a_place(first):
            return True
        if after.gap.strip(" #") != "," or not after.capital:
            return False
        return any(
            self._weight(key) >= LARGE for _, key in self._matches(stop) if key not in _NEVER
        )

    def _follows_a_place(self, at: int) -> bool:
        if not self._found or self._found[-1].doubt > Doubt.COUNTRY:
            return False
        token = self._tokens[at]
        if at == self._free:
            return token.gap.strip(" #") == ","
        return at == self._free + 1 and self._tokens[at - 1].key in {"and", "or"}

    def _follows_a_title(self, at: int) -> bool:
        before = self._tokens[at - 1]
        titled = before.capital and before.key in wording.PERSON_TITLES
        return titled and self._tokens[at].gap in {" ", ". "}

    def _is_part_of_another_name(self, first: int, stop: int) -> bool:
        after = self._tokens[stop]
        if self._before(first) == "by":
            return True
        if after.key in {"said", "says", "told"} and after.joined:
            return not self._is_located(first, stop) and self._before(first) not in wording.LEADING
        neighbours = [
            (first - 1, self._tokens[first].gap == " " and first > self._free),
            (stop, after.gap == " "),
        ]
        return any(
            touching
            and self._could_be_a_name(at)
            and not self._common(self._tokens[at].key)
            and self._weight(self._tokens[at].key) < LARGE
            for at, touching in neighbours
        )

    def _capital_says_nothing(self, first: int, stop: int) -> bool:
        """At the start of a sentence or in a headline, every word has one."""
        token, before, after = self._tokens[first], self._tokens[first - 1], self._tokens[stop]
        if first == 0:
            return after is not _EDGE
        if token.text.isupper() or any(mark in token.gap for mark in '.!?:\n"“|#'):
            return True
        return (token.joined and before.capital and first > 1) or (after.joined and after.capital)

    def _could_be_a_name(self, at: int) -> bool:
        token = self._tokens[at]
        if not (token.capital and token.text.isalpha()):
            return False
        if not token.text.removeprefix("Mc")[1:].islower():
            return False
        return len(token.key) > 2 and not (
            token.key in wording.FUNCTION_WORDS
            or token.key in wording.CALENDAR
            or token.key in wording.DIRECTIONS
        )

    def _before(self, at: int) -> str:
        token = self._tokens[at]
        return self._tokens[at - 1].key if token.joined or token.gap == " #" else ""

    def _weight(self, key: str) -> float:
        return max(self._gazetteer.named(key).values(), default=0.0)

    def _common(self, word: str, inflected: bool = True) -> bool:
        nouns, others = self._lexicon
        if word in nouns or word in others or word in wording.FUNCTION_WORDS:
            return True
        if not inflected:
            return False
        if word.endswith("s") and any(
            word[:-cut] in nouns or word[:-cut] in others for cut in (1, 2)
        ):
            return True
        stem = word.removesuffix("ing").removesuffix("ed")
        return stem != word and len(stem) > 2 and (stem in others or f"{stem}e" in others)
