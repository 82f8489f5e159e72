"""The web application: requests in, typed calls out."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from pds_stream.console.api import Call, station_of
from pds_stream.console.guard import Access, Guard, read_body
from pds_stream.console.player import Player
from pds_stream.console.routes import ENDPOINTS, Endpoint, open_api
from pds_stream.console.station import Station
from pds_stream.errors import PdsError
from pds_stream.records.events import DEFAULT_TEAM, Name

_STATIC = Path(__file__).with_name("static")


def application(source: Station | Player, access: Access) -> ASGIApp:
    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        source.start()
        yield
        await run_in_threadpool(source.stop)

    def health(_: Request) -> Response:
        station = station_of(source)
        well = not (station.problem or station.recovering)
        return JSONResponse({"healthy": well}, 200 if well else 503)

    description = open_api()
    routes = [
        *(_route(endpoint, source, access) for endpoint in ENDPOINTS),
        Route("/openapi.json", lambda _: JSONResponse(description)),
        Route("/health", health),
        Mount("/", StaticFiles(directory=_STATIC, html=True)),
    ]
    handlers = dict.fromkeys([HTTPException, PdsError], _refusal)
    return Guard(Starlette(routes=routes, exception_handlers=handlers, lifespan=lifespan), access)


def _route(endpoint: Endpoint, source: Station | Player, access: Access) -> Route:
    hints = endpoint.hints

    def answer(call: Call, query: object) -> Response:
        handler = endpoint.handler
        result = call.look(handler, query) if "scope" in hints else handler(call, query)
        if isinstance(result, Response):
            return result
        return Response(msgspec.json.encode(result), endpoint.status, media_type=endpoint.gives)

    async def respond(request: Request) -> Response:
        own = access.team_of(request)
        given = {name: value for name, value in request.query_params.items() if value}
        if resume := request.headers.get("last-event-id"):
            given["after"] = resume
        try:
            team = msgspec.convert(given.get("team") or own or DEFAULT_TEAM, Name)
            query = msgspec.convert(given, hints["query"], strict=False)
        except msgspec.ValidationError as error:
            raise HTTPException(422, str(error).replace("$.", "")) from None
        if own not in (None, team):
            raise HTTPException(403, "This token is for another team.")
        body = await read_body(request) if endpoint.takes else b""
        call = Call(source, team, own is not None, lambda: _allowed(access, request), body)
        return await run_in_threadpool(answer, call, query)

    return Route(endpoint.path, respond, methods=[endpoint.method])


def _allowed(access: Access, request: Request) -> bool:
    try:
        access.team_of(request)
    except HTTPException:
        return False
    return True


def _refusal(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return JSONResponse({"error": str(error)}, 503)
