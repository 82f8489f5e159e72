"""The places of a sentence, grouped, with the part that each plays in it."""

import itertools
import re
from dataclasses import dataclass
from enum import IntEnum

from pds_stream.reading.claims.nouns import HAZARDS
from pds_stream.reading.claims.sentences import PLACE, Sentence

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


KIND = (
    r"(?:provinces?|city|cities|towns?|islands?|districts?|county|counties|regions?|villages?"
    r"|states?|municipalit(?:y|ies)|areas?|prefectures?|capital|departments?|township|suburbs?)"
)
ADJECTIVES = (
    r"(?:(?:the|an?|(?:north|south)?(?:east|west)?(?:ern)?|central|neighbou?ring|nearby|coastal"
    r"|remote|rural|upper|lower|inner|downtown|greater|metro|parts? of|much of|most of|all of"
    r"|(?:\w+ )?(?:coasts?|shores?|outskirts|portions?|sections?|communit(?:y|ies)) of|surrounding"
    rf"|(?:\w+ )?(?:hit|ravaged|stricken|devastated)|(?:\w+ ){{0,2}}{KIND}(?: of)?) )*"
)
_LIST_JOINT = re.compile(rf"(?:{KIND} )?(?:, )?(?:and|&|or|/) (?:in )?{ADJECTIVES}")
_COMMA_JOINT = re.compile(rf"(?:{KIND} )?, {ADJECTIVES}")
_INSIDE_JOINT = re.compile(
    rf"(?:{KIND} )?(?:(?:, )?(?:(?:located )?in|on|of|near|\(|(?:just )?(?:north|south|east"
    rf"|west)\w* of) {ADJECTIVES})?"
)
_OUTSIDE_JOINT = re.compile(rf"(?:'s|') {ADJECTIVES}|(?:\w+ )?{KIND} of ")
_LOCATIVE = re.compile(
    r"\b(?:in|at|on|near|across|throughout|around|off|outside(?: of)?|within|along|for"
    rf"|(?:residents?|people|families|south|north|east|west) of) {ADJECTIVES}$"
)
_STRUCK = re.compile(
    r"\b(?:hits?|hitting|str(?:uck|ikes?|iking)|slam\w*|lash\w*|batter\w*|devastat\w+|ravag\w+"
    r"|rock\w+|sh[ao][ko]\w+|jolt\w*|sw(?:ept|eeps?)|tore|tears|pound\w*|flood\w*|cross\w+|reached"
    r"|affect\w*|rattl\w+|rip(?:s|ped)|roar\w+|rag(?:es?|ed|ing)|skirt\w+|pummel\w*)"
    rf"(?: (?:into|through|across|over)| (?:several|many|some) [\w ]{{1,30}} of)? {ADJECTIVES}$"
)
# "The worst quake to hit Chile" and "aid to flood-hit Sindh" tell of the past, for all their "to".
_WAS_STRUCK = re.compile(
    r"\b(?:(?:\w{3,}est|worst|most \w+)(?: \w+){1,3} to(?: ever)? hit"
    rf"|(?:{'|'.join(sorted(HAZARDS))}) (?:hit|ravaged|stricken|devastated)) {ADJECTIVES}$"
)
_ELSEWHERE_BEFORE = re.compile(
    r"\b(?:(?<!damage )(?<!road )(?<!roads )(?<!highway )(?<!bridge )(?<!access )(?<!power )"
    r"(?<!water )(?<!blow )(?<!flights )(?<!flooding )(?<!floods )(?<!rain )(?<!rains )"
    r"(?<!rainfall )(?<!winds )(?<!destruction )to|towards?"
    r"|(?:approach\w*|nears)(?: [a-z]+)?|(?:head\w*"
    r"|bound|left|leaving|leaves|aim\w*|course) for|via|(?<!followed )by|than|since|(?:reporters"
    r"|journalists|conference|briefing|speaking|spoke|based|headquarters|embassy|said|statement"
    r"|interview|felt|spokes\w+|summit|meeting|treated) (?:in|at|from)"
    r"|(?:aid|teams?|help|flights?|supplies|ships?|troops|donations?|tourists?|visitors?|nationals"
    r"|pilgrims|dead|died) from"
    r"|(?:aftermath|remnants|wake) of|blamed on|associated with|due to|unlike|except|excluding"
    r"|(?:because|result) of|swollen|b(?:ears?|earing|ore) down on|clos\w+ in on"
    rf"|not) {ADJECTIVES}$"
)
# "Pakistan-administered Kashmir" is not Pakistan.
_HOLDS = ("administered", "run", "controlled", "held", "occupied", "led", "backed")
_ELSEWHERE_AFTER = re.compile(
    r"(?:'s )?(?:red cross|red crescent|navy|army|air force|marines|embassy|news|times|star|post"
    r"|daily|today|based|bound|geological|sends?|sent|pledg\w+|donat\w+|offers?|commits?"
    r"|aid(?! \w+ing)|said|says|time|institute|university|club|airlines?|airm[ae]n|nationals"
    r"|citizens?|tourists?|soldiers?|rush(?:es|ed)|deploy\w+|to (?:send|give|provide))\b"
    # A storm with a town's name: "Floyd killed two".
    r"|(?:(?:has|had|also) )?(?:kill\w+|caus\w+|claim\w+|spawned|dumped|made landfall"
    r"|was responsible|(?:damaged|destroyed|left|displaced|injured) (?:\d|at least|more than|over"
    r"|about))|'s (?:rain\w*|winds?|remnants|passage|eye|landfall)\b|(?:'s )?aftermath\b"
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
        is_pair = joint == "- " and sentence[right + 1].low in HAZARDS  # "Turkey-Syria quake"
        if joint.strip() in _HOLDS or _is_stray_tag(sentence, left, right):
            meant[-1] = right if meant[-1] == left else meant[-1]
        elif not after_comma and (_OUTSIDE_JOINT.fullmatch(joint) or _flows(sentence, left, right)):
            meant[-1] = right
        elif is_pair or (_LIST_JOINT.fullmatch(joint) and not (opens_item and "in " in joint)):
            meant, after_comma = [*meant, *after_comma, right], []
        elif _COMMA_JOINT.fullmatch(joint):
            after_comma.append(right)
        elif not _INSIDE_JOINT.fullmatch(joint):
            break
        size += 1
    # "Palo, Leyte, Philippines" is one place; four in a row, or a "Cebu, Bohol quake", are a list.
    is_list = len(after_comma) > 2 or sentence[positions[size - 1] + 1].low in HAZARDS
    return size, meant + after_comma if is_list else meant


def _is_stray_tag(sentence: Sentence, left: int, right: int) -> bool:
    """The first name of "#Kenya Ecuador quake kills 40"."""
    is_tag = sentence.report.endswith("#", 0, sentence[left].start) and sentence.gap(right) == " "
    return is_tag and right == left + 1 and sentence[right + 1].low in HAZARDS


def _flows(sentence: Sentence, left: int, right: int) -> bool:
    """What "the Agno River in Pangasinan" floods is not in the river."""
    is_river = sentence[left].text.endswith((" River", " Creek"))
    return is_river and sentence.phrase(left + 1, right) == "in"


def _role(sentence: Sentence, first: int, stop: int) -> Role:
    before = sentence.phrase(first - 8, first) + " "
    if sentence.phrase(stop, stop + 2).removeprefix(", ").startswith("where"):
        return Role.LOCATIVE
    if sentence.gap(stop) == "-" and sentence[stop].low in _HOLDS:
        return Role.ELSEWHERE
    if sentence[stop].low in HAZARDS and not _LOCATIVE.search(before):
        return Role.STRUCK
    if " to " in before and _WAS_STRUCK.search(before):
        return Role.STRUCK
    departs = before.endswith(("left ", "leaving ")) and sentence[stop].low in (
        "on",
        "for",
        "today",
    )
    if departs or _ELSEWHERE_BEFORE.search(before):
        return Role.ELSEWHERE
    if _LOCATIVE.search(before):
        is_record = sentence[sentence.skip(stop, ("'s",))].low == "history"
        return Role.PASSING if is_record else Role.LOCATIVE
    if before.endswith(("mayor of ", "governor of ")) or _STRUCK.search(before):
        return Role.STRUCK
    reports_on = before.endswith((" of ", "reports from ", "news from "))
    if _ELSEWHERE_AFTER.match(sentence.phrase(stop, stop + 3)) and not reports_on:
        return Role.ELSEWHERE
    return Role.PASSING
