"""Commanders side by side in one joint DTM (the chapter's section 12.4.3)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cache
from math import sqrt

import numpy as np
from msgspec import Struct, structs

from pds_stream.dtm.graph import Triple
from pds_stream.dtm.moments import Transcript, transcribe
from pds_stream.errors import PdsError
from pds_stream.irl.batch import fit
from pds_stream.irl.ledger import FitReport
from pds_stream.irl.model import RewardModel
from pds_stream.records.events import Scalar
from pds_stream.records.validation import RawEvent
from pds_stream.settings.engine import Settings
from pds_stream.settings.rewards import RewardSettings
from pds_stream.study.clusters import Clustering, cluster_states
from pds_stream.study.drift import Drift, drifts
from pds_stream.study.selection import listing, select
from pds_stream.study.shares import (
    MEASURES,
    Measure,
    Shape,
    Share,
    by_commander,
    columns_of,
    deciders,
    divide,
    shape_of,
    share_of,
    total_mix,
)
from pds_stream.study.statistics import Anova, Summary, Untestable, anova, present, summarise
from pds_stream.study.traits import Trait, TraitStudy, study_traits

HALLMARK_SUPPORT = 5
HALLMARK_ERRORS = 3  # Standard errors: among many actions, one always leads by chance.


class Hallmark(Struct, frozen=True):
    """The action whose share of a commander's decisions most exceeds its share of the others'."""

    action: str
    share: float
    others: float


class Profile(Struct, frozen=True):
    """One commander. `shape` is of all their decisions, and `summaries` are over their episodes.

    Mean TP and TP*RS can be too small for a float, so they are Decimals, outside `summaries`.
    """

    commander: str
    episodes: int
    decisions: int
    shape: Shape
    summaries: dict[Measure, Summary]
    tp: Decimal
    tprs: Decimal
    hallmark: Hallmark | None
    drift: Drift | Untestable


class Comparison(Struct, frozen=True):
    """`commanders` are busiest first, `shares` oldest first, and `shape` is the joint DTM's.

    `features` tell its states apart, beside the last action; None means the whole context. `fits`
    say how each program's solve went, and `failed_solves` counts those that gave no rewards.
    """

    episodes: int
    decisions: int
    shape: Shape
    features: list[str] | None
    fits: list[FitReport]
    failed_solves: int
    commanders: list[Profile]
    anova: dict[Measure, Anova | Untestable]
    traits: list[TraitStudy]
    clustering: Clustering | Untestable
    shares: list[Share]


def compare(
    events: Iterable[RawEvent],
    settings: Settings | None = None,
    *,
    team: str | None = None,
    commanders: Sequence[str] = (),
    traits: Sequence[Trait] = (),
    clusters: int = 2,
) -> Comparison:
    """Compare a team's commanders, or just those named. A team with no decision is a PdsError.

    >>> from pds_stream.study.simulation import simulate
    >>> [profile.commander for profile in compare(simulate(10)).commanders]
    ['novice', 'planner']
    """
    settings = settings or Settings()
    episodes = _involving(transcribe(select(events, settings, team)), commanders)
    joint = fit(episodes, _for_episodes(settings.rewards, episodes))
    # Everyone is measured by the team's rewards, so that figures differ only by what people did.
    reward = cache(lambda triple: joint.reward(triple, None))
    shares: list[Share] = []
    steps: dict[str, list[Triple]] = defaultdict(list)
    for episode, trajectory in zip(episodes, joint.trajectories, strict=True):
        for name, walk in divide(episode, trajectory.triples).items():
            if name in commanders or not commanders:
                discount = settings.rewards.discount
                shares.append(share_of(name, episode, walk, joint.dtm, reward, discount))
                steps[name] += walk
    positions, columns = by_commander(shares), columns_of(shares)
    summaries = {name: _summaries(columns, at) for name, at in positions.items()}
    careers = {name: [shares[each] for each in at] for name, at in positions.items()}
    changes, everyone = drifts(careers), total_mix(shares)
    return Comparison(
        episodes=len(episodes),
        decisions=everyone.total(),
        shape=shape_of([triple for triple, _ in joint.dtm.counts()]),
        features=None if joint.abstraction.exact else [f.name for f in joint.abstraction.features],
        fits=joint.reports,
        failed_solves=joint.solves.failed,
        commanders=[
            _profile(career, steps[name], summaries[name], everyone, changes[name])
            for name, career in careers.items()
        ],
        anova={
            measure: anova([own[measure] for own in summaries.values() if measure in own])
            for measure in MEASURES
        },
        traits=study_traits(traits, shares),
        clustering=cluster_states(
            ((facts, reward(triple)) for facts, triple in _arrivals(episodes, joint, commanders)),
            clusters,
        ),
        shares=shares,
    )


def _involving(episodes: list[Transcript], commanders: Sequence[str]) -> list[Transcript]:
    if not episodes:
        raise PdsError("There is no decision to compare: that takes `action` or `query` events.")
    known = Counter(name for episode in episodes for name in deciders(episode))
    if unknown := [name for name in commanders if name not in known]:
        busiest = listing(name for name, _ in known.most_common())
        raise PdsError(f"No decision by {listing(unknown)}. The commanders are {busiest}.")
    wanted = set(commanders or known)
    return [episode for episode in episodes if not wanted.isdisjoint(deciders(episode))]


def _for_episodes(settings: RewardSettings, episodes: list[Transcript]) -> RewardSettings:
    """With no scores to go by, automatic merging keeps no context, and every TP would be 1."""
    scores = {episode.score for episode in episodes} - {None}
    if settings.merging == "automatic" and len(scores) < 2:
        return structs.replace(settings, merging="none")
    return settings


def _summaries(columns: dict[Measure, np.ndarray], at: list[int]) -> dict[Measure, Summary]:
    own = {measure: present(column[at]) for measure, column in columns.items()}
    return {measure: summarise(values) for measure, values in own.items() if len(values)}


def _profile(
    career: list[Share],
    steps: list[Triple],
    summaries: dict[Measure, Summary],
    everyone: Counter[str],
    drift: Drift | Untestable,
) -> Profile:
    return Profile(
        commander=career[0].commander,
        episodes=len(career),
        decisions=len(steps),
        shape=shape_of(steps),
        summaries={name: each for name, each in summaries.items() if name not in ("tp", "tprs")},
        tp=sum((share.measures.tp for share in career), Decimal()) / len(career),
        tprs=sum((share.measures.tprs for share in career), Decimal()) / len(career),
        hallmark=_hallmark(total_mix(career), everyone),
        drift=drift,
    )


def _hallmark(own: Counter[str], everyone: Counter[str]) -> Hallmark | None:
    decisions = own.total()
    rest = everyone.total() - decisions
    marks = []
    for action, times in own.items() if rest else ():
        mark = Hallmark(action, times / decisions, (everyone[action] - times) / rest)
        pooled = everyone[action] / (decisions + rest)
        error = sqrt(pooled * (1 - pooled) * (1 / decisions + 1 / rest))
        if times >= HALLMARK_SUPPORT and mark.share - mark.others > HALLMARK_ERRORS * error:
            marks.append(mark)
    return max(marks, key=lambda mark: mark.share - mark.others, default=None)


def _arrivals(
    episodes: list[Transcript], joint: RewardModel, commanders: Sequence[str]
) -> Iterator[tuple[dict[str, Scalar], Triple]]:
    """Each step with all that was known after it, whatever the joint DTM merged away."""
    for episode, trajectory in zip(episodes, joint.trajectories, strict=True):
        steps = zip(deciders(episode), episode.moments[1:], trajectory.triples, strict=True)
        for commander, moment, triple in steps:
            if commander in commanders or not commanders:
                yield {**moment.context, "last action": triple.action}, triple
