"""What a count is of, and whether its cue can be said of that."""

import re

from pds_stream.reading.claims.cues import Cue, Use, is_built_in
from pds_stream.reading.claims.figures import Figures
from pds_stream.reading.claims.nouns import HOUSES, NOT_PEOPLE
from pds_stream.reading.claims.numbers import Number
from pds_stream.reading.claims.quantities import Quantity, with_unit

_OF_HOUSES = {"families": "houses", "houses": "houses", "buildings": "buildings"}
_OF_THE_LIVING = re.compile(
    r"(?:(?:were|are|have been|had been) (?:\w+ )?(?:killed|injured|wounded|dead)|(?:have "
    r"|had )?died)\b"
)
_FAMILY_LABEL = re.compile(r"\b(?:families|households)(?: [a-z<>]+){0,4} (?:[:=–-]|is|was|at|to)$")
_LEAVES = ("flee", "flees", "fled", "fleeing", "evacuate", "evacuating")  # "300 flee towns"
_BY_FAMILY = ("displaced", "affected")
_SAID_OF = {"families": _BY_FAMILY, "houses": ("affected",)}


def unit_of(figures: Figures, quantity: Quantity, cue: Cue) -> str | None:
    """None if the cue cannot be said of such things: towns are not displaced, nor people razed."""
    kind, noun = quantity.kind, quantity.noun
    if not is_built_in(cue.measure):
        return noun.low if kind == "other" and noun else kind or ""
    if kind is None or (noun and noun.low == "others"):
        kind = _unit_after_cue(figures, quantity) or _implied(figures, quantity, cue)
    if kind == "other" and noun and cue.measure in ("dead", "injured"):
        # No list holds every trade, but little else than people and animals "were killed".
        said = _OF_THE_LIVING.match(figures.sentence.phrase(quantity.stop, quantity.stop + 4))
        is_living = said and noun.tag in ("NNS", "NNPS") and noun.low not in NOT_PEOPLE
        return "people" if is_living else None
    if cue.houses or (cue.measure == "affected" and kind == "houses"):
        return _OF_HOUSES.get(kind or "")
    return kind if kind == "people" or (kind == "families" and cue.measure in _BY_FAMILY) else None


def _unit_after_cue(figures: Figures, quantity: Quantity) -> str | None:
    """The noun in "300 displaced families"."""
    cue = figures.starts.get(quantity.stop)
    if cue is None or Use.NOUN in cue.meaning.use or figures.sentence[cue.first].low in _LEAVES:
        return None
    after = with_unit(figures.sentence, Number(0, cue.stop, cue.stop), figures.starts)
    if after.noun is None or after.unit_first > cue.stop or after.kind == "measurement":
        return None
    plural = after.noun.tag == "NNS" and after.noun.text.islower()
    speaks = figures.sentence[after.stop].low in ("say", "said", "report", "fear")
    return after.kind if plural and not speaks else None


def _implied(figures: Figures, quantity: Quantity, cue: Cue) -> str | None:
    """What a bare number counts: "500 homes were destroyed and 900 damaged"."""
    sentence, number = figures.sentence, quantity.number
    kinds = [
        earlier.kind
        for earlier in figures.quantities
        if earlier.stop <= number.first
        and earlier.noun
        and earlier.noun.low != "others"
        and earlier.kind not in ("money", "share", "measurement")
        and (earlier.kind != "other" or earlier.noun.tag == "NNS")
    ]
    if cue.houses:
        if kinds and kinds[-1] != "people":
            return kinds[-1]
        if sentence.has(HOUSES, 0, number.first + 8):
            return "houses"
        return figures.earlier.unit if figures.earlier and figures.earlier.cue.houses else None
    label = sentence.phrase(number.lead - 6, number.lead)
    if _FAMILY_LABEL.search(label):
        return "families"
    refers_back = sentence.has(("others", "another", "them", "which"), number.lead, quantity.stop)
    if kinds and (refers_back or cue.measure in _SAID_OF.get(kinds[-1] or "", ())):
        return kinds[-1]
    return "people"
