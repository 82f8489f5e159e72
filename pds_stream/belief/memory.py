"""One team's memory: reports go in, and beliefs, changes and answers come out."""

import math
from collections import OrderedDict
from copy import copy, deepcopy
from datetime import datetime
from itertools import islice
from typing import Self

from msgspec import Struct, structs

from pds_stream.belief import wording
from pds_stream.belief.answers.verdicts import SILENCE
from pds_stream.belief.archive import WHOLE, Archive, File, Places
from pds_stream.belief.beliefs import aged, severity
from pds_stream.belief.bkb.knowledge import BKB
from pds_stream.belief.clerk import Clerk
from pds_stream.belief.english import ASKS_FOR_GAPS
from pds_stream.belief.incidents import UNNAMED, Incident, liveliest
from pds_stream.belief.inquiry import Inquiry, inquire
from pds_stream.belief.measures import DAMAGE, DEAD, NEED, RECOVERY, is_broken, reading_order
from pds_stream.belief.standing import LIFETIME, Standing, standing_from, with_standing
from pds_stream.belief.understanding import understand
from pds_stream.belief.vocabulary import Vocabulary
from pds_stream.errors import PdsError
from pds_stream.records.events import EPOCH
from pds_stream.records.findings import Belief, Change, Finding
from pds_stream.records.places import Place
from pds_stream.records.readings import Report
from pds_stream.records.validation import zoned
from pds_stream.settings.engine import Settings

MAX_ATTENDED = 5


class MemoryState(Struct):
    latest: datetime
    reports: int
    incidents: list[tuple[str, Incident]]
    files: list[File]
    standing: list[Standing]


class Memory:
    """Only `absorb`, `retract`, `watch`, `revised` and `erase` change it."""

    def __init__(self, settings: Settings, places: Places) -> None:
        self._settings = settings
        self._zone = settings.zone
        self._archive = Archive(settings.belief, places)
        self._clerk = Clerk(self._archive, self._zone)
        self._vocabulary = Vocabulary(settings.claims.counts, settings.claims.conditions)
        self._standing: list[Standing] = []
        self._latest = EPOCH

    def absorb(self, report: Report) -> list[Change]:
        """File a report's claims, and return the material changes of belief."""
        self._latest = max(self._latest, report.time)
        return self._clerk.absorb(report)

    def retract(
        self,
        document_id: str,
        claim: int | str | None = None,
        now: datetime | None = None,
        replaced: bool = False,
    ) -> list[Change]:
        """Withdraw a report, or one claim by its position or measure, from `now` on.

        Later copies of it stay withdrawn too, unless it is only `replaced` by a new version.
        """
        return self._clerk.retract(document_id, claim, now or self._latest, replaced)

    def ask(
        self, text: str, now: datetime, as_of: datetime | None = None, incident: str | None = None
    ) -> Finding:
        """The answer from the reports that had arrived by `as_of`, or from all of them.

        An `as_of` with no offset is in the configured zone.
        """
        return self._inquire(text, now, as_of, incident).finding

    def knowledge(self, text: str, now: datetime, as_of: datetime | None = None) -> BKB:
        """The BKB from which `ask` infers this answer's probabilities; empty if it has none."""
        network = self._inquire(text, now, as_of, None).network
        return network.reasoner.bkb if network else BKB(())

    def watch(self, commander: str, episode: str, text: str, now: datetime) -> Finding:
        """Answer a commander's question, and keep it standing."""
        inquiry = self._inquire(text, now, None, None)
        if standing := standing_from(commander, episode, inquiry, now, self._archive):
            self._standing = with_standing(self._standing, standing)
        return inquiry.finding

    def revised(self, now: datetime) -> list[tuple[str, str, Finding]]:
        """The standing answers that have flipped since the last call, with who asked and where."""
        touched, self._clerk.touched = self._clerk.touched, {}
        if not touched:
            return []
        self._standing = [q for q in self._standing if now - q.asked <= LIFETIME]
        inquiries: dict[tuple[str, str | None], Inquiry] = {}
        flipped = []
        for question in self._standing:
            if not question.is_touched(touched, self._archive):
                continue
            key = (question.text, question.incident)
            if key not in inquiries:
                inquiries[key] = self._inquire(question.text, now, None, question.incident)
            inquiry = inquiries[key]
            question.note_open(inquiry)
            if question.is_flipped(inquiry.finding, self._settings.belief.material_ratio):
                question.note_told(inquiry, self._archive)
                flipped.append((question.commander, question.episode, inquiry.finding))
        return flipped

    def find_out(self, commander: str | None) -> str | None:
        """The unknown that most sways a standing answer; else a gap at the most urgent places."""
        open_ = [q for q in reversed(self._standing) if q.commander == commander and q.unknown]
        if open_:
            question = max(open_, key=lambda q: q.doubt)
            if question.form in ("count", "state", "needs"):  # The unknown is the question itself.
                return question.unknown
            return f'{(question.unknown or "")[:-1]}, and it bears on "{question.text}"'
        for incident, place in self._urgent():
            beliefs = self._archive.beliefs(incident, place.id)
            for measure in (DEAD, DAMAGE):
                belief = beliefs.get(measure)
                if belief is None or belief.disputed or belief.unconfirmed:
                    doubt = (
                        "reports disagree" if belief and belief.disputed else "it is unconfirmed"
                    )
                    reason = f"{doubt if belief else SILENCE}, and the place is among the worst hit"
                    return wording.asking(measure, place, reason)
        return None

    def situation(self, incident: str | None = None) -> list[Belief]:
        """Every belief, of one incident or all, the worst first.

        Deaths and damage come before all else, and each incident's total before its places.
        """
        files = [f for f in self._archive.files.values() if incident in (None, f.incident)]
        scores = {key: severity(self._archive.beliefs(*key)) for key in {f.key[:2] for f in files}}

        def order(file: File) -> tuple[object, ...]:
            local = file.place is None or file.place.kind not in ("country", "region")
            minor = file.measure not in (DEAD, DAMAGE) or not local
            depth = len(file.place.within) if file.place else -1
            return minor, -scores[file.key[:2]], depth, file.key[:2], reading_order(file.measure)

        ordered = (file.belief for file in sorted(files, key=order))
        return [aged(belief, self._latest) for belief in ordered if belief]

    def filed(
        self, incident: str, place_id: str, measure: str
    ) -> tuple[Belief | None, list[tuple[str, int]]]:
        """One belief, and the claims filed under it, each as its report and position there."""
        archive = self._archive
        country = archive.country(incident)
        subject = WHOLE if country and country.id == place_id else place_id
        belief = archive.beliefs(incident, subject).get(measure)
        heard = archive.testimonies(incident, subject, measure)
        return belief and aged(belief, self._latest), [(t.document, t.position) for t in heard]

    def node(self, place: Place | None, incident: str | None) -> str:
        """The MTG node: how a place stands, coarsely, and without saying which place it is."""
        if not self._archive.files:
            return ""
        name = self._current() if incident is None else incident
        beliefs = self._archive.beliefs(name, self._archive.subject_id(name, place))
        parts = []
        for measure in sorted(beliefs, key=reading_order):
            belief = beliefs[measure]
            if measure == DEAD and belief.estimate is not None:
                low = 10 ** int(math.log10(max(1.0, belief.estimate)))
                parts.append(f"dead {low:,}-{10 * low:,}" if belief.estimate else "dead 0")
            elif measure in (NEED, RECOVERY):
                parts.append("in need" if measure == NEED else "recovering")
            elif measure == DAMAGE or is_broken(measure, belief.level):
                parts.append(f"{measure} {belief.level}")
        return ", ".join(parts)

    def attention(self) -> tuple[str, ...]:
        """The few places that most call for action: badly hit, cut off, in need, in the news."""
        return tuple(dict.fromkeys(place.name for _, place in self._urgent()))

    def erase(self, commander: str) -> None:
        self._standing = [q for q in self._standing if q.commander != commander]

    def snapshot(self) -> MemoryState:
        return MemoryState(
            self._latest,
            self._archive.reports,
            deepcopy(list(self._archive.incidents.items())),
            [copy(file) for file in self._archive.files.values()],
            [copy(question) for question in self._standing],
        )

    @classmethod
    def restore(cls, state: MemoryState, settings: Settings, places: Places) -> Self:
        memory = cls(settings, places)
        memory._latest = state.latest
        memory._standing = [copy(question) for question in state.standing]
        archive = memory._archive
        archive.reports = state.reports
        archive.incidents = OrderedDict(deepcopy(state.incidents))
        for file in state.files:
            archive.add(copy(file))
        for file in archive.files.values():
            archive.rank(file)
        return memory

    def _current(self) -> str:
        return next(iter(liveliest(self._archive.incidents, self._latest)), UNNAMED)

    def _urgent(self) -> list[tuple[str, Place]]:
        archive = self._archive
        leaders = (key for key, _ in islice(archive.urgent.top(None), 4 * MAX_ATTENDED))
        placed = ((key[0], place) for key in leaders if (place := archive.place(*key)))
        return list(islice((pair for pair in placed if not archive.is_stray(*pair)), MAX_ATTENDED))

    def _inquire(
        self, text: str, now: datetime, as_of: datetime | None, incident: str | None
    ) -> Inquiry:
        if as_of is None and ASKS_FOR_GAPS.fullmatch(text):
            gap = self.find_out(None)
            reply = gap or "Unknown: no gap stands out among the places that are worst hit."
            unknowns = (gap,) if gap else ()
            return Inquiry(
                Finding(question=text, text=reply, understood="[unknowns, ?]", unknowns=unknowns)
            )
        as_of = as_of and zoned(as_of, self._zone)
        local = min(now, as_of or now).astimezone(self._zone)
        nearby = incident or self._current()
        try:
            question = understand(text, local, self._archive, self._vocabulary, nearby)
        except PdsError as error:
            return Inquiry(Finding(question=text, text=str(error)))
        past = question.as_of if question.as_of and question.as_of < now else None
        question = structs.replace(
            question,
            as_of=min(filter(None, (past, as_of)), default=None),
            incident=question.incident or incident,
        )
        return inquire(text, question, self._archive, now, self._zone)
