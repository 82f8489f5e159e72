"""How a worker runs. Nothing here changes the advice."""

from typing import Annotated, Literal

from msgspec import Meta

from pds_stream.settings.section import Section

_Seconds = Annotated[float, Meta(ge=1, le=86_400)]


class DaemonSettings(Section, frozen=True):
    stage: Literal["both", "reading", "learning"] = "both"
    teams: str = ""
    parsers: Annotated[int, Meta(ge=1, le=64)] = 2
    batch_events: Annotated[int, Meta(ge=1, le=10_000)] = 256
    snapshot_events: Annotated[int, Meta(ge=1)] = 5_000
    snapshot_seconds: _Seconds = 300
    session_seconds: _Seconds = 20
    work_seconds: _Seconds = 300
    stall_seconds: _Seconds = 120
    metrics_host: str = "127.0.0.1"
    metrics_port: Annotated[int, Meta(ge=1, le=65_535)] | None = None
    log_format: Literal["auto", "json", "text"] = "auto"
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @property
    def team_names(self) -> frozenset[str]:
        """The only teams that are served. With none, any is."""
        return frozenset(filter(None, map(str.strip, self.teams.split(","))))
