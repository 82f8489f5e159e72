"""Model: a commander's DTM with its rewards, the hit rate, and styles side by side."""

import threading
from collections import Counter
from hashlib import blake2b

import msgspec
from msgspec import Struct

from pds_stream.console.views.scope import Scope
from pds_stream.errors import PdsError
from pds_stream.records.events import EpisodeEvent
from pds_stream.records.packing import pack
from pds_stream.records.windows import Recent
from pds_stream.settings.engine import Settings

_ACTIONS_DRAWN, _MOVES_DRAWN, _TRIPLES_LISTED = 14, 40, 8
_STEPS_DRAWN, _STEPS_COMPARED, _COMMANDERS_COMPARED = 1_000, 2_000, 12


class ModelQuery(Struct):
    commander: str | None = None


class Move(Struct):
    """`count` decisions to take `action` in `state`, and their mean reward."""

    state: str
    action: str
    count: int
    reward: float
    next_state: str | None = None


class ModelView(Struct):
    """`moves` is the DTM merged by last action; `triples` are its weightiest edges, unmerged.

    All are drawn from the latest episodes, which hold `decisions`.
    """

    decisions: int
    states: int
    transitions: int
    moves: list[Move]
    triples: list[Move]
    hits: int
    predictions: int
    warm_solves: int
    cold_solves: int
    failure: str | None


class Style(Struct):
    commander: str
    episodes: int
    decisions: int
    states: int
    score: float | None
    reward_sum: float | None
    hallmark: str | None


# A comparison refits rewards, so it is made once, however many browsers ask.
_compared: Recent[bytes, list[Style]] = Recent(100)
_comparing = threading.Lock()


def model(scope: Scope, query: ModelQuery) -> ModelView:
    """One commander's model, or with none named the team's."""
    advisor = scope.team.advisor
    rewards = advisor.rewards.model(query.commander, steps=_STEPS_DRAWN)
    walked = Counter(triple for each in rewards.trajectories for triple in each.triples)
    edges = [(t, count, rewards.reward(t, query.commander)) for t, count in walked.items()]
    counts: Counter[tuple[str, str]] = Counter()
    sums: dict[tuple[str, str], float] = {}
    uses: Counter[str] = Counter()
    for triple, count, reward in edges:
        move = triple.source.action, triple.action
        counts[move] += count
        uses[triple.action] += count
        sums[move] = sums.get(move, 0.0) + count * reward
    drawn = {"", *(action for action, _ in uses.most_common(_ACTIONS_DRAWN))}
    moves = [
        Move(*move, count, sums[move] / count)
        for move, count in counts.most_common()
        if drawn.issuperset(move)
    ]
    edges.sort(key=lambda edge: -abs(edge[2]))
    triples = [
        Move(str(triple.source), triple.action, count, reward, str(triple.target))
        for triple, count, reward in edges[:_TRIPLES_LISTED]
    ]
    solves = advisor.rewards.solves
    return ModelView(
        walked.total(),
        len({node for triple in walked for node in (triple.source, triple.target)}),
        len(edges),
        moves[:_MOVES_DRAWN],
        triples,
        *advisor.hit_rate(query.commander),
        solves.warm,
        solves.cold,
        solves.failure,
    )


def recent_steps(scope: Scope) -> list[bytes]:
    rows = scope.rows("event", "steps", "ORDER BY number DESC LIMIT ?", _STEPS_COMPARED)
    return [event for [event] in reversed(rows)]


def styles(steps: list[bytes], settings: Settings) -> list[Style]:
    key = blake2b(pack([settings, steps])).digest()
    if (known := _compared.get(key)) is not None:
        return known
    with _comparing:
        if key not in _compared:
            events = [msgspec.msgpack.decode(step, type=EpisodeEvent) for step in steps]
            _compared.put(key, _compare(events, settings))
        return _compared[key]


def _compare(steps: list[EpisodeEvent], settings: Settings) -> list[Style]:
    from pds_stream.study.comparison import compare

    try:
        profiles = compare(steps, settings).commanders[:_COMMANDERS_COMPARED]
    except PdsError:  # Nobody has decided anything yet.
        return []
    styles = []
    for profile in profiles:
        score, reward_sum = (profile.summaries.get(measure) for measure in ("score", "rs"))
        mark = profile.hallmark
        styles.append(
            Style(
                profile.commander,
                profile.episodes,
                profile.decisions,
                profile.shape.states,
                score.mean if score else None,
                reward_sum.mean if reward_sum else None,
                f"{mark.action}: {mark.share:.0%}, others {mark.others:.0%}" if mark else None,
            )
        )
    return styles
