"""One team's state and history: all that a view can reach."""

from dataclasses import dataclass
from typing import Any

from pds_stream.console.projection import Projection
from pds_stream.records.events import Document
from pds_stream.records.packing import unpack
from pds_stream.records.readings import Reading
from pds_stream.team import Team


@dataclass(frozen=True, slots=True)
class Scope:
    team: Team
    _projection: Projection
    notice: str = ""

    @property
    def run(self) -> str:
        return self._projection.run

    def rows(self, columns: str, table: str, rest: str = "", *values: object) -> list[Any]:
        """This team's rows, and never another's. `rest` goes on from its WHERE clause."""
        select = f"SELECT {columns} FROM {table} WHERE team = ? {rest}"
        return self._projection.rows(select, self.team.name, *values)

    def packed_report(self, id_: str) -> list[tuple[bytes, bytes]]:
        return self.rows("document, reading", "reports", "AND id = ?", id_)

    def report(self, id_: str) -> tuple[Document, Reading] | None:
        for document, reading in self.packed_report(id_):
            return unpack(document, Document), unpack(reading, Reading)
        return None

    def struck(self, document: str) -> set[int | str | None]:
        """The claims withdrawn from a report, by position or measure; None stands for all."""
        return {claim for [claim] in self.rows("claim", "struck", "AND document = ?", document)}
