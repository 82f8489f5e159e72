"""The words for conditions: what can be open, on, damaged or needed."""

from dataclasses import dataclass
from typing import Literal

from pds_stream.reading.claims.cues import Phrases
from pds_stream.settings.claims import ClaimSettings

ACCESS = ("road", "port", "airport")
UTILITIES = ("power", "water", "communications")


@dataclass(frozen=True, slots=True)
class Term:
    """A `thing` that has a state or can be needed; a `state` or `want` of it; or a whole `fact`."""

    role: Literal["thing", "state", "want", "fact", "idiom"]
    measure: str = ""
    level: str = ""


_THINGS = {
    "road": "road, roads, highway, highways, bridge, bridges, motorway, streets, freeway, "
    "roadways, road/land access, routes, causeway",
    "port": "port, ports, seaport, seaports, harbour, harbor, harbours, harbors, pier, wharf, "
    "ferry/sea service/services/travel, ferries",
    "airport": "airport, airports, runway, airstrip, airfield, flights",
    "power": "power, electricity, mains power, "
    "power/electricity/electrical/electric supply/lines/grid/service",
    "water": "water, drinking/clean/potable/running/safe/tap/fresh/drinkable water, "
    "water supply/supplies/system/systems/service/services/mains",
    "communications": "communications, communication, telecommunications, telecoms, comms, "
    "internet, "
    "phone/telephone/communication/mobile/cell/cellphone lines/service/services/signal/networks, "
    "mobile/phone network/coverage, phones",
    "food": "food, rice, food packs/supplies/aid, meals",
    "shelter": "shelter, tents, tarpaulins, tarps",
    "medicine": "medicine, medicines, meds, antibiotics, vaccines, doctors, "
    "medical supplies/care/help/aid/assistance/attention/teams",
    "fuel": "fuel, diesel, petrol, gasoline, generators",
    "rescue": "rescue, rescuers",
    "sanitation": "sanitation, latrines, toilets, hygiene, hygiene kits",
    "clothing": "clothing, clothes, blankets",
    "blood": "blood, blood donors",
    "security": "security",
    "aid": "aid, help, assistance, relief, relief goods/supplies, supplies",
}
_STATES = {
    "down": "closed, close, closes, closing, closure, closures, shut, shut down, blocked, "
    "blocking, block, blocks, impassable, unpassable, inaccessible, unusable, inoperable, cut, "
    "cuts, cutting, cut off, severed, down, downed, out, knocked/knocks/knocking/washed/wiped out, "
    "washed/swept away, destroyed, collapsed, suspended, cancelled, canceled, halted, grounded, "
    "disrupted, failed, failure, outage, outages, lost, loss of, unavailable, interrupted, off, "
    "offline, contaminated, out of service/action/operation, unsafe, unfit, undrinkable, polluted",
    "up": "open, opened, opens, reopen, reopened, reopens, re open/opened/opens, reopening, "
    "passable, accessible, cleared, clear, operational, operating, functioning, working, usable, "
    "restored, restores, restore, resumed, resumes, resume, back, back on/up/online, returned, "
    "returns, reconnected, available, running again, repaired, safe/fit to drink, "
    "safe/fit for drinking/consumption, drinkable, potable",
}
_WANTS = {
    "before": "need, needs, need is, need is now, needing, in need of, need for, require, "
    "requires, shortage/shortages of, lack, lacks, lacking, lack of, short of, "
    "running/run/ran/runs out/low/short of/on, "
    "appeal/appeals/appealed/appealing/begging/pleading/plead/desperate/asking/asked/ask/beg for",
    "after": "needed, required, the main/first/chief/greatest need, scarce, shortage, shortages, "
    "running/run/ran/runs out/low/short, in short supply",
    "none": "no, without",
}
_DAMAGED = "damaged/affected/hit"
_FACTS = {
    ("damage", "severe"): "devastated, devastates, devastation, flattened, flattens, obliterated, "
    "levelled, leveled, razed, ravaged, wiped out, in ruins, burned/burnt to the ground, "
    "reduced to rubble, destroyed, "
    f"severely/heavily/badly/extensively/seriously/totally/completely {_DAMAGED}, "
    "severe/heavy/extensive/massive/major/catastrophic/widespread/serious/significant/total/huge "
    "damage/destruction, worst/hardest/hard hit, hit hard/hardest, worst affected",
    (
        "damage",
        "moderate",
    ): f"moderately/partially/partly {_DAMAGED}, moderate/some/partial damage, damaged",
    (
        "damage",
        "light",
    ): f"lightly/slightly/barely {_DAMAGED}, barely/hardly touched, undamaged, unscathed, spared, "
    "light/minor/slight/little/minimal/limited/no/superficial damage, escaped the worst, "
    "largely/mostly intact, fully/completely/entirely recovered/rebuilt",
    ("road", "closed"): "cut off, unreachable, reached only by air/boat/helicopter/sea",
    ("power", "off"): "blackout, blackouts, brownout, blacked out, in darkness",
    ("recovery", "under_way"): "rebuilding, rebuilt, reconstruction, rehabilitation, "
    "back/returning/returned/returns to normal/normality/normalcy, returning/returned home, "
    "recovery is/efforts/work/phase/begins/began/has, recovery under way, recovery underway, "
    "schools/shops/markets/banks/businesses/classes/stores reopened/reopen/resumed/resume, "
    "schools/shops/markets/banks/businesses/classes/stores have reopened/resumed",
}
_DEGREES = {
    "severe": "severe/heavy/extensive/massive/catastrophic/widespread/serious/total/enormous/"
    "extreme",
    "moderate": "moderate",
    "light": "light/minor/slight/minimal/limited/superficial",
}
_IDIOMS = (
    "close to, out of, flood/storm/sea/rising/high/deep water, water level/levels, "
    "feet/metres/meters of water, under water, power of, purchasing/staying/star/political power, "
    "in/to power, road to recovery, "
    "relief/aid/rescue workers/agencies/groups/efforts/operations/teams, no longer, no need, "
    "working out, road show, need/needs/needed to, needs assessment/assessments, need your/our, "
    "port of call, road map"
)


def condition_cues(settings: ClaimSettings) -> Phrases[Term]:
    phrases: Phrases[Term] = Phrases()
    for level, listed in _STATES.items():
        phrases.add_all(listed, Term("state", level=level))
    for level, listed in _WANTS.items():
        phrases.add_all(listed, Term("want", level=level))
    phrases.add_all(_IDIOMS, Term("idiom"))
    phrases.keywords.clear()  # These mean nothing without a thing.
    for measure, listed in _THINGS.items():
        phrases.add_all(listed, Term("thing", measure))
    for (measure, level), listed in _FACTS.items():
        phrases.add_all(listed, Term("fact", measure, level))
    for level, degrees in _DEGREES.items():
        phrases.add_all(
            f"{degrees} structural/property/wind/flood damage", Term("fact", "damage", level)
        )
    for measure, levels in settings.conditions.items():
        for level, own in levels.items():
            for phrase in own:
                phrases.add(phrase, Term("fact", measure, level))
    phrases.add_all("damage, destruction", Term("fact", "damage"))  # The level follows.
    return phrases


def degree_level(word: str) -> str | None:
    return next((level for level, words in _DEGREES.items() if word in words.split("/")), None)
