"""Change of style over time, which the chapter leaves to future work (section 12.6)."""

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np
from msgspec import Struct, structs

from pds_stream.study.shares import Share, total_mix
from pds_stream.study.statistics import Untestable, adjust

MIN_EPISODES = 8  # With fewer, no shuffling of two halves can give p < 0.05.
PERIODS = 5
CUTS = (0.2, 0.4, 0.5, 0.6, 0.8)
SHUFFLES = 999
MAX_ACTIONS = 50  # Rarer ones are counted together.
OTHER = "(other actions)"


class Period(Struct, frozen=True):
    """Means over a run of episodes. `distance` is of its action mix from the first period's."""

    episodes: int
    rs: float
    exrw: float
    score: float | None
    distance: float


class Movement(Struct, frozen=True):
    """An action's share of the decisions before and after the cut."""

    action: str
    before: float
    after: float


class Drift(Struct, frozen=True, tag="drift"):
    """The first `cut` episodes against the rest, at whichever of the CUTS they differ most.

    `shift` is the share of decisions that would have to change to make the two alike, and `chance`
    its mean when episodes are shuffled. `q` is the test's `p` adjusted for all commanders tested.
    """

    cut: int
    shift: float
    chance: float
    p: float
    q: float
    rose: Movement | None
    fell: Movement | None
    periods: list[Period]


def drifts(careers: Mapping[str, Sequence[Share]]) -> dict[str, Drift | Untestable]:
    """For each commander's shares, oldest first."""
    results = {commander: _drift(shares) for commander, shares in careers.items()}
    tested = {name: drift for name, drift in results.items() if isinstance(drift, Drift)}
    qs = adjust([drift.p for drift in tested.values()])
    for (commander, drift), q in zip(tested.items(), qs, strict=True):
        results[commander] = structs.replace(drift, q=q)
    return results


def _drift(shares: Sequence[Share]) -> Drift | Untestable:
    if len(shares) < MIN_EPISODES:
        return Untestable(f"it takes {MIN_EPISODES} episodes, not {len(shares)}")
    actions = [action for action, _ in total_mix(shares).most_common(MAX_ACTIONS)]
    counts = np.array([[*(s.mix.get(action, 0) for action in actions), 0] for s in shares], float)
    counts[:, -1] = [sum(share.mix.values()) for share in shares] - counts.sum(axis=1)
    total, side = len(shares), MIN_EPISODES // 2
    cuts = np.unique(np.clip([int(total * part) for part in CUTS], side, total - side))
    # Whole episodes are shuffled, since the decisions within one are not independent.
    orders = np.random.default_rng(0).permuted(np.tile(np.arange(total), (1 + SHUFFLES, 1)), axis=1)
    orders[0] = np.arange(total)
    earlier = np.array([(orders < cut) @ counts for cut in cuts])  # (cuts, orders, actions)
    befores, afters = _mix(earlier), _mix(counts.sum(axis=0) - earlier)
    shifts = _distance(befores, afters)
    # A lopsided cut shifts more by chance. Each shuffle gets its pick of the cuts too.
    evidence = shifts * np.sqrt(cuts * (total - cuts))[:, None] / total
    p = float(np.mean(evidence.max(axis=0) >= evidence[:, 0].max() - 1e-12))
    best = int(evidence[:, 0].argmax())
    before, after, shift = befores[best, 0], afters[best, 0], float(shifts[best, 0])
    rose, fell = (
        Movement([*actions, OTHER][at], float(before[at]), float(after[at])) if shift else None
        for at in (int(np.argmax(after - before)), int(np.argmin(after - before)))
    )
    chance = float(shifts[best, 1:].mean())
    return Drift(int(cuts[best]), shift, chance, p, p, rose, fell, _periods(shares, counts))


def _periods(shares: Sequence[Share], counts: np.ndarray) -> list[Period]:
    runs = np.array_split(np.arange(len(shares)), min(PERIODS, len(shares) // 4))
    mixes = [_mix(counts[run].sum(axis=0)) for run in runs]
    periods = []
    for run, mix in zip(runs, mixes, strict=True):
        members = [shares[at] for at in run.tolist()]
        scores = [share.score for share in members if share.score is not None]
        periods.append(
            Period(
                episodes=len(members),
                rs=fmean(share.measures.rs for share in members),
                exrw=fmean(share.measures.exrw for share in members),
                score=fmean(scores) if scores else None,
                distance=float(_distance(mix, mixes[0])),
            )
        )
    return periods


def _mix(counts: np.ndarray) -> np.ndarray:
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True))


def _distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Total variation."""
    return np.asarray(np.abs(first - second).sum(axis=-1) / 2)
