"""Every claim in a parsed report."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import zip_longest
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from pds_stream.reading.claims import stance
from pds_stream.reading.claims.condition_cues import Term, condition_cues
from pds_stream.reading.claims.conditions import find_conditions
from pds_stream.reading.claims.counts import find_counts
from pds_stream.reading.claims.cues import Cue, Phrases, count_cues, find_cues
from pds_stream.reading.claims.figures import Count, Topic, topic_of
from pds_stream.reading.claims.found import none_missing
from pds_stream.reading.claims.localities import Locality, locality
from pds_stream.reading.claims.lookalikes import is_setting
from pds_stream.reading.claims.nouns import HEADLINE_WORDS, PEOPLE
from pds_stream.reading.claims.numbers import NUMBER_WORDS
from pds_stream.reading.claims.origins import SAME_SPEAKER, SAYS, find_attributions, origin_at
from pds_stream.reading.claims.roads import NUMBERED_ROAD, with_numbered_roads
from pds_stream.reading.claims.scene import Scene, stricken
from pds_stream.reading.claims.scope import Subject
from pds_stream.reading.claims.sentences import Sentence, Text
from pds_stream.reading.claims.sites import Where, find_sites
from pds_stream.reading.claims.siting import Statement, locate
from pds_stream.reading.claims.stamps import Log
from pds_stream.reading.claims.tables import Heading, read_heading, read_row
from pds_stream.reading.claims.times import as_of
from pds_stream.records.claims import Claim
from pds_stream.settings.claims import ClaimSettings

if TYPE_CHECKING:
    from spacy.tokens import Doc

Span = tuple[int, int]

_LETTERS = re.compile(r"[^\W\d_]+")
_CASUALTIES = ("dead", "injured", "missing", "casualties")


def find_claims(
    doc: Doc, mentions: Sequence[Span], time: datetime | None, settings: ClaimSettings
) -> list[Claim]:
    """The claims of `doc`, sentence by sentence; `mentions` are the spans of its places."""
    vocabulary = _vocabulary(msgspec.json.encode(settings))
    text = Text(doc, mentions, never_places=vocabulary.never_places)
    return [] if stance.is_exercise(text.plain) else _Finder(text, time, vocabulary).claims()


def find_scenes(doc: Doc, mentions: Sequence[Span], settings: ClaimSettings) -> list[int]:
    """The mentions that say where a hazard is, and not where help or news comes from."""
    never_places = _vocabulary(msgspec.json.encode(settings)).never_places
    text = Text(doc, mentions, never_places=never_places)
    return [mention for span in text.spans() for mention in stricken(text.sentence(*span))]


@dataclass(frozen=True)
class _Vocabulary:
    counts: Phrases[Cue]
    conditions: Phrases[Term]
    keywords: frozenset[str]
    never_places: frozenset[str]


@lru_cache(maxsize=16)
def _vocabulary(encoded: bytes) -> _Vocabulary:
    settings = msgspec.json.decode(encoded, type=ClaimSettings)
    counts, conditions = count_cues(settings), condition_cues(settings)
    keywords = frozenset(counts.keywords | conditions.keywords)
    never_places = keywords | NUMBER_WORDS | PEOPLE | SAYS | HEADLINE_WORDS
    return _Vocabulary(counts, conditions, keywords, never_places)


@dataclass
class _Carried:
    """What one sentence leaves for the next, which may say only "she put it at 40"."""

    topic: Topic | None = None
    origin: str | None = None
    heading: Heading | None = None


class _Finder:
    def __init__(self, text: Text, time: datetime | None, vocabulary: _Vocabulary) -> None:
        self._text = text
        self._time = time
        self._vocabulary = vocabulary
        self._subject = Subject(text.plain, time)
        self._scene = Scene(text)
        self._log = Log(text.plain, text.stamps, time)
        self._before, self._left = _Carried(), _Carried()

    def claims(self) -> list[Claim]:
        found: dict[Claim, Claim] = {}
        spans = [span for span in self._text.spans() if self._text.plain[slice(*span)].strip()]
        for span, following in zip_longest(spans, spans[1:]):
            self._before, self._left = self._left, _Carried()
            claims = self._read(span, following)
            self._scene.passed(span, claims)
            for claim in claims:
                # A headline and its first line often say the same thing.
                found.setdefault(replace(claim, words="", start=0, end=0), claim)
        return list(found.values())

    def _read(self, span: Span, following: Span | None) -> list[Claim]:
        before, line = self._before, self._text.plain[slice(*span)]
        has_cue = not self._vocabulary.keywords.isdisjoint(_LETTERS.findall(line.lower()))
        has_road = NUMBERED_ROAD.search(line)
        if not (has_cue or has_road or before.topic or before.heading):
            return []
        sentence = self._text.sentence(*span)
        if not sentence.words:
            return []
        start, end = sentence[0].start, sentence.words[-1].end
        start = self._text.opening(*span) if self._text.is_stamped(*span) else start
        quote = Claim(measure="", words=self._text.original[start:end], start=start, end=end)
        if logged := self._log.time_of(start):
            quote = replace(quote, as_of=logged)
        cues = find_cues(sentence, self._vocabulary.counts)
        row = _row(quote, sentence, before.heading) if before.heading and not cues else None
        if row is not None:
            self._left.heading = before.heading
            return row
        counts = find_counts(sentence, cues, before.topic) if cues or before.topic else []
        counts = [count for count in counts if not stance.is_supposed(sentence, count)]
        self._left.topic = topic_of(counts, cues)
        if not counts and line.rstrip(" ").endswith("\n"):
            self._left.heading = heading = read_heading(sentence, cues)
            if heading and len(cues) > 1 and not any(w.mention is not None for w in sentence.words):
                return []
        terms = [*self._vocabulary.conditions.find(sentence)]
        terms = with_numbered_roads(sentence, terms) if has_road else terms
        conditions = find_conditions(sentence, terms, counts)
        counted = [
            (
                Statement(c.first, c.number.lead, c.stop, c.cue.measure, c.borrowed),
                _counted(quote, sentence, c, counts, before.topic),
            )
            for c in counts
            if not (stance.is_outgrown(sentence, c, counts) or is_setting(sentence, c, counts))
        ]
        if found := none_missing(sentence, quote):
            counted = [d for d in counted if not found[0].first <= d[0].anchor < found[0].stop]
            counted = sorted([*counted, found], key=lambda draft: draft[0].anchor)
        stated = [
            (
                Statement(c.first, c.anchor, c.stop, f"{c.measure} {c.level}"),
                replace(quote, measure=c.measure, level=c.level, status=c.status),
            )
            for c in conditions
        ]
        return [
            claim
            for drafts in (counted, stated)
            if drafts
            for claim in self._completed(sentence, drafts, following)
        ]

    def _completed(
        self, sentence: Sentence, drafts: list[tuple[Statement, Claim]], following: Span | None
    ) -> Iterator[Claim]:
        """Each claim with its origin, time, incident and place."""
        statements = [statement for statement, _ in drafts]
        scopes = [self._subject.scope(sentence, statements, i) for i in range(len(drafts))]
        for (statement, claim), scope in zip(drafts, scopes, strict=True):
            statement.status, statement.apart = claim.status, scope.comparison
        attributions = find_attributions(sentence)
        places = locate(sentence, statements)
        localities = [locality(sentence, statements, i) for i in range(len(drafts))]
        for i, (statement, claim) in enumerate(drafts):
            scope, where = scopes[i], places[i]
            origin = origin_at(sentence, attributions, statement.anchor)
            self._left.origin = self._before.origin if origin == SAME_SPEAKER else origin
            claim = replace(
                claim,
                origin=self._left.origin,
                as_of=as_of(sentence, statement.anchor, self._time) or claim.as_of,
                incident=scope.incident,
                comparison=scope.comparison,
                side_event=scope.side_event if claim.measure in _CASUALTIES else None,
            )
            if where is None:
                where = self._scene.where(sentence, claim, following)
            if statement.needs_place and not where:
                continue
            if claim.value is None and where:
                yield from (replace(claim, mention=mention) for mention in where)
            elif claim.value is None:
                yield claim
            elif len(where) > 1 and sentence.has(("each",), statement.anchor, statement.stop + 2):
                yield from (replace(claim, mention=mention) for mention in where)
            else:
                local = localities[i]
                if local and scope.incident and local.name == scope.incident:  # "died in Katrina"
                    local = None
                if local and local.refers and _comes_later(sentence, statement, where):
                    local = Locality()  # "20 died in the village, the most in Dominica"
                # "12 died in Palo and 7 died in Karsholu": the 7 do not inherit Palo.
                moved = local and local.name and local not in localities[:i] and where in places[:i]
                yield _placed(claim, () if moved else where, local)


def _comes_later(sentence: Sentence, statement: Statement, where: Where) -> bool:
    return any(word.mention in where for word in sentence.words[statement.stop :])


def _row(quote: Claim, sentence: Sentence, heading: Heading) -> list[Claim] | None:
    """A row for a place that is not known gives nothing, lest it pass for the total."""
    row = read_row(sentence, heading)
    sites = find_sites(sentence)
    if row is None or not (sites or sentence.has(("total",), 0, 3)):
        return None if row is None else []
    where = sites[-1].where if sites else ()
    return [_placed(replace(quote, measure=c.measure, value=v, unit=c.unit), where) for c, v in row]


def _counted(
    quote: Claim, sentence: Sentence, count: Count, counts: list[Count], earlier: Topic | None
) -> Claim:
    number, noun, measure = count.number, count.quantity.noun, count.cue.measure
    if (measure, count.unit) == ("affected", "houses"):
        measure = "houses_damaged"
    if count.unit == "buildings":
        measure = measure.replace("houses", "buildings")
    if measure == "casualties" and not (count.cue.combined and number.value):
        # "No casualties" means none dead, and so does a figure set beside one for the injured.
        beside = {c.cue.measure for c in counts} & {"dead", "injured"}
        measure = "dead" if number.value == 0 or beside == {"injured"} else measure
    status = stance.status_of(sentence, count, counts)
    is_subgroup = count.quantity.kind == "people" and not count.total
    return replace(
        quote,
        measure=measure,
        value=float(number.value),
        high=number.high,
        bound=number.bound,
        vague=number.vague,
        unit=count.unit or None,
        status=status,
        official=status == "reported" and stance.is_official(sentence, count, counts),
        increment=stance.is_increment(sentence, count, counts, earlier),
        combined=count.cue.combined,
        subgroup=noun.low if is_subgroup and noun and noun.low not in PEOPLE else None,
    )


def _placed(claim: Claim, where: Where, local: Locality | None = None) -> Claim:
    if local and not (local.refers and where):
        named = local.is_settlement or not where
        claim = replace(claim, local=True, place=local.name if named else None)
    return replace(claim, mention=where[0]) if len(where) == 1 else replace(claim, among=where)
