"""Which column plays which role."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache

from pds_stream.formats.sources import Unreadable
from pds_stream.formats.tables import column_name, name_key

# The usual headings for each role, the most telling first, as `name_key` writes them.
_TIMES = (
    "timestamp timetimestamp datetime dateandtime completetimestamp eventtime time date "
    "timestamputc timeutc datetimeutc starttimestamp starttime createdat created published "
    "publishedat pubdate sent sentat received receivedat reportedat when ts"
)
LOG_ROLES = {
    "case": "caseconceptname caseid case episode episodeid traceid trace casenumber caseno "
    "ticketid ticket ticketnumber incidentid incidentno incidentnumber mission",
    "activity": "conceptname activity activityname action decision activityid eventname event "
    "task step actiontaken decisiontaken decisionmade",
    "time": _TIMES,
    "commander": "pdscommander commander",
    "actor": "actor orgresource resource user performer agent operator decidedby decisionmaker "
    "dutyofficer officer",
    "target": "pdstarget target",
    "score": "pdsscore",
    "team": "pdsteam",
    "id": "pdsid",
}
MESSAGE_ROLES = {
    "text": "text tweettext fulltext tweet message messagetext body content report reporttext "
    "sms description summary",
    "time": _TIMES,
    "title": "title headline subject",
    "source": "source sender from author reporter",
    "url": "url link sourceurl",
    "incident": "incident disaster",
    "tweet": "tweetid idstr",
    "label": "id messageid reportid",
    "team": "",
    "id": "",
}


def usual_headings(chosen: Mapping[str, str]) -> list[str]:
    usual = " ".join([*LOG_ROLES.values(), *MESSAGE_ROLES.values()]).split()
    return [*usual, *filter(None, chosen.values())]


def find_roles(
    header: Sequence[str], roles: Mapping[str, str], chosen: Mapping[str, str]
) -> dict[str, int]:
    """Each role's column: the one `chosen` by a flag, or else one with a usual heading."""
    keys = [name_key(heading) for heading in header]
    found = {
        role: keys.index(name_key(name))
        for role, name in chosen.items()
        if role in roles and name and name_key(name) in keys
    }
    for role, usual in roles.items():
        if role not in chosen:
            columns = (keys.index(key) for key in usual.split() if key in keys)
            column = next((column for column in columns if column not in found.values()), None)
            if column is not None:
                found[role] = column
    return found


def check_chosen(header: Sequence[str], roles: Iterable[str], chosen: Mapping[str, str]) -> None:
    keys = {name_key(heading) for heading in header}
    for role in roles:
        if (name := chosen.get(role)) and name_key(name) not in keys:
            raise Unreadable(f"--{role}-column names {name!r}, but {columns_are(header)}")


def check_where(names: Collection[str], where: Mapping[str, str]) -> None:
    for heading in where:
        if context_name(heading) not in names:
            known = ", ".join(sorted(names))
            raise Unreadable(f"--where names {heading!r}, but the context holds: {known:.400}")


def columns_are(header: Sequence[str]) -> str:
    return f"its columns are: {', '.join(filter(None, header)):.400}"


@lru_cache(maxsize=4_096)
def context_name(heading: str) -> str:
    """Exports from XES mark a trace's attributes with "case:", which is left off."""
    return column_name(heading[5:] if heading.lower().startswith("case:") else heading)[:200]


def context_names(header: Sequence[str], roles: Mapping[str, int]) -> dict[int, str]:
    """The name in the context of each column that has a heading and no other role."""
    taken = {column for role, column in roles.items() if role != "actor"}
    names, uses = {}, Counter[str]()
    for column, heading in enumerate(header):
        name = "actor" if column == roles.get("actor") else context_name(heading)
        if name and column not in taken:
            uses[name] += 1
            names[column] = name if uses[name] == 1 else f"{name}_{uses[name]}"
    return names
