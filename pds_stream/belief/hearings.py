"""Hearing one subject: its own testimony, set against that on its parts and its holders."""

from collections.abc import Sequence
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from pds_stream.belief.archive import WHOLE, Archive
from pds_stream.belief.conditions import weigh_conditions
from pds_stream.belief.counts import bound_by_part, is_lone_thousands, strike_above, weigh_counts
from pds_stream.belief.incidents import country_of
from pds_stream.belief.measures import DAMAGE, is_cumulative
from pds_stream.belief.testimony import Testimony
from pds_stream.belief.voices import COMPARABLE, Hearing, Voice, hours_between
from pds_stream.records.places import Place

_PARTS_HEARD = 3  # Past these, a part is heard only if its count on file could lead.
_PARTS_SEEN = 30
_COUNTRIES_HEARD = 8


class Court(NamedTuple):
    """One incident's reports: those that had arrived by `as_of`, or all of them."""

    archive: Archive
    incident: str
    as_of: datetime | None = None

    def hear(self, place: Place | None, measure: str) -> Hearing:
        """What is said of a place, with any count held between its parts' and its holders'."""
        subject = self.archive.subject_id(self.incident, place)
        hearing = self.hear_own(subject, measure)
        if place and subject == WHOLE and not self.extent(measure, hearing):
            hearing = self.hear_own(place.id, measure)
        if place and is_lone_thousands(hearing):
            self._check_against_holders(hearing, place, measure)
        self.bound(hearing, place, measure)
        return hearing

    def hear_own(self, place_id: str, measure: str) -> Hearing:
        """What is said of this very place."""
        return self._weigh(self.archive.testimonies(self.incident, place_id, measure), measure)

    def extent(self, measure: str, whole: Hearing) -> Place | None:
        """The main country, unless the total has no place and other countries make up the rest."""
        country, lead = self.archive.country(self.incident), whole.lead
        own = country and self.archive.files.get((self.incident, country.id, measure))
        if not (own and lead and lead.value) or lead.via or lead.said in own.testimonies:
            return country
        abroad = sum(n for p, n in self.abroad(measure) if p.kind == "country" and n < lead.value)
        if abroad < lead.value / 10:
            return country
        home = self._weigh(own.testimonies, measure).lead
        return None if home and home.value + abroad / 2 <= lead.value else country

    def abroad(self, measure: str) -> list[tuple[Place, float]]:
        """Of the places with the highest figures: other countries, and regions that span them."""
        main = self.archive.country(self.incident)
        leaders = islice(self.archive.leaders(self.incident, measure, False), _COUNTRIES_HEARD)
        return [
            (place, n)
            for place, n in leaders
            if place != main and (place.kind == "country" or _spans(place))
        ]

    def bound(self, hearing: Hearing, place: Place | None, measure: str) -> None:
        """Raise a count to that of the place's largest part."""
        archive, incident = self.archive, self.incident
        if measure == DAMAGE or (hearing.lead and hearing.lead.said.value is None):
            return
        national = archive.country(incident) and archive.subject_id(incident, place) == WHOLE
        own = hearing.lead
        parts = archive.parts(incident, place, measure, _PARTS_SEEN)
        for position, (part, highest) in enumerate(parts):
            if national and _spans(part):
                continue
            if position >= _PARTS_HEARD:  # Parts are in order of the most that is feared.
                filed = archive.files[incident, part.id, measure].belief
                highest = (filed.estimate or 0) if filed and not filed.unconfirmed else 0
            # Today's figures are only a rough guide to earlier ones.
            if self.as_of or hearing.lead is None or highest > hearing.lead.value:
                heard = self.hear_own(part.id, measure)
                if is_cumulative(measure) or not self._outdates(own, heard.lead):
                    bound_by_part(hearing, heard, part.name)

    def _outdates(self, total: Voice | None, part: Voice | None) -> bool:
        """The missing are found and the displaced go home, so an old part is no floor for them."""
        if total is None or part is None or total.said.partial:
            return False
        later = hours_between(part.time, total.time) > self.archive.settings.half_life_hours
        return later and total.trust >= part.trust * COMPARABLE

    def _check_against_holders(self, hearing: Hearing, place: Place, measure: str) -> None:
        archive = self.archive
        for holder in filter(None, map(archive.places.place, place.within)):
            total = self.hear_own(archive.subject_id(self.incident, holder), measure).lead
            if total and strike_above(hearing, total, holder.name, archive.settings):
                return

    def _weigh(self, heard: Sequence[Testimony], measure: str) -> Hearing:
        as_of, settings = self.as_of, self.archive.settings
        if as_of:
            heard = [said for said in heard if said.time <= as_of]
        if counts := [said for said in heard if said.value is not None]:
            return weigh_counts(counts, as_of, is_cumulative(measure), settings)
        return weigh_conditions(heard, as_of, measure, settings)


def _spans(place: Place) -> bool:
    """Whether it is, like the Caribbean, no part of any one country."""
    return place.kind == "region" and not country_of(place)
