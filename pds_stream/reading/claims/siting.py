"""Which of a sentence's places a claim is about."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from pds_stream.reading.claims.sentences import PLACE, Sentence, wordset

Where = tuple[int, ...]  # positions among the report's place mentions


class Role(IntEnum):
    """How likely a place is to be the scene, by the words around it."""

    ELSEWHERE = 0  # where aid comes from, a storm is going, or someone spoke
    PASSING = 1
    STRUCK = 2
    LOCATIVE = 3


@dataclass(frozen=True, slots=True)
class Site:
    """Words `first` to `stop`: one place with those it lies in, or a list of places."""

    first: int
    stop: int
    where: Where
    role: Role


@dataclass(frozen=True, slots=True)
class Statement:
    """What siting needs of a claim: its words, the position of its number, and its measure."""

    first: int
    anchor: int
    stop: int
    measure: str
    borrowed: bool = False


_KIND = (
    r"(?:provinces?|city|cities|towns?|islands?|districts?|county|counties|regions?|villages?"
    r"|states?|municipalit(?:y|ies)|areas?|prefectures?|capital|departments?|township|suburbs?)"
)
_ADJECTIVES = (
    r"(?:(?:the|an?|(?:north|south)?(?:east|west)?(?:ern)?|central|neighbou?ring|nearby|coastal"
    r"|remote|rural|upper|lower|inner|downtown|greater|metro|parts? of|much of|most of|all of"
    rf"|(?:\w+ )?(?:hit|ravaged|stricken|devastated)|(?:\w+ ){{0,2}}{_KIND}(?: of)?) )*"
)
_KINDS = re.compile(_KIND)
_LIST_JOINT = re.compile(rf"(?:{_KIND} )?(?:, )?(?:and|&|or|/) (?:in )?{_ADJECTIVES}")
_COMMA_JOINT = re.compile(rf"(?:{_KIND} )?, {_ADJECTIVES}")
_INSIDE_JOINT = re.compile(rf"(?:{_KIND} )?(?:(?:, )?(?:in|on|of|near|\() {_ADJECTIVES})?")
_OUTSIDE_JOINT = re.compile(rf"(?:'s|') {_ADJECTIVES}|(?:\w+ )?{_KIND} of ")
_LOCATIVE = re.compile(
    r"\b(?:in|at|on|near|across|throughout|around|off|outside(?: of)?|within|along|for"
    rf"|(?:residents?|people|families|south|north|east|west) of) {_ADJECTIVES}$"
)
_STRUCK = re.compile(
    r"\b(?:hits?|hitting|str(?:uck|ikes?|iking)|slam\w*|lash\w*|batter\w*|devastat\w+|ravag\w+"
    r"|rock\w+|sh[ao][ko]\w+|jolt\w*|sw(?:ept|eeps?)|tore|tears|pound\w*|flood\w*|cross\w+|reached"
    r"|affect\w*)"
    rf"(?: (?:into|through|across|over))? {_ADJECTIVES}$"
)
_ELSEWHERE_BEFORE = re.compile(
    r"\b(?:(?<!damage )(?<!road )(?<!roads )(?<!access )(?<!power )(?<!water )(?<!blow )"
    r"(?<!flights )to|towards?|approach\w*|nears|(?:head\w*|bound|left|leaving|leaves|aim\w*"
    r"|course) for|via|(?<!followed )by|than|since|(?:reporters|journalists|conference|briefing"
    r"|speaking|spoke|based|headquarters|embassy|said|statement|interview|spokes\w+|hospitals?"
    r"|treated) (?:in|at|from)|(?:aid|team|teams|help|flights?"
    rf"|supplies|ships?|troops|donations?) from|unlike|except|excluding|not) {_ADJECTIVES}$"
)
_ELSEWHERE_AFTER = re.compile(
    r"(?:'s )?(?:red cross|red crescent|navy|army|air force|marines|embassy|news|times|star|post"
    r"|daily|today|based|bound|geological|sends?|sent|pledg\w+|donat\w+|offers?|commits?"
    r"|aid(?! \w+ing)|said|says|time)\b"
)
_SUBORDINATE = wordset("as after when before because since said says say according amid following")
_SEPARATORS = wordset(", ; and & but while with including : | plus")
_WHOLE = re.compile(
    r"\b(?:nation ?wide|nationally|country ?wide|overall|altogether|in all(?! of)|in total"
    r"|elsewhere|(?:national|overall|total) (?:death )?toll|(?:across|throughout) the (?:country"
    r"|nation|region)|(?:state|province|region) ?wide|other (?:\w+ )?(?:areas|parts|provinces"
    r"|towns))\b"
)
_THERE = re.compile(
    rf"\b(?:(?:the|that|this) (?:{_KIND})\b(?! of)|there\b(?! (?:is|are|was|were|ha[sd]|have|may)))"
)


def find_sites(sentence: Sentence) -> list[Site]:
    sites = []
    positions = [i for i, word in enumerate(sentence.words) if word.low == PLACE]
    while positions:
        size, where = _run(sentence, positions)
        first, stop = positions[0], positions[size - 1] + 1
        mentions = (sentence[i].mention for i in where)
        role = _role(sentence, first, stop)
        sites.append(Site(first, stop, tuple(m for m in mentions if m is not None), role))
        positions = positions[size:]
    return sites


def _run(sentence: Sentence, positions: list[int]) -> tuple[int, list[int]]:
    """How many of the places belong together, and which of those are meant."""
    meant, size = positions[:1], 1
    after_comma: list[int] = []
    for left, right in itertools.pairwise(positions):
        joint = sentence.phrase(left + 1, right) + " " * (right > left + 1)
        opens_item = sentence[right + 1].low in (":", "(") or sentence[right + 1].low[:1].isdigit()
        if right - left > 9 or (opens_item and sentence[left + 1].low == ","):
            break
        if _OUTSIDE_JOINT.fullmatch(joint) and not after_comma:
            meant[-1] = right
        elif _LIST_JOINT.fullmatch(joint) and not (opens_item and "in " in joint):
            meant, after_comma = [*meant, *after_comma, right], []
        elif _COMMA_JOINT.fullmatch(joint):
            after_comma.append(right)
        elif not _INSIDE_JOINT.fullmatch(joint):
            break
        size += 1
    # "Palo, Leyte, Philippines" is one place, but four in a row are a list.
    return size, meant + after_comma if len(after_comma) > 2 else meant


def _role(sentence: Sentence, first: int, stop: int) -> Role:
    before = sentence.phrase(first - 8, first) + " "
    if _ELSEWHERE_BEFORE.search(before):
        return Role.ELSEWHERE
    if _LOCATIVE.search(before):
        return Role.LOCATIVE
    if _ELSEWHERE_AFTER.match(sentence.phrase(stop, stop + 3)) and not before.endswith(" of "):
        return Role.ELSEWHERE
    return Role.STRUCK if _STRUCK.search(before) else Role.PASSING


def locate(sentence: Sentence, statements: Sequence[Statement]) -> list[Where | None]:
    """The places of each statement, in order; empty for the whole incident, None if unsaid."""
    sites = [site for site in find_sites(sentence) if site.role > Role.ELSEWHERE]
    ends = [
        _own_end(sentence, statement, following, sites)
        for statement, following in zip(statements, [*statements[1:], None], strict=False)
    ]
    starts = [0, *ends[:-1]]
    own = [
        _own(sentence, s, sites, start, end)
        for s, start, end in zip(statements, starts, ends, strict=False)
    ]
    found: list[Where | None] = []
    for i, statement in enumerate(statements):
        before = [site for site in sites if starts[i] <= site.first < statement.anchor]
        fronted = _best([s for s in before if s.role == Role.LOCATIVE or _is_subject(sentence, s)])
        if own[i]:
            found.append(own[i])
        elif _WHOLE.search(sentence.phrase(max(starts[i], *(s.stop for s in before), 0), ends[i])):
            found.append(())
        else:
            found.append(
                fronted
                or _as_before(sentence, statements[: i + 1], found)
                or _as_after(sentence, statements[i:], own[i:], ends[i:])
                or _best(before)
                or _anywhere(statements, i, own, sites, len(sentence))
            )
    return found


def _own_end(
    sentence: Sentence, statement: Statement, following: Statement | None, sites: list[Site]
) -> int:
    """Where the words that go with one statement give way to those of the next."""
    if following is None:
        return len(sentence)
    limit = following.first if following.first >= statement.stop else following.anchor
    for index in range(
        min(statement.stop, statement.anchor + 1 if limit < statement.stop else limit), limit
    ):
        inside = any(
            s.first < index < s.stop - 1 or s.first < index < s.stop < limit - 1 for s in sites
        )
        if sentence[index].low in _SEPARATORS and not inside:
            return index
    return limit


def _own(
    sentence: Sentence, statement: Statement, sites: list[Site], start: int, end: int
) -> Where:
    """A place inside the statement, just before it, or after it and before any "as" or "after"."""
    labels = [s for s in sites if start <= s.first and 0 <= statement.anchor - s.stop <= 2]
    if labels and statement.borrowed and sentence[statement.anchor - 1].low not in (",", "and"):
        return labels[-1].where
    stop = next((i for i in range(statement.stop, end) if sentence[i].low in _SUBORDINATE), end)
    stop = min(stop, sentence.clause(statement.anchor)[1])
    inside = [s for s in sites if max(start, statement.first) <= s.first < min(statement.stop, end)]
    after = [
        site
        for site in sites
        if statement.stop <= site.first < stop
        and (site.role == Role.LOCATIVE or _is_tight(sentence, statement.stop, site))
        and not sentence.has((",", ":"), statement.stop, site.first)
    ]
    return next((site.where for site in after[:1] + inside), ()) if not inside else inside[0].where


def _is_tight(sentence: Sentence, stop: int, site: Site) -> bool:
    between = sentence.phrase(stop, site.first)
    return bool(re.fullmatch(rf"(?:from|of|\()? ?{_ADJECTIVES}", between + " " * bool(between)))


def _is_subject(sentence: Sentence, site: Site) -> bool:
    return site.first == 0 or sentence[site.first - 1].low in _SEPARATORS


def _best(sites: list[Site]) -> Where:
    return max(reversed(sites), key=lambda site: site.role).where if sites else ()


def _as_before(
    sentence: Sentence, statements: Sequence[Statement], found: list[Where | None]
) -> Where | None:
    """ "12 died in Palo and 40 were hurt"; "the toll in Palo is 12, not 40"."""
    if not found:
        return None
    previous, statement = statements[-2:]
    between = sentence.phrase(previous.stop, statement.anchor)
    if (
        re.search(r"\b(?:bring|rais|tak|push)\w* the\b", between)
        and statement.measure == previous.measure
    ):
        return None
    return found[-1]


def _as_after(
    sentence: Sentence, statements: Sequence[Statement], own: list[Where], ends: list[int]
) -> Where:
    """ "12 killed and 40 hurt in Palo"; but not "40 killed, 12 of them in Palo"."""
    for i, following in enumerate(statements[1:], 1):
        between = sentence.phrase(ends[i - 1], following.anchor)
        same = following.measure == statements[0].measure
        if re.search(r"\b(?:includ\w+|while|but|where)\b|;", between) or (
            same and "not" not in between.split() and following.stop != statements[0].stop
        ):
            break
        if own[i]:
            return own[i]
    return ()


def _anywhere(
    statements: Sequence[Statement], index: int, own: list[Where], sites: list[Site], last: int
) -> Where | None:
    """A place further on that no other statement has taken: "20 dead as quake hits Bohol"."""
    later = [s for s in sites if s.first > statements[index].anchor and s.where not in own]
    if any(
        own[i]
        for i in range(index + 1, len(own))
        if statements[i].measure == statements[index].measure
    ):
        return ()
    # A name before a noun, far from the number, is as likely a road's or a ship's.
    likely = [site for site in later if site.role >= Role.STRUCK]
    likely += [s for s in later if s.first < statements[index].stop + 8 or s.stop >= last - 2]
    return likely[0].where if likely else None


def points_back(sentence: Sentence) -> bool:
    """Whether it speaks of "the town" or of "there"."""
    return bool(_THERE.search(sentence.phrase(0, len(sentence))))


def scene_of(sentence: Sentence, named_only: bool) -> Where:
    """The one place that a sentence sets as the scene for the next: a heading, or a place struck.

    When the next says "the town", any one place that this one names will do.
    """
    sites = find_sites(sentence)
    if len(sites) != 1:
        return ()
    words = [w for w in sentence.words if w.low.isalpha() and not _KINDS.fullmatch(w.low)]
    is_heading = len(words) <= 1 or all(sentence.report[w.start - 1] == "#" for w in words)
    hit = re.search(r"\b(?:hit|struck|devastated|landfall)\b", sentence.phrase(0, len(sentence)))
    struck = sites[0].role == Role.STRUCK or (hit and sites[0].role > Role.ELSEWHERE)
    return sites[0].where if named_only or is_heading or struck else ()
