"""The places of a sentence, grouped, with the part that each plays in it."""

import itertools
import re
from dataclasses import dataclass

from pds_stream.reading.claims.nouns import HAZARDS
from pds_stream.reading.claims.roles import HOLDS, KIND, MODIFIERS, Role, is_river, role_of
from pds_stream.reading.claims.sentences import PLACE, Sentence

Where = tuple[int, ...]  # positions among the report's place mentions


@dataclass(frozen=True, slots=True)
class Site:
    """Words `first` to `stop`: one place with those it lies in, or a list of places."""

    first: int
    stop: int
    where: Where
    role: Role


# What stands between two names: "Palo town and nearby Tolosa"; "Palo, Leyte"; "Palo in northern
# Leyte"; "Leyte's capital, Tacloban" and "the Leyte town of Palo".
_LIST_JOINT = re.compile(rf"(?:{KIND} )?(?:, )?(?:and|&|or|/) (?:in )?{MODIFIERS}")
_COMMA_JOINT = re.compile(rf"(?:{KIND} )?, {MODIFIERS}")
_INSIDE_JOINT = re.compile(
    rf"(?:{KIND} )?(?:(?:, )?(?:(?:located )?in|on|of|near|\(|(?:just )?(?:north|south|east"
    rf"|west)\w* of) {MODIFIERS})?"
)
_OUTSIDE_JOINT = re.compile(rf"'s? {MODIFIERS}(?:(?<=capital ), )?|(?:\w+ )?{KIND} of ")
_BLAMED = re.compile(r"\b(?:by|with|during|(?:attributed|related|due) to|blamed on) <place> in$")
_LONGEST_JOINT = 8  # words


def find_sites(sentence: Sentence) -> list[Site]:
    sites = []
    positions = [i for i, word in enumerate(sentence.words) if word.low == PLACE]
    while positions:
        size, where = _run(sentence, positions)
        first, stop = positions[0], positions[size - 1] + 1
        mentions = (sentence[i].mention for i in where)
        role = role_of(sentence, first, stop)
        if role == Role.ELSEWHERE and size > 1 and _is_blamed(sentence, first):
            positions = positions[1:]
            continue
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
        if right - left - 1 > _LONGEST_JOINT or (opens_item and sentence[left + 1].low == ","):
            break
        is_pair = joint == "- " and sentence[right + 1].low in HAZARDS  # "Turkey-Syria quake"
        if joint.strip() in HOLDS or _is_stray_tag(sentence, left, right):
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
    return is_river(sentence, left) and sentence.phrase(left + 1, right) == "in"


def _is_blamed(sentence: Sentence, first: int) -> bool:
    """In "floods caused by Linda in Zacatecas", Linda is a storm and not a town of Zacatecas."""
    return bool(_BLAMED.search(sentence.phrase(first - 2, first + 2)))
