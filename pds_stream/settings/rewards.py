"""How rewards are learned."""

from typing import Annotated, Literal

from msgspec import Meta

from pds_stream.settings.section import Section

Count = Annotated[int, Meta(ge=1)]
Method = Literal["default", "printed"]
Neighbours = Literal["branching", "c"]
Measure = Literal["rs", "exrw", "tprs"]
Merging = Literal["automatic", "distance", "none"]


class RewardSettings(Section, frozen=True):
    """docs/rewards.md explains each setting."""

    method: Method = "default"
    neighbours: Neighbours = "branching"
    changes: Annotated[int, Meta(ge=1, le=8)] = 2
    measure: Measure = "rs"
    discount: Annotated[float, Meta(ge=0, le=1)] = 0.9
    peak: Annotated[float, Meta(ge=1e-3, le=1e6)] = 1.0
    consistency: Annotated[float, Meta(ge=0, le=1)] = 0.05
    merging: Merging = "automatic"
    merge_percent: Annotated[float, Meta(ge=0, le=100)] = 90.0
    tilt: Annotated[float, Meta(ge=0, le=100)] = 1.0
    scored_episodes: Count = 5_000
    scored_steps: Count = 40_000
    unscored_steps: Count = 10_000
    episode_steps: Annotated[int, Meta(ge=2)] = 256
    neighbour_rows: Count = 200
    solve_every: Count = 16_000
    iteration_limit: Annotated[int, Meta(ge=0, le=2**31 - 1)] = 200_000
