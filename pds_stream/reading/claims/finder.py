"""Every claim in a parsed report."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from pds_stream.reading.claims.sentences import Sentence, Splitter, sentence_spans, without_noise
from pds_stream.records.claims import Bound, Claim
from pds_stream.settings.claims import ClaimSettings

if TYPE_CHECKING:
    from spacy.tokens import Doc

_CUES = {
    "dead": r"dead|died?|deaths?|kill\w*|fatalities|toll",
    "injured": r"injur\w+|hurt|wounded",
    "missing": r"missing",
    "displaced": r"displac\w+|evacuated|evacuees|homeless",
    "affected": r"affect\w+",
    "houses_damaged": r"damag\w+",
    "houses_destroyed": r"destroy\w*",
}
_CONDITIONS = {
    ("damage", "severe"): r"devastat|flattened|(severe|heav|bad)\w* damage|destroyed",
    ("damage", "moderate"): r"moderate\w* damage",
    ("damage", "light"): r"(light|minor|little|slight)\w* damage|spared",
    ("power", "off"): r"(no|without) (power|electricity)|blackout|power \w* ?(out|down|cut)",
    ("power", "on"): r"(power|electricity) [\w ]{0,20}restored",
    ("water", "off"): r"(no|without) (\w+ )?water",
    ("water", "on"): r"water [\w ]{0,20}restored",
    ("recovery", "under_way"): r"rebuilding|reconstruction|back to normal",
    **{
        (m, "closed"): rf"\b{m}s? .{{0,30}}(closed|blocked|impassable)"
        for m in ("road", "port", "airport")
    },
    **{(m, "open"): rf"\b{m}s? .{{0,30}}\b(re)?open" for m in ("road", "port", "airport")},
    **{("need", n): rf"\bneeds? .{{0,30}}{n}" for n in ("food", "water", "shelter", "medicine")},
}
_BOUNDS: dict[Bound, str] = {
    "at_least": r"(at least|more than|over)$",
    "at_most": r"(up to|as many as)$",
    "about": r"(about|around|some|nearly)$",
}
_NUMBER = re.compile(r"\d{1,3}(,\d{3})*(\.\d+)?|\d+")
_OTHER_UNIT = re.compile(r"%|percent|magnitude|km|kph|mph|-|days?|hours?|nov\w*|oct\w*")
_ORIGIN = re.compile(r"according to (?:the )?([\w ]+)|(?:^|, )(?:the )?([a-z ]+) (?:said|says?)\b")


def find_claims(
    doc: "Doc", mentions: Sequence[tuple[int, int]], time: datetime | None, settings: ClaimSettings
) -> list[Claim]:
    """The claims of `doc` in reading order; `mentions` are the character spans of its places."""
    text = without_noise(doc.text)
    splitter = Splitter(text, mentions)
    claims = []
    for start, end in sentence_spans(text):
        sentence = splitter.sentence(start, end)
        low = sentence.text.lower()
        origin = _ORIGIN.search(low)
        shared: dict[str, Any] = {
            "words": doc.text[start:end],
            "start": start,
            "end": end,
            "origin": origin and (origin[1] or origin[2]),
            "status": "estimated" if re.search("fear|estimat", low) else "reported",
        }
        claims += _counts(sentence, shared) or [
            Claim(measure=measure, level=level, mention=_place(sentence, 0), **shared)
            for (measure, level), cue in _CONDITIONS.items()
            if re.search(cue, low)
        ]
    return claims


def _counts(sentence: Sentence, shared: dict[str, Any]) -> list[Claim]:
    claims = []
    for i, word in enumerate(sentence.words):
        if not _NUMBER.fullmatch(word.low) or _OTHER_UNIT.fullmatch(sentence[i + 1].low):
            continue
        measure = next(_measures(sentence, i), None)
        value = float(word.low.replace(",", "")) * (1e6 if sentence[i + 1].low == "million" else 1)
        after, before = sentence.phrase(i + 1, i + 4), sentence.phrase(i - 3, i)
        houses = bool(re.search("houses|homes", after))
        if measure and value.is_integer() and houses == measure.startswith("houses"):
            claims.append(
                Claim(
                    measure=measure,
                    value=value,
                    unit="houses" if houses else "families" if "families" in after else "people",
                    bound=next(
                        (b for b, cue in _BOUNDS.items() if re.search(cue, before)), "exact"
                    ),
                    mention=_place(sentence, i),
                    **shared,
                )
            )
    return claims


def _measures(sentence: Sentence, index: int) -> Iterator[str]:
    for step in (1, 2, -1, 3, -2, -3, 4, 5, -4, -5, -6, -7):
        yield from (m for m, cue in _CUES.items() if re.fullmatch(cue, sentence[index + step].low))


def _place(sentence: Sentence, index: int) -> int | None:
    nearest_first = (*sentence.words[index:], *reversed(sentence.words[:index]))
    return next((word.mention for word in nearest_first if word.mention is not None), None)
