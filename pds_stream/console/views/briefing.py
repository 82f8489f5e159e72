"""The situation as a download. It lists every belief, so it is written outside the team's lock."""

from datetime import datetime
from typing import Literal

from msgspec import Struct
from starlette.responses import Response

from pds_stream.console.views.scope import Scope
from pds_stream.formats.out import situation as exports
from pds_stream.records.events import Document
from pds_stream.records.findings import Belief
from pds_stream.records.packing import unpack
from pds_stream.records.readings import Reading


class BriefingQuery(Struct):
    format: Literal["markdown", "csv", "geojson"] = "markdown"
    incident: str | None = None


class Material(Struct):
    """`reports` has each cited document and its reading, still packed."""

    beliefs: list[Belief]
    reports: list[tuple[bytes, bytes]]
    as_of: datetime
    notice: str


def gather(scope: Scope, query: BriefingQuery) -> Material:
    beliefs = scope.team.memory.situation(query.incident)
    ids = {id_ for belief in beliefs for id_ in belief.sources[: exports.SOURCES_CITED]}
    reports = [row for id_ in ids for row in scope.packed_report(id_)]
    return Material(beliefs, reports, scope.team.now, scope.notice)


def write(material: Material, query: BriefingQuery) -> Response:
    beliefs, cited = material.beliefs, {}
    for packed, reading in material.reports:
        document = unpack(packed, Document)
        cited[document.id] = exports.cited(document, unpack(reading, Reading).claims)
    match query.format:
        case "csv":
            table = exports.situation_csv(beliefs, cited)
            return _download(table.encode("utf-8-sig"), "csv", "text/csv")
        case "geojson":
            layer = exports.situation_geojson(beliefs, cited)
            return _download(layer.encode(), "geojson", "application/geo+json")
        case "markdown":
            text = exports.situation_briefing(beliefs, cited, material.as_of, material.notice)
            return _download(text.encode(), "md", "text/markdown")


def _download(content: bytes, suffix: str, kind: str) -> Response:
    disposition = {"content-disposition": f'attachment; filename="situation.{suffix}"'}
    return Response(content, headers=disposition, media_type=kind)
