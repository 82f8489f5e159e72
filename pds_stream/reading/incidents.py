"""Which incident a text names, when its document does not say."""

import re
from collections.abc import Sequence

from msgspec import Struct, field

from pds_stream.reading.places import wording
from pds_stream.reading.places.atlas import MAJOR
from pds_stream.reading.places.gazetteer import Gazetteer
from pds_stream.reading.places.names import name_key
from pds_stream.reading.windows import remember

MAX_NAMES = 1_024
_TOWN = 4.0
_WELL_KNOWN = 3
_KIND = r"(?i:(?:super ?)?typhoon|hurricane|cyclone|tropical storm|cyclonic storm|bagyong)"
_NAME = r"[\"“'‘#]?([A-Z][a-z]{2,15})(?:PH)?\b[\"”'’]?"
_ALIAS = r"(?: ?\(|/|,? \(?(?:locally |also )?(?:known|called|named)[a-zA-Z ]{{0,25}}? (?:as )?)"
_STORM = re.compile(
    rf"\b{_KIND} ?{_NAME}(?:{_ALIAS}(?:[a-z ]{{0,20}}name:? )?(?:{_KIND} )?{_NAME}(?=[),. ]|$))?"
)
_NOT_NAMES = (
    wording.FUNCTION_WORDS
    | wording.CALENDAR
    | wording.SELDOM_PLACES
    | wording.words(
        """center centre season warning warnings watch victims survivors damage death deaths toll
        update updates force category signal response recovery preparedness shelter shelters hits
        kills slams leaves strikes makes hunters appeal disaster fund aftermath evacuation alert
        advisory committee news donations emergency wind winds"""
    )
)


def named_storms(text: str, gazetteer: Gazetteer) -> tuple[tuple[str, ...], ...]:
    """Each storm's names in lower case: "Typhoon Haiyan (Yolanda)" is one storm with two."""

    def is_name(word: str, unless_weight: float) -> bool:
        weight = max(gazetteer.named(word).values(), default=0)
        return bool(word) and word not in _NOT_NAMES and weight < unless_weight

    storms = []
    for match in _STORM.finditer(text):
        name, alias = match[1].lower(), (match[2] or "").lower()
        # "The typhoon Tacloban endured" and "Typhoon Haiyan (Tacloban)" name places.
        if is_name(name, MAJOR if match[0][0].isupper() else _TOWN):
            storms.append((name, alias) if is_name(alias, _TOWN) else (name,))
    return tuple(dict.fromkeys(storms))[:20]


class Incidents(Struct):
    """The incident that each storm's name, and each word of an incident's own name, stands for."""

    storms: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    times_named: dict[str, int] = field(default_factory=dict)

    def is_storm(self, name: str) -> bool:
        """One slip of the pen must not turn a town into a storm."""
        return self.times_named.get(name, 0) >= _WELL_KNOWN

    def named(self, storms: Sequence[Sequence[str]]) -> str | None:
        """The incident of the first storm named: any other is there for comparison."""
        if not storms:
            return None
        for name in storms[0]:
            if known := self.labels.get(name) or self.storms.get(name):
                return known
        return storms[0][0]

    def learn(self, label: str | None, storms: Sequence[Sequence[str]]) -> None:
        for word in name_key(label).split() if label else ():
            remember(self.labels, word, label or "", MAX_NAMES)
        for names in storms:
            incident = self.named([names]) or names[0]
            for name in names:
                remember(self.storms, name, incident, MAX_NAMES)
                remember(self.times_named, name, self.times_named.get(name, 0) + 1, MAX_NAMES)
