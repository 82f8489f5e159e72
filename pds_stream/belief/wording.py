"""Figures, subjects and times in plain words."""

import re
from collections.abc import Iterable
from datetime import datetime, tzinfo

from pds_stream.belief.measures import DAMAGE, DEAD, NEED, RECOVERY
from pds_stream.belief.voices import Voice
from pds_stream.records.events import EPOCH
from pds_stream.records.places import Place

_BOUNDS = {"at_least": "at least ", "at_most": "up to ", "about": "about "}
_TAKES_THE = re.compile(r"^(United |(Philippines|Visayas|Netherlands|Bahamas|Maldives)$)| Islands$")
VAGUE = (
    (2e6, "millions"),
    (2e5, "hundreds of thousands"),
    (2e4, "tens of thousands"),
    (2e3, "thousands"),
    (200, "hundreds"),
    (20, "dozens"),
    (0, "several"),
)


def number(value: float) -> str:
    return f"{value:,.0f}" if value == round(value) else f"{value:,.1f}"


def percent(probability: float) -> str:
    """Never 0% or 100%: no report is that good."""
    return f"{min(max(probability, 0.01), 0.99):.0%}"


def moment(time: datetime, zone: tzinfo) -> str:
    local = time.astimezone(zone)
    return f"{local.day} {local:%b %H:%M}"


def signed(who: str, time: datetime, zone: tzinfo) -> str:
    """Events that came with no time have none to show."""
    return who if time == EPOCH else f"{who}, {moment(time, zone)}"


def listed(items: Iterable[str], joint: str = "and") -> str:
    *most, last = list(items) or [""]
    return f"{', '.join(most)} {joint} {last}" if most else last


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def noun(measure: str) -> str:
    return measure.replace("_", " ")


def where(place: Place | None) -> str:
    if place is None:
        return "overall"
    return f"in {'the ' if _TAKES_THE.search(place.name) else ''}{place.name}"


def subject(measure: str, place: Place | None) -> str:
    return f"{'needs' if measure == NEED else noun(measure)} {where(place)}"


def asking(measure: str, place: Place | None, reason: str) -> str:
    """An unknown, as a question to put to somebody and the reason for it."""
    opening = {
        DAMAGE: "How bad is the damage",
        DEAD: "How many have died",
        NEED: "What is needed",
    }.get(measure) or f"What is the latest on {noun(measure)}"
    return f"{opening} {where(place)}? {sentence(reason)}"


def figure(voice: Voice) -> str:
    said = voice.said
    if said.partial and not voice.value:
        return "no reports of"
    if said.vague:
        return next(word for least, word in VAGUE if voice.value >= least)
    if voice.via:
        return f"{'perhaps' if voice.estimated else 'at least'} {number(voice.value)}"
    if said.bound == "range" and said.high:
        return f"{number(voice.value)} to {number(said.high)}"
    return _BOUNDS.get(said.bound, "") + number(voice.value)


def condition(measure: str, level: str) -> str:
    if measure == DAMAGE:
        return f"{noun(level)} damage"
    if measure == NEED:
        return f"{noun(level)} needed"
    return "recovery under way" if measure == RECOVERY else f"{noun(measure)} {noun(level)}"


def says(voice: Voice, measure: str) -> str:
    """What a voice holds, such as "at least 100 dead" or "airport closed"."""
    if voice.said.level is not None and voice.said.value is None:
        return condition(measure, voice.said.level)
    of = " of" if voice.said.vague and "_" in measure and voice.value >= 20 else ""
    return f"{figure(voice)}{of} {noun(measure)}{' or destroyed' if voice.said.combined else ''}"


def attributed(voice: Voice, zone: tzinfo) -> str:
    reports = len(voice.documents)
    crowd = "an unattributed report" if reports == 1 else f"{reports} unattributed reports"
    return signed(voice.said.origin or crowd, voice.time, zone)


def credit(voice: Voice, zone: tzinfo) -> str:
    """Whose word it is, of when, and how firm."""
    parts = [
        f"the figure for {voice.via}" if voice.via and voice.said.value is not None else "",
        f"said of {voice.via}" if voice.via and voice.said.value is None else "",
        "unconfirmed" if voice.estimated else "",
        "a part of the total" if voice.said.partial and voice.value and not voice.estimated else "",
        attributed(voice, zone),
    ]
    return "; ".join(filter(None, parts))


def quoted(voice: Voice, measure: str, zone: tzinfo) -> str:
    return f"{says(voice, measure)} ({credit(voice, zone)})"


def placed(voice: Voice, measure: str, place: Place | None, zone: tzinfo) -> str:
    return f"{says(voice, measure)} {where(place)} ({credit(voice, zone)})"
