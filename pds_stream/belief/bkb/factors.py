"""A BKB as a product of tables whose marginals are the masses of its inferences.

Each variable gains a last state, "unknown", which satisfies no tail and takes the weight that the
applicable rules leave over. Each group of variables on a cycle gains a table that rejects the
worlds in which I-nodes only support each other.
"""

import math
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pds_stream.belief.bkb.knowledge import (
    BKB,
    OverBudget,
    Rule,
    head_of,
    tail_of,
    tail_variables,
    weight_of,
)

Table = NDArray[np.float64]
_ROUNDING = 1e-12
_SMALL_TABLE = 2_000


class Factor(NamedTuple):
    variables: tuple[str, ...]
    table: Table


def within_budget(shape: Sequence[int], budget: int) -> Sequence[int]:
    if (cells := math.prod(shape)) > budget:
        raise OverBudget(
            f"exact inference needs a table of about 1e{math.log10(cells):.0f} cells, and the "
            f"budget is {budget:,}; ask about fewer variables at once, or raise the budget"
        )
    return shape


def variable_factors(bkb: BKB, variable: str, budget: int) -> list[Factor]:
    """The tables whose product is P(variable | parents).

    Where a parent selects among rules with different parents, as a source does, each set of
    parents gets its own table: one table over all of them would be exponentially larger.
    """
    rules = bkb.rules_for.get(variable, [])
    parents = bkb.parents(variable)
    large = math.prod(_shape(bkb, parents)) > _SMALL_TABLE and not _all_name(parents, rules)
    selectors = (p for p in parents if all(p in dict(rule.tail) for rule in rules))
    selector = next(selectors, None) if large else None
    if selector is None:
        return [_conditional(bkb, variable, parents, rules, budget)]

    by_state: dict[str, list[Rule]] = {}
    for rule in rules:
        by_state.setdefault(dict(rule.tail)[selector], []).append(rule)
    by_parents: dict[frozenset[str], list[str]] = {}
    for state, selected in by_state.items():
        by_parents.setdefault(frozenset(tail_variables(selected)), []).append(state)
    factors = []
    for states in by_parents.values():
        own = [rule for state in states for rule in by_state[state]]
        factor = _conditional(bkb, variable, tail_variables(own), own, budget)
        others = [bkb.states[selector][state] for state in by_state if state not in states]
        np.moveaxis(factor.table, factor.variables.index(selector), 0)[others] = 1
        factors.append(factor)
    return factors


def loop_factor(bkb: BKB, cycle: Sequence[str], budget: int) -> Factor:
    """1 in the worlds where every known variable of the cycle can be derived in some order."""
    rules = [rule for variable in cycle for rule in bkb.rules_for[variable]]
    variables = tuple(dict.fromkeys((*cycle, *tail_variables(rules))))
    shape = within_budget(_shape(bkb, variables), budget)
    derived = {variable: np.zeros(shape, dtype=bool) for variable in cycle}
    for variable in cycle:
        np.moveaxis(derived[variable], variables.index(variable), 0)[-1] = True
    for _ in cycle:
        for rule in rules:
            worlds = _cells(bkb, variables, rule)
            supports = [derived[parent][worlds] for parent, _ in rule.tail if parent in derived]
            derived[rule.head[0]][worlds] |= np.all(supports, axis=0)
    return Factor(variables, np.all(list(derived.values()), axis=0).astype(np.float64))


def _conditional(
    bkb: BKB, variable: str, parents: Sequence[str], rules: Sequence[Rule], budget: int
) -> Factor:
    variables = (*parents, variable)
    table = np.zeros(within_budget(_shape(bkb, variables), budget))
    if _all_name(parents, rules):  # Then each rule is one cell, and all are set at once.
        offset = {
            (name, state): position * stride // table.itemsize
            for name, stride in zip(variables, table.strides, strict=True)
            for state, position in bkb.states[name].items()
        }.__getitem__
        heads = np.fromiter(map(offset, map(head_of, rules)), np.intp)
        tails = np.fromiter(map(offset, chain.from_iterable(map(tail_of, rules))), np.intp)
        cells = heads + tails.reshape(len(rules), len(parents)).sum(axis=1)
        table.put(cells, np.fromiter(map(weight_of, rules), np.float64))
    else:
        for rule in rules:
            table[_cells(bkb, variables, rule)] = rule.weight
    remainder = 1 - table.sum(axis=-1)
    table[..., -1] = remainder * (remainder > _ROUNDING)
    return Factor(variables, table)


def _all_name(parents: Sequence[str], rules: Sequence[Rule]) -> bool:
    """Whether every rule has every one of the parents in its tail."""
    return sum(map(len, map(tail_of, rules))) == len(rules) * len(parents)


def _shape(bkb: BKB, variables: Sequence[str]) -> list[int]:
    return [len(bkb.states[variable]) + 1 for variable in variables]


def _cells(bkb: BKB, variables: Sequence[str], rule: Rule) -> tuple[int | slice, ...]:
    fixed = dict((rule.head, *rule.tail))
    return tuple([bkb.states[v][fixed[v]] if v in fixed else slice(None) for v in variables])
