"""What nouns stand for: people, homes, hazards and units of measurement."""

import re

from pds_stream.reading.claims.sentences import Word, wordset

MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = frozenset({*MONTH_NAMES, *(name[:3] for name in MONTH_NAMES), "sept"})


def _with_plurals(nouns: str) -> frozenset[str]:
    return frozenset(form for noun in nouns.split() for form in (noun, f"{noun}s"))


# Anyone at all, as against a subgroup such as children or soldiers.
PEOPLE = wordset("people peoples ppl pple folks souls pax population") | _with_plurals(
    "person individual resident villager civilian victim citizen inhabitant local islander "
    "survivor human other"
)
SUBGROUPS = wordset(
    "children schoolchildren grandchildren kids babies baby child men women man woman wife wives "
    "police personnel staff crew youth elderly clergy military"
) | _with_plurals(
    "boy girl infant toddler teen teenager minor adult senior youngster male female student pupil "
    "mother father son daughter brother sister sibling relative parent husband grandmother "
    "member worker employee volunteer official officer soldier troop guard cop marine sailor "
    "pilot driver motorist passenger pedestrian tourist visitor guest pilgrim migrant immigrant "
    "refugee national foreigner patient inmate nurse doctor medic teacher priest nun monk farmer "
    "miner firefighter rescuer swimmer surfer hiker climber rebel militant suspect occupant "
    "pensioner correspondent servant attendant tenant participant peasant vendor native youth "
    "guide clerk journalist colleague friend neighbour cousin uncle aunt niece nephew "
    "grandfather grandson granddaughter captain deputy paramedic lifeguard athlete camper "
    "filipino israeli pakistani bangladeshi nepali iraqi somali yemeni afghan briton thai"
)
FAMILIES = wordset("family families household households hh hhs")
HOUSES = _with_plurals(
    "house home dwelling residence hut apartment flat cottage cabin bungalow shack trailer "
    "farmhouse townhouse homestead condo condominium"
) | wordset("shanties")
BUILDINGS = _with_plurals("building structure") | wordset("properties")

STORMS = wordset("typhoon supertyphoon hurricane cyclone storm superstorm")
HAZARDS = STORMS | _with_plurals(
    "earthquake quake tremor temblor aftershock tsunami flood flooding landslide mudslide "
    "avalanche eruption fire wildfire bushfire blaze tornado drought heatwave blizzard disaster "
    "outbreak epidemic"
)
WEATHER = _with_plurals("rain rainfall wind gust flood wave swell surge snow") | wordset(
    "flooding precipitation showers snowfall surf damage destruction devastation"
)
# Each may be some village's name, but not in "Strong Quake Kills 12" or "Toll Rose to 37".
HEADLINE_WORDS = wordset(
    "strong major powerful deadly massive huge big great giant severe heavy violent intense flash "
    "wild fresh new second super monster killer forest bush camp rose rise rising hit hits top "
    "tops near nears latest update breaking"
)
MEASUREMENTS = wordset(
    "% percent per pct pc km kms kph kmh mph mm cm m ft feet foot mi ha kg mb hpa mbar magnitude "
    "mag richter usd php euro euros yen yuan times hrs hr min mins sq square"
) | _with_plurals(
    "second minute hour day night week month year decade yr metre meter kilometre kilometer mile "
    "knot degree acre hectare ton tonne litre liter dollar peso pound rupee storey story"
)
CURRENCIES = wordset("$ £ € ₱ ¥ ₹ usd php eur gbp rs")

# "A local road", "the crew".
_SELDOM_ONE = wordset("local other national police military official crew staff population")
_LOOKS_HUMAN = re.compile(r".{3,}(?:men|man|folk|ists?|ians?|ees|ers|ors)")
_NATIONALITY = re.compile(r"[A-Z][a-z]{2,}(?:ans|ese)")
NOT_PEOPLE = (
    HAZARDS
    | wordset("cattle livestock poultry sheep fish deer geese oxen calves buffaloes")
    | _with_plurals(
        "animal head cow bull goat pig hog horse donkey camel buffalo chicken hen duck turkey bird "
        "dog cat pet koala kangaroo elephant rhino whale dolphin turtle seal bat lamb bee tree "
        "plant crop palm coral engine phone "
        "shelter center tower transformer tractor generator container helicopter computer river "
        "sector corridor floor motor reactor meter liter quarter disaster chapter cluster number "
        "order letter border tanker trawler freighter carrier harbor layer broiler heifer tiger "
        "alligator oyster lobster flower manatee customer user subscriber consumer boiler scooter "
        "feeder barrier container kilometer tremor twister"
    )
)


def is_one_person(noun: Word) -> bool:
    is_plural = noun.low.endswith(("s", "people", "men", "ren"))
    is_listed = (noun.low in PEOPLE or noun.low in SUBGROUPS) and noun.low not in _SELDOM_ONE
    return not is_plural and (is_listed or (noun.low.endswith("man") and bool(kind_of(noun))))


def kind_of(noun: Word) -> str | None:
    """The unit that a counted noun gives: people, families, houses or buildings."""
    low = noun.low
    if low in PEOPLE or low in SUBGROUPS:
        return "people"
    for kind, nouns in (("families", FAMILIES), ("houses", HOUSES), ("buildings", BUILDINGS)):
        if low in nouns:
            return kind
    human = _LOOKS_HUMAN.fullmatch(low) or _NATIONALITY.fullmatch(noun.text)
    return "people" if human and low not in NOT_PEOPLE and not low.endswith("trees") else None
