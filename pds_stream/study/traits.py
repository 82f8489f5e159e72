"""How people's traits go with the reward measures (the chapter's tables 12.6 to 12.8)."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

import numpy as np
from msgspec import Struct, structs

from pds_stream.study.shares import REWARD_MEASURES, Measure, Share, columns_of
from pds_stream.study.statistics import (
    Correlation,
    Normality,
    Untestable,
    adjust,
    correlate,
    normality,
)

Subject = tuple[str | None, str | None]
Unit = Literal["commander", "episode"]


class Trait(Struct, frozen=True):
    """`values` are by (commander, episode). None in a key stands for any."""

    name: str
    values: dict[Subject, float]


class Link(Struct, frozen=True):
    """`q` is the test's p adjusted for all the correlations in the study."""

    test: Correlation | Untestable
    q: float | None = None


class TraitStudy(Struct, frozen=True):
    """One trait against each measure, over the `matched` commanders or episodes.

    `unmatched` are the subjects that have a value but made no decision. `normality` is the trait's,
    and `measure_normality` each measure's over the same subjects.
    """

    trait: str
    unit: Unit
    matched: int
    unmatched: list[str]
    links: dict[Measure, Link]
    normality: Normality | Untestable
    measure_normality: dict[Measure, Normality | Untestable]


def study_traits(traits: Sequence[Trait], shares: Sequence[Share]) -> list[TraitStudy]:
    """A commander's trait meets their mean measure, once: more episodes are not more people."""
    positions: dict[Subject, list[int]] = defaultdict(list)
    for position, share in enumerate(shares):
        positions[share.commander, None].append(position)
        positions[None, share.episode].append(position)
        positions[share.commander, share.episode].append(position)
    spellings: dict[tuple[str, ...], list[Subject]] = defaultdict(list)
    for subject in positions if traits else ():
        spellings[_loosely(subject)].append(subject)
    studies = [_study(_respelt(trait, spellings), shares, positions) for trait in traits]
    tested = [
        (study.links, measure, link.test.p)
        for study in studies
        for measure, link in study.links.items()
        if isinstance(link.test, Correlation)
    ]
    for (links, measure, _), q in zip(tested, adjust([p for *_, p in tested]), strict=True):
        links[measure] = structs.replace(links[measure], q=q)
    return studies


def _loosely(subject: Subject) -> tuple[str, ...]:
    names = (unicodedata.normalize("NFKC", name or "") for name in subject)
    return tuple(" ".join(name.casefold().split()) for name in names)


def _respelt(trait: Trait, spellings: dict[tuple[str, ...], list[Subject]]) -> Trait:
    """Names as the log has them, where only case or spacing differs and just one can be meant."""
    values: dict[Subject, float] = {}
    for subject, value in trait.values.items():
        meant = spellings.get(_loosely(subject), [])
        free = len(meant) == 1 and meant[0] not in trait.values and meant[0] not in values
        values[meant[0] if free else subject] = value
    return Trait(trait.name, values)


def _study(
    trait: Trait, shares: Sequence[Share], positions: dict[Subject, list[int]]
) -> TraitStudy:
    subjects = [subject for subject in trait.values if subject in positions]
    values = [trait.values[subject] for subject in subjects]
    means = _means([[shares[at] for at in positions[subject]] for subject in subjects])
    return TraitStudy(
        trait=trait.name,
        unit="episode" if any(episode for _, episode in trait.values) else "commander",
        matched=len(subjects),
        unmatched=[" in ".join(filter(None, key)) for key in trait.values if key not in positions],
        links={measure: Link(correlate(values, column)) for measure, column in means.items()},
        normality=normality(values),
        measure_normality={measure: normality(column) for measure, column in means.items()},
    )


def _means(groups: list[list[Share]]) -> dict[Measure, np.ndarray]:
    if not groups:
        return {measure: np.empty(0) for measure in REWARD_MEASURES}
    columns = columns_of([share for group in groups for share in group])
    sizes = [len(group) for group in groups]
    owners = np.repeat(np.arange(len(groups)), sizes)
    return {measure: np.bincount(owners, columns[measure]) / sizes for measure in REWARD_MEASURES}
