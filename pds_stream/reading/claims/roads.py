"""Roads that go by number: "the N6", "I-95", "Highway 30"."""

import re
from bisect import bisect_left

from pds_stream.reading.claims.condition_cues import Term
from pds_stream.reading.claims.cues import Match
from pds_stream.reading.claims.sentences import PLACE, Sentence

NUMBERED_ROAD = re.compile(
    r"\b(?:(?:[ABDEIMNR]|BR)-?|(?:EN|ER|RN|NH|SH|SR|US)[- ]?"
    r"|(?:[Hh]ighway|Hwy|[Rr]oute|Interstate) )\d{1,4}\b(?![.,:]\d)"
)
# "Gate B4" and "flight A320" are no roads.
_OTHER_THING = re.compile(
    r"gates?|wards?|terminals?|flights?|blocks?|rooms?|zones?|sectors?|shelters?|camps?|berths?"
    r"|runways?|piers?|units?|teams?|sites?|lines?|pumps?|buildings?|platforms?|exits?"
)
_ROAD = Term("thing", "road")


def with_numbered_roads(sentence: Sentence, terms: list[Match[Term]]) -> list[Match[Term]]:
    starts = [word.start for word in sentence.words]
    for name in NUMBERED_ROAD.finditer(sentence.report, starts[0], sentence.words[-1].end):
        first, stop = (bisect_left(starts, offset) for offset in name.span())
        if (
            _OTHER_THING.fullmatch(sentence[first - 1].text.lower())
            or sentence[stop - 1].low == PLACE
        ):
            continue
        stop = next((t.stop for t in terms if t.first == stop and t.meaning == _ROAD), stop)
        terms = [term for term in terms if term.stop <= first or term.first >= stop]
        terms.append(Match(first, stop, _ROAD))
    return sorted(terms, key=lambda term: term.first)
