"""The frame around every page: who there is, and how the console is doing."""

from datetime import datetime

from msgspec import Struct

from pds_stream.console.player import Playback
from pds_stream.console.views.scope import Scope
from pds_stream.records.events import EPOCH

_LISTED = 100


class OverviewQuery(Struct):
    commander: str | None = None


class Overview(Struct):
    """`episodes` are the open ones of the commander asked for, or of the one who acted last.

    `run` changes whenever the history is another, as when a replay goes back.
    """

    run: str
    timezone: str
    team: str
    commanders: list[str]
    episodes: list[str]
    events: dict[str, int]
    time: datetime | None
    teams: list[str] = []
    log: str = ""
    backlog: int = 0
    problem: str | None = None
    playback: Playback | None = None


def overview(scope: Scope, query: OverviewQuery) -> Overview:
    latest = "ORDER BY latest DESC LIMIT ?"
    commanders = [name for [name] in scope.rows("commander", "commanders", latest, _LISTED)]
    commander = query.commander or next(iter(commanders), None)
    episodes = scope.rows("episode", "episodes", f"AND commander = ? {latest}", commander, _LISTED)
    return Overview(
        run=scope.run,
        timezone=scope.team.settings.timezone,
        team=scope.team.name,
        commanders=commanders,
        episodes=[name for [name] in episodes],
        events=dict(scope.rows("type, count", "tallies")),
        time=None if scope.team.now == EPOCH else scope.team.now,
    )
