"""Reports, with the words behind each claim."""

from datetime import datetime

from msgspec import Struct
from starlette.exceptions import HTTPException

from pds_stream.belief.measures import filed_under
from pds_stream.console.views.scope import Scope
from pds_stream.formats.out.escaping import web_link
from pds_stream.records.claims import Claim
from pds_stream.records.events import Document
from pds_stream.records.readings import Reading


class Heading(Struct):
    """`link` is the report's URL only if that is http or https."""

    id: str
    time: datetime | None
    source: str | None
    title: str | None
    link: str | None


class Statement(Struct):
    """A claim, and its `position` in the report: what a retraction names to strike it out."""

    report: Heading
    position: int
    claim: Claim
    struck: bool


class ReportQuery(Struct):
    id: str


class ReportView(Struct):
    heading: Heading
    text: str
    note: str | None
    exercise: bool
    withdrawn: bool
    copy_of: str | None
    statements: list[Statement]


def report(scope: Scope, query: ReportQuery) -> ReportView:
    """One report in full, with the claims read in it."""
    if (found := scope.report(query.id)) is None:
        raise HTTPException(404, "This console holds no report with that id.")
    document, reading = found
    return ReportView(
        heading=heading_of(document),
        text=document.text,
        note=document.note,
        exercise=document.exercise,
        withdrawn=None in scope.struck(document.id),
        copy_of=reading.copy_of,
        statements=statements_of(scope, document, reading),
    )


def heading_of(document: Document) -> Heading:
    link = web_link(document.url)
    return Heading(document.id, document.time, document.source, document.title, link)


def _names_of(position: int, claim: Claim) -> set[int | str | None]:
    """Each way that a retraction can name the claim."""
    return {None, position, claim.measure, filed_under(claim)}


def statements_of(scope: Scope, document: Document, reading: Reading) -> list[Statement]:
    heading, struck = heading_of(document), scope.struck(document.id)
    return [
        Statement(heading, position, claim, not struck.isdisjoint(_names_of(position, claim)))
        for position, claim in enumerate(reading.claims)
    ]
