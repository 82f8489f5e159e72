"""The table of addresses, from which both the routing and the OpenAPI description come."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_type_hints

import msgspec

from pds_stream.console import api
from pds_stream.console.views import model, now, questions, reports, situation
from pds_stream.records.events import Event

_ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}


@dataclass(frozen=True, slots=True)
class Endpoint:
    """`handler` takes a Call, or just a team's Scope, and then the typed `query`."""

    method: str
    path: str
    handler: Callable[..., Any]
    takes: str | None = None
    gives: str = "application/json"

    @property
    def hints(self) -> dict[str, Any]:
        return get_type_hints(self.handler)

    @property
    def status(self) -> int:
        return 202 if self.takes else 200


ENDPOINTS = (
    Endpoint("POST", "/api/events", api.post_events, takes="application/x-ndjson"),
    Endpoint("POST", "/api/files", api.post_file, takes="application/octet-stream"),
    Endpoint("GET", "/api/stream", api.get_stream, gives="text/event-stream"),
    Endpoint("GET", "/api/overview", api.get_overview),
    Endpoint("GET", "/api/now", now.now),
    Endpoint("GET", "/api/situation", situation.situation),
    Endpoint("GET", "/api/figure", situation.figure),
    Endpoint("GET", "/api/briefing", api.get_briefing, gives="text/markdown"),
    Endpoint("GET", "/api/report", reports.report),
    Endpoint("GET", "/api/ask", questions.ask),
    Endpoint("GET", "/api/model", model.model),
    Endpoint("GET", "/api/styles", api.get_styles),
    Endpoint("GET", "/api/land", api.get_land),
    Endpoint("POST", "/api/playback", api.post_playback),
)


def open_api() -> dict[str, Any]:
    results = {e.path: e.hints["return"] for e in ENDPOINTS if e.gives == "application/json"}
    schemas, components = msgspec.json.schema_components(
        [Event, *results.values()], ref_template="#/components/schemas/{name}"
    )
    event, *others = schemas
    result_schemas = dict(zip(results, others, strict=True))
    paths = {}
    for endpoint in ENDPOINTS:
        content = {
            endpoint.gives: {"schema": result_schemas.get(endpoint.path, {"type": "string"})}
        }
        operation: dict[str, Any] = {
            "operationId": endpoint.path.removeprefix("/api/"),
            "summary": endpoint.handler.__doc__,
            "parameters": _parameters(endpoint.hints["query"]),
            "responses": {
                str(endpoint.status): {"description": "Done.", "content": content},
                "default": {
                    "description": "Refused, with the cause.",
                    "content": {"application/json": {"schema": _ERROR}},
                },
            },
        }
        if endpoint.takes:
            body = {"schema": event} if endpoint.takes.endswith("ndjson") else {}
            operation["requestBody"] = {"required": True, "content": {endpoint.takes: body}}
        paths[endpoint.path] = {endpoint.method.lower(): operation}
    bearer = {"token": {"type": "http", "scheme": "bearer"}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "pds-stream", "version": "1"},
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": bearer},
        "security": [{}, {"token": []}],
    }


def _parameters(query: type[msgspec.Struct]) -> list[dict[str, Any]]:
    own = [
        {
            "name": f.name,
            "in": "query",
            "required": f.required,
            "schema": msgspec.json.schema(f.type),
        }
        for f in msgspec.structs.fields(query)
    ]
    return [{"name": "team", "in": "query", "schema": {"type": "string"}}, *own]
