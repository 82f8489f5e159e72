"""One team's whole state, and the path that each of its events takes."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Self, assert_never

import msgspec
from msgspec import Struct, structs

from pds_stream.advice.advisor import Advisor, AdvisorState
from pds_stream.advice.desk import Desk, DeskState, Occasion
from pds_stream.advice.focus import Focus
from pds_stream.advice.shelf import Card, net_changes
from pds_stream.belief.memory import Memory, MemoryState
from pds_stream.belief.questions import question_shape
from pds_stream.dtm.state import ASK
from pds_stream.errors import Damaged, PdsError
from pds_stream.reading.parse import Parse
from pds_stream.reading.parser import parse_documents
from pds_stream.reading.reader import Reader, ReaderState
from pds_stream.records import events
from pds_stream.records.findings import Change, Finding
from pds_stream.records.messages import Answer, Message, Recommendation
from pds_stream.records.packing import pack, unpack
from pds_stream.records.readings import Report
from pds_stream.records.stamping import Stamper
from pds_stream.records.windows import Recent, SeenIds
from pds_stream.settings.engine import Settings

SNAPSHOT_VERSION = 1
_CLAIMS_STRUCK = 100
Struck = list[int | str | None]


class Step(Struct, frozen=True):
    """What one event did. `report` is a document's reading, and `changes` the beliefs it moved."""

    messages: Sequence[Message] = ()
    report: Report | None = None
    changes: Sequence[Change] = ()
    duplicate: bool = False


class _Versioned(Struct):
    version: int


class TeamState(_Versioned):
    name: str
    settings: Settings
    latest: Occasion
    now: datetime
    seen: bytes
    occurrences: dict[str, int]
    struck: dict[str, Struck]
    reader: ReaderState
    memory: MemoryState
    advisor: AdvisorState
    desk: DeskState


class Team:
    """Deterministic: the same events in the same order give the same messages."""

    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self.settings = settings
        self.now = events.EPOCH
        self.reader = Reader(settings)
        self.memory = Memory(settings, self.reader)
        self.advisor = Advisor(settings)
        self.desk = Desk(settings.attention, self.memory, self.advisor)
        self._latest = Occasion(name, "", events.EPOCH, 0)
        self._stamper = Stamper()
        self._seen = SeenIds(settings.id_window)
        self._struck: Recent[str, Struck] = Recent(settings.attention.report_window)

    def step(self, event: events.Event, parse: Parse | None = None) -> Step:
        """Take in a valid event. A document that comes without its `parse` is parsed here."""
        if isinstance(event, events.Reconfiguration):
            self._load(_open(self.snapshot()), _settings_of(event))
            return Step()
        if parse is None and isinstance(event, events.Document):
            # First, so that a missing language model leaves the state untouched.
            [parse] = parse_documents([event], self.settings)
        event = self._stamper.stamp(event)
        time = self._stamper.time
        if not self._seen.admit(event.id):
            self._stamper.time = self._latest.time
            return Step(duplicate=True)
        self._latest = Occasion(self.name, event.id, time, self._latest.number + 1)
        self.now = max(self.now, time)
        if isinstance(event, events.Document):
            assert parse is not None
            return self._read(event, parse)
        if isinstance(event, events.Retraction):
            changes = self._strike(event.document, event.claim)
            return Step(self._tell(None, changes, [event.document]), changes=changes)
        return Step(self._follow(event))

    def recommend(
        self, commander: str | None, episode: str | None, limit: int | None = None
    ) -> Recommendation:
        cues = self.desk.cues(commander, episode)
        return self.desk.recommend(self._latest, commander, episode, cues, limit)

    def ask(self, text: str, as_of: datetime | None = None) -> Answer:
        return self._answer(self.memory.ask(text, self.now, as_of))

    def _follow(
        self, event: events.EpisodeEvent | events.Feedback | events.Erasure
    ) -> list[Message]:
        match event:
            case events.Action():
                return [self._act(event)]
            case events.Observation():
                return [self._observe(event)]
            case events.Query():
                return self._query(event)
            case events.Outcome():
                self.advisor.close(event)
                self.desk.close(event.commander, event.episode)
            case events.Feedback():
                self.desk.hear(event, self._latest.time)
            case events.Erasure():
                for holder in (self.advisor, self.memory, self.desk):
                    holder.erase(event.commander)
            case _:
                assert_never(event)
        return []

    def _act(self, action: events.Action) -> Recommendation:
        commander, episode = action.commander, action.episode
        before = after = self.desk.cues(commander, episode)
        if action.documents or self.desk.shelf:
            focus = self.desk.focus(commander, episode)
            self._locate(focus, action.target)
            self.desk.cite(focus, action)
            after = self.desk.cues(commander, episode)
        self.advisor.act(action, before, after, weight=self.desk.independence(action))
        return self.desk.issue(self.desk.recommend(self._latest, commander, episode, after))

    def _observe(self, observation: events.Observation) -> Recommendation:
        commander, episode = observation.commander, observation.episode
        if self.desk.shelf:
            focus = self.desk.focus(commander, episode)
            if focus.place is None:  # Until an action has a target, the context may name the place.
                names = [value for value in observation.context.values() if isinstance(value, str)]
                self._locate(focus, "; ".join(names)[:500])
        cues = self.desk.cues(commander, episode)
        self.advisor.observe(observation, cues)
        return self.desk.issue(self.desk.recommend(self._latest, commander, episode, cues))

    def _query(self, query: events.Query) -> list[Message]:
        commander, episode = query.commander, query.episode
        before = self.desk.cues(commander, episode)
        finding = self.memory.watch(commander, episode, query.text, self.now)
        self.desk.focus(commander, episode).question = question_shape(finding.understood or "")
        words = re.findall(r"\w{4,}", query.text.lower())
        self.desk.interests.asked(commander, [*words, *map(str.lower, finding.places)])
        after = self.desk.cues(commander, episode)
        asking = events.Action(
            id=query.id,
            time=query.time,
            commander=commander,
            episode=episode,
            action=ASK,
            target=query.text,
        )
        self.advisor.act(asking, before, after)
        advice = self.desk.issue(self.desk.recommend(self._latest, commander, episode, after))
        return [self._answer(finding, commander, episode), advice]

    def _read(self, document: events.Document, parse: Parse) -> Step:
        if document.exercise:
            return Step()
        report = self.reader.read(document, parse)
        changes = [c for old in document.supersedes for c in self._strike(old, None, replaced=True)]
        # Topics promise no order, so a retraction can arrive before its report.
        struck = self._struck.get(document.id, [])
        if None not in struck:
            changes += self.memory.absorb(report)
            changes += [
                c for claim in struck for c in self.memory.retract(document.id, claim, self.now)
            ]
        changes = net_changes(changes)
        card = self.desk.shelf.add(report, document.title or document.text, changes)
        if struck:
            self.desk.shelf.withdraw(document.id, whole=None in struck)
        self.desk.link(card)
        lost = [*document.supersedes, *_denied(report, changes)]
        return Step(self._tell(card, changes, lost), report, changes)

    def _strike(
        self, document: str, claim: int | str | None, replaced: bool = False
    ) -> list[Change]:
        self._struck.put(document, [*self._struck.get(document, []), claim][-_CLAIMS_STRUCK:])
        changes = self.memory.retract(document, claim, self.now, replaced=replaced)
        self.desk.shelf.withdraw(document, whole=claim is None)
        self.desk.shelf.outdate(changes)
        return changes

    def _tell(self, card: Card | None, changes: list[Change], lost: list[str]) -> list[Message]:
        revised = [
            self._answer(finding, commander, episode, revised=True)
            for commander, episode, finding in self.memory.revised(self.now)
        ]
        if not (changes or lost):
            return [*revised]
        return [*self.desk.alerts(self._latest, card, changes, lost), *revised]

    def _locate(self, focus: Focus, text: str | None) -> None:
        if text and self.desk.shelf:
            mentions = self.reader.find_places(text, focus.incident)
            focus.place = mentions[0].place if mentions else focus.place

    def _answer(
        self,
        finding: Finding,
        commander: str | None = None,
        episode: str | None = None,
        revised: bool = False,
    ) -> Answer:
        return Answer(
            **structs.asdict(finding),
            id=self._latest.message_id("ans", commander, episode, finding.question),
            time=self._latest.time,
            team=self.name,
            cause=self._latest.cause,
            commander=commander,
            episode=episode,
            revised=revised,
        )

    def snapshot(self) -> bytes:
        return pack(
            TeamState(
                version=SNAPSHOT_VERSION,
                name=self.name,
                settings=self.settings,
                latest=self._latest,
                now=self.now,
                seen=self._seen.pack(),
                occurrences=dict(self._stamper.occurrences.items()),
                struck=dict(self._struck.items()),
                reader=self.reader.snapshot(),
                memory=self.memory.snapshot(),
                advisor=self.advisor.snapshot(),
                desk=self.desk.snapshot(),
            )
        )

    @classmethod
    def restore(cls, snapshot: bytes, settings: Settings | None = None) -> Self:
        """The team as it was, under its own settings unless others are given."""
        state = _open(snapshot)
        team = cls(state.name, settings or state.settings)
        team._load(state, team.settings)
        return team

    def _load(self, state: TeamState, settings: Settings) -> None:
        self.settings = settings
        self.now = state.now
        self.reader = Reader.restore(state.reader, settings)
        self.memory = Memory.restore(state.memory, settings, self.reader)
        self.advisor = Advisor.restore(state.advisor, settings)
        self.desk = Desk.restore(state.desk, settings.attention, self.memory, self.advisor)
        self._latest = state.latest
        self._stamper = Stamper(state.latest.time, state.occurrences)
        self._seen = SeenIds(settings.id_window, state.seen)
        self._struck = Recent(settings.attention.report_window, state.struck.items())


def _settings_of(event: events.Reconfiguration) -> Settings:
    try:
        return msgspec.convert(event.settings, Settings)
    except msgspec.ValidationError as error:
        raise PdsError(f"The recorded settings {event.id} are not valid: {error}") from None


def _open(snapshot: bytes) -> TeamState:
    try:
        version = unpack(snapshot, _Versioned).version
        if version > SNAPSHOT_VERSION:
            raise PdsError(f"The snapshot has format {version}; upgrade pds-stream to open it.")
        return unpack(snapshot, TeamState)
    except (msgspec.DecodeError, ValueError, EOFError) as error:
        raise Damaged(f"The snapshot is damaged: {error}") from None


def _denied(report: Report, changes: Sequence[Change]) -> list[str]:
    """The reports that no longer stand behind a belief, now that this one has denied a figure."""
    measures = {claim.measure for claim in report.reading.claims if claim.status == "denied"}
    return [
        source
        for change in changes
        if change.before and change.before.measure in measures
        for source in change.before.sources
        if not (change.after and source in change.after.sources)
    ]
