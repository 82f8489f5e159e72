"""One event in, messages out: the core that replay, the daemon and the console share."""

from datetime import datetime
from typing import Self

import msgspec
from msgspec import Struct

from pds_stream.errors import Damaged, InvalidEvent
from pds_stream.records.events import DEFAULT_TEAM, EPOCH
from pds_stream.records.messages import Answer, Message, Recommendation
from pds_stream.records.packing import pack, unpack
from pds_stream.records.validation import RawEvent, reject, validate
from pds_stream.settings.engine import Settings
from pds_stream.team import Team


class _EngineState(Struct):
    settings: Settings
    teams: list[bytes]


class Engine:
    """Every team's state, in memory.

    >>> engine = Engine()
    >>> for episode in ("ormoc", "palo"):
    ...     for action in ("survey", "airlift"):
    ...         step = {"commander": "ops", "episode": episode, "action": action}
    ...         messages = engine.process({"type": "action", **step})
    >>> engine.recommend(commander="ops", episode="guiuan").transitions[0].action
    'survey'
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self.teams: dict[str, Team] = {}
        self._zone = self.settings.zone

    def process(self, event: RawEvent) -> list[Message]:
        """The messages that an event causes. An invalid one causes only a `rejected`."""
        try:
            valid = validate(event, self._zone)
        except InvalidEvent as error:
            rejected = reject(event, str(error), "Engine.process")
            team = self.teams.get(rejected.team)
            return [msgspec.structs.replace(rejected, time=team.now if team else EPOCH)]
        return list(self.team(valid.team).step(valid).messages)

    def recommend(
        self,
        commander: str | None = None,
        episode: str | None = None,
        team: str = DEFAULT_TEAM,
        limit: int | None = None,
    ) -> Recommendation:
        """Advice as things stand, up to `limit` steps. It always answers and changes nothing."""
        return self._peek(team).recommend(commander, episode, limit)

    def ask(self, text: str, team: str = DEFAULT_TEAM, as_of: datetime | None = None) -> Answer:
        """Answer from what the team has read, or had read by `as_of`. It changes nothing."""
        return self._peek(team).ask(text, as_of)

    def team(self, name: str = DEFAULT_TEAM) -> Team:
        """The team's state, made on first use."""
        if name not in self.teams:
            self.teams[name] = Team(name, self.settings)
        return self.teams[name]

    def _peek(self, name: str) -> Team:
        return self.teams.get(name) or Team(name, self.settings)

    def snapshot(self) -> bytes:
        """All of the state, as versioned data."""
        return pack(_EngineState(self.settings, [team.snapshot() for team in self.teams.values()]))

    @classmethod
    def restore(cls, snapshot: bytes) -> Self:
        """An engine that goes on exactly as the one that made the snapshot would have."""
        try:
            state = unpack(snapshot, _EngineState)
        except msgspec.DecodeError as error:
            raise Damaged(f"The snapshot is damaged: {error}") from None
        engine = cls(state.settings)
        engine.teams = {team.name: team for team in map(Team.restore, state.teams)}
        return engine
