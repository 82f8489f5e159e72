"""Every claim in a parsed report."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from pds_stream.reading.claims import stance
from pds_stream.reading.claims.condition_cues import Term, condition_cues
from pds_stream.reading.claims.conditions import Condition, find_conditions
from pds_stream.reading.claims.counts import find_counts
from pds_stream.reading.claims.cues import Cue, Phrases, count_cues
from pds_stream.reading.claims.figures import Count
from pds_stream.reading.claims.nouns import PEOPLE
from pds_stream.reading.claims.origins import SAME_SPEAKER, find_attributions, origin_at
from pds_stream.reading.claims.scope import Subject
from pds_stream.reading.claims.sentences import Sentence, Text
from pds_stream.reading.claims.siting import (
    Statement,
    Where,
    find_sites,
    locate,
    points_back,
    scene_of,
)
from pds_stream.reading.claims.tables import Heading, read_heading, read_row
from pds_stream.reading.claims.times import as_of
from pds_stream.records.claims import Claim
from pds_stream.settings.claims import ClaimSettings

if TYPE_CHECKING:
    from spacy.tokens import Doc

_LETTERS = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class _Vocabulary:
    counts: Phrases[Cue]
    conditions: Phrases[Term]
    keywords: frozenset[str]


@lru_cache(maxsize=16)
def _vocabulary(encoded: bytes) -> _Vocabulary:
    settings = msgspec.json.decode(encoded, type=ClaimSettings)
    counts, conditions = count_cues(settings), condition_cues(settings)
    return _Vocabulary(counts, conditions, frozenset(counts.keywords | conditions.keywords))


def find_claims(
    doc: "Doc", mentions: Sequence[tuple[int, int]], time: datetime | None, settings: ClaimSettings
) -> list[Claim]:
    """The claims of `doc` in reading order; `mentions` are the character spans of its places."""
    return _Finder(Text(doc, mentions), time, _vocabulary(msgspec.json.encode(settings))).claims()


@dataclass
class _Carried:
    """What one sentence leaves for the next, which may say only "another 40 were hurt"."""

    span: tuple[int, int] | None = None
    count: Count | None = None
    claim: Claim | None = None
    origin: str | None = None
    heading: Heading | None = None
    section: Where = ()


class _Finder:
    def __init__(self, text: Text, time: datetime | None, vocabulary: _Vocabulary) -> None:
        self._text = text
        self._time = time
        self._vocabulary = vocabulary
        self._subject = Subject(text.plain, time)
        self._before = _Carried()

    def claims(self) -> list[Claim]:
        found: dict[object, Claim] = {}
        spans = [span for span in self._text.spans() if self._text.plain[slice(*span)].strip()]
        for span, following in zip(spans, [*spans[1:], None], strict=False):
            for claim in self._read(span, following):
                # A headline and its first line often say the same thing.
                found.setdefault(replace(claim, words="", start=0, end=0), claim)
        return list(found.values())

    def _read(self, span: tuple[int, int], following: tuple[int, int] | None) -> list[Claim]:
        before, self._before = self._before, _Carried(span)
        words = _LETTERS.findall(self._text.plain[slice(*span)].lower())
        if not (before.count or before.heading) and self._vocabulary.keywords.isdisjoint(words):
            return []
        sentence = self._text.sentence(*span)
        if not sentence.words:
            return []
        if before.heading and (row := self._row(sentence, before.heading)) is not None:
            self._before.heading = before.heading
            return row
        cues = [*self._vocabulary.counts.find(sentence)]
        counts = find_counts(sentence, cues, before.count) if cues or before.count else []
        counts = [count for count in counts if not stance.is_supposed(sentence, count)]
        if not counts and self._text.plain[slice(*span)].rstrip(" ").endswith("\n"):
            self._before.heading = read_heading(sentence, cues)
        counted = {i for count in counts if not count.total for i in range(count.first, count.stop)}
        terms = [*self._vocabulary.conditions.find(sentence)]
        conditions = find_conditions(sentence, terms, counted) if terms else []
        if not counts and not conditions:
            return []
        return self._described(sentence, counts, conditions, before, following)

    def _row(self, sentence: Sentence, heading: Heading) -> list[Claim] | None:
        row = read_row(sentence, heading)
        sites = find_sites(sentence)
        if row is None or not (sites or sentence.has(("total",), 0, 3)):
            return None if row is None else []
        base = self._quoted(sentence)
        return [
            _placed(
                replace(base, measure=c.measure, value=value, unit=c.unit),
                sites[0].where if sites else (),
            )
            for c, value in row
        ]

    def _quoted(self, sentence: Sentence) -> Claim:
        start, end = sentence[0].start, sentence[len(sentence) - 1].end
        return Claim(measure="", words=self._text.original[start:end], start=start, end=end)

    def _described(
        self,
        sentence: Sentence,
        counts: list[Count],
        conditions: list[Condition],
        before: _Carried,
        following: tuple[int, int] | None,
    ) -> list[Claim]:
        base, attributions = self._quoted(sentence), find_attributions(sentence)
        groups = (
            [
                (
                    Statement(c.first, c.number.lead, c.stop, c.cue.measure, c.borrowed),
                    _counted(base, sentence, c, counts),
                )
                for c in counts
            ],
            [
                (
                    Statement(c.first, c.anchor, c.stop, f"{c.measure} {c.level}"),
                    replace(base, measure=c.measure, level=c.level, status=c.status),
                )
                for c in conditions
            ],
        )
        claims = []
        for group in groups:
            statements = [statement for statement, _ in group]
            for i, ((statement, claim), where) in enumerate(
                zip(group, locate(sentence, statements), strict=True)
            ):
                limits = (
                    min(statements[i - 1].stop, statement.anchor) if i else 0,
                    max(statements[i + 1].first, statement.stop)
                    if i + 1 < len(group)
                    else len(sentence),
                )
                scope = self._subject.scope(sentence, statement.first, statement.stop, limits)
                origin = origin_at(sentence, attributions, statement.anchor)
                claim = replace(
                    claim,
                    origin=before.origin if origin == SAME_SPEAKER else origin,
                    as_of=as_of(sentence, statement.anchor, self._time),
                    incident=scope.incident,
                    comparison=scope.comparison,
                    side_event=scope.side_event
                    if claim.measure in ("dead", "injured", "missing", "casualties")
                    else None,
                )
                if where is None:
                    where = (
                        () if claim.comparison else self._scene(sentence, claim, before, following)
                    )
                if claim.value is None and len(where) > 1:
                    claims += [_placed(claim, (mention,)) for mention in where]
                else:
                    claims.append(_placed(claim, where))
        self._before.count = counts[-1] if counts else None
        self._before.claim = claims[len(counts) - 1]
        self._before.origin = self._before.claim.origin
        return claims

    def _scene(
        self, sentence: Sentence, claim: Claim, before: _Carried, following: tuple[int, int] | None
    ) -> Where:
        """The place for a claim whose sentence names none, if the sentences beside it set one."""
        if before.span and "\n\n" not in self._text.plain[slice(*before.span)]:
            refers = points_back(sentence)
            earlier = before.claim
            if earlier and earlier.mention is not None and not earlier.comparison:
                is_total = bool(re.search(r"\b(?:toll|total)\b", claim.words.lower()))
                rival = claim.measure == earlier.measure and "denied" in (
                    claim.status,
                    earlier.status,
                )
                if refers or rival or not (is_total or claim.measure == earlier.measure):
                    return (earlier.mention,)
            if scene := scene_of(self._text.sentence(*before.span), named_only=refers):
                return scene
        if following and "#" in self._text.plain[slice(*following)].lstrip()[:1]:
            return scene_of(self._text.sentence(*following), named_only=False)
        return ()


def _counted(base: Claim, sentence: Sentence, count: Count, counts: list[Count]) -> Claim:
    number, noun, measure = count.number, count.quantity.noun, count.cue.measure
    if count.unit == "buildings":
        measure = measure.replace("houses", "buildings")
    if measure == "casualties" and not count.cue.combined:
        # "No casualties" means none dead, and so does a figure set beside one for the injured.
        beside = {c.cue.measure for c in counts}
        measure = (
            "dead" if number.value == 0 or beside & {"dead", "injured"} == {"injured"} else measure
        )
    status = stance.status_of(sentence, count, counts)
    is_subgroup = noun and count.quantity.kind == "people" and noun.low not in PEOPLE
    return replace(
        base,
        measure=measure,
        value=float(number.value),
        high=number.high,
        bound=number.bound,
        vague=number.vague,
        unit=count.unit or None,
        status=status,
        official=status == "reported" and stance.is_official(sentence, count, counts),
        increment=stance.is_increment(sentence, count, counts),
        combined=count.cue.combined,
        subgroup=noun.low if noun and is_subgroup and not count.total else None,
    )


def _placed(claim: Claim, where: Where) -> Claim:
    return replace(claim, mention=where[0]) if len(where) == 1 else replace(claim, among=where)
