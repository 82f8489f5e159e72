"""The clock times that open the entries of a log: "0905 N6 reopened"."""

import re
from bisect import bisect_right
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import accumulate, pairwise

_STAMP = re.compile(
    r"(?:^[ \t]{0,8}|(?<=[.!?] ))(?P<stamp>[\[(]?(?P<clock>(?:[01]\d|2[0-3])[0-5]\d"
    r"|(?:[01]?\d|2[0-3])[:h][0-5]\d(?::[0-5]\d)?)"
    r"(?P<unit> ?(?i:hrs?|hours|h|z|utc|gmt|lt|[ap]m)\b)?[\])]?(?::| [-–—])? )(?=[^\s|])",
    re.MULTILINE,
)
_FEWEST_ENTRIES = 3
_DAY = 24 * 60  # minutes
_YEARS = range(1900, 2060)


def find_stamps(text: str) -> dict[int, int]:
    """The end of each by its start. A bare "1405" may be a count, so it needs a log around it."""
    found = list(_STAMP.finditer(text))
    bare = [m for m in found if m["clock"].isdigit() and not m["unit"]]
    entries = [m for m in bare if not text[m.end()].islower()]
    clocks = [int(m["clock"]) for m in entries]
    is_log = any(m["clock"][0] == "0" for m in bare) or (
        len(clocks) >= _FEWEST_ENTRIES
        and clocks == sorted(clocks)
        and not all(clock in _YEARS for clock in clocks)
    )
    doubtful = {m.start() for m in bare if m["clock"][0] != "0"}
    doubtful -= {m.start() for m in entries if is_log}
    return dict(m.span("stamp") for m in found if m.start() not in doubtful)


class Log:
    """When each of several entries was made, so that a later one outdates an earlier."""

    def __init__(self, text: str, stamps: dict[int, int], time: datetime | None) -> None:
        self._text = text
        self._starts = list(stamps)
        self._times: list[datetime] = []
        if time is None or len(stamps) < 2:
            return
        clocks = [_minutes(text[start:end]) for start, end in stamps.items()]
        # A log may run past midnight, or have its newest entry first.
        steps = ((b - a + _DAY // 2) % _DAY - _DAY // 2 for a, b in pairwise(clocks))
        minutes = list(accumulate(steps, initial=clocks[0]))
        last = max(minutes)
        hour, minute = divmod(last % _DAY, 60)
        latest = min(time, time.replace(hour=hour, minute=minute, second=0, microsecond=0))
        with suppress(OverflowError):
            self._times = [latest - timedelta(minutes=last - at) for at in minutes]

    def time_of(self, offset: int) -> datetime | None:
        """An entry runs to the end of its line."""
        entry = bisect_right(self._starts, offset) - 1
        if not self._times or entry < 0 or self._text.find("\n", self._starts[entry], offset) >= 0:
            return None
        return self._times[entry]


def _minutes(stamp: str) -> int:
    digits = re.sub(r"\D", "", re.sub(r"\b(?=\d[:h]\d\d)", "0", stamp, count=1))
    hour, half = int(digits[:2]), re.search("[ap](?=m)", stamp.lower())
    return 60 * (hour % 12 + 12 * (half[0] == "p") if half else hour) + int(digits[2:4])
