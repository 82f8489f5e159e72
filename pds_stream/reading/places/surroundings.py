"""What a report says about its own setting: datelines and hashtags."""

import re
from collections.abc import Iterator
from itertools import pairwise

from pds_stream.reading.places import wording
from pds_stream.reading.places.gazetteer import Gazetteer
from pds_stream.reading.places.names import name_key
from pds_stream.reading.places.spotter import Spot

_DATELINE = re.compile(
    r"(?:(?P<opening>^)|(?<=:))[ \t]{0,8}"
    r"(?P<city>[^\W\d_][\w .'’/-]{1,40}?)(?P<rest>(?:, ?[\w .'’]{2,30}?){0,3})"
    r"(?P<agency> ?\([^()\n]{2,40}\))?(?: ?(?:[—–]|--)| - |(?P<colon>:))",
    re.MULTILINE,
)
_MONTH = re.compile(r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\b")
_AGENCY = re.compile(r"\((?:[A-Z]{2,5}|Reuters|Xinhua|Bloomberg|Kyodo|dpa|.*\b(?:News|Press))\)")
_HASHTAG = re.compile(r"#(\w{4,60})")
_HAZARD_ENDING = re.compile(r"(?:earth)?quakes?$|floods?$|wildfires?$", re.IGNORECASE)
_STRICKEN = re.compile(r"pray(?:ers)?for(?:the)?|(?:(?:earth)?quake|flood|fire)s?in")
_HASHTAG_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def mark_datelines(text: str, spots: list[Spot]) -> None:
    """Marks "MANILA, Philippines (AP) —". A plain "Palo - 40 dead" or "PALO: 40 dead" is news."""
    starts = {spot.start: position for position, spot in enumerate(spots)}
    lines = [line for line in _DATELINE.finditer(text) if line.start("city") in starts]
    for line in lines:
        signed = _AGENCY.search(line["agency"] or "") or _MONTH.search(line["rest"])
        # Several such lines are a list of places, and a figure next is the place's own news.
        styled = (
            len(lines) == 1
            and line["opening"] is not None
            and (line["city"].isupper() or (line["rest"] and line[0].endswith("—")))
            and not line["colon"]
            and (line["rest"] or not text[line.end() : line.end() + 4].strip()[:1].isdigit())
        )
        position = starts[line.start("city")]
        if (signed or styled) and spots[position].end >= line.end("city") - len(" CITY"):
            for spot in spots[position : position + 4]:
                spot.dateline = spot.end <= line.end()


def hashtag_places(text: str, gazetteer: Gazetteer) -> Iterator[Spot]:
    """Well-known places inside tags such as #PrayForBohol: context, not mentions.

    One is `located` where the tag says that the disaster is there, as #KeralaFloods does.
    """
    for tag in _HASHTAG.finditer(text):
        parted = _HAZARD_ENDING.sub(lambda ending: ending[0].capitalize(), tag[1])
        words = [name_key(word) for word in _HASHTAG_WORD.findall(parted)]
        for key in (*map(" ".join, pairwise(words)), *words) if len(words) > 1 else ():
            if key in wording.FUNCTION_WORDS or key in wording.SELDOM_PLACES:
                continue
            if (
                key not in wording.STORM_NAMES
                and max(gazetteer.named(key).values(), default=0) >= 5.5
            ):
                struck = key == " ".join(words[:-1]) and words[-1].rstrip("s") in wording.HAZARDS
                lead = _STRICKEN.fullmatch(tag[1].lower().removesuffix(key.replace(" ", "")))
                # Such a tag holds the whole toll only if it is a country and no storm crossed it.
                is_country = any(len(place) == 2 for place in gazetteer.named(key))
                struck = struck or bool(lead and is_country and not wording.STORM.search(text))
                yield Spot(*tag.span(), key, located=struck)
