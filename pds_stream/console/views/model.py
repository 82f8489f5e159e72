"""Model: a commander's DTM with its rewards, the hit rate, and styles side by side."""

from collections import Counter

import msgspec
from msgspec import Struct

from pds_stream.console.views.scope import Scope
from pds_stream.errors import PdsError
from pds_stream.records.events import EpisodeEvent
from pds_stream.settings.engine import Settings

_ACTIONS_DRAWN, _MOVES_DRAWN, _TRIPLES_LISTED = 14, 40, 8
STEPS_COMPARED, _COMMANDERS_COMPARED = 2_000, 12


class ModelQuery(Struct):
    commander: str | None = None


class Move(Struct):
    """`count` decisions to take `action` in `state`, and their mean reward."""

    state: str
    action: str
    count: float
    reward: float
    next_state: str | None = None


class ModelView(Struct):
    """`moves` is the DTM merged by last action; `triples` are its weightiest edges, unmerged."""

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


def model(scope: Scope, query: ModelQuery) -> ModelView:
    """One commander's model, or with none named the team's."""
    advisor = scope.team.advisor
    graph = advisor.rewards.model()
    dtm = graph.dtm_of(query.commander)
    edges = [(t, count, graph.reward(t, query.commander)) for t, count in dtm.counts()]
    counts: Counter[tuple[str, str]] = Counter()
    sums: dict[tuple[str, str], float] = {}
    uses: Counter[str] = Counter()
    for triple, count, reward in edges:
        move = triple.source.action, triple.action
        counts[move] += round(count)
        uses[triple.action] += round(count)
        sums[move] = sums.get(move, 0.0) + count * reward
    drawn = {"", *(action for action, _ in uses.most_common(_ACTIONS_DRAWN))}
    moves = [
        Move(*move, count, sums[move] / count)
        for move, count in counts.most_common()
        if count and drawn.issuperset(move)
    ]
    edges.sort(key=lambda edge: -abs(edge[2]))
    triples = [
        Move(str(triple.source), triple.action, count, reward, str(triple.target))
        for triple, count, reward in edges[:_TRIPLES_LISTED]
    ]
    solves = advisor.rewards.solves
    return ModelView(
        len(dtm.graph),
        len(edges),
        moves[:_MOVES_DRAWN],
        triples,
        *advisor.hit_rate(query.commander),
        solves.warm,
        solves.cold,
        solves.failure,
    )


def recent_steps(scope: Scope) -> list[EpisodeEvent]:
    rows = scope.rows("event", "steps", "ORDER BY number DESC LIMIT ?", STEPS_COMPARED)
    return [msgspec.msgpack.decode(event, type=EpisodeEvent) for [event] in reversed(rows)]


def styles(steps: list[EpisodeEvent], settings: Settings) -> list[Style]:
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
