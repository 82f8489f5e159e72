"""All the testimony of one team, filed by incident, place and measure."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Protocol

from msgspec import Struct, structs

from pds_stream.belief.beliefs import is_credible, severity, urgency
from pds_stream.belief.incidents import Incident, country_of
from pds_stream.belief.league import League
from pds_stream.belief.measures import DAMAGE
from pds_stream.belief.testimony import Testimony
from pds_stream.records.findings import Belief
from pds_stream.records.places import Place, PlaceMention
from pds_stream.settings.belief import BeliefSettings

WHOLE = ""  # In place of a place's id: the incident as a whole, and so its main country.
ANYWHERE = "*"
Key = tuple[str, str, str]  # Incident, place id, measure.

_URGENCY_DAYS = 7  # A week of silence costs a place as much as a grade of damage.


class Places(Protocol):
    def find_places(self, text: str, incident: str | None = None) -> Sequence[PlaceMention]: ...

    def place(self, id: str, /) -> Place | None: ...


class File(Struct):
    """One subject: its testimony, the `belief` drawn from it, and the belief last `told`.

    `score` orders it among the parts of the places that hold it. `highest_told` is the
    largest figure of any kind that has been told.
    """

    incident: str
    place: Place | None
    measure: str
    testimonies: tuple[Testimony, ...] = ()
    belief: Belief | None = None
    told: Belief | None = None
    score: float | None = None
    highest_told: float = 0.0

    @property
    def key(self) -> Key:
        return self.incident, self.place.id if self.place else WHOLE, self.measure


class Archive:
    """Files, least recently touched first, with the indexes that keep every look-up local."""

    def __init__(self, settings: BeliefSettings, places: Places) -> None:
        self.settings = settings
        self.places = places
        self.reports = 0
        self.incidents: OrderedDict[str, Incident] = OrderedDict()
        self.files: OrderedDict[Key, File] = OrderedDict()
        self.urgent: League[None, tuple[str, str]] = League()
        self._dossiers: dict[tuple[str, str], dict[str, File]] = {}
        self._parts: League[Key, str] = League()
        self._cited: dict[str, set[Key]] = {}
        self._named: dict[str, set[tuple[str, str]]] = {}

    # Reading

    def subject_id(self, incident: str, place: Place | None) -> str:
        country = self.country(incident)
        return WHOLE if place is None or (country and place.id == country.id) else place.id

    def country(self, incident: str) -> Place | None:
        return self.incidents[incident].country if incident in self.incidents else None

    def dossier(self, incident: str, place_id: str) -> dict[str, File]:
        """A place's files, by measure."""
        return self._dossiers.get((incident, place_id), {})

    def beliefs(self, incident: str, place_id: str) -> dict[str, Belief]:
        files = self.dossier(incident, place_id)
        return {m: belief for m in sorted(files) if (belief := files[m].belief)}

    def is_rumour(self, incident: str, place_id: str) -> bool:
        return not any(
            is_credible(b, self.settings) for b in self.beliefs(incident, place_id).values()
        )

    def is_stray(self, incident: str, place: Place) -> bool:
        """A place abroad with no count and a single report is more often a slip of reading."""
        main = self.country(incident)
        if main is None or country_of(place) in (None, main.id):
            return False
        beliefs = self.beliefs(incident, place.id).values()
        sources = {source for belief in beliefs for source in belief.sources}
        return len(sources) == 1 and all(belief.estimate is None for belief in beliefs)

    def place(self, incident: str, place_id: str) -> Place | None:
        files = self.dossier(incident, place_id)
        return files[min(files)].place if files else None

    def namesake(self, place: Place) -> Place:
        """The one place on file under this name, if this town itself is not on file."""
        filed = self._named.get(place.name, set())
        if place.kind != "town" or len({id_ for _, id_ in filed}) != 1:
            return place
        return self.place(*min(filed)) or place

    def citing(self, document: str) -> list[File]:
        return [self.files[key] for key in sorted(self._cited.get(document, ()))]

    def testimonies(self, incident: str, place_id: str, measure: str) -> list[Testimony]:
        """Claims with no place meet those about the main country, whenever it becomes that."""
        country = self.country(incident)
        ids = (WHOLE, country.id) if place_id == WHOLE and country else (place_id,)
        files = (self.files.get((incident, id_, measure)) for id_ in ids)
        return sorted((t for file in files if file for t in file.testimonies), key=lambda t: t.when)

    def parts(
        self, incident: str, whole: Place | None, measure: str, limit: int
    ) -> list[tuple[Place, float]]:
        """The places within another that have the highest figures, or the worst damage."""
        holders: Iterable[str]
        if whole is not None and whole.members:
            holders = whole.members[:200]
        elif (whole_id := self.subject_id(incident, whole)) != WHOLE:
            holders = (whole_id,)
        else:
            holders = (WHOLE, *(country.id for country in [self.country(incident)] if country))
        scores: dict[str, float] = {}
        for holder in holders:
            scores.update(islice(self._parts.top((incident, holder, measure)), limit))
            if whole and whole.members and (own := self._score(incident, holder, measure)):
                scores[holder] = own
        return list(self._placed(incident, sorted(scores.items(), key=lambda s: -s[1])[:limit]))

    def leaders(
        self, incident: str, measure: str, low_first: bool
    ) -> Iterator[tuple[Place, float]]:
        """Every place that has this measure, in order."""
        return self._placed(incident, self._parts.top((incident, ANYWHERE, measure), low_first))

    # Writing

    def open(self, incident: str, place: Place | None, measure: str) -> File:
        # A place keeps its first description, and so its position among the places that hold it.
        file = File(incident, place and (self.place(incident, place.id) or place), measure)
        if file.key in self.files:
            self.files.move_to_end(file.key)
        else:
            self.add(file)
        return self.files[file.key]

    def add(self, file: File) -> None:
        self.files[file.key] = file
        self._dossiers.setdefault(file.key[:2], {})[file.measure] = file
        if file.place:
            self._named.setdefault(file.place.name, set()).add(file.key[:2])
        for said in file.testimonies:
            self._cited.setdefault(said.document, set()).add(file.key)

    def rewrite(self, file: File, testimonies: tuple[Testimony, ...]) -> None:
        before, after = ({t.document for t in kept} for kept in (file.testimonies, testimonies))
        file.testimonies = testimonies
        for document in after - before:
            self._cited.setdefault(document, set()).add(file.key)
        for document in before - after:
            self._cited[document].remove(file.key)
            if not self._cited[document]:
                del self._cited[document]

    def rank(self, file: File) -> None:
        """Bring the orders up to date with this file's belief and score."""
        incident, place_id, measure = file.key
        if (place := file.place) is None:
            return
        beliefs = self.beliefs(incident, place_id)
        holders = (ANYWHERE, *place.within, *([] if country_of(place) else [WHOLE]))
        for holder in holders:
            if measure != DAMAGE:
                self._parts.place((incident, holder, measure), place_id, file.score)
            hit = severity(beliefs) if beliefs else None
            self._parts.place((incident, holder, DAMAGE), place_id, hit)
        if place.kind in ("town", "province", "feature"):
            calls = urgency(beliefs)
            days = max((b.updated.timestamp() for b in beliefs.values()), default=0) / 86_400
            doubt = self.is_rumour(incident, place_id)
            score = calls - doubt + days / _URGENCY_DAYS if calls >= 0.5 else None
            self.urgent.place(None, (incident, place_id), score)

    def rename(self, old: str, new: str) -> None:
        """Give an incident that was known only by its reports the name that has now turned up."""
        self.incidents[new] = structs.replace(self.incidents.pop(old), provisional=False)
        for file in self.files_of(old):
            belief, told = (
                b and structs.replace(b, incident=new) for b in (file.belief, file.told)
            )
            moved = structs.replace(file, incident=new, belief=belief, told=told)
            self.drop(file)
            self.add(moved)
            self.rank(moved)

    def files_of(self, incident: str) -> list[File]:
        return [file for file in self.files.values() if file.incident == incident]

    def trim(self) -> None:
        while len(self.files) > self.settings.max_subjects:
            self.drop(next(iter(self.files.values())))

    def drop(self, file: File) -> None:
        self.rewrite(file, ())
        file.belief = file.score = None
        self.rank(file)
        del self.files[file.key], self._dossiers[file.key[:2]][file.measure]
        if not self._dossiers[file.key[:2]]:
            del self._dossiers[file.key[:2]]
            if file.place:
                self._named[file.place.name].remove(file.key[:2])
                if not self._named[file.place.name]:
                    del self._named[file.place.name]

    def _score(self, incident: str, place_id: str, measure: str) -> float | None:
        if measure == DAMAGE:
            return severity(self.beliefs(incident, place_id))
        file = self.files.get((incident, place_id, measure))
        return file.score if file else None

    def _placed(
        self, incident: str, scores: Iterable[tuple[str, float]]
    ) -> Iterator[tuple[Place, float]]:
        return ((place, score) for id_, score in scores if (place := self.place(incident, id_)))
