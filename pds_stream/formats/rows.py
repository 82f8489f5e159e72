"""A table as events: a log of decisions, or a list of messages."""

import html
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime, timedelta

import msgspec

from pds_stream.errors import InvalidEvent
from pds_stream.formats import columns
from pds_stream.formats.decisions import Decisions, with_final_outcomes
from pds_stream.formats.documents import document, rejected
from pds_stream.formats.options import InputOptions, Item
from pds_stream.formats.row_times import RowTimes
from pds_stream.formats.sources import Source, Unreadable
from pds_stream.formats.tables import Table, name_key, tables_in
from pds_stream.records.events import EPOCH, Event
from pds_stream.records.stamping import Stamper

RowReader = Callable[[list[str], datetime | None], list[Event]]

_TWITTER_EPOCH = EPOCH + timedelta(milliseconds=1_288_834_974_657)
_FIRST_TIMED_TWEET = 30_000_000_000
_TWEET_ID = re.compile(r"'?(\d{1,19})'?", re.ASCII)
_VAGUE_TEXT = ("description", "summary")


def event_tables(source: Source, options: InputOptions) -> list[Table]:
    def heads_a_log(cells: list[str]) -> bool:
        roles = columns.find_roles(cells, columns.LOG_ROLES, options.columns)
        return _is_log(roles, options) and len(roles) > 1

    return tables_in(source, options, columns.usual_headings(options.columns), heads_a_log)


def read_tables(source: Source, options: InputOptions, stamper: Stamper) -> Iterator[Item]:
    """Events in the file's order. Sheets that hold neither decisions nor messages are passed."""
    tables = event_tables(source, options)
    usable = [(table, roles) for table in tables if (roles := _roles(table))]
    if tables and not usable:
        columns.check_chosen(tables[0].header, options.columns, options.columns)
        raise Unreadable(f"{_flags_needed(tables[0])}; {columns.columns_are(tables[0].header)}")
    items = (item for table, roles in usable for item in _items(table, roles, stamper))
    scored = any("score" in roles for _, roles in usable)
    return with_final_outcomes(items) if scored else items


def holds_events(source: Source, options: InputOptions) -> bool:
    """Whether text that does not say it is a table has the header of one."""
    for table in event_tables(source, options):
        roles = _roles(table)
        # A report may well hold a list with the headings "Date" and "Summary", but not at its top.
        is_list = table.header_line == 1 and (len(roles) > 1 or "text" in options.columns)
        if _is_log(roles, options) or (roles and is_list):
            return True
    return False


def _is_log(roles: Mapping[str, int], options: InputOptions) -> bool:
    return "activity" in roles and ("case" in roles or options.columns.get("case") == "")


def _flags_needed(table: Table) -> str:
    found = columns.find_roles(table.header, columns.LOG_ROLES, table.options.columns)
    if "activity" in found:
        return (
            f"cannot tell which rows under {table.header[found['activity']]!r} belong together. "
            "Pass --case-column with the column that names each one's task, place or incident, "
            "or --case-column '' if all are steps of one"
        )
    if "case" in found:
        return "cannot tell what was done. Pass --activity-column, or --text-column for messages"
    return (
        "cannot tell which columns to read. Pass --case-column and --activity-column for "
        "decisions, or --text-column for messages"
    )


def _roles(table: Table) -> dict[str, int]:
    chosen = table.options.columns
    log = columns.find_roles(table.header, columns.LOG_ROLES, chosen)
    messages = columns.find_roles(table.header, columns.MESSAGE_ROLES, chosen)
    if "text" in messages and "text" in chosen:
        return messages
    if _is_log(log, table.options):
        # Beside a commander, "team" is our own word; elsewhere it is who handled the case.
        own_words = {**columns.LOG_ROLES, "team": "pdsteam team"}
        if "commander" in map(name_key, table.header):
            return columns.find_roles(table.header, own_words, chosen)
        if table.options.by_actor and "actor" in log and "commander" not in log:
            log["commander"] = log.pop("actor")
        return log
    if "text" not in messages:
        return {}
    half_a_log = "case" in log or "activity" in log
    return (
        {} if half_a_log and name_key(table.header[messages["text"]]) in _VAGUE_TEXT else messages
    )


def _items(table: Table, roles: dict[str, int], stamper: Stamper) -> Iterator[Item]:
    known = columns.MESSAGE_ROLES if "text" in roles else columns.LOG_ROLES
    columns.check_chosen(table.header, known, table.options.columns)
    times = RowTimes(table, roles)
    roles |= times.columns
    read = _message_reader(table, roles) if "text" in roles else _decision_reader(table, roles)
    for number, cells, problem in table.rows():
        try:
            if problem:
                raise InvalidEvent(problem)
            for event in read(cells, times.read(number, cells)):
                yield stamper.stamp(event)
        except InvalidEvent as error:
            row = (table.separator or ",").join(cells)
            yield rejected(row, error, f"{table.place} {number}", table.options, stamper.time)
        except Unreadable as error:
            raise Unreadable(f"{table.place.rpartition(' ')[2]} {number}: {error}") from None


def _decision_reader(table: Table, roles: Mapping[str, int]) -> RowReader:
    decisions = Decisions(roles, table.options)
    names = columns.context_names(table.header, roles)
    columns.check_where(names.values(), table.options.where)
    actor = roles["actor"] if roles.get("actor") in names else None
    typed = [(name, at, table.values(at)) for at, name in names.items() if at != actor]
    score = roles.get("score")
    scores = table.values(score or 0)

    def read(cells: list[str], time: datetime | None) -> list[Event]:
        context = {name: v for name, at, values in typed if (v := values[cells[at]]) != ""}
        if actor is not None and cells[actor]:
            context[names[actor]] = cells[actor]
        return decisions.events(cells, time, context, "" if score is None else scores[cells[score]])

    return read


def _message_reader(table: Table, roles: Mapping[str, int]) -> RowReader:
    def read(cells: list[str], time: datetime | None) -> list[Event]:
        fields = {role: cells[at] for role, at in roles.items() if role not in ("time", "date")}
        text, tweet, label = fields.pop("text"), fields.pop("tweet", ""), fields.pop("label", "")
        if tweet:
            text = html.unescape(text)  # Twitter's exports write & as &amp;.
            if digits := _TWEET_ID.fullmatch(tweet):
                fields["id"] = fields.get("id") or f"tweet-{digits[1]}"
                time = time or _tweeted_at(int(digits[1]))
            elif time is None:
                raise InvalidEvent(
                    f"the tweet id {tweet!r:.40} is not a whole number, so it gives no time; "
                    "a spreadsheet rounds ids unless their column is text"
                )
        text = text or fields.get("title", "")
        event = document(text, table.options, time or table.options.time, **fields)
        if fields.get("id"):
            return [event]
        # Two files may both number their rows from 1, so a label alone is no id.
        return [msgspec.structs.replace(event, id=label and f"{label[:100]}-{event.id[-12:]}")]

    return read


def _tweeted_at(tweet: int) -> datetime | None:
    if tweet < _FIRST_TIMED_TWEET:
        return None
    return _TWITTER_EPOCH + timedelta(milliseconds=tweet >> 22)
