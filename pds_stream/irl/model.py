"""Learned rewards, to be read: by triple, as a graph, and with the reasons for a change."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import networkx as nx
from msgspec import Struct

from pds_stream.dtm.abstraction import Abstraction
from pds_stream.dtm.graph import Dtm, Graph, Node, Trajectory, Triple
from pds_stream.dtm.measures import Measures, measure
from pds_stream.dtm.moments import Moment
from pds_stream.dtm.state import State
from pds_stream.irl.ledger import Constraint, FitReport, SolveCounts
from pds_stream.irl.outcomes import Outcomes
from pds_stream.irl.style import Style
from pds_stream.settings.rewards import RewardSettings

STYLE_SHARE = 0.1  # Of a deviation of the scores, until those are trusted.


class Explanation(Struct, frozen=True, kw_only=True):
    """A reward now and `before` the last solve, with the binding rows, hardest pull first.

    `before` is None where there is nothing to compare: after a first solve, or a new merging.
    """

    state: str
    action: str
    next_state: str
    count: float
    reward: float
    before: float | None
    constraints: tuple[Constraint, ...]


def style_weight(outcomes: Outcomes) -> float:
    """Scores outrank habit: once they are trusted, rewards come from them alone."""
    return STYLE_SHARE * outcomes.deviation * (1 - outcomes.trust) if outcomes.deviation else 1.0


def values_of(
    style: Style, outcomes: Outcomes, commander: str | None, node: Node, actions: Sequence[str]
) -> list[float]:
    values = style.values_at(commander, node, actions)
    if not outcomes.outlooks:
        return values
    outlook, weight = outcomes.outlook(node), style_weight(outcomes)
    gains = (outlook.prospects[a].gain if a in outlook.prospects else 0.0 for a in actions)
    return [outlook.usual + gain + weight * v for gain, v in zip(gains, values, strict=True)]


class RewardModel:
    """A joint DTM with its rewards. Where a `commander` is None, the team's rewards are meant."""

    def __init__(
        self,
        settings: RewardSettings,
        abstraction: Abstraction,
        dtm: Dtm,
        trajectories: Mapping[int, Trajectory],
        style: Style,
        outcomes: Outcomes,
    ) -> None:
        self.settings, self.abstraction, self.dtm = settings, abstraction, dtm
        self.trajectories = list(trajectories.values())
        self._by_serial, self._style, self._outcomes = trajectories, style, outcomes

    @property
    def reports(self) -> list[FitReport]:
        """How the last good solve of each program went."""
        ledgers = self._outcomes.ledger, self._style.ledger
        return [ledger.report for ledger in ledgers if ledger.report]

    @property
    def solves(self) -> SolveCounts:
        return self._style.ledger.counts + self._outcomes.ledger.counts

    @property
    def trust(self) -> float:
        """From 0 to 1: how sure it is that actions affect scores."""
        return self._outcomes.trust

    def node(self, state: State, commander: str | None = None) -> Node:
        return self.abstraction.node(Moment.of(state, commander or ""))

    def reward(self, triple: Triple, commander: str | None = None) -> float:
        style = self._style.reward(triple, commander, self.settings, self._style.ledger.rewards)
        outcome = self._outcomes.reward(triple)
        return outcome + style_weight(self._outcomes) * style

    def reward_before(self, triple: Triple, commander: str | None = None) -> float | None:
        """What the solves before the last gave, if that can be compared."""
        style, outcome = self._style.ledger.previous, self._outcomes.ledger.previous
        weight = style_weight(self._outcomes)
        if (style is None and weight) or (outcome is None and self._outcomes.deviation):
            return None
        before = self._style.reward(triple, commander, self.settings, style or {})
        return self._outcomes.reward(triple, before=True) + weight * before

    def values_at(self, commander: str | None, node: Node, actions: Sequence[str]) -> list[float]:
        return values_of(self._style, self._outcomes, commander, node, actions)

    def measures(self, trajectory: Trajectory) -> Measures:
        """TP, RS, EXRW and TP*RS, under its own commander's rewards."""
        return measure(
            self.dtm,
            trajectory.triples,
            lambda triple: self.reward(triple, trajectory.commander),
            self.settings.discount,
        )

    def dtm_of(self, commander: str | None) -> Dtm:
        if commander is None:
            return self.dtm
        own = (each for each in self.trajectories if each.commander == commander)
        return Dtm(triple for trajectory in own for triple in trajectory.triples)

    def graph(self, commander: str | None = None) -> Graph:
        """The DTM with readable names, and `action`, `count`, `probability`, `reward` on edges."""
        dtm = self.dtm_of(commander)
        graph: Graph = nx.MultiDiGraph()
        for triple, count in dtm.counts():
            source, action, target = triple
            for node in (source, target):
                graph.add_node(str(node), question=node.question, memory=node.memory)
            facts = {
                "probability": dtm.probability(triple),
                "reward": self.reward(triple, commander),
            }
            graph.add_edge(str(source), str(target), action, action=action, count=count, **facts)
        return graph

    def explain(self, triple: Triple, commander: str | None = None) -> Explanation:
        constraints = list(self._outcomes.constraints(triple, self._by_serial))
        constraints.sort(key=lambda row: -abs(row.pull))
        if style_weight(self._outcomes):
            rows = self._style.constraints(triple, commander, self.settings)
            constraints += sorted(rows, key=lambda row: -abs(row.pull))
        return Explanation(
            state=str(triple.source),
            action=triple.action,
            next_state=str(triple.target),
            count=self._counts.get(triple, 0),
            reward=self.reward(triple, commander),
            before=self.reward_before(triple, commander),
            constraints=tuple(constraints),
        )

    def changes(
        self, commander: str | None = None, action: str | None = None, limit: int = 10
    ) -> list[Explanation]:
        """The rewards that the last solve moved most, weighed by how often they are earned."""

        def weight(item: tuple[Triple, float]) -> tuple[float, float]:
            triple, count = item
            reward = self.reward(triple, commander)
            change = reward - (self.reward_before(triple, commander) or 0.0)
            return -round(abs(change) * count**0.5, 9), -abs(reward) * count**0.5

        counts = (c for c in self.dtm_of(commander).counts() if action in (None, c[0].action))
        return [self.explain(triple, commander) for triple, _ in sorted(counts, key=weight)[:limit]]

    @cached_property
    def _counts(self) -> dict[Triple, float]:
        return dict(self.dtm.counts())
