"""When to speak unasked: too much advice is as harmful as too little."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from msgspec import Struct

from pds_stream.records.findings import Change
from pds_stream.settings.attention import AttentionSettings

_HOUR = timedelta(hours=1)
_WORTH_SAYING = 0.25
_APPETITE_STEP = {"accepted": 1.25, "dismissed": 0.6}
_APPETITE_RANGE = (0.1, 2.0)


class Listener(Struct):
    """A commander's, or the whole team's, patience. `appetite` scales changes by their measure."""

    alerts: list[datetime] = []
    snoozed_until: datetime | None = None
    appetite: dict[str, float] = {}

    def wants(self, changes: Iterable[Change], now: datetime, settings: AttentionSettings) -> bool:
        if self.snoozed_until and now < self.snoozed_until:
            return False
        if sum(now - alert < _HOUR for alert in self.alerts) >= settings.alerts_per_hour:
            return False
        return any(c.size * self.appetite.get(measure_of(c), 1.0) >= _WORTH_SAYING for c in changes)

    def told(self, now: datetime, settings: AttentionSettings) -> None:
        self.alerts = [*self.alerts, now][-settings.alerts_per_hour - 1 :]

    def judge(
        self, verdict: str, measure: str | None, now: datetime, settings: AttentionSettings
    ) -> None:
        if verdict == "snoozed":
            self.snoozed_until = now + timedelta(hours=settings.snooze_hours)
        elif measure:
            lowest, highest = _APPETITE_RANGE
            appetite = self.appetite.get(measure, 1.0) * _APPETITE_STEP[verdict]
            self.appetite[measure] = max(lowest, min(highest, appetite))


def measure_of(change: Change) -> str:
    belief = change.after or change.before
    return belief.measure if belief else ""
