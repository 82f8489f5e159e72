"""What each address of the HTTP API does."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any

from msgspec import Meta, Struct, structs
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.responses import Response, StreamingResponse

from pds_stream.console import intake
from pds_stream.console.coast import Box, land
from pds_stream.console.player import Playback, Player
from pds_stream.console.station import Station
from pds_stream.console.views import briefing, model
from pds_stream.console.views.overview import Overview, OverviewQuery, overview
from pds_stream.console.views.scope import Scope
from pds_stream.formats.inputs import InputOptions
from pds_stream.records.events import Event, Line, Name

MAX_BACKLOG = 200_000
_POLL_SECONDS, _HEARTBEAT_POLLS = 0.2, 50
_MESSAGES_AT_ONCE = 200


def station_of(source: Station | Player) -> Station:
    return source.station if isinstance(source, Player) else source


@dataclass(frozen=True, slots=True)
class Call:
    """One request. A `confined` one came with a token, and may touch its own team alone."""

    source: Station | Player
    team: str
    confined: bool
    still_allowed: Callable[[], bool]
    body: bytes = b""

    @property
    def station(self) -> Station:
        return station_of(self.source)

    @property
    def playback(self) -> Playback | None:
        return self.source.state() if isinstance(self.source, Player) else None

    def look[Result](self, view: Callable[..., Result], *arguments: object) -> Result:
        station, playback = self.station, self.playback
        with station.lock:
            if station is not self.station:  # The replay went back while we waited.
                return self.look(view, *arguments)
            if station.recovering:  # A team half restored would give yesterday's figures.
                raise HTTPException(503, station.problem or "Catching up with the log.")
            notice = playback.notice if playback else ""
            return view(Scope(station.team(self.team), station.projection, notice), *arguments)


class Nothing(Struct):
    pass


class Receipt(Struct):
    accepted: int
    ids: list[str]


class FileQuery(Struct):
    name: Line
    source: Line | None = None
    incident: Name | None = None


class Steering(Struct):
    playing: bool | None = None
    position: Annotated[int, Meta(ge=0)] | None = None


class StreamQuery(Struct):
    """`after` is the id of the last event received; 0 gives all, and none only what is new."""

    after: Annotated[int, Meta(ge=0, lt=2**62)] | None = None


def get_overview(call: Call, query: OverviewQuery) -> Overview:
    """Teams, commanders, open episodes, and the console's own condition."""
    station = call.station
    with station.lock:
        teams = [call.team] if call.confined else station.team_names()
    return structs.replace(
        call.look(overview, query),
        teams=teams,
        log=station.log.name,
        backlog=0 if call.confined else station.backlog(),
        problem=station.problem,
        playback=call.playback,
    )


def get_styles(call: Call, query: Nothing) -> list[model.Style]:
    """The team's commanders compared in a joint DTM, over its latest 2,000 events in episodes."""
    return model.styles(call.look(model.recent_steps), call.station.settings)


def get_briefing(call: Call, query: briefing.BriefingQuery) -> Response:
    """The situation with its sources, as a Markdown briefing, a CSV table or a GeoJSON layer."""
    return briefing.write(call.look(briefing.gather, query), query)


def get_land(call: Call, query: Box) -> list[list[float]]:
    """Outlines of the land in a box, for the map."""
    return land(query)


def post_events(call: Call, query: Nothing) -> Receipt:
    """Store events, given as JSON Lines. The reply comes once all are durable."""
    return _store(call, intake.events_in_lines(call.body, call.team, call.station.settings.zone))


def post_file(call: Call, query: FileQuery) -> Receipt:
    """Store the events in a report or decision log of any supported format."""
    options = InputOptions(
        zone=call.station.settings.zone,
        team=call.team,
        source=query.source,
        incident=query.incident,
        time=_now(call),
    )
    return _store(call, intake.events_in_file(call.body, query.name, options))


def post_playback(call: Call, query: Steering) -> Playback:
    """Play, pause or move a replay."""
    if not isinstance(call.source, Player):
        raise HTTPException(404, "This console is not playing a timeline.")
    call.source.steer(query.playing, query.position)
    return call.source.state()


def get_stream(call: Call, query: StreamQuery) -> StreamingResponse:
    """Server-sent events: each message as `message`, and `update` when the views have changed."""
    last = call.look(_last_message)
    # An id beyond the last is from another history, and would hide all that is new in this one.
    after = last if query.after is None else min(query.after, last)
    return StreamingResponse(_stream(call, after), media_type="text/event-stream")


def _now(call: Call) -> datetime:
    return playback.time if (playback := call.playback) else datetime.now(UTC)


def _store(call: Call, events: Sequence[Event]) -> Receipt:
    if call.confined and any(event.team != call.team for event in events):
        raise HTTPException(403, "`team`: this token is for another team. Nothing was stored.")
    if call.station.backlog() > MAX_BACKLOG:
        raise HTTPException(429, f"Over {MAX_BACKLOG:,} events are waiting.", {"retry-after": "30"})
    now = _now(call)
    events = [intake.stamped(event, now) for event in events]
    call.station.log.append(events)
    return Receipt(len(events), [event.id for event in events])


def _last_message(scope: Scope) -> int:
    return int(scope.rows("MAX(number)", "messages")[0][0] or 0)


def _messages(scope: Scope, after: int) -> tuple[list[Any], object]:
    following = "AND number > ? ORDER BY number LIMIT ?"
    messages = scope.rows("number, body", "messages", following, after, _MESSAGES_AT_ONCE)
    return messages, scope.rows("SUM(count)", "tallies")


async def _stream(call: Call, after: int) -> AsyncIterator[bytes]:
    """Each reader pulls from the projection at its own pace, so none is queued for or waited on."""
    station, version, shown, quiet = call.station, -1, None, 0
    yield b": open\n\n"
    while station is call.station and call.still_allowed():
        if version != station.version and not station.recovering:
            version = station.version
            try:
                messages, tally = await run_in_threadpool(call.look, _messages, after)
            except HTTPException:
                return
            for number, body in messages:
                yield b"id: %d\ndata: %s\n\n" % (number, body)
                after = number
            if len(messages) == _MESSAGES_AT_ONCE:
                version = -1
                continue
            # Another team's activity must not show, even as a tick.
            if (state := (tally, station.problem)) != shown:
                shown = state
                yield b"event: update\ndata: {}\n\n"
        if (quiet := (quiet + 1) % _HEARTBEAT_POLLS) == 0:
            yield b": alive\n\n"
        await asyncio.sleep(_POLL_SECONDS)
