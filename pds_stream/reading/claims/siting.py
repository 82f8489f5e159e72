"""Which of a sentence's places a claim is about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pds_stream.reading.claims.nouns import HAZARDS
from pds_stream.reading.claims.roles import MODIFIERS, Role
from pds_stream.reading.claims.sentences import PLACE, Sentence, wordset
from pds_stream.reading.claims.sites import Site, Where, find_sites
from pds_stream.reading.places.wording import DIRECTIONS
from pds_stream.records.claims import Status

SUBORDINATE = wordset("as after when before because since said says say according amid following")
_SEPARATORS = wordset(", ; and & but while with including : | plus")
PART = wordset("most mostly majority mainly many including")
_BEFALLS = ("dead", "injured", "missing")  # where it happened, and not where the people were from
_IN_PLACE = f"in {PLACE}"
_HOUSING = {"houses_damaged", "houses_destroyed"}
# "Nepal's government" gives a count for Nepal, but less surely than "Nepal" as the subject does.
_SPEAKS_FOR = re.compile(
    r"(?:'s )?(?:\w+ )?(?:officials|authorities|government|minist\w+|president)"
)
_RECORDS = re.compile(r"(?:ha[sd] )?(?:now )?(?:recorded|registered|suffered|saw|seen|ha[sd])")
# Between two counts, these keep the later one's place from the earlier.
_PARTS = re.compile(r"\b(?:includ\w+|while|but|where)\b|;")
# These look like the start of a clause, but "died as a result of floods in Palo" is all one.
_CAUSE = re.compile(r"as an? (?:\w+ )?(?:result|consequence)\b|because of\b")
_OWN_FIGURE = re.compile(
    r"(?:[,;:(–—-]|with|including) (?:(?:at least|about|over|more than|some) )?\d[\d,]*"
    r"(?: \([^)]*\))?(?: (?:\w+ed|were|of them|of these))* in " + MODIFIERS + "$"
)
# A count for more than any place named, or for the rest of it.
_WHOLE = re.compile(
    r"\b(?:nation ?wide|nationally|country ?wide|overall|altogether|in all(?! of)|in total"
    r"|elsewhere|(?:national|overall|total) (?:death )?toll|(?:across|throughout) the (?:country"
    r"|nation|region)|(?:state|province|region) ?wide|other (?:\w+ )?(?:areas|parts|provinces"
    r"|towns))\b"
)


@dataclass(slots=True)
class Statement:
    """What siting needs of a claim: its words, the position of its number, and its measure.

    One that stands `apart` is about another disaster, and shares no place with its neighbours.
    """

    first: int
    anchor: int
    stop: int
    measure: str
    borrowed: bool = False
    status: Status = "reported"
    apart: bool = False
    needs_place: bool = False


def locate(sentence: Sentence, statements: Sequence[Statement]) -> list[Where | None]:
    """The places of each statement, in order; empty for the whole incident, None if unsaid."""
    sites = [site for site in find_sites(sentence) if site.role > Role.ELSEWHERE]
    if paired := _respectively(sentence, statements, sites):
        return paired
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
        # "24 died in Belize, including 20 when a boat sank off Big Creek"
        is_part = i > 0 and sentence[statement.first - 1].low == "including"
        if own[i]:
            found.append(own[i])
        elif reporter := _reporter(sentence, statement, before):
            found.append(reporter)
        elif _is_whole(sentence, max([starts[i], *(s.stop for s in before)]), statement, ends[i]):
            found.append(())
        else:
            found.append(
                fronted
                or _best([s for s in before if s.role == Role.STRUCK])
                or (is_part and _anywhere(sentence, statements, i, own, sites))
                or _as_before(sentence, statements[: i + 1], found)
                or _as_after(sentence, statements[i:], own[i:], ends[i:])
                or _best(before)
                or _anywhere(sentence, statements, i, own, sites)
            )
    return found


def _reporter(sentence: Sentence, statement: Statement, before: list[Site]) -> Where:
    """The Nepal of "Nepal has recorded 27 deaths across the country"."""
    site = before[-1] if before else None
    counts = site and _RECORDS.fullmatch(sentence.phrase(site.stop, statement.anchor))
    return site.where if site and counts and _is_subject(sentence, site) else ()


def _is_whole(sentence: Sentence, start: int, statement: Statement, end: int) -> bool:
    """Whether "nationwide" or the like is said of this figure, and not of a later one."""
    later = (i for i in range(statement.stop, end) if sentence[i].low[:1].isdigit())
    return bool(_WHOLE.search(sentence.phrase(start, next(later, end))))


def _respectively(
    sentence: Sentence, statements: Sequence[Statement], sites: list[Site]
) -> list[Where | None]:
    lists = [site.where for site in sites if len(site.where) == len(statements) > 1]
    paired = lists and sentence.has(("respectively",), 0, len(sentence))
    return [(mention,) for mention in lists[0]] if paired else []


def _own_end(
    sentence: Sentence, statement: Statement, following: Statement | None, sites: list[Site]
) -> int:
    """Where the words that go with one statement give way to those of the next."""
    if following is None:
        return len(sentence)
    limit = following.first if following.first >= statement.stop else following.anchor
    start = statement.anchor + 1 if limit < statement.stop else statement.stop
    for index in range(start, limit):
        # "Deaths with confirmed causes in Oregon, and 12 in Idaho"
        if sentence[index].low == "with" and sentence.has((",", "and", ";"), index, limit):
            continue
        inside = any(
            s.first < index < s.stop - 1 or s.first < index < s.stop < limit - 1 for s in sites
        )
        new_subject = sentence.phrase(index, index + 2) == f"after {PLACE}"
        inside = inside or sentence.phrase(index - 1, index + 2) == "in and around"
        if (sentence[index].low in _SEPARATORS or new_subject) and not inside:
            return index
    return limit


def _own(
    sentence: Sentence, statement: Statement, sites: list[Site], start: int, end: int
) -> Where:
    """A place inside the statement, just before it, or after it and before any "as" or "after"."""
    labels = [s for s in sites if start <= s.first and 0 <= statement.anchor - s.stop <= 2]
    is_labelled = statement.borrowed and sentence[statement.anchor - 1].low not in (",", "and")
    if labels and is_labelled and sentence.phrase(statement.stop, statement.stop + 2) != _IN_PLACE:
        return labels[-1].where
    if sentence.phrase(statement.first, statement.first + 2).startswith(("death toll", "toll")):
        ends = (statement.first, sentence.skip(statement.first - 1, HAZARDS, -1) + 1)
        titles = (site for site in sites if site.stop in ends)
        if title := next(titles, None):
            return title.where  # "raising the Nepal death toll to 40"
    stop = next((i for i in range(statement.stop, end) if opens_subclause(sentence, i)), end)
    stop = min(stop, sentence.clause(statement.anchor)[1])
    inside = [s for s in sites if max(start, statement.first) <= s.first < min(statement.stop, end)]
    after = [
        site
        for site in sites
        if statement.stop <= site.first < stop
        and (site.role == Role.LOCATIVE or _is_tight(sentence, statement.stop, site))
        and not sentence.has((",", ":"), statement.stop, site.first)
        and not _has_own_figure(sentence, statement, site)
    ]
    if after and sentence.phrase(statement.stop, statement.stop + 2) == _IN_PLACE:
        # "Deaths in Mexico include 12 in Oaxaca"
        inside = [site for site in inside if site.first > statement.anchor]
    if after and after[0].role == Role.LOCATIVE and statement.measure in _BEFALLS:
        inside = [site for site in inside if sentence[site.first - 1].low != "from"]
    return next((site.where for site in inside + after), ())


def opens_subclause(sentence: Sentence, index: int) -> bool:
    return sentence[index].low in SUBORDINATE and not _CAUSE.match(
        sentence.phrase(index, index + 4)
    )


def _has_own_figure(sentence: Sentence, statement: Statement, site: Site) -> bool:
    """The Palo of "40 died - 12 (all men) in Palo" has only the 12."""
    return bool(_OWN_FIGURE.search(sentence.phrase(statement.stop, site.first) + " "))


def _is_tight(sentence: Sentence, stop: int, site: Site) -> bool:
    if sentence[stop].low == "in" and site.first <= stop + 3:
        return True
    if "#" in sentence.gap(site.first):
        return False  # A closing hashtag is often there just to be seen.
    between = sentence.phrase(stop, site.first)
    return bool(re.fullmatch(rf"(?:from|of|\()? ?{MODIFIERS}", between + " " * bool(between)))


def _is_closing_tag(sentence: Sentence, site: Site) -> bool:
    return site.stop >= len(sentence) - 2 and "#" in sentence.gap(site.first)


def _is_subject(sentence: Sentence, site: Site) -> bool:
    before = sentence.skip(site.first - 1, DIRECTIONS, -1)
    opens = before < 0 or sentence[before].low in _SEPARATORS
    return opens and not _SPEAKS_FOR.match(sentence.phrase(site.stop, site.stop + 3))


def _best(sites: list[Site]) -> Where:
    return max(reversed(sites), key=lambda site: site.role).where if sites else ()


def _as_before(
    sentence: Sentence, statements: Sequence[Statement], found: list[Where | None]
) -> Where | None:
    """ "12 died in Palo and 40 were hurt"; "the toll in Palo is 12, not 40"."""
    if not found:
        return None
    previous, statement = statements[-2:]
    if previous.apart != statement.apart:
        return None
    between = sentence.phrase(previous.stop, statement.anchor)
    is_rival = statement.borrowed or "denied" in (previous.status, statement.status)
    if ";" in between and statement.measure == previous.measure and not is_rival:
        return None
    if (
        re.search(r"\b(?:bring|rais|tak|push)\w* (?:the\b|<place>)", between)
        and statement.measure == previous.measure
    ):
        # Unless the place names the whole disaster: "6 more died in the Maui fire, bringing...".
        named = (sentence[i - 1].mention for i, w in enumerate(sentence.words) if w.low in HAZARDS)
        return found[-1] if any((mention,) == found[-1] for mention in named) else None
    return found[-1]


def _as_after(
    sentence: Sentence, statements: Sequence[Statement], own: list[Where], ends: list[int]
) -> Where:
    """ "12 killed and 40 hurt in Palo"; but not "40 killed, 12 of them in Palo"."""
    statement = statements[0]
    for following, where, end in zip(statements[1:], own[1:], ends, strict=False):
        same = following.measure == statement.measure
        corrects = same and (statement.status == "denied") != (following.status == "denied")
        between = sentence.phrase(end, following.anchor)
        # "12 are dead and 200 more are feared dead in Palo" gives two figures for one place.
        adds = between == "and" and statement.status != following.status
        # "12 died while 400 were left homeless in floods in Palo" tells of one event there.
        one_event = not same and sentence.has(HAZARDS, following.stop, following.stop + 3)
        # So does "40 homes were destroyed while 90 were damaged in Palo".
        one_event |= {statement.measure, following.measure} == _HOUSING and between == "while"
        parts = _PARTS.search(between.removesuffix("while") if one_event else between)
        parted = parts or following.apart != statement.apart
        if not (corrects or adds) and (parted or (same and following.stop != statement.stop)):
            break
        if where:
            return where
    return ()


def _reports(sentence: Sentence, site: Site, count: int) -> bool:
    """Whether the place is the subject of the count that starts at word `count`."""
    return 0 <= count - site.stop <= 2 and not sentence.has((",", "and"), site.stop, count)


def _moves_on(sentence: Sentence, statements: Sequence[Statement]) -> int:
    """Where the sentence turns to other news: "20 died, and its remnants then soaked Texas"."""
    counted = {statement.first for statement in statements}
    for index in range(statements[0].stop, len(sentence)):
        is_joined = sentence.phrase(index - 1, index + 1) == ", and" and index + 1 not in counted
        has_subject = is_joined and not sentence[index + 1].tag.startswith(("VB", "RB", "CD"))
        if has_subject or sentence[index].low in (";", "before"):
            return index
    return len(sentence)


def _anywhere(
    sentence: Sentence,
    statements: Sequence[Statement],
    index: int,
    own: list[Where],
    sites: list[Site],
) -> Where | None:
    """A place further on that no other statement has taken: "20 dead as quake hits Bohol"."""
    statement = statements[index]
    rivals = zip(statements[index + 1 :], own[index + 1 :], strict=True)
    rival = next((s for s, where in rivals if where and s.measure == statement.measure), None)
    later = [site for site in sites if site.first > statement.anchor and site.where not in own]
    later = [site for site in later if rival is None or site.first < rival.first]
    end = _moves_on(sentence, statements[index:])
    later = [site for site in later if site.first < end]
    # In "the toll is 38 after Palo confirmed 6 more deaths", Palo has only the 6.
    parts = [s.first for s in statements[index + 1 :] if s.measure == statement.measure]
    later = [site for site in later if not any(_reports(sentence, site, at) for at in parts)]
    later = [site for site in later if not _has_own_figure(sentence, statement, site)]
    # A name far from the number, and inside a phrase, is as likely a road's or a ship's.
    likely = [site for site in later if site.role >= Role.STRUCK]
    near = max(other.stop for other in statements[index:] if other.first < statement.stop + 6) + 8
    likely += [s for s in later if s.first < near or _is_closing_tag(sentence, s)]
    is_extent = sentence.phrase(statement.stop, statement.stop + 3) == "to most of"
    if likely and not is_extent and sentence.has(PART, statement.stop, likely[0].first):
        return ()
    return likely[0].where if likely else () if rival else None
