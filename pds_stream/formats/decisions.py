"""The rows of a decision log as actions and outcomes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec

from pds_stream.errors import InvalidEvent
from pds_stream.formats.cells import Value
from pds_stream.formats.columns import context_name
from pds_stream.formats.options import InputOptions, Item
from pds_stream.formats.scratch import pack_item, scratch_database, unpack_item
from pds_stream.records.events import Action, Event, Outcome
from pds_stream.records.messages import Rejected
from pds_stream.records.stamping import Stamper
from pds_stream.records.validation import validate

_VERDICTS = {
    **dict.fromkeys(("yes", "success", "succeeded", "won", "good"), 1.0),
    **dict.fromkeys(("no", "failure", "failed", "lost", "bad"), 0.0),
    **dict.fromkeys(("", "na", "n/a", "nan", "null", "none", "-")),
}
_ONLY_CASE = "log"
_OPTIONAL_ROLES = ("commander", "team", "target", "id")


@dataclass(slots=True)
class Decisions:
    """Makes events of the rows of one layout: `roles` says which cell is which."""

    roles: Mapping[str, int]
    options: InputOptions

    def events(
        self, cells: Sequence[str], time: datetime | None, context: dict[str, Value], score: Value
    ) -> list[Event]:
        """The row's action, and the outcome that its score stands for."""
        roles = self.roles
        wanted = not self.options.where or self._is_wanted(context)
        fields: dict[str, Any] = {
            "team": self.options.team,
            "commander": self.options.commander,
            "episode": cells[roles["case"]] if "case" in roles else _ONLY_CASE,
            "action": cells[roles["activity"]],
            "time": time or self.options.time,
            "context": context,
        }
        for role in _OPTIONAL_ROLES:
            if role in roles and (cell := cells[roles[role]]):
                fields[role] = cell
        if not fields["episode"]:
            raise InvalidEvent("the row names no case")
        events: list[Event] = []
        if fields["action"] and wanted:
            try:
                events.append(msgspec.convert(fields, Action))
            except msgspec.ValidationError:
                events.append(validate({"type": "action", **fields}))  # It words the complaint.
        if score != "" and (number := _score(score)) is not None:
            events.append(validate({**fields, "type": "outcome", "id": "", "score": number}))
        if wanted and not events:
            raise InvalidEvent("the row names no activity")
        return events

    def _is_wanted(self, context: Mapping[str, Value]) -> bool:
        return all(
            str(context.get(context_name(heading), "")).casefold() == value.casefold()
            for heading, value in self.options.where.items()
        )


def _score(value: Value) -> float | None:
    if not isinstance(value, str):
        return float(value)
    if value.lower() not in _VERDICTS:
        raise InvalidEvent(f"`score` must be a number, or yes or no, not {value!r:.60}")
    return _VERDICTS[value.lower()]


def with_final_outcomes(items: Iterable[Item]) -> Iterator[Item]:
    """Give each scored case one outcome, after its last row, whichever rows held the score."""
    schema = "CREATE TABLE rows (team TEXT, episode TEXT, time REAL, outcome BLOB)"
    with scratch_database(schema) as database:
        for item in items:
            if isinstance(item, Action | Outcome) and item.time:
                packed = pack_item(item) if isinstance(item, Outcome) else None
                row = (item.team, item.episode, item.time.timestamp(), packed)
                database.execute("INSERT INTO rows VALUES (?, ?, ?, ?)", row)
            if not isinstance(item, Outcome):
                yield item
        for end, packed in database.execute(_LAST_OUTCOMES):
            outcome = unpack_item(packed)
            assert not isinstance(outcome, Rejected) and outcome.time
            time = datetime.fromtimestamp(end, outcome.time.tzinfo)
            yield Stamper().stamp(msgspec.structs.replace(outcome, id="", time=time))


_LAST_OUTCOMES = """
    SELECT last, outcome FROM (
        SELECT outcome, MAX(time) OVER (PARTITION BY team, episode) AS last, ROW_NUMBER() OVER (
            PARTITION BY team, episode ORDER BY outcome IS NULL, time DESC, rowid DESC
        ) AS rank FROM rows
    ) WHERE rank = 1 AND outcome IS NOT NULL
"""
