"""Why a step is advised, in words that are true of the counts behind it."""

from functools import lru_cache

from pds_stream.dtm.state import START, Level

THIN = 5  # Fewer decisions than this are too few to call a habit.
USUALLY, OFTEN = 0.6, 0.3

_CONDITIONS = {
    "fact": "with {} {}",
    "question": "with the last question of the kind “{}”",
    "memory": "with reports showing {}",
    "read": "having read a report {}",
    "news": "when the newest report was one {}",
}


def habit_reason(own: bool, times: int, total: int, setting: str) -> str:
    """
    >>> habit_reason(True, 7, 9, "after survey with airport closed")
    'you usually do this: 7 of 9 times after survey with airport closed'
    """
    count = f"{times:,} of {total:,} {'time' if total == 1 else 'times'} {setting}"
    if times < THIN:
        return f"thin support: {'you have' if own else 'the team has'} done this {count}"
    share = times / total
    often = "usually" if share >= USUALLY else "often" if share >= OFTEN else "sometimes"
    return f"you {often} do this: {count}" if own else f"the team {often} does this: {count}"


def untried_reason(own: bool, last: str, times: int, total: int) -> str:
    overall = f"{times:,} of {total:,} {'time' if total == 1 else 'times'} overall"
    who = "you have" if own else "the team has"
    return f"thin support: {who} done this {overall}, but not yet {setting(last, None)}"


@lru_cache(maxsize=4096)
def setting(last: str | None, level: Level | None) -> str:
    """The merged state in words. `last` is None where it spans every last action."""
    after = "" if last is None else "as the first step" if last == START else f"after {last}"
    if level is None or level[0] == "always":
        return after or "overall"
    kind, *shared = map(str, level)
    if kind == "path":
        return _path(last, int(shared[0]), shared[1:])
    if kind == "fact" and shared[1] != shared[1].lower():
        shared[0] += ":"
    if kind in ("read", "news"):
        name, _, value = shared[0].partition("=")
        shared = [f"on topic {value}" if name == "topic" else f"with “{_words(value or name)}”"]
    return f"{after} {_CONDITIONS[kind].format(*shared)}".lstrip()


def _path(last: str | None, length: int, earlier: list[str]) -> str:
    if not last:
        return "as the first step"
    steps = f"{', '.join(reversed(earlier))}, then {last}" if earlier else last
    return f"after {steps}" if len(earlier) == length else f"after opening with {steps}"


def _words(feature: str) -> str:
    return feature.replace("_", " ")
