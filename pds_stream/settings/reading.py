"""How reports are read."""

from typing import Annotated

from msgspec import Meta, field

from pds_stream.settings.section import Section

_Name = Annotated[str, Meta(min_length=1, max_length=500)]


class ReadingSettings(Section, frozen=True):
    """docs/reading.md describes each. `workers` changes the speed and never a result."""

    model: _Name | None = None
    workers: Annotated[int, Meta(ge=0, le=64)] | None = None
    place_table: _Name | None = None
    groups: dict[_Name, tuple[_Name, ...]] = field(default_factory=dict)
    topics: Annotated[int, Meta(ge=2, le=200)] = 20
    vocabulary: Annotated[int, Meta(ge=1_024, le=200_000)] = 4_096
    features: Annotated[int, Meta(ge=1, le=200)] = 24
    graph_features: bool = True
    topic_features: bool = True
    copy_window: Annotated[int, Meta(ge=1)] = 10_000
