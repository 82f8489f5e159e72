"""What a count does not say by itself, though a reader might take it to. Each is a sentence."""

from datetime import datetime, tzinfo

from pds_stream.belief import wording
from pds_stream.belief.answers.verdicts import days_old
from pds_stream.belief.measures import DEAD, FAMILIES, is_cumulative
from pds_stream.belief.network import Network
from pds_stream.belief.origins import names
from pds_stream.belief.voices import DENIED, WITHDRAWN, Voice
from pds_stream.records.places import Place

_NAMED = 3
_PARTS_HEARD = 6
_AKIN = {DEAD: "casualties"} | {
    f"{what}_{asked}": f"{what}_{other}"
    for what in ("houses", "buildings")
    for asked, other in (("damaged", "destroyed"), ("destroyed", "damaged"))
}


def counted_apart(network: Network, place: Place | None, measure: str, zone: tzinfo) -> str:
    """Families are never turned into people, nor houses destroyed into houses damaged."""
    other = measure.removeprefix(FAMILIES) if measure.startswith(FAMILIES) else FAMILIES + measure
    if not network.hear(place, measure).lead:
        other = _AKIN.get(measure, other)
    lead = network.hear(place, other).lead
    return f" Counted apart: {wording.quoted(lead, other, zone)}." if lead else ""


def out_of_date(
    network: Network, place: Place | None, measure: str, lead: Voice, zone: tzinfo
) -> str:
    """The count's age, and the signs that it has moved since."""
    hearing = network.hear(place, measure)
    newest = max(voice.time for voice in hearing.standing if voice.value == lead.value)
    text = f" The count believed is {days} days old." if (days := days_old(network, newest)) else ""
    more = [
        f"{wording.number(voice.value)} more ({wording.attributed(voice, zone)})"
        for voice in hearing.voices
        if voice.said.increment and voice.when > lead.when and voice.note not in (DENIED, WITHDRAWN)
    ]
    if more:
        text += f" Reported since, and not added: {', '.join(more[-_NAMED:])}."
    text += outgrown(network, place, measure)
    if days and not is_cumulative(measure):
        parts = network.archive.parts(network.incident, place, measure, _PARTS_HEARD)
        heard = ((part, network.hear(part, measure).lead) for part, _ in parts)
        later = (
            f" Later, for {part.name} alone: {wording.quoted(voice, measure, zone)}."
            for part, voice in heard
            if voice and not voice.via and voice.time > newest
        )
        text += next(later, "")
    return text


def outgrown(network: Network, place: Place | None, measure: str) -> str:
    if totals := network.outgrown(place, measure):
        then, now = (wording.number(voice.value) for voice in totals)
        return f" The national count has since risen from {then} to {now}."
    return ""


def elsewhere(network: Network, country: Place, measure: str, zone: tzinfo) -> str:
    """A main country's count is not the whole disaster's."""
    own = network.hear(country, measure).lead
    apart, together = [], []
    for place, _ in network.court.abroad(measure):
        lead = network.hear(place, measure).lead
        if lead is None or lead.said.speaker is None:
            continue
        if country.id not in place.members:
            apart.append(wording.placed(lead, measure, place, zone))
        elif own is None or lead.value > own.value:
            together.append(wording.placed(lead, measure, place, zone))
    lists = {"Not included": apart, "Across borders": together}
    return "".join(
        f" {title}: {'; '.join(said[:_NAMED])}." for title, said in lists.items() if said
    )


def as_it_stood(
    network: Network, place: Place | None, measure: str, since: datetime, zone: tzinfo
) -> str:
    """Reports give totals, not when each person died, so a period has no count of its own."""
    then = network.court._replace(as_of=since).hear(place, measure).lead
    stood = f"it was {wording.figure(then)}" if then else "there was none"
    return f" This is a running total: at {wording.moment(since, zone)} {stood}."


def by_origin(
    network: Network, place: Place | None, measure: str, origin: str, zone: tzinfo
) -> str:
    """What the origin asked about last said, which need not be what is believed."""
    own = [
        voice
        for voice in network.hear(place, measure).voices
        if names(origin, voice.said.speaker, network.archive.settings)
    ]
    if not own:
        return f'No figure from "{origin}" is on file. From all origins: '
    last = max(own, key=lambda voice: (bool(voice.weight), not voice.via, voice.when))
    struck = "" if last.weight else f", {last.note}"
    return f"{wording.sentence(wording.quoted(last, measure, zone) + struck)} From all origins: "
