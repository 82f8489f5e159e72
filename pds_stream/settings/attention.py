"""When to speak, and what to put forward for reading."""

from typing import Annotated

from msgspec import Meta

from pds_stream.settings.section import Section


class AttentionSettings(Section, frozen=True):
    """Hours are of event time. Grave news and contrary evidence ignore `alerts_per_hour`."""

    alerts_per_hour: Annotated[int, Meta(ge=0)] = 2
    snooze_hours: Annotated[float, Meta(gt=0, le=8_760)] = 4.0
    half_life_hours: Annotated[float, Meta(gt=0)] = 24.0
    suggestions: Annotated[int, Meta(ge=0)] = 3
    report_window: Annotated[int, Meta(ge=1)] = 5_000
    advice_window: Annotated[int, Meta(ge=1)] = 5_000
    episode_window: Annotated[int, Meta(ge=1)] = 5_000
