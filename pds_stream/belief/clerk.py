"""Filing claims and retractions, and redrawing only the beliefs that they touch."""

import math
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta, tzinfo

from msgspec import structs

from pds_stream.belief import wording
from pds_stream.belief.archive import WHOLE, Archive, File, Key
from pds_stream.belief.beliefs import change_between, sum_up
from pds_stream.belief.hearings import Court
from pds_stream.belief.incidents import (
    MAX_INCIDENTS,
    UNNAMED,
    Incident,
    could_be,
    country_of,
    fits_hazard,
    hazards_in,
    hazards_of,
    liveliest,
    main_country,
    note_report,
)
from pds_stream.belief.measures import DEAD, FAMILIES, filed_under
from pds_stream.belief.testimony import Testimony, is_repeat, testify, with_testimony
from pds_stream.belief.voices import DENIED, WITHDRAWN, Hearing, same_figure
from pds_stream.records.claims import Claim
from pds_stream.records.findings import Belief, Change
from pds_stream.records.places import Place
from pds_stream.records.readings import Report

MAX_COUNT = 1e10  # More than there are people.
_TELLING_FIGURE = 100  # Below this, the same figure for another place is likely a coincidence.
_BORROWED = 50  # Smaller tolls often coincide.
_PARTS_DENIED = 8
_WELL_KNOWN = 10  # Mentions of hazards, after which it is clear which one an incident is.
_NAMING_WINDOW = timedelta(days=7)


class Clerk:
    """`touched` holds the subjects that have had news, and whether their belief moved."""

    def __init__(self, archive: Archive, zone: tzinfo) -> None:
        self._archive = archive
        self._zone = zone
        self.touched: dict[Key, bool] = {}

    def absorb(self, report: Report) -> list[Change]:
        archive = self._archive
        archive.reports += 1
        hazards = hazards_of(report)
        incident = self._incident_of(report, hazards)
        filed = self._note(incident, report, hazards)
        # A post collected under one disaster may be about another that is going on at the time.
        known = archive.incidents[incident]
        established = sum(known.hazards.values()) >= _WELL_KNOWN
        doubtful = established and not report.source
        foreign = not could_be(incident, known, hazards)
        for position, claim in enumerate(report.reading.claims):
            # A post on two disasters may sum their tolls, but a condition is of the one it names.
            suspect = doubtful and (foreign or claim.value is None)
            strays = suspect and not could_be(incident, known, hazards_in(claim.words))
            if strays or not _is_usable(claim):
                continue
            said = testify(report, position, archive.reports, archive.settings)
            if self._is_borrowed(said, claim, incident):
                continue
            measure = filed_under(claim)
            place = claim.location or self._shared_place(claim, report)
            for target in (place, *self._also_denied(said, incident, place, measure)):
                earlier = archive.testimonies(
                    incident, archive.subject_id(incident, target), measure
                )
                if report.reading.copy_of and is_repeat(said, earlier):
                    continue
                file = archive.open(incident, target, measure)
                limit = archive.settings.max_claims_per_subject
                archive.rewrite(file, with_testimony(file.testimonies, said, limit))
                filed.append(file)
        changes = self._redraw(filed) if filed else []
        archive.trim()
        return changes

    def retract(
        self, document: str, claim: int | str | None, time: datetime, replaced: bool
    ) -> list[Change]:
        struck = []
        for file in self._archive.citing(document):
            whole = claim in (None, file.measure, file.measure.removeprefix(FAMILIES))
            kept = tuple(
                structs.replace(said, withdrawn=max(time, said.time), replaced=replaced)
                if said.document == document
                and said.withdrawn is None
                and (whole or said.position == claim)
                else said
                for said in file.testimonies
            )
            if kept != file.testimonies:
                self._archive.rewrite(file, kept)
                struck.append(file)
        return self._redraw(struck)

    def _incident_of(self, report: Report, hazards: Sequence[str]) -> str:
        """A report that names no incident joins the live one that it fits best."""
        archive, name = self._archive, report.incident
        if name and name in archive.incidents:
            return name
        hazards = [*hazards, *hazards_in(name or "")]
        fitting = [
            other
            for other in liveliest(archive.incidents, report.time)
            if could_be(other, archive.incidents[other], hazards)
        ]
        if name is not None:
            for other in fitting:
                known = archive.incidents[other]
                if known.provisional and abs(report.time - known.latest) < _NAMING_WINDOW:
                    archive.rename(other, name)
                    break
            return name
        if not fitting:
            return hazards[0] if archive.incidents else UNNAMED
        struck = [claim.location.id for claim in report.reading.claims if claim.location]

        def fit(other: str) -> tuple[int, bool]:
            fits = (fits_hazard(other, archive.incidents[other], hazard) for hazard in hazards)
            live = report.time - archive.incidents[other].latest < _NAMING_WINDOW
            return max(fits, default=0), live and any(archive.dossier(other, id_) for id_ in struck)

        return max(fitting, key=fit)

    def _note(self, name: str, report: Report, hazards: Sequence[str]) -> list[File]:
        """Learn of the incident itself. Returns the files that a new main country regroups."""
        archive = self._archive
        if name not in archive.incidents:
            if len(archive.incidents) >= MAX_INCIDENTS:
                oldest, _ = archive.incidents.popitem(last=False)
                for file in archive.files_of(oldest):
                    archive.drop(file)
            archive.incidents[name] = Incident(report.time, report.time, not report.incident)
        archive.incidents.move_to_end(name)
        incident = archive.incidents[name]
        note_report(incident, report, hazards)
        former, country = incident.country, main_country(incident)
        if country is None or (former and former.id == country):
            return []
        named = (mention.place for mention in report.reading.places if mention.place.id == country)
        incident.country = next(named, None) or archive.places.place(country) or former
        if incident.country is former:
            return []
        ids = (WHOLE, country, *([former.id] if former else []))
        return [file for id_ in ids for _, file in sorted(archive.dossier(name, id_).items())]

    def _is_borrowed(self, said: Testimony, claim: Claim, incident: str) -> bool:
        """Whether a passing post gives, with no place, a toll known to belong somewhere else."""
        value = said.value or 0
        if claim.measure != DEAD or claim.location or said.speaker or said.source or said.rises:
            return False
        own = self._archive.beliefs(incident, WHOLE).get(DEAD)
        if said.status == "denied" or value < max(_BORROWED, 2 * (own.estimate or 0) if own else 0):
            return False
        tolls = self._archive.incidents[incident].elsewhere
        return any(abs(value - toll) <= 0.02 * toll for toll in tolls)

    def _shared_place(self, claim: Claim, report: Report) -> Place | None:
        """The smallest place that holds all of those that share one count, or their countries."""
        mentions = report.reading.places
        sharers = [mentions[index].place for index in claim.among if index < len(mentions)]
        chains = [(place.id, *place.within) for place in sharers]
        common = (id_ for id_ in chains[0] if all(id_ in c for c in chains)) if chains else ()
        find = self._archive.places.place
        if holder := next(filter(None, map(find, common)), None):
            return holder
        ids = sorted({id_ for place in sharers if (id_ := country_of(place))})
        if len(countries := list(filter(None, map(find, ids)))) < 2:
            return None
        name = wording.listed(country.name for country in countries)
        return Place(id="+".join(ids), name=name, kind="region", members=tuple(ids))

    def _also_denied(
        self, denial: Testimony, incident: str, place: Place | None, measure: str
    ) -> Iterator[Place | None]:
        """Retellings move a figure between a town, its province and the nation: so do denials."""
        if denial.status != "denied" or (denial.value or 0) < _TELLING_FIGURE:
            return
        archive = self._archive
        related = [part for part, _ in archive.parts(incident, place, measure, _PARTS_DENIED)]
        for other in (*related, *(file.place for file in self._holders(incident, place, measure))):
            heard = archive.testimonies(incident, archive.subject_id(incident, other), measure)
            if any(said.status != "denied" and same_figure(denial, said) for said in heard):
                yield other

    def _holders(self, incident: str, place: Place | None, measure: str) -> list[File]:
        """The files on this measure for the places that hold this one."""
        archive = self._archive
        if place is None or archive.subject_id(incident, place) == WHOLE:
            return []
        main = archive.country(incident)
        ids = [id_ for id_ in place.within if not main or id_ != main.id]
        if country_of(place) in (None, main and main.id):
            ids.append(WHOLE)
        return [file for id_ in ids if (file := archive.files.get((incident, id_, measure)))]

    def _redraw(self, files: Iterable[File]) -> list[Change]:
        archive = self._archive
        subjects: dict[Key, File] = {}
        for file in files:
            if file.place and archive.subject_id(file.incident, file.place) == WHOLE:
                whole = archive.open(file.incident, None, file.measure)
                whole.told = whole.told or file.told
                file.belief = file.told = file.score = None
                archive.rank(file)
                file = whole
            subjects[file.key] = file
        changes = []
        # Parts first, so that the places that hold them see their new figures.
        for file in sorted(subjects.values(), key=lambda f: -len(f.place.within) if f.place else 1):
            before = file.score
            hearing = self._believe(file)
            if change := self._tell(file, hearing):
                changes.append(change)
            highest = max(before or 0, file.score or 0)
            for holder in self._holders(file.incident, file.place, file.measure):
                floor = holder.belief.estimate if holder.belief else 0
                if holder.key not in subjects and highest and highest >= (floor or 0):
                    self._believe(holder)
        return changes

    def _tell(self, file: File, hearing: Hearing) -> Change | None:
        """The change to announce, if any. What a part has announced, its holders do not repeat."""
        lead, feared = hearing.lead, hearing.feared
        if file.place and not file.told and self._archive.is_stray(file.incident, file.place):
            return None
        struck = file.told is not None and _lost_its_basis(file.told, hearing)
        new_fear = bool(feared and not feared.via and feared.value >= 2 * file.highest_told)
        if lead and not file.belief:
            file.told = None
        change = change_between(file.told, file.belief, struck, new_fear, self._archive.settings)
        if change:
            file.told = file.belief
            heard = [voice.value for voice in (lead, feared) if voice]
            file.highest_told = max([*heard, 0.0 if struck else file.highest_told])
        if change is None or (lead and lead.via and not (struck or new_fear)):
            return None
        return change if struck else self._in_proportion(change, file)

    def _in_proportion(self, change: Change, file: File) -> Change:
        """A region's count within a known total is a detail, and a small part is not grave."""
        whole = self._archive.files.get((file.incident, WHOLE, file.measure))
        total = whole.told.estimate if whole and whole.told else None
        if not (total and file.place and change.after) or change.after.feared:
            return change
        part = change.after.estimate or 0
        if file.place.kind == "region" and part <= total:
            return structs.replace(change, size=round(change.size / 2, 3), grave=False)
        return structs.replace(change, grave=change.grave and part > total / 10)

    def _believe(self, file: File) -> Hearing:
        archive = self._archive
        incident, place_id, measure = file.key
        court = Court(archive, incident)
        hearing = court.hear_own(place_id, measure)
        if lead := hearing.lead:
            own = hearing.feared or lead
            file.score = own.value if own.said.value is not None else own.time.timestamp()
            court.bound(hearing, file.place, measure)
        else:
            file.score = None
        before = file.belief
        place = file.place or court.extent(measure, hearing)
        # "The road is closed" is true of somewhere in a country, and says nothing of the country.
        vague = lead and lead.said.value is None and place and place.kind == "country"
        file.belief = None if vague else sum_up(hearing, incident, place, measure, self._zone)
        archive.rank(file)
        moved = _headline(before) != _headline(file.belief)
        for id_ in (place_id, WHOLE, *(file.place.within if file.place else ())):
            key = (incident, id_, measure)
            self.touched[key] = self.touched.get(key, False) or moved
        return hearing


def _is_usable(claim: Claim) -> bool:
    """Whether it is about the incident itself, and says something that can be weighed."""
    if claim.comparison or claim.side_event:
        return False
    if claim.value is None:
        return bool(claim.level)
    return 0 <= claim.value <= MAX_COUNT and math.isfinite(claim.high or 0)


def _headline(belief: Belief | None) -> object:
    return belief and (belief.estimate, belief.level, belief.feared, belief.disputed)


def _lost_its_basis(told: Belief, hearing: Hearing) -> bool:
    """Whether the figure that was told has been denied or withdrawn, not merely overtaken."""
    if hearing.lead is None:
        return True
    figures = {told.estimate} if told.level is None else set(told.level.split(", "))
    backers = [voice for voice in hearing.voices if voice.said.figure in figures]
    fell = told.estimate is None or hearing.lead.value < told.estimate
    return fell and all(voice.note in (DENIED, WITHDRAWN) for voice in backers)
