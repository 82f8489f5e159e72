"""The words that tie a number to a measure, and a matcher for lists of phrases."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Flag, auto
from itertools import product

from pds_stream.reading.claims.sentences import Sentence, any_of, folded_words, wordset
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
        _VERB: "killed, drowned, electrocuted, "
        "fatally injured/wounded/struck/hit/crushed/shot/burned/injuring/wounding/striking",
        Use.LEADS: "kill, kills, killing, drowning, drowns, electrocuting, "
        "death/deaths/body/bodies/life/lives/killing/remains of",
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
        _NOUN: "injury, injuries",
        Use.TOTAL: "injury toll/count",
    },
    "missing": {
        Use.FOLLOWS: "missing, unaccounted, unaccounted for, disappeared, on missing list, "
        "on the missing list, lost at sea, never found, never been found"
    },
    "displaced": {
        _VERB: "displaced, evacuated, uprooted, relocated, evacuate, evacuating, evacd, "
        "sheltered, sheltering",
        Use.LEADS: "displace, displaces, displacing, evacuates, uprooting, relocating, "
        "housed, housing, accommodated, accommodating, "
        "evacuation/evacuations/displacement of",
        Use.FOLLOWS: "homeless, hosted in, fled, flee, flees, fleeing, "
        "without shelter/homes, "
        f"lost/lose {_THEIR} home/homes/houses, "
        "from/leave/left/abandon/abandoned their homes/houses, "
        "out of their homes, from homes, sought/seek/took/taken/taking/seeking shelter/refuge",
        _NOUN: "evacuees, idps",
    },
    "affected": {
        _VERB: "affected, effected, impacted",
        Use.FOLLOWS: "hit",
        Use.LEADS: "affect, affects, affecting, impacting, affected/affecting the lives of",
    },
    "houses_damaged": {
        _VERB: "damaged, flooded, inundated, submerged, ruined, unroofed, deroofed, "
        "swamped, torn/ripped/blown off, partially/partly destroyed/collapsed",
        Use.LEADS: "damages, damaging, flooding, inundating, submerging, unroofing, swamping, "
        "damage/damages to, water/waters/floodwater/floodwaters entered, "
        "damaged/damaging the roofs of, roofs off",
        Use.FOLLOWS: "partially/partly and, damage, underwater, under water, "
        "lost/losing their roofs, lost its roof, "
        "uninhabitable",
    },
    "houses_destroyed": {
        _VERB: "destroyed, flattened, levelled, leveled, razed, demolished, collapsed, wrecked, "
        "burned, burnt, gutted, toppled, obliterated, lost, "
        "washed/swept/blown/blew away, wiped/washed out, "
        "burned/burnt/knocked/torn down, totally/completely/fully damaged",
        Use.LEADS: "destroy, destroys, destroying, flattens, flattening, levelling, leveling, "
        "razes, razing, demolishing, burns, burning, guts, washing/sweeping/washes/sweeps away, "
        "wiping/wipes out, claimed, consumed, destruction/loss/collapse of",
        Use.FOLLOWS: "totally/fully and, collapse, condemned, swept off/into, beyond repair, "
        "a total/complete loss, total losses, "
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
_REFUGE = any_of(
    """shelters, (?:evacuation|relief|displacement|evacuee) (?:cent(?:re|er)s?|camps?|sites),
    (?:emergency|temporary) (?:housing|accommodations?), safer? (?:places|areas|locations|ground),
    higher ground"""
)
# Cues with too many forms to list. Each holds one of the keywords below.
_OPEN_CUES = {
    # "In 46 government-run evacuation centres"
    Cue("displaced", Use.FOLLOWS): re.compile(
        r"\b(?:in|into|to|inside|at|used|utili[sz]ed) "
        rf"(?:(?!(?:to|in|at|of|for|and|open|,) )[\w,]+ ){{0,4}}?{_REFUGE}\b"
    ),
    # "Taken to hospital with minor injuries"
    Cue("injured", Use.FOLLOWS): re.compile(
        r"\b(?:(?:(?:to|in) (?:the |an? )?hospitals?|hospitali[sz]ed|escaped) )?"
        r"(?:with|for) (?:[a-z]+ ){0,3}?injuries\b"
    ),
}
_OPEN_KEYWORDS = wordset(
    "shelters evacuation relief displacement evacuee housing accommodation accommodations safe "
    "safer higher injuries"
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
    phrases.keywords |= _OPEN_KEYWORDS
    for measure, own in settings.counts.items():
        for phrase in own:
            phrases.add(phrase, Cue(measure, _VERB | _NOUN))
    return phrases


def find_cues(sentence: Sentence, phrases: Phrases[Cue]) -> list[Match[Cue]]:
    cues = {cue.first: cue for cue in phrases.find(sentence)}
    if sentence.has(_OPEN_KEYWORDS, 0, len(sentence)):
        words = sentence.phrase(0, len(sentence))
        for meaning, pattern in _OPEN_CUES.items():
            for match in pattern.finditer(words):
                first = words.count(" ", 0, match.start())
                cues.setdefault(first, Match(first, first + len(match[0].split()), meaning))
    return sorted(cues.values(), key=lambda cue: cue.first)


def is_built_in(measure: str) -> bool:
    return measure in _CUES
