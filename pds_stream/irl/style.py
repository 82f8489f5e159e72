"""Rewards under which what commanders did beats what they could have done (12.6-12.10)."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from pds_stream.dtm.graph import Dtm, Node, Trajectory, Triple, Walk
from pds_stream.dtm.mdp import Floats, Mdp, Move, Path, full_path, numbered
from pds_stream.irl.design import Family
from pds_stream.irl.ledger import NEGLIGIBLE, Constraint, FitReport, Ledger, Term, keys_of
from pds_stream.irl.neighbours import Neighbourhood
from pds_stream.irl.program import Program
from pds_stream.settings.rewards import RewardSettings

STRETCH = 6
MARGIN = 0.25  # Of the peak reward.
PENALTIES = {"choice": 0.05, "triple": 0.1, "own": 0.2}
OWN_ROWS = 3  # With fewer, a commander has only the team's rewards.
# The rows compare walks of equal length, so they say little of how long an episode should go on.
DISCOUNT = 0.5
SWEEPS = 20
MEMORY = 2  # Its position in a path.
_TRIPLES = Family("triple")


class Row(Struct, array_like=True):
    """A stretch of an episode against its neighbours, which stay as they were first drawn."""

    key: int
    commander: str
    episode: str
    margin: list[tuple[Triple, float]]
    neighbours: int
    dual: float = 0.0
    solves: int = 0

    def divisor(self, settings: RewardSettings) -> int:
        """12.7 sums over the neighbours. By default a row is set against their mean."""
        return 1 if settings.method == "printed" else self.neighbours


def stretches(trajectory: Trajectory, settings: RewardSettings) -> list[Trajectory]:
    """The printed method takes a trajectory whole. Short stretches keep other rows sparse."""
    if settings.method == "printed":
        return [trajectory]
    starts = range(0, len(trajectory.triples), STRETCH)
    return [replace(trajectory, triples=trajectory.triples[at : at + STRETCH]) for at in starts]


def spread_over_commanders[Owned: (Row, Trajectory)](items: list[Owned], limit: int) -> list[Owned]:
    """Each commander's latest few in turn, so that a busy one crowds nobody out."""
    seen: Counter[str] = Counter()
    turns = []
    for age, item in enumerate(reversed(items)):
        turns.append((seen[item.commander] // (2 * OWN_ROWS), age))
        seen[item.commander] += 1
    ages = sorted((age for _, age in sorted(turns)[:limit]), reverse=True)
    return [items[-1 - age] for age in ages]


class Style(Struct):
    """The neighbour program: its rows, its rewards, and the values that follow from them."""

    rows: list[Row] = []
    drawn: int = 0
    ledger: Ledger = field(default_factory=Ledger)
    values: dict[Path, dict[str, float]] = {}
    own: dict[tuple[str, str], dict[str, float]] = {}

    def draw(
        self,
        stretches: Iterable[Trajectory],
        dtm: Dtm,
        settings: RewardSettings,
        observed: Container[Walk] = (),
    ) -> None:
        """Add a row for each stretch. The printed method leaves `observed` walks out."""
        neighbourhood = Neighbourhood(dtm, settings)
        for stretch in stretches:
            self.drawn += 1
            neighbours = neighbourhood.draw(stretch.triples, seed=self.drawn)
            if settings.method == "printed":
                neighbours = [walk for walk in neighbours if walk not in observed]
            elif not neighbours:
                neighbours = [()]  # Where nothing else is known, acting beat doing nothing.
            if margin := list(neighbourhood.margin(stretch.triples, neighbours).items()):
                row = Row(self.drawn, stretch.commander, stretch.episode, margin, len(neighbours))
                self.rows.append(row)

    def solve(self, dtm: Dtm, settings: RewardSettings) -> None:
        if not self.rows:
            return
        program, terms = self.program(settings)
        solution = self.ledger.solve(program, terms, settings.iteration_limit)
        if solution is None:
            return
        for row, dual in zip(self.rows, solution.duals.tolist(), strict=True):
            row.dual, row.solves = dual, row.solves + 1
        leads = program.matrix @ solution.rewards + self._fixed_leads(settings)
        self.ledger.report = FitReport(
            program="neighbours",
            rows=len(self.rows),
            columns=len(terms),
            objective=solution.objective,
            iterations=solution.iterations,
            warm=solution.warm,
            honoured=float(np.mean(leads > NEGLIGIBLE)),
        )
        self._evaluate(dtm, settings)

    def program(self, settings: RewardSettings) -> tuple[Program, list[Term]]:
        from scipy.sparse import csr_array

        printed = settings.method == "printed"
        rows_of = Counter(row.commander for row in self.rows)
        known = {name for name, rows in rows_of.items() if rows >= OWN_ROWS and len(rows_of) > 1}
        entries = [
            (index, term, weight / row.divisor(settings))
            for index, row in enumerate(self.rows)
            for triple, weight in row.margin
            for term in _terms(
                Move.of(triple, full_path),
                row.commander if row.commander in known else None,
                settings,
            )
        ]
        positions, entry_terms, weights = zip(*entries, strict=True)
        terms, columns = numbered(entry_terms)
        count = len(self.rows)
        margin = 0.0 if printed else MARGIN * settings.peak
        return Program(
            matrix=csr_array((weights, (positions, columns)), shape=(count, len(terms))),
            targets=margin - self._fixed_leads(settings),
            penalties=np.array([0.0 if printed else PENALTIES[term.kind] for term in terms]),
            peak=settings.peak,
            signs=np.array([1.0, -1.0]),  # The chapter's delta minus and delta plus.
            costs=np.tile([1.0, -1.0 if printed else 0.0], (count, 1)),
            widths=np.full((count, 2), np.inf),
            row_keys=np.array([row.key for row in self.rows], np.uint64),
            column_keys=keys_of(terms),
        ), terms

    def reward(
        self,
        triple: Triple,
        commander: str | None,
        settings: RewardSettings,
        rewards: Mapping[Term, float],
    ) -> float:
        return _reward(Move.of(triple, full_path), commander, rewards, settings)

    def values_at(self, commander: str | None, node: Node, actions: Iterable[str]) -> list[float]:
        """Each action's value here, else after the same last action, else anywhere."""
        here = self.values.get(full_path(node), {})
        after, anywhere = self.values.get((node.action,), {}), self.values.get((), {})
        own = self.own.get((commander or "", node.action), {})
        return [
            here.get(action, after.get(action, anywhere.get(action, 0.0))) + own.get(action, 0.0)
            for action in actions
        ]

    def constraints(
        self, triple: Triple, commander: str | None, settings: RewardSettings
    ) -> Iterator[Constraint]:
        wanted = set(_terms(Move.of(triple, full_path), commander, settings))
        for row in self.rows:
            coefficient = sum(
                weight
                for other, weight in row.margin
                if other.action == triple.action
                and not wanted.isdisjoint(
                    _terms(Move.of(other, full_path), row.commander, settings)
                )
            )
            if abs(pull := row.dual * coefficient / row.divisor(settings)) > NEGLIGIBLE:
                yield Constraint(
                    program="neighbours",
                    commander=row.commander,
                    episode=row.episode,
                    score=None,
                    dual=row.dual,
                    pull=pull,
                    new=row.solves == 1,
                )

    def _fixed_leads(self, settings: RewardSettings) -> Floats:
        """What consistency of memory alone gives each stretch over its neighbours."""
        changes = [
            sum(weight for (s, _, t), weight in row.margin if s.memory != t.memory) / row.neighbours
            for row in self.rows
        ]
        return np.array([-_inconsistency(settings) * change for change in changes])

    def _evaluate(self, dtm: Dtm, settings: RewardSettings) -> None:
        mdp, learned = Mdp.of(dtm, full_path), self.ledger.rewards
        rewards = np.array([_reward(move, None, learned, settings) for move in mdp.moves])
        values = mdp.expect(mdp.returns(rewards, DISCOUNT * mdp.values(rewards, DISCOUNT, SWEEPS)))
        self.values, self.own = {}, {}
        for depth in (0, 1, None):
            choices, merged = numbered((state[:depth], action) for state, action in mdp.choices)
            means = np.bincount(merged, mdp.tries * values) / np.bincount(merged, mdp.tries)
            for (state, action), value in zip(choices, means.tolist(), strict=True):
                if value:
                    self.values.setdefault(state, {})[action] = value
        for term, reward in learned.items():
            if term.kind == "own":
                self.own.setdefault((term.commander, term.source[0]), {})[term.action] = reward


def _terms(move: Move, commander: str | None, settings: RewardSettings) -> list[Term]:
    source, action, _, _ = move
    terms = _TRIPLES.terms(move)
    if settings.method == "default":
        terms.append(Term("choice", source[:1], action))
        if commander is not None:
            terms.append(Term("own", source[:1], action, (), commander))
    return terms


def _inconsistency(settings: RewardSettings) -> float:
    """What a step loses by changing the memory (the first paper's term)."""
    return settings.consistency * settings.peak if settings.method == "default" else 0.0


def _reward(
    move: Move, commander: str | None, rewards: Mapping[Term, float], settings: RewardSettings
) -> float:
    reward = 0.0 if move.source[MEMORY] == move.target[MEMORY] else -_inconsistency(settings)
    for term in _terms(move, commander, settings):
        reward += rewards.get(term, 0.0)
    return reward
