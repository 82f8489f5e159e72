"""How habits are learned and steps ranked."""

from typing import Annotated

from msgspec import Meta

from pds_stream.settings.section import Section


class HabitSettings(Section, frozen=True):
    """Each `max_` is a window per team. With `personal` off, commanders share one model."""

    personal: bool = True
    max_open_episodes: Annotated[int, Meta(ge=1)] = 50_000
    max_merged_states: Annotated[int, Meta(ge=2_000)] = 120_000
    max_actions: Annotated[int, Meta(ge=100)] = 10_000
    max_commanders: Annotated[int, Meta(ge=10)] = 20_000
