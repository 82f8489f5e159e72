"""Questions asked before stay open: whoever asked is told when the answer flips."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from itertools import chain, islice

from msgspec import Struct

from pds_stream.belief.answers.rankings import SHORTLIST
from pds_stream.belief.archive import WHOLE, Archive, Key
from pds_stream.belief.inquiry import Inquiry
from pds_stream.belief.measures import BEARING_ON_DAMAGE, DAMAGE
from pds_stream.records.findings import Finding

MAX_PER_COMMANDER = 16
MAX_STANDING = 256
LIFETIME = timedelta(days=30)
_MARGIN = 0.15  # How far a new first must lead the old one, so that a close race does not flap.
_LISTS = ("which", "needs")


class Standing(Struct, kw_only=True):
    """`labels` and `estimate` are the answer last told; `unknown` and `doubt` are kept current.

    An open ranking can only be upset by a place that is `at_the_top` in one of these measures.
    """

    commander: str
    episode: str
    text: str
    asked: datetime
    understood: str
    form: str
    incident: str | None
    places: tuple[str, ...]
    measures: tuple[str, ...]
    at_the_top: tuple[str, ...]
    labels: tuple[str, ...] = ()
    estimate: float | None = None
    unknown: str | None = None
    doubt: float = 0.0

    def note_told(self, inquiry: Inquiry, archive: Archive) -> None:
        finding = inquiry.finding
        self.labels = tuple(entry.label for entry in finding.ranking)
        self.estimate = finding.estimate
        # From its first real answer on, it is about that incident and no later one.
        incident = archive.incidents.get(finding.incident or "")
        if finding.sources and incident and not incident.provisional:
            self.incident = finding.incident

    def note_open(self, inquiry: Inquiry) -> None:
        self.unknown = next(iter(inquiry.finding.unknowns), None)
        self.doubt = inquiry.doubt

    def is_touched(self, touched: Mapping[Key, bool], archive: Archive) -> bool:
        """A question on named places hears every report; an open one, only beliefs that move."""
        return any(
            measure in self.measures
            and self.incident in (None, incident)
            and (place in self.places if self.places else moved)
            and (not self.at_the_top or self._contends(archive, incident, place))
            for (incident, place, measure), moved in touched.items()
        )

    def _contends(self, archive: Archive, incident: str, place_id: str) -> bool:
        place = archive.place(incident, place_id)
        if place is None or place.name in self.labels:
            return place is not None
        leaders = (islice(archive.leaders(incident, m, False), SHORTLIST) for m in self.at_the_top)
        return any(leader.id == place_id for leader, _ in chain(*leaders))

    def is_flipped(self, finding: Finding, ratio: float) -> bool:
        if self.form == "count":
            if self.estimate is None or finding.estimate is None:
                return self.estimate != finding.estimate
            low, high = sorted((self.estimate, finding.estimate))
            return high >= low * (ratio if finding.estimate == high else ratio**0.5) and high > low
        chances = {entry.label: entry.probability for entry in finding.ranking}
        if self.form in _LISTS:
            return chances.keys() != set(self.labels)
        if not chances or not self.labels:
            return bool(chances) != bool(self.labels)
        return max(chances.values()) - chances.get(self.labels[0], 0.0) >= _MARGIN


def standing_from(
    commander: str, episode: str, inquiry: Inquiry, now: datetime, archive: Archive
) -> Standing | None:
    """None for a question whose answer cannot flip, such as one about the past."""
    question = inquiry.question
    if question is None or question.as_of or question.form in ("change", "situation"):
        return None
    ids = [id_ for place in question.places for id_ in (place.id, *place.members[:200])]
    if any(place.kind == "country" for place in question.places):
        ids.append(WHOLE)
    measures = question.measures
    narrowed = question.places or question.within or question.kind
    plain = question.form == "worst" and not (narrowed or question.is_wide)
    standing = Standing(
        commander=commander,
        episode=episode,
        text=inquiry.finding.question,
        asked=now,
        understood=f"{question.vector()}{question.strangers}",
        form=question.form,
        incident=None,
        places=tuple(ids),
        at_the_top=measures if plain else (),
        measures=(*measures, *BEARING_ON_DAMAGE) if DAMAGE in measures else measures,
    )
    standing.note_told(inquiry, archive)
    standing.note_open(inquiry)
    return standing


def with_standing(questions: list[Standing], new: Standing) -> list[Standing]:
    """The questions with this one, which replaces the same one asked before; the oldest go."""
    same = (new.commander, new.understood)
    kept = [q for q in questions if (q.commander, q.understood) != same] + [new]
    own = [q for q in kept if q.commander == new.commander]
    if len(own) > MAX_PER_COMMANDER:
        kept.remove(own[0])
    return kept[-MAX_STANDING:]
