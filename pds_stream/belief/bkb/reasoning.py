"""Exact belief updating, belief revision and contributions."""

import math
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import networkx as nx
import numpy as np

from pds_stream.belief.bkb.contraction import Contraction, heaviest_world
from pds_stream.belief.bkb.factors import Factor, Table, loop_factor, variable_factors
from pds_stream.belief.bkb.knowledge import BKB, INode, Rule
from pds_stream.errors import PdsError

Evidence = Mapping[str, str]
NO_EVIDENCE: Evidence = MappingProxyType({})
DEFAULT_BUDGET = 10_000_000  # Cells in any one table: 80 MB.
MAX_PLANS = 256


class Posterior(NamedTuple):
    """`probabilities` is empty when no state can be derived: no answer, not a uniform one.

    `unknown` is the part of the evidence's mass about which the rules are silent.
    """

    probabilities: dict[str, float]
    masses: dict[str, float]
    unknown: float


class Revision(NamedTuple):
    """The heaviest world. Unless it is `complete`, it leaves some variables unknown."""

    states: dict[str, str]
    log_weight: float
    complete: bool


class Reasoner:
    """Answers queries on one BKB. A plan serves every query on the same variables."""

    def __init__(self, bkb: BKB, budget: int = DEFAULT_BUDGET) -> None:
        self.bkb = bkb
        self.budget = budget
        self._parents = {variable: bkb.parents(variable) for variable in bkb.states}
        self._cycles = _cycles(self._parents)
        self._factors: dict[str, list[Factor]] = {}
        self._plans: dict[tuple[tuple[str, ...], frozenset[str]], Contraction] = {}

    def joint(self, targets: Sequence[str], evidence: Evidence = NO_EVIDENCE) -> Table:
        """Masses with the evidence: an axis a target, over `bkb.states` and then "unknown"."""
        observed = self._positions(evidence)
        key = (tuple(targets), frozenset(observed))
        if key not in self._plans:
            if len({*targets, *observed}) < len(targets) + len(observed):
                raise PdsError("a query names each variable once, as a target or as evidence")
            factors = self._relevant([*targets, *sorted(observed)])
            if len(self._plans) == MAX_PLANS:
                del self._plans[next(iter(self._plans))]
            self._plans[key] = Contraction(factors, targets, observed, self.budget)
        return self._plans[key](observed)

    def mass(self, evidence: Evidence) -> float:
        """The total weight of the inferences that are minimal for these I-nodes."""
        return float(self.joint((), evidence))

    def update(self, target: str, evidence: Evidence = NO_EVIDENCE) -> Posterior:
        """Belief updating: the distribution of one variable, given the evidence."""
        if target in evidence:
            known, silent = {evidence[target]: self.mass(evidence)}, 0.0
            masses = {state: known.get(state, 0.0) for state in self.bkb.states[target]}
        else:
            *weights, silent = self.joint((target,), evidence).tolist()
            masses = dict(zip(self.bkb.states[target], weights, strict=True))
        total = sum(masses.values())
        if not total:
            return Posterior({}, masses, 1.0)
        shares = {state: mass / total for state, mass in masses.items()}
        return Posterior(shares, masses, silent / (total + silent))

    def revise(self, evidence: Evidence = NO_EVIDENCE) -> Revision | None:
        """Belief revision: the heaviest inference with the evidence, or None if it has none."""
        observed = self._positions(evidence)
        factors = self._relevant(self.bkb.states)
        for complete in (True, False):
            allowed = []
            for variable, states in self.bkb.states.items():
                mask = np.append(np.ones(len(states)), 0.0 if complete else 1.0)
                if variable in observed:
                    mask = np.eye(len(mask))[observed[variable]]
                allowed.append(Factor((variable,), mask))
            world, log_weight = heaviest_world([*factors, *allowed], self.budget)
            if log_weight > -math.inf:
                chosen = {
                    variable: state
                    for variable, states in self.bkb.states.items()
                    for state, position in states.items()
                    if position == world[variable]
                }
                return Revision(chosen, log_weight, complete)
        return None

    def contribution(self, part: Rule | INode, evidence: Evidence) -> float:
        """The weight of the evidence's minimal inferences that hold this rule or I-node."""
        # An inference holds the part exactly when it would weigh nothing without it.
        without = (r._replace(weight=0.0) if part in (r, r.head) else r for r in self.bkb.rules)
        rest = Reasoner(BKB(without, check=False), self.budget).mass(evidence)
        return max(0.0, self.mass(evidence) - rest)

    def _positions(self, evidence: Evidence) -> dict[str, int]:
        try:
            return {v: self.bkb.states[v][state] for v, state in evidence.items()}
        except KeyError as error:
            raise PdsError(f"the BKB has no variable or state called {error}") from None

    def _relevant(self, variables: Iterable[str]) -> list[Factor]:
        """The factors of these variables and their ancestors; all others sum to 1."""
        reached = list(variables)
        seen = set(reached)
        factors = [] if reached else [Factor((), np.ones(()))]
        for variable in reached:
            if variable not in self._parents:
                raise PdsError(f"the BKB has no variable called {variable!r}")
            reached.extend(parent for parent in self._parents[variable] if parent not in seen)
            seen.update(self._parents[variable])
            if variable not in self._factors:
                own = variable_factors(self.bkb, variable, self.budget)
                if variable in self._cycles:
                    own.append(loop_factor(self.bkb, self._cycles[variable], self.budget))
                self._factors[variable] = own
            factors += self._factors[variable]
        return factors


def _cycles(parents: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Each strongly connected group of variables, under its first member."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_edges_from((p, child) for child in parents for p in parents[child] if parents[p])
    groups = (sorted(group) for group in nx.strongly_connected_components(graph))
    return {group[0]: group for group in groups if len(group) > 1}
