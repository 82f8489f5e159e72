"""K-means of states on the attributes that go most with reward (the chapter's table 12.14)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from random import Random
from statistics import fmean
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from pds_stream.dtm.abstraction import spelling
from pds_stream.records.events import Scalar
from pds_stream.study.statistics import Untestable, varies

ATTRIBUTES = 5
MAX_STATES = 20_000  # Past this, a seeded sample is clustered.
MAX_NAMES = 200
MAX_VALUES = 20  # The commonest values of one name that may become attributes.
RARE = 0.01  # A yes or a no with a smaller share of the states describes no cluster.
RESTARTS = 10

Facts = Mapping[str, Scalar]


class Attribute(Struct, frozen=True):
    """A number, or a `yes_no` such as "road=open". `r` is its correlation with reward."""

    name: str
    yes_no: bool
    r: float


class Cluster(Struct, frozen=True):
    """`centroid` holds each attribute's mean, or its share of yes; `reward` is the states' mean."""

    states: int
    reward: float
    centroid: list[float]


class Clustering(Struct, frozen=True, tag="clustering"):
    """Clusters, best rewarded first.

    `squared_error` is within clusters, in weighted standard deviations. `misplaced` is the share
    of states whose reward is nearer to another cluster's than to their own.
    """

    attributes: list[Attribute]
    clusters: list[Cluster]
    squared_error: float
    misplaced: float


class _Column(NamedTuple):
    attribute: Attribute
    values: np.ndarray


def cluster_states(arrivals: Iterable[tuple[Facts, float]], k: int = 2) -> Clustering | Untestable:
    """Each arrival is a state and the reward of the step into it. Equal states count once."""
    earned: dict[tuple[tuple[str, Scalar], ...], list[float]] = defaultdict(list)
    for facts, reward in arrivals:
        earned[tuple(sorted(facts.items()))].append(reward)
    keys = list(earned)
    if len(keys) > MAX_STATES:
        keys = Random(0).sample(keys, MAX_STATES)
    if len(keys) < 2 * k:
        return Untestable(f"{k} clusters take {2 * k} states, not {len(keys)}")
    rewards = np.array([fmean(earned[key]) for key in keys])
    if not varies(rewards):
        return Untestable("every state has the same reward")
    columns = _select([dict(key) for key in keys], rewards)
    if not columns:
        return Untestable("states have no attribute in common that goes with reward")
    table = np.column_stack([column.values for column in columns])
    # Unweighted, k-means would split on whichever attributes repeat each other, reward or not.
    weights = np.array([_strength(column) for column in columns]) / _strength(columns[0])
    error, labels = _k_means(weights * (table - table.mean(axis=0)) / table.std(axis=0), k)
    members = [labels == label for label in np.unique(labels)]
    clusters = [
        Cluster(int(inside.sum()), float(rewards[inside].mean()), table[inside].mean(0).tolist())
        for inside in members
    ]
    gaps = np.abs(rewards[:, None] - [cluster.reward for cluster in clusters])
    own = gaps[np.column_stack(members)]
    return Clustering(
        attributes=[column.attribute for column in columns],
        clusters=sorted(clusters, key=lambda cluster: -cluster.reward),
        squared_error=error,
        misplaced=float(np.mean(own > gaps.min(axis=1))),
    )


def _select(states: Sequence[Facts], rewards: np.ndarray) -> list[_Column]:
    """Each name's most telling attribute, and of those the best few."""
    best = []
    for name, _ in Counter(name for facts in states for name in facts).most_common(MAX_NAMES):
        columns = [
            _Column(Attribute(label, yes_no, float(np.corrcoef(values, rewards)[0, 1])), values)
            for label, yes_no, values in _encodings(name, [facts.get(name) for facts in states])
            if varies(values)
        ]
        best += sorted(columns, key=_strength, reverse=True)[:1]
    return sorted(filter(_strength, best), key=_strength, reverse=True)[:ATTRIBUTES]


def _strength(column: _Column) -> float:
    return round(abs(column.attribute.r), 9)


def _encodings(name: str, values: list[Scalar | None]) -> Iterator[tuple[str, bool, np.ndarray]]:
    known = [value for value in values if value is not None]
    if not any(isinstance(value, str | bool) for value in known):
        numbers = np.array(values, float).round(12)
        yield name, False, np.nan_to_num(numbers, nan=float(np.nanmean(numbers)))
        return
    spelt = np.array(["" if value is None else spelling(value) for value in values], object)
    for value, times in Counter(map(spelling, known)).most_common(MAX_VALUES):
        if min(times, len(values) - times) >= max(2, RARE * len(values)):
            yield f"{name}={value}", True, (spelt == value).astype(float)


def _k_means(points: np.ndarray, k: int) -> tuple[float, np.ndarray]:
    """The least squared error of several seeded starts, and its labels."""
    from scipy.cluster.vq import ClusterError, kmeans2

    k, chance = min(k, len(np.unique(points, axis=0))), np.random.default_rng(0)
    best = float((points**2).sum()), np.zeros(len(points), int)
    for _ in range(RESTARTS):
        with suppress(ClusterError):  # This start left a cluster empty.
            centres, labels = kmeans2(points, k, 30, minit="++", missing="raise", seed=chance)
            error = float(((points - centres[labels]) ** 2).sum())
            if error < best[0]:
                best = error, labels
    return best
