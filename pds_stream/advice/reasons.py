"""Why a step is advised, in words that are true of the counts behind it."""

from functools import lru_cache

from pds_stream.dtm.state import START, Level

THIN = 5  # Fewer decisions than this are too few to call a habit.
USUALLY, OFTEN = 0.6, 0.3

_CONDITIONS = {
    "fact": "with {} {}",
    "changed": "when {} had just changed",
    "question": "with the last question of the kind “{}”",
    "memory": "with reports showing {}",
    "read": "having read a report with {}",
    "news": "when the newest report had {}",
}


def habit_reason(own: bool, times: int, total: int, setting: str) -> str:
    """
    >>> habit_reason(True, 7, 9, "after survey with airport closed")
    'you usually do this: 7 of 9 times after survey with airport closed'
    """
    count = f"{times:,} of {total:,} {'time' if total == 1 else 'times'} {setting}"
    if (times < THIN and total < 2 * THIN) or times == 1:
        return f"thin support: {'you have' if own else 'the team has'} done this {count}"
    share = times / total
    often = "usually" if share >= USUALLY else "often" if share >= OFTEN else "sometimes"
    return f"you {often} do this: {count}" if own else f"the team {often} does this: {count}"


def untried_reason(own: bool, last: str, times: int, total: int) -> str:
    return (
        f"thin support: not on record {setting(last, None)}, but {times:,} of "
        f"{'your' if own else 'the team’s'} {total:,} decisions overall"
    )


@lru_cache(maxsize=4096)
def setting(last: str | None, level: Level | None) -> str:
    """The merged state in words. `last` is None where it spans every last action."""
    after = "" if last is None else "as the first step" if last == START else f"after {last}"
    if level is None or level[0] == "always":
        return after or "overall"
    kind, *shared = level
    if kind == "path":
        return f"after {', '.join(shared)}, then {last}"
    if kind == "gap":
        return f"{after} at this pace"
    return f"{after} {_CONDITIONS[kind].format(*shared)}".lstrip()
