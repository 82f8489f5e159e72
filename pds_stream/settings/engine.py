"""All that the core can be told. Equal settings and events give equal messages."""

from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Meta, field

from pds_stream.settings.attention import AttentionSettings
from pds_stream.settings.belief import BeliefSettings
from pds_stream.settings.claims import ClaimSettings
from pds_stream.settings.habit import HabitSettings
from pds_stream.settings.reading import ReadingSettings
from pds_stream.settings.rewards import RewardSettings
from pds_stream.settings.section import Section


class Settings(Section, frozen=True):
    """`timezone` is that of times with no offset; `id_window` counts the ids kept per team."""

    timezone: str = "UTC"
    id_window: Annotated[int, Meta(ge=1)] = 500_000
    reading: ReadingSettings = field(default_factory=ReadingSettings)
    claims: ClaimSettings = field(default_factory=ClaimSettings)
    belief: BeliefSettings = field(default_factory=BeliefSettings)
    habit: HabitSettings = field(default_factory=HabitSettings)
    rewards: RewardSettings = field(default_factory=RewardSettings)
    attention: AttentionSettings = field(default_factory=AttentionSettings)

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.timezone)
        except ZoneInfoNotFoundError, ValueError, OSError:
            raise ValueError(
                f"timezone {self.timezone!r} is unknown; use a name such as Asia/Manila"
            ) from None

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)
