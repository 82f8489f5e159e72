"""What is known of each incident as such: what people call it, where it is, how live it is."""

import re
from collections import OrderedDict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from itertools import islice

from msgspec import Struct

from pds_stream.belief.measures import DEAD
from pds_stream.belief.voices import halved, hours_between
from pds_stream.records.places import Place
from pds_stream.records.readings import Report

UNNAMED = ""  # The incident of reports that name none.
MAX_INCIDENTS = 1_000
_MAX_TALLIED = 32
_ACTIVITY_HALF_LIFE_HOURS = 72
_CONCEPTS_READ = 40
_INCIDENTS_WEIGHED = 16

_HAZARDS = {
    "earthquake": "earthquakes?|quakes?|tremors?|temblor|aftershocks?",
    "storm": "(?:super ?)?typhoons?|hurricanes?|cyclones?|storms?",
    "flood": "floods?|flooding",
    "fire": "(?:wild|bush)?fires?|blaze",
    "tsunami": "tsunamis?",
    "landslide": "(?:land|mud)slides?|avalanche",
    "eruption": "eruptions?|volcano",
    "explosion": "explosions?|blast|bombings?",
    "tornado": "tornado(?:es)?",
    "drought": "drought|famine",
    "outbreak": "outbreak|epidemic|pandemic",
    "crash": "crash|derailment",
}
_BRINGS = {
    "storm": ("flood", "landslide", "tornado"),
    "flood": ("landslide",),
    "tsunami": ("flood", "fire"),
    "earthquake": ("tsunami", "landslide", "fire"),
    "eruption": ("tsunami", "landslide", "fire", "explosion"),
}
_HAZARD_WORDS = "|".join(_HAZARDS.values())
HAZARD = re.compile(rf"\b(?:{_HAZARD_WORDS})\b", re.IGNORECASE)
_KINDS = re.compile("|".join(f"(?P<{kind}>{words})" for kind, words in _HAZARDS.items()))
_STORM_NAME = re.compile(r"\b(?:typhoon|hurricane|cyclone|tropical storm) ([a-z]{3,})\b")
_FILLERS = frozenset(("the", "and", "for", "super", "tropical", "incident", "disaster"))


class Incident(Struct):
    """`activity` counts its reports, fading from the time of the `latest`.

    It is `provisional` while no report has given it a name. `elsewhere` holds the latest
    tolls that its reports gave for other disasters and other countries.
    """

    first: datetime
    latest: datetime
    provisional: bool = False
    activity: float = 0.0
    country: Place | None = None
    countries: dict[str, int] = {}
    hazards: dict[str, int] = {}
    names: dict[str, int] = {}
    elsewhere: list[float] = []


def hazards_in(text: str) -> list[str]:
    matches = (_KINDS.fullmatch(word.lower()) for word in HAZARD.findall(text))
    return list(dict.fromkeys(match.lastgroup or "" for match in matches if match))


def name_words(text: str) -> list[str]:
    """The words that can tell one incident from another, hazards apart."""
    words = re.findall(r"[^\W_]{3,}", HAZARD.sub(" ", text.replace("_", " ")).casefold())
    return [word for word in words if word not in _FILLERS]


def country_of(place: Place) -> str | None:
    if place.kind == "country":
        return place.id
    return place.within[-1] if place.within else None


def hazards_of(report: Report) -> list[str]:
    reading = report.reading
    words = (claim.words for claim in reading.claims[:3] if not claim.comparison)
    return hazards_in("; ".join([*reading.concepts[:_CONCEPTS_READ], *words]))


def note_report(incident: Incident, report: Report, hazards: Sequence[str]) -> None:
    age = hours_between(incident.latest, report.time)
    incident.activity *= halved(age, _ACTIVITY_HALF_LIFE_HOURS, 0)
    incident.activity += halved(-age, _ACTIVITY_HALF_LIFE_HOURS, 0)
    incident.first = min(incident.first, report.time)
    incident.latest = max(incident.latest, report.time)
    reading = report.reading
    claims = [claim for claim in reading.claims if not claim.comparison]
    if hazards:
        _tally(incident.hazards, hazards)
        if len(claims) == len(reading.claims):
            phrases = "; ".join(reading.concepts[:_CONCEPTS_READ]).lower()
            _tally(incident.names, dict.fromkeys(_STORM_NAME.findall(phrases)))
    # Donors are named too, so a place that suffered says more than one that is mentioned.
    named = dict.fromkeys(
        country_of(mention.place) for mention in reading.places if not mention.dateline
    )
    struck = dict.fromkeys(country_of(claim.location) for claim in claims if claim.location)
    _tally(incident.countries, filter(None, (*named, *struck, *struck)))
    home = main_country(incident)
    for claim in reading.claims:
        abroad = claim.location and country_of(claim.location) not in (None, home)
        if claim.measure == DEAD and claim.value and (claim.comparison or abroad):
            others = [toll for toll in incident.elsewhere if toll != claim.value]
            incident.elsewhere = [*others, float(claim.value)][-_MAX_TALLIED:]


def main_country(incident: Incident) -> str | None:
    """The country most spoken of. The one that holds the title keeps it in a close race."""
    counts = incident.countries
    held = incident.country.id if incident.country else None
    leader = max(counts, key=counts.__getitem__, default=None)
    if held and leader and counts[leader] <= 1.25 * counts.get(held, 0):
        return held
    return leader


def liveliest(incidents: OrderedDict[str, Incident], now: datetime) -> list[str]:
    """Of the incidents last reported on, the most active first."""

    def activity(name: str) -> float:
        age = hours_between(incidents[name].latest, now)
        return incidents[name].activity * halved(age, _ACTIVITY_HALF_LIFE_HOURS, 1e-12)

    return sorted(islice(reversed(incidents), _INCIDENTS_WEIGHED), key=activity, reverse=True)


def own_hazard(name: str, incident: Incident) -> str | None:
    """The hazard that its id names, or else the one that its reports name most."""
    stated = hazards_in(name.replace("_", " "))
    return (
        stated[0]
        if stated
        else max(incident.hazards, key=incident.hazards.__getitem__, default=None)
    )


def fits_hazard(name: str, incident: Incident, hazard: str) -> int:
    """3 if it is that hazard, 2 if it can bring that hazard, 1 if nobody has said, else 0."""
    own = own_hazard(name, incident)
    if own is None or own == hazard:
        return 3 if own else 1
    return 2 * (hazard in _BRINGS.get(own, ()) or own in _BRINGS.get(hazard, ()))


def is_called(name: str, incident: Incident, hazard: str) -> int:
    """How well "the flood" names it. A hazard that it could bring must be one that it did bring."""
    fit = fits_hazard(name, incident, hazard)
    often = incident.hazards.get(hazard, 0) > max(incident.hazards.values(), default=0) / 4
    return fit if fit != 2 or often else 0


def could_be(name: str, incident: Incident, hazards: Sequence[str]) -> bool:
    """Whether a report that names these hazards can be about this incident."""
    causes = [hazard for hazard in hazards if hazard in _BRINGS]
    return not causes or any(fits_hazard(name, incident, hazard) for hazard in hazards)


def aliases(name: str, incident: Incident, unknown: Collection[str]) -> list[str]:
    """The words of its id and, of a question's `unknown` words, those that name it as a storm."""
    often = max(1.5, max(incident.names.values(), default=0) / 25)
    learned = (word for word, n in incident.names.items() if n >= often or len(incident.names) < 3)
    stormy = own_hazard(name, incident) == "storm"
    return list(
        dict.fromkeys([*name_words(name), *(w for w in learned if stormy and w in unknown)])
    )


def _tally(counts: dict[str, int], seen: Iterable[str]) -> None:
    for key in seen:
        if key not in counts and len(counts) >= _MAX_TALLIED:
            del counts[min(counts, key=counts.__getitem__)]
        counts[key] = counts.get(key, 0) + 1
