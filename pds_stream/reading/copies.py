"""Retweets and syndicated text: reports that repeat another and add no fact."""

import re
from array import array
from collections.abc import Sequence
from itertools import pairwise
from zlib import crc32

from msgspec import Struct

from pds_stream.reading.places import wording
from pds_stream.reading.places.spotter import Spot
from pds_stream.records.claims import Claim

_CREDITS = re.compile(r"https?:\S*|\bhtt?p?s?(?=…)|\b(?:RT|MT|via)\b:?|@\w+|&amp;")
_CUT_SHORT = re.compile(r"\S*(?:…|\.\.\.)\W*$")
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_FACT_WORDS = wording.words(
    """no not never none without t one two three four five six seven eight nine ten eleven twelve
    thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty
    seventy eighty ninety dozen dozens hundred hundreds thousand thousands million millions billion
    k m"""
)
_FEWEST_WORDS = 6
_OPENING = 8
_SKETCH = 48
_ANCHORS = 3
_MOST_FACTS = 32
_ALIKE = 0.8


class Fingerprint(Struct, frozen=True, array_like=True):
    """Checksums of the `whole` text, its `opening` words and its `claims`, and two packed lists.

    `facts` has its numbers, negations and places, in order. `sketch` has the lowest checksums of
    its words (of its pairs of words, if it is long), so it estimates the overlap of two texts.
    """

    whole: int
    opening: int
    claims: int
    facts: bytes
    sketch: bytes
    cut_short: bool


class Original(Struct, frozen=True, array_like=True):
    id: str
    incident: str | None
    fingerprint: Fingerprint


def fingerprint(
    text: str, title: str, spots: Sequence[Spot], claims: Sequence[Claim]
) -> Fingerprint | None:
    """None for a text so short that two people may well both write it."""
    start = max((spot.end for spot in spots[:4] if spot.dateline), default=0)
    body = _CREDITS.sub(" ", text[start:]).rstrip()
    tail, cut_short = _CUT_SHORT.subn("", body[-80:])
    words = _WORD.findall(f"{body[:-80]}{tail}".casefold())
    if len(words) < _FEWEST_WORDS:
        return None
    places = {word for spot in spots for word in text[spot.start : spot.end].casefold().split()}
    facts = [word for word in words if word[0].isdigit() or word in _FACT_WORDS or word in places]
    if len(facts) > _MOST_FACTS:
        facts[_MOST_FACTS:] = [" ".join(facts[_MOST_FACTS:])]
    # A short text leans on its title to say what it is about.
    subject = title.casefold() if len(words) < _SKETCH and not spots else ""
    pieces = set(words) if len(set(words)) < _SKETCH else set(map(" ".join, pairwise(words)))
    stated = [(claim.measure, claim.value, claim.level, claim.status) for claim in claims]
    return Fingerprint(
        whole=_checksum(" ".join(words)) << 31 ^ _checksum(" ".join([subject, *words[::-1]])),
        opening=_checksum(" ".join([subject, *words[:_OPENING]])),
        claims=_checksum(f"{subject}{stated}"),
        facts=array("I", map(_checksum, facts)).tobytes(),
        sketch=array("I", sorted(map(_checksum, pieces))[:_SKETCH]).tobytes(),
        cut_short=bool(cut_short),
    )


class Copies:
    """The latest `window` originals, each found by a few keys, so the cost of a look is flat."""

    def __init__(self, window: int, originals: Sequence[Original] = ()) -> None:
        self._window = window
        self._originals: dict[int, Original] = {}
        self._by_key: dict[int, Original] = {}
        self._added = 0
        for original in originals:
            self.add(original)

    def snapshot(self) -> list[Original]:
        return list(self._originals.values())

    def original_of(self, report: Original) -> str | None:
        for key in _keys(report.fingerprint):
            earlier = self._by_key.get(key)
            if earlier is None or earlier.id == report.id:
                continue
            same_incident = len({earlier.incident, report.incident} - {None}) < 2
            if same_incident and _repeats(report.fingerprint, earlier.fingerprint):
                return earlier.id
        return None

    def add(self, original: Original) -> None:
        self._originals[self._added] = original
        self._by_key.update(dict.fromkeys(_keys(original.fingerprint), original))
        if oldest := self._originals.pop(self._added - self._window, None):
            for key in _keys(oldest.fingerprint):
                if self._by_key.get(key) is oldest:
                    del self._by_key[key]
        self._added += 1


def _keys(mark: Fingerprint) -> list[int]:
    facts = crc32(mark.facts) << 32
    return [mark.whole, mark.opening, *(facts | low for low in array("I", mark.sketch)[:_ANCHORS])]


def _repeats(new: Fingerprint, old: Fingerprint) -> bool:
    if new.whole == old.whole:
        return True
    ours, theirs = set(array("I", new.sketch)), set(array("I", old.sketch))
    short = max(len(ours), len(theirs)) < _SKETCH
    if new.cut_short and short and ours <= theirs and old.facts.startswith(new.facts):
        return True
    if (new.facts, new.claims) != (old.facts, old.claims):
        return False
    # In a short text, one word put in place of another can reverse the news.
    if short and not (ours <= theirs or theirs <= ours):
        return False
    sample = sorted(ours | theirs)[:_SKETCH]
    return sum(low in ours and low in theirs for low in sample) >= _ALIKE * len(sample)


def _checksum(text: str) -> int:
    return crc32(text.encode())
