"""What each open episode is about: its place, its question and the reports it leans on."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from pds_stream.advice.shelf import Card
from pds_stream.belief.measures import NEED
from pds_stream.records.findings import Change
from pds_stream.records.places import Place

_CITATIONS_KEPT = 20
_FEATURES_READ = 24
_ROUTES = ("road", "port", "airport")


class Focus(Struct, kw_only=True):
    """`cited` are the episode's latest citations, and `reading` those of its last step with any."""

    commander: str
    episode: str
    place: Place | None = None
    incident: str | None = None
    question: str = ""
    reading: tuple[str, ...] = ()
    cited: tuple[str, ...] = ()

    def cite(self, documents: tuple[str, ...]) -> None:
        self.reading = documents[-_CITATIONS_KEPT:]
        self.cited = tuple(dict.fromkeys(self.cited + documents))[-_CITATIONS_KEPT:]

    def infer_question(self, cards: Sequence[Card]) -> None:
        """Acting on reports implies a question: the measure that they say most about."""
        measures = Counter(measure for card in cards for measure in card.measures)
        if measures:
            self.question = f"[{measures.most_common(1)[0][0]}, ?]"
        elif self.place and not self.question:
            self.question = "[situation, ?]"
        self.incident = next((card.incident for card in cards if card.incident), self.incident)

    def is_at(self, change: Change) -> bool:
        belief = change.after or change.before
        if not (belief and belief.place and self.place) or self.place.kind == "country":
            return False
        same_incident = self.incident is None or belief.incident in (None, self.incident)
        return same_incident and belief.place.id in (self.place.id, *self.place.members)

    def is_undermined_by(self, change: Change) -> bool:
        """The way in has closed, or a report that the episode acted on has been overturned."""
        before, after = change.before, change.after
        if after and after.measure in _ROUTES and after.level == "closed" and self.is_at(change):
            return True
        if before is None or set(before.sources).isdisjoint(self.cited):
            return False
        if after is None:
            return True
        if after.measure == NEED:  # One more need overturns nothing.
            return False
        fell = (after.estimate or 0) < (before.estimate or 0)
        return self.is_at(change) and (fell or after.level != before.level)


def features_read(cards: Sequence[Card]) -> tuple[str, ...]:
    """The cards' features, taken in turns so that a long report does not crowd out a short one."""
    turns = (
        card.features[rank]
        for rank in range(_FEATURES_READ)
        for card in cards
        if rank < len(card.features)
    )
    return tuple(dict.fromkeys(turns))[:_FEATURES_READ]
