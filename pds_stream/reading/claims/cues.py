"""The words that tie a number to a measure, and a matcher for lists of phrases."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Flag, auto
from itertools import product

from pds_stream.reading.claims.sentences import Sentence, folded_words
from pds_stream.settings.claims import ClaimSettings


@dataclass(frozen=True, slots=True)
class Match[T]:
    first: int
    stop: int
    meaning: T


class Phrases[T]:
    """Finds the longest listed phrase at each position. Any match holds one of `keywords`."""

    def __init__(self) -> None:
        self._meanings: dict[tuple[str, ...], T] = {}
        self._longest: dict[str, int] = {}
        self.keywords: set[str] = set()

    def add(self, phrase: str, meaning: T) -> None:
        words = folded_words(phrase)
        self._meanings[words] = meaning
        self._longest[words[0]] = max(len(words), self._longest.get(words[0], 0))
        self.keywords.add(max(words, key=len))

    def add_all(self, listed: str, meaning: T) -> None:
        """Phrases between commas, in which "a/b" stands for either word."""
        for phrase in listed.split(","):
            for words in product(*(word.split("/") for word in phrase.split())):
                self.add(" ".join(words), meaning)

    def find(self, sentence: Sentence) -> Iterator[Match[T]]:
        lows = tuple(word.low for word in sentence.words)
        taken = 0
        for first, low in enumerate(lows):
            if first >= taken and low in self._longest:
                for stop in range(min(first + self._longest[low], len(lows)), first, -1):
                    if lows[first:stop] in self._meanings:
                        yield Match(first, stop, self._meanings[lows[first:stop]])
                        taken = stop
                        break


class Use(Flag):
    """Where a cue may stand."""

    LEADS = auto()  # killing 12
    FOLLOWS = auto()  # 12 died
    NOUN = auto()  # 12 deaths
    TOTAL = auto()  # the toll rose to 12


@dataclass(frozen=True, slots=True)
class Cue:
    """A built-in cue is for people, or for `houses`. A user's own measure may count anything."""

    measure: str
    use: Use
    combined: bool = False

    @property
    def houses(self) -> bool:
        return self.measure in ("houses_damaged", "houses_destroyed")


_VERB = Use.LEADS | Use.FOLLOWS
_NOUN = Use.NOUN | Use.TOTAL
_THEIR = "their/his/her"
_CUES: dict[str, dict[Use, str]] = {
    "dead": {
        _VERB: "killed, drowned, electrocuted",
        Use.LEADS: "kill, kills, killing, drowning, death/deaths/bodies/lives/killing/remains of",
        Use.FOLLOWS: "dead, died, die, dies, perished, perish, drown, deceased, succumbed, slain, "
        f"lost/lose/loses {_THEIR} life/lives, "
        f"crushed/burned/burnt/trampled/froze/frozen to death, "
        "buried alive, lost life/lives",
        _NOUN: "death, deaths, fatality, fatalities, bodies, dead bodies/body, corpses, cadavers, "
        "drownings, drowning death/deaths, loss of life/lives",
        Use.NOUN: "lives, life",
        Use.TOTAL: "toll, tolls, deathtoll, death toll/tolls/count/tally/total/figure/figures, "
        "body/fatality count",
    },
    "casualties": {_NOUN: "casualty, casualties", Use.TOTAL: "casualty count/toll/figure/figures"},
    "injured": {
        _VERB: "injured, wounded, hurt",
        Use.LEADS: "injure, injures, injuring, wounding, wounds, hurting, hurts, injuries to",
        Use.FOLLOWS: "to/in hospital with injuries, hospitalised/hospitalized with injuries, "
        "with injuries",
        _NOUN: "injury, injuries",
        Use.TOTAL: "injury toll/count",
    },
    "missing": {
        Use.FOLLOWS: "missing, unaccounted, unaccounted for, disappeared, on missing list, "
        "on the missing list"
    },
    "displaced": {
        _VERB: "displaced, evacuated, uprooted, relocated, evacuate, evacd",
        Use.LEADS: "displace, displaces, displacing, evacuates, evacuating, uprooting, "
        "evacuation/evacuations/displacement of",
        Use.FOLLOWS: "homeless, sheltered, hosted in, fled, flee, flees, fleeing, "
        "without shelter/homes, "
        f"lost/lose {_THEIR} home/homes/houses, from/leave/left/abandon/abandoned their homes, "
        "out of their homes, from homes, in/into/to/inside/at shelters, "
        "in/into/to/inside/at evacuation/relief/displacement centres/centers/camps/sites/shelters, "
        "in/into/to emergency/temporary shelters, sought/took/taken/taking/seeking shelter/refuge, "
        "used/utilized shelters, used/utilized/in public/emergency shelters, in emergency housing",
        _NOUN: "evacuees, idps",
    },
    "affected": {
        _VERB: "affected, effected, impacted",
        Use.FOLLOWS: "hit",
        Use.LEADS: "affect, affects, affecting, impacting, affected/affecting the lives of",
    },
    "houses_damaged": {
        _VERB: "damaged, flooded, inundated, submerged, ruined, unroofed, deroofed, "
        "swamped, partially/partly destroyed/collapsed",
        Use.LEADS: "damages, damaging, flooding, inundating, submerging, damage/damages to, "
        "damaged/damaging the roofs of, roofs off",
        Use.FOLLOWS: "partially/partly and, damage, underwater, under water, lost their roofs, "
        "uninhabitable",
    },
    "houses_destroyed": {
        _VERB: "destroyed, flattened, levelled, leveled, razed, demolished, collapsed, wrecked, "
        "burned, burnt, gutted, toppled, washed/swept/blown/blew away, wiped/washed out, "
        "burned/burnt/knocked/torn down, totally/completely/fully damaged",
        Use.LEADS: "destroy, destroys, destroying, flattens, flattening, levelling, leveling, "
        "razes, razing, demolishing, burns, burning, guts, washing/sweeping/washes/sweeps away, "
        "wiping/wipes out, destruction/loss/collapse of",
        Use.FOLLOWS: "totally/fully and, lost, collapse, condemned, swept off, beyond repair, "
        "damaged beyond repair, reduced to rubble/ashes",
    },
}
_DAMAGED_OR_DESTROYED = (
    "damaged or/and destroyed, destroyed or/and damaged, damaging or destroying, "
    "destroying or damaging, damaged or completely/totally destroyed, "
    "destroyed or severely/badly/heavily/partially/partly/seriously damaged, "
    "totally/completely/fully or/and partially/partly damaged/destroyed, "
    "partially/partly or/and totally/completely/fully damaged/destroyed"
)
_INTO = ("in", "into", "to", "inside", "at")
_SHELTERS = re.compile(
    r"(?:(?:some|about|over|more than) )?(?:\d[\d,]*|two|three|four|five|six|seven|eight|nine|ten) "
    r"(?:(?:evacuation|relief|displacement) (?:cent(?:re|er)s|camps|sites|shelters)"
    r"|(?:emergency |temporary |public )?shelters)\b"
)


def count_cues(settings: ClaimSettings) -> Phrases[Cue]:
    phrases: Phrases[Cue] = Phrases()
    for measure, uses in _CUES.items():
        for use, listed in uses.items():
            phrases.add_all(listed, Cue(measure, use))
    either = Cue("houses_damaged", _VERB, combined=True)
    phrases.add_all(_DAMAGED_OR_DESTROYED, either)
    phrases.add("damaged/destroyed", either)
    phrases.add("destroyed/damaged", either)
    for pair in ("dead/killed or missing", "missing or dead", "killed/dead or injured/wounded"):
        phrases.add_all(pair, Cue("casualties", _VERB, combined=True))
    for measure, own in settings.counts.items():
        for phrase in own:
            phrases.add(phrase, Cue(measure, _VERB | _NOUN))
    return phrases


def find_cues(sentence: Sentence, phrases: Phrases[Cue]) -> list[Match[Cue]]:
    """The listed phrases, and the one with a number inside it: "in 46 evacuation centres"."""
    cues = [*phrases.find(sentence)]
    for first, word in enumerate(sentence.words):
        if word.low in _INTO and (match := _SHELTERS.match(sentence.phrase(first + 1, first + 7))):
            stop = first + 1 + len(match[0].split())
            cues.append(Match(first, stop, Cue("displaced", Use.FOLLOWS)))
    return sorted(cues, key=lambda cue: cue.first)


def is_built_in(measure: str) -> bool:
    return measure in _CUES
