"""The part that a place plays in its sentence, told from the words on either side of it."""

import re
from enum import IntEnum

from pds_stream.reading.claims.nouns import HAZARDS, WEATHER
from pds_stream.reading.claims.sentences import PLACE, Sentence, any_of, wordset


class Role(IntEnum):
    """How likely a place is to be the scene."""

    ELSEWHERE = 0  # where aid comes from, a storm is going, or someone spoke
    PASSING = 1
    STRUCK = 2
    LOCATIVE = 3


KIND = any_of(
    """provinces?, city, cities, towns?, islands?, districts?, county, counties, regions?,
    villages?, states?, municipalit(?:y|ies), areas?, prefectures?, capital, departments?,
    townships?, suburbs?, parish(?:es)?, governorates?, territory, neighbou?rhoods?"""
)
_PORTION = any_of("coasts?, shores?, outskirts, portions?, sections?, communit(?:y|ies), parts?")
_MODIFIER = any_of(
    rf"""the, an?, (?:north|south)?(?:east|west)?(?:ern)?, central, neighbou?ring, nearby, coastal,
    remote, rural, upper, lower, inner, downtown, greater, metro, surrounding, much of, most of,
    all of, (?:\w+ )?{_PORTION} of, (?:\w+ )?(?:hit|ravaged|stricken|devastated),
    (?:\w+ ){{0,2}}{KIND}(?: of)?"""
)
# What may stand between a preposition and a name: "in the hard-hit coastal town of Palo".
MODIFIERS = rf"(?:{_MODIFIER} )*"
# "Pakistan-administered Kashmir" is not Pakistan.
HOLDS = wordset("administered run controlled held occupied led backed")

_HAZARD = any_of(", ".join(sorted(HAZARDS)))
_WEATHER = any_of(", ".join(sorted(WEATHER)))


def _leading(phrases: str) -> re.Pattern[str]:
    """Finds any of the phrases where only modifiers part it from the name."""
    return re.compile(rf"\b{any_of(phrases)} {MODIFIERS}$")


_LOCATES = _leading(
    r"""in, at, on, near, across, throughout, around, off, outside(?: of)?, within, along, for,
    (?:residents?|people|families|(?:north|south)?(?:east|west)|north|south) of,
    (?:in|at|near) the \w+ of"""
)
_HITS = any_of(
    r"""hits?, hitting, str(?:uck|ikes?|iking), slam\w*, lash\w*, batter\w*, devastat\w+, ravag\w+,
    rock\w+, sh[ao][ko]\w+, jolt\w*, sw(?:ept|eeps?), tore, tears, pound\w*, flood\w*, cross\w+,
    reached, affect\w*, rattl\w+, rip(?:s|ped), roar\w+, rag(?:es?|ed|ing), skirt\w+, pummel\w*,
    impact\w*, inundat\w+, entered"""
)
_STRIKES = _leading(
    rf"""{_HITS}(?: (?:into|through|across|over)| (?:several|many|some) [\w ]{{1,30}} of)?,
    mayor of, governor of"""
)
_RECORD = r"(?:\w{3,}est|worst|most \w+|first|last)"
# "To" mostly says where something is going, but these say what has been struck:
# "the worst quake to hit Chile", "aid to flood-hit Sindh", "brought heavy rain to Samar".
_STRUCK_FOR_ALL_TO = _leading(
    rf"""{_RECORD}(?: \w+){{1,4}} to(?: ever)? (?:hit|strike|affect),
    {_HAZARD} (?:hit|ravaged|stricken|devastated), (?:{_WEATHER}|blow) to,
    (?:hearts?|thoughts|prayers) (?:go|goes) out to"""
)
# "The road to Palo is blocked" is news of Palo.
_LEADS_TO = _leading(
    r"""(?:roads?|highway|bridge|access|power|electricity|water|flights|restored|reconnected) to,
    (?:power|electricity|water)(?: ha[sd])?(?: now| finally)? return\w+ to"""
)
_DESTINATION = r"""to, towards?, via, (?:approach\w*|nears)(?: [a-z]+)?, clos\w+ in on,
    (?:head\w*|bound|left|leaving|leaves|aim\w*|course) for, b(?:ears?|earing|ore) down on"""
_VENUE = r"""(?:reporters|journalists|conference|briefing|speaking|spoke|based|headquarters|embassy
    |said|statement|interview|felt|spokes\w+|summit|meeting|treated) (?:in|at|from)"""
_HOME = """(?:aid|teams?|help|flights?|planes?|supplies|ships?|troops|soldiers|donations?|tourists?
    |visitors?|nationals|pilgrims|dead|died) from"""
# Many a storm has a town's name.
_CAUSE = rf"""(?<!followed )by, (?:aftermath|remnants|wake|because|result|effects|passage|ahead
    |advance|anticipation) of,
    blamed on, associated with, due to, during, swollen,
    (?:{_WEATHER}|deaths?|fatalities|toll|impacts?|losses) from"""
_YARDSTICK = "than, since, unlike, except, excluding, not, deadliest, costliest, strongest"
_LEADS_ELSEWHERE = _leading(", ".join((_DESTINATION, _VENUE, _HOME, _CAUSE, _YARDSTICK)))

_NAMES_A_BODY = """red cross, red crescent, navy, army, air force, coast guard, marines, embassy,
    news, times, star, post, herald, tribune, daily, today, geological, meteorological, weather,
    institute, university, club, airlines?, route, time"""
_IS_A_HOME = "based, bound, airm[ae]n, nationals, citizens?, tourists?, soldiers?"
_STANDS_BY = r"""sends?, sent, pledg\w+, donat\w+, offers?, commits?, aid(?! \w+ing), said, says,
    rush(?:es|ed), deploy\w+, to (?:send|give|provide), braces, prepares, awaits"""
_ACTS_AS_A_STORM = r"""(?:(?:has|had|also) )?(?:kill\w+|caus\w+|claim\w+|spawned|dumped|produced
    |dropped|brought|triggered|weakened|made landfall|was responsible),
    (?:damaged|destroyed|left|displaced|injured) (?:\d+|at least|more than|over|about),
    (?<='s )(?:rain\w*|winds?|remnants|passage|eye|landfall), aftermath"""
_FOLLOWS_ELSEWHERE = re.compile(
    rf"(?:'s )?{any_of(', '.join((_NAMES_A_BODY, _IS_A_HOME, _STANDS_BY, _ACTS_AS_A_STORM)))}\b"
)
_SPEAKS_FOR_IT = wordset(
    """government governor gov mayor president minister ministry department police sheriff coroner
    office authority agency bureau council commission official officials"""
)
_OF_THE_PLACE = _SPEAKS_FOR_IT | HAZARDS | {PLACE, "death", "toll", "update"}
_LONGEST_LEAD = 9  # words
_BASINS = wordset("Atlantic Pacific")
_DAYS_OF_LEAVING = wordset("on for today")


def role_of(sentence: Sentence, first: int, stop: int) -> Role:
    """Of the place that takes words `first` to `stop`."""
    before, after = _words_before(sentence, first), sentence[stop].low
    if sentence.phrase(stop, stop + 2).removeprefix(", ").startswith("where"):
        return Role.LOCATIVE
    if sentence.gap(stop) == "-" and after in HOLDS:
        return Role.ELSEWHERE
    is_located = _LOCATES.search(before)
    if after in HAZARDS and not is_located:
        is_record = sentence[first - 1].tag == "JJS" or sentence[first].text in _BASINS
        return Role.ELSEWHERE if is_record else Role.STRUCK
    if " to " in before and _STRUCK_FOR_ALL_TO.search(before):
        return Role.STRUCK
    if " to " in before and _LEADS_TO.search(before):
        return Role.PASSING
    departs = before.endswith(("left ", "leaving ")) and after in _DAYS_OF_LEAVING
    if departs or _LEADS_ELSEWHERE.search(before):
        return Role.ELSEWHERE
    if is_located:
        is_record = sentence[sentence.skip(stop, ("'s",))].low == "history"
        return Role.PASSING if is_record else Role.LOCATIVE
    if _STRIKES.search(before):
        return Role.STRUCK
    reports_on = before.endswith((" of ", "reports from ", "news from "))
    if _FOLLOWS_ELSEWHERE.match(sentence.phrase(stop, stop + 3)) and not reports_on:
        return Role.ELSEWHERE
    if _opens_another_name(sentence, stop):
        return Role.ELSEWHERE
    # A river that "rose" or "burst its banks" is the cause, and people live beside it.
    return Role.ELSEWHERE if is_river(sentence, stop - 1) else Role.PASSING


def _opens_another_name(sentence: Sentence, stop: int) -> bool:
    """The "Harrisburg YMCA" may be anywhere, but the "Texas Health Department" counts for Texas."""
    first = end = sentence.skip(stop, ("'s",))
    while sentence[end].text[:1].isupper() and sentence[end].tag.startswith("NNP"):
        end += 1
    in_prose = sentence[sentence.skip(end, (",",))].text.islower() and sentence.gap(first) == " "
    return end > first and in_prose and not sentence.has(_OF_THE_PLACE, first, end)


def is_river(sentence: Sentence, index: int) -> bool:
    return sentence[index].text.endswith((" River", " Creek"))


def _words_before(sentence: Sentence, first: int) -> str:
    """Without the place's own adjectives, as in "across low-lying Bangladesh"."""
    stop = first
    while sentence[stop - 1].tag == "JJ" or "-" in (sentence.gap(stop - 1), sentence.gap(stop)):
        stop -= 1
    is_governed = sentence[stop - 1].tag in ("IN", "DT") and sentence[stop - 1].low != "to"
    stop = stop if is_governed else first
    return sentence.phrase(stop - _LONGEST_LEAD, stop) + " "
