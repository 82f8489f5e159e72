"""The BKB behind one answer. The question gives its structure and the reports its weights."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from pds_stream.belief import likelihoods as odds
from pds_stream.belief import wording
from pds_stream.belief.archive import WHOLE, Archive
from pds_stream.belief.bkb.fusion import Fragment, fuse
from pds_stream.belief.bkb.knowledge import BKB, INode, Rule
from pds_stream.belief.bkb.reasoning import Reasoner
from pds_stream.belief.hearings import Court
from pds_stream.belief.incidents import country_of
from pds_stream.belief.measures import (
    DAMAGE,
    DEAD,
    GRADES,
    NEED,
    RECOVERY,
    RUINS,
    SERVICES,
    gravity,
    is_broken,
    is_cumulative,
)
from pds_stream.belief.questions import Test
from pds_stream.belief.voices import HEDGED, Hearing, Voice, halved, hours_between
from pds_stream.records.places import Place

YES, NO = "yes", "no"
BACKGROUND = "background"  # The source that stands for having no report.
MAX_VOICES = 12  # The heaviest on each variable.
_PARTS_HEARD = 6
_TELLING_TOLL = 100
_DAMAGE_LIFE_HOURS = 30 * 24  # How fast an unrenewed report gives way to "nobody knows".
_SERVICE_LIFE_HOURS = 7 * 24
_STALEST = {_DAMAGE_LIFE_HOURS: 0.25, _SERVICE_LIFE_HOURS: 0.1}


class Heard(NamedTuple):
    """The voice behind one source of a variable, and what it speaks of."""

    voice: Voice
    measure: str
    place: Place | None


class Network:
    """Variables are added as a question needs them; `reasoner` then fuses and fixes the whole."""

    def __init__(
        self,
        archive: Archive,
        incident: str,
        now: datetime,
        as_of: datetime | None,
        tests: Iterable[Test] = (),
    ) -> None:
        self.archive = archive
        self.incident = incident
        self.as_of = as_of
        self.court = Court(archive, incident, as_of)
        self.now = min(now, as_of or now)
        self.sources: dict[str, dict[str, Heard]] = {}
        self.states: dict[str, tuple[str, ...]] = {}
        self.bins: dict[str, tuple[int, ...]] = {}
        self._edges: dict[str, set[int]] = {}
        self._hearings: dict[tuple[str, str], Hearing] = {}
        self._labels: dict[str, str] = {}
        self._fragments: list[Fragment] = []
        self._derived: list[Rule] = []
        self._tests = tuple(tests)
        for test in self._tests:
            self.cut(test.measure, [test.low, *([] if test.high is None else [test.high + 1])])

    @cached_property
    def reasoner(self) -> Reasoner:
        return Reasoner(BKB((*fuse(self._fragments).rules, *self._derived), check=False))

    def sibling(self) -> Network:
        """An empty network on the same reports, for a preliminary query."""
        other = Network(self.archive, self.incident, self.now, self.as_of, self._tests)
        other._hearings = self._hearings
        return other

    def adopt(self, other: Network) -> None:
        """Let a preliminary query's BKB be the answer's."""
        self.reasoner = other.reasoner

    def hear(self, place: Place | None, measure: str) -> Hearing:
        key = (place.id if place else "", measure)
        if key not in self._hearings:
            self._hearings[key] = self.court.hear(place, measure)
        return self._hearings[key]

    def outgrown(self, place: Place | None, measure: str) -> tuple[Voice, Voice] | None:
        """The nation's count when a place's was made and now, if it has at least doubled since."""
        lead, country = self.hear(place, measure).lead, self.archive.country(self.incident)
        if not (lead and place and country and is_cumulative(measure)):
            return None
        old = hours_between(lead.time, self.now) > self.archive.settings.half_life_hours
        if not old or place.id == country.id or country_of(place) != country.id:
            return None
        now = self.hear(country, measure).lead
        if now is None or now.via or now.value < 2 * lead.value:
            return None
        then = self.court._replace(as_of=lead.time).hear_own(WHOLE, measure).lead
        return (then, now) if then and 0 < 2 * max(then.value, lead.value) <= now.value else None

    def label(self, place: Place | None) -> str:
        """The place's name, numbered if another place in this answer shares it."""
        id_, name = (place.id, place.name) if place else ("", "overall")
        if id_ not in self._labels:
            taken = name in self._labels.values()
            self._labels[id_] = f"{name} ({len(self._labels) + 1})" if taken else name
        return self._labels[id_]

    def cut(self, measure: str, edges: Iterable[float]) -> None:
        """Have bins start at these values, in the count variables that are added from now on."""
        self._edges.setdefault(measure, set()).update(round(edge) for edge in edges if edge >= 1)

    def knows(self, place: Place | None, measure: str) -> bool:
        if measure == DAMAGE:
            # An open road or a power cut sways a judgement of damage, but is no basis for one.
            signs = (heard.measure for heard, _, _ in self._signs_of_damage(place))
            return any(m not in SERVICES for m in signs) or bool(self.hear(place, DEAD).lead)
        return self.hear(place, measure).lead is not None

    def count(self, place: Place | None, measure: str) -> str:
        variable = f"{wording.noun(measure)} ({self.label(place)})"
        if variable in self.states:
            return variable
        edges = sorted(
            {*self._edges.get(measure, ()), *(odds.TOLL_EDGES * (measure == DEAD))} or {1}
        )
        self.bins[variable] = (0, *edges)
        spans = (
            f"{a:,}" if a == b - 1 else f"{a:,} to {b - 1:,}" for a, b in pairwise((0, *edges))
        )
        self.states[variable] = (*spans, f"{edges[-1]:,} or more")
        self._add(variable, BACKGROUND, odds.COUNT_PRIOR_RELIABILITY, odds.count_prior(edges))
        hearing = self.hear(place, measure)
        # Ageing orders the voices; it does not make the best of them less than it was.
        scale = max(1.0, hearing.lead.trust / 2 / hearing.lead.weight) if hearing.lead else 1.0
        growth = 1.0
        if hearing.lead and (totals := self.outgrown(place, measure)):
            growth = totals[1].value / max(totals[0].value, hearing.lead.value)
        for voice in _heaviest(hearing):
            hours = hours_between(self.archive.incidents[self.incident].first, voice.time)
            row = odds.count_said(voice, edges, is_cumulative(measure), max(0, hours) / 24, growth)
            self._add_voice(variable, Heard(voice, measure, place), voice.weight * scale, row)
        return variable

    def damage(self, place: Place | None) -> str:
        variable = f"{DAMAGE} ({self.label(place)})"
        if variable in self.states:
            return variable
        self.states[variable] = GRADES
        self._add(variable, BACKGROUND, odds.CONDITION_PRIOR_RELIABILITY, odds.DAMAGE_PRIOR)
        for heard, weight, row in self._signs_of_damage(place):
            fresh = self._freshness(heard.voice, _DAMAGE_LIFE_HOURS)
            self._add_voice(variable, heard, weight * fresh, row)
        if toll := self.hear(place, DEAD).lead:
            dead = self.count(place, DEAD)
            rows: dict[tuple[INode, ...], odds.Row] = {
                ((dead, state),): odds.damage_given(DEAD, low)
                for state, low in zip(self.states[dead], self.bins[dead], strict=True)
            }
            # Many deaths prove much; few may only mean that the counting has just begun.
            weight = toll.trust * (1 if toll.value >= _TELLING_TOLL else 0.3)
            weight *= HEDGED if toll.estimated else 1
            weight *= self._freshness(toll, _DAMAGE_LIFE_HOURS)
            self._add_rows(variable, "the death toll", weight, rows)
            self.sources.setdefault(variable, {})["the death toll"] = Heard(toll, DEAD, place)
        return variable

    def condition(self, place: Place | None, measure: str, levels: Sequence[str] = ()) -> str:
        """A condition's variable, whose states include these `levels`."""
        if measure == DAMAGE:
            return self.damage(place)
        variable = f"{wording.noun(measure)} ({self.label(place)})"
        if variable in self.states:
            return variable
        voices = _heaviest(self.hear(place, measure))
        said = (voice.said.level or "" for voice in voices)
        states = tuple(dict.fromkeys((*SERVICES.get(measure, ()), *said, *levels)))
        self.states[variable] = states = states if len(states) > 1 else (*states, "otherwise")
        even = (1 / len(states),) * len(states)
        self._add(variable, BACKGROUND, odds.CONDITION_PRIOR_RELIABILITY, even)
        doubt = (1 - odds.CONDITION_ACCURACY) / (len(states) - 1)
        for voice in voices:
            row = tuple(odds.CONDITION_ACCURACY if s == voice.said.level else doubt for s in states)
            weight = voice.weight * self._freshness(voice, _SERVICE_LIFE_HOURS)
            self._add_voice(variable, Heard(voice, measure, place), weight, row)
        return variable

    def need(self, place: Place | None, item: str) -> str:
        variable = f"need of {wording.noun(item)} ({self.label(place)})"
        if variable in self.states:
            return variable
        self.states[variable] = (YES, NO)
        self._add(variable, BACKGROUND, 2 * odds.CONDITION_PRIOR_RELIABILITY, (0.3, 0.7))
        for voice in self.hear(place, NEED).standing:
            if voice.said.level == item:
                weight = voice.trust * self._freshness(voice, _SERVICE_LIFE_HOURS)
                row = (odds.CONDITION_ACCURACY, 1 - odds.CONDITION_ACCURACY)
                self._add_voice(variable, Heard(voice, NEED, place), weight, row)
        return variable

    def tested(self, place: Place | None, test: Test) -> str:
        """The variable that a test looks at."""
        if test.measure == NEED:
            return self.need(place, test.levels[0])
        if test.levels:
            return self.condition(place, test.measure, test.levels)
        return self.count(place, test.measure)

    def test(self, place: Place | None, test: Test) -> str:
        """A yes-or-no variable for whether the test holds."""
        parent = self.tested(place, test)
        if test.measure == NEED:
            return parent
        lows = dict(zip(self.states[parent], self.bins.get(parent, ()), strict=False))

        def holds(state: str) -> dict[str, float]:
            passed = state in test.levels if test.levels else test.admits(lows[state])
            return {YES: float(passed), NO: float(not passed)}

        return self.derive(f"{test.words}? ({self.label(place)})", (YES, NO), (parent,), holds)

    def derive(
        self,
        variable: str,
        states: Sequence[str],
        parents: Sequence[str],
        outcome: Callable[..., Mapping[str, float]],
    ) -> str:
        """A variable that follows from others by logic: `outcome` maps their states to its own."""
        if variable not in self.states:
            self.states[variable] = tuple(states)
            tails: list[tuple[INode, ...]] = [()]
            for parent in parents:
                tails = [(*tail, (parent, s)) for tail in tails for s in self.states[parent]]
            for tail in tails:
                for state, weight in outcome(*(state for _, state in tail)).items():
                    if weight:
                        self._derived.append(Rule((variable, state), weight, tail))
            # A state that nothing leads to still needs an I-node, for later tails and evidence.
            reached = {rule.head[1] for rule in self._derived if rule.head[0] == variable}
            self._derived += (Rule((variable, s), 0.0) for s in states if s not in reached)
        return variable

    def _signs_of_damage(self, place: Place | None) -> Iterable[tuple[Heard, float, odds.Row]]:
        """All that bears on damage but the death toll, each with its weight and its row."""
        for voice in _heaviest(self.hear(place, DAMAGE)):
            if row := odds.DAMAGE_SAID.get(voice.said.level or ""):
                yield Heard(voice, DAMAGE, place), voice.weight, row
        for ruins in RUINS:
            if lead := self.hear(place, ruins).lead:
                weight = lead.trust * (1 if gravity(ruins, lead.value) >= _TELLING_TOLL else 0.5)
                yield Heard(lead, ruins, place), weight, odds.damage_given(ruins, lead.value)
        if lead := self.hear(place, RECOVERY).lead:
            yield Heard(lead, RECOVERY, place), lead.weight / 2, odds.DAMAGE_IF_RECOVERING
        for service in SERVICES:
            if lead := self.hear(place, service).lead:
                broken = is_broken(service, lead.said.level)
                row = odds.DAMAGE_IF_BROKEN if broken else odds.DAMAGE_IF_WORKING
                yield Heard(lead, service, place), lead.weight / 12, row
        for part, _ in self.archive.parts(self.incident, place, DAMAGE, _PARTS_HEARD):
            lead = self.hear(part, DAMAGE).lead
            if lead and (row := odds.DAMAGE_IF_PART_SAID.get(lead.said.level or "")):
                yield Heard(lead, DAMAGE, part), lead.weight / 4, row

    def _freshness(self, voice: Voice, life: int) -> float:
        return halved(hours_between(voice.time, self.now), life, _STALEST[life])

    def _add_voice(self, variable: str, heard: Heard, weight: float, row: odds.Row) -> None:
        sources = self.sources.setdefault(variable, {})
        said = heard.voice.said
        name = f"{len(sources) + 1}. {said.origin or 'unattributed'} [{said.document}]"
        sources[name] = heard
        self._add(variable, name, weight, row)

    def _add(self, variable: str, source: str, weight: float, row: odds.Row) -> None:
        self._add_rows(variable, source, weight, {(): row})

    def _add_rows(
        self, variable: str, source: str, weight: float, rows: Mapping[tuple[INode, ...], odds.Row]
    ) -> None:
        states = self.states[variable]
        uniform = self.archive.settings.weights == "uniform"
        rules = (
            Rule((variable, state), 1 / len(states) if uniform else probability, tail)
            for tail, row in rows.items()
            for state, probability in zip(states, row, strict=True)
        )
        self._fragments.append(Fragment(source, 1.0 if uniform else weight, BKB(rules, False)))


def _heaviest(hearing: Hearing) -> list[Voice]:
    order = sorted(hearing.standing, key=lambda voice: (voice is not hearing.lead, -voice.weight))
    return order[:MAX_VOICES]
