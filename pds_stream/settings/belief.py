"""How claims are weighed."""

from typing import Annotated, Literal

from msgspec import Meta, field

from pds_stream.settings.section import Section

Reliability = Annotated[float, Meta(ge=0.001, le=1)]
Name = Annotated[str, Meta(min_length=1)]
Hours = Annotated[float, Meta(ge=0.01, le=1_000_000)]


class BeliefSettings(Section, frozen=True):
    """`reliability` rates sources by name; the four that follow rate the rest by their kind.

    `aliases` maps another name for an origin to its own.
    `half_life_hours` is how fast a report loses weight to newer ones on the same matter.
    `material_ratio` is how far a figure must move to be news. `weights = "uniform"` gives the
    paper's probabilities, which ignore the evidence.
    """

    aliases: dict[Name, Name] = field(default_factory=dict)
    reliability: dict[Name, Reliability] = field(default_factory=dict)
    official: Reliability = 0.9
    agency: Reliability = 0.7
    named: Reliability = 0.6
    unnamed: Reliability = 0.3
    half_life_hours: Hours = 24.0
    material_ratio: Annotated[float, Meta(gt=1, le=1_000)] = 1.5
    weights: Literal["evidence", "uniform"] = "evidence"
    max_subjects: Annotated[int, Meta(ge=100)] = 20_000
    max_claims_per_subject: Annotated[int, Meta(ge=16, le=1_000)] = 64
