"""The measures that the memory knows by name. Any other is a count or a condition like these."""

from pds_stream.records.claims import Claim

DAMAGE = "damage"
DEAD = "dead"
NEED = "need"
RECOVERY = "recovery"
FAMILIES = "families_"  # Counts of families are filed apart from counts of people.

GRADES = ("light", "moderate", "severe")
SERVICES = {  # The working level, then the broken one.
    "airport": ("open", "closed"),
    "port": ("open", "closed"),
    "road": ("open", "closed"),
    "power": ("on", "off"),
    "water": ("on", "off"),
    "communications": ("on", "off"),
}
# The count at which each measure is about as grave as one death.
COUNT_SCALES = {
    DEAD: 1,
    "missing": 2,
    "casualties": 5,
    "injured": 10,
    "houses_destroyed": 50,
    "buildings_destroyed": 20,
    "houses_damaged": 200,
    "buildings_damaged": 100,
    "displaced": 500,
    "affected": 5_000,
}
RUINS = ("houses_destroyed", "buildings_destroyed")
BEARING_ON_DAMAGE = (DEAD, *RUINS, RECOVERY, *SERVICES)
_READING_ORDER = (DEAD, DAMAGE, *COUNT_SCALES, NEED, *SERVICES)
_OTHER_SCALE = 100
_PEOPLE_IN_A_FAMILY = 5  # Only for ordering by gravity: never for a figure that is shown.


def filed_under(claim: Claim) -> str:
    """The measure of the belief that a claim bears on."""
    return FAMILIES + claim.measure if claim.unit == "families" else claim.measure


def is_cumulative(measure: str) -> bool:
    """Whether the true count only grows, so that a lower figure is likely to be an older one."""
    base = measure.removeprefix(FAMILIES)
    return base in COUNT_SCALES and base not in ("missing", "displaced")


def gravity(measure: str, value: float) -> float:
    """A count as so many deaths, to put different measures in one order."""
    people = value * _PEOPLE_IN_A_FAMILY if measure.startswith(FAMILIES) else value
    return people / COUNT_SCALES.get(measure.removeprefix(FAMILIES), _OTHER_SCALE)


def reading_order(measure: str) -> tuple[int, str]:
    known = measure in _READING_ORDER
    return _READING_ORDER.index(measure) if known else len(_READING_ORDER), measure


def is_broken(measure: str, level: str | None) -> bool:
    return measure in SERVICES and level == SERVICES[measure][1]
