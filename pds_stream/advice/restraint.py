"""One listener's patience: too much advice is as harmful as too little."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from msgspec import Struct

from pds_stream.settings.attention import AttentionSettings

Subject = tuple[str, float]  # A change's measure and size.

_HOUR = timedelta(hours=1)
_WORTH_SAYING = 0.25
_APPETITE_STEP = {"accepted": 1.25, "dismissed": 0.6}
_APPETITE_RANGE = (0.1, 2.0)


class Listener(Struct):
    """`alerts` are the times of the latest ones. `appetite` scales changes by their measure."""

    alerts: list[datetime] = []
    snoozed_until: datetime | None = None
    appetite: dict[str, float] = {}

    def is_snoozing(self, now: datetime) -> bool:
        return self.snoozed_until is not None and now < self.snoozed_until

    def wants(self, subjects: Iterable[Subject], now: datetime) -> bool:
        sizes = (size * self.appetite.get(measure, 1.0) for measure, size in subjects)
        return not self.is_snoozing(now) and any(size >= _WORTH_SAYING for size in sizes)

    def has_room(self, now: datetime, settings: AttentionSettings) -> bool:
        # Either way round: a report misdated years ahead must not use up every hour until then.
        return sum(abs(now - alert) < _HOUR for alert in self.alerts) < settings.alerts_per_hour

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
