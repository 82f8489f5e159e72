"""Summing and maximising a product of tables, one variable at a time."""

import heapq
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pds_stream.belief.bkb.factors import Factor, Table, within_budget

FOLDED_CELLS = 20_000  # A step that stays this small for all evidence at once is done in advance.
_MAX_OPERANDS = 3  # Past this, einsum's single loop loses to multiplying in pairs.


class Step(NamedTuple):
    """Multiply some earlier tables and keep only `variables`. The result is the next table."""

    operands: tuple[int, ...]
    variables: tuple[str, ...]


class Contraction:
    """The sum over all but `targets`, planned once for any states of the `observed` variables."""

    def __init__(
        self,
        factors: Sequence[Factor],
        targets: Sequence[str],
        observed: Collection[str],
        budget: int,
    ) -> None:
        sizes = _sizes(factors)
        scopes = [tuple(v for v in f.variables if v not in observed) for f in factors]
        ready = dict(enumerate(factors))
        self._steps: list[tuple[int, list[tuple[int, list[int]]], list[int]]] = []
        for operands, kept in list(_steps(scopes, targets, sizes, budget)):
            result = len(scopes)
            scopes.append(kept)
            if all(operand in ready for operand in operands):
                touched = dict.fromkeys(v for i in operands for v in ready[i].variables)
                if math.prod(sizes[v] for v in touched) <= FOLDED_CELLS:
                    held = (*(v for v in touched if v in observed), *kept)
                    ready[result] = _product([ready.pop(i) for i in operands], held)
                    continue
            *inputs, output = _labels([*(scopes[i] for i in operands), kept])
            self._steps.append((result, list(zip(operands, inputs, strict=True)), output))
        self._ready = ready
        self._last = len(scopes) - 1

    def __call__(self, evidence: Mapping[str, int]) -> Table:
        everything = slice(None)
        tables = {
            slot: table[tuple([evidence.get(variable, everything) for variable in variables])]
            for slot, (variables, table) in self._ready.items()
        }
        for result, inputs, output in self._steps:
            arguments: list[Any] = []
            for slot, labels in inputs:
                arguments += tables.pop(slot), labels
            tables[result] = np.einsum(*arguments, output)
        return np.array(tables[self._last])


def heaviest_world(factors: Sequence[Factor], budget: int) -> tuple[dict[str, int], float]:
    """The states that maximise the product, and the logarithm of that product."""
    with np.errstate(divide="ignore"):
        logs = [Factor(variables, np.log(table)) for variables, table in factors]
    products = []
    for operands, kept in _steps([f.variables for f in factors], (), _sizes(factors), budget):
        scope = tuple(dict.fromkeys((*kept, *(v for i in operands for v in logs[i].variables))))
        product = np.asarray(sum(_aligned(logs[i], scope) for i in operands))
        products.append((len(kept), scope, product))
        logs.append(Factor(kept, product.max(axis=tuple(range(len(kept), len(scope))))))
    world: dict[str, int] = {}
    for settled, scope, product in reversed(products):
        options = product[tuple(world[variable] for variable in scope[:settled])]
        best = np.unravel_index(options.argmax(), options.shape)
        world.update(zip(scope[settled:], map(int, best), strict=True))
    return world, float(logs[-1].table)


def _steps(
    scopes: Sequence[tuple[str, ...]], targets: Sequence[str], sizes: Mapping[str, int], budget: int
) -> Iterator[Step]:
    """Variable elimination, always of the variable that needs, then leaves, the smallest table."""
    live = dict(enumerate(scopes))
    holders: dict[str, list[int]] = {}
    for slot, scope in live.items():
        for variable in scope:
            holders.setdefault(variable, []).append(slot)

    def cost(variable: str) -> tuple[int, int]:
        joined = {v for slot in holders[variable] for v in live[slot]}
        return math.prod([sizes[v] for v in joined]), -sizes[variable]

    def merge(slots: Sequence[int], dropped: str | None) -> Step:
        result = max(live) + 1
        joined = dict.fromkeys(v for slot in slots for v in live.pop(slot))
        within_budget([sizes[v] for v in joined], budget)
        live[result] = tuple(v for v in joined if v != dropped)
        for variable in joined:
            holders[variable] = [*(s for s in holders[variable] if s not in slots), result]
        return Step(tuple(slots), live[result])

    costs = {variable: cost(variable) for variable in holders if variable not in targets}
    queue = sorted((size, variable) for variable, size in costs.items())
    while queue:
        size, variable = heapq.heappop(queue)
        if costs.get(variable) != size:
            continue
        del costs[variable]
        while len(holders[variable]) > _MAX_OPERANDS:
            yield merge(sorted(holders[variable], key=lambda slot: len(live[slot]))[:2], None)
        yield (step := merge(holders[variable], variable))
        for neighbour in step.variables:
            if neighbour in costs:
                costs[neighbour] = cost(neighbour)
                heapq.heappush(queue, (costs[neighbour], neighbour))
    while len(live) > _MAX_OPERANDS:
        yield merge(list(live)[:_MAX_OPERANDS], None)
    within_budget([sizes[v] for v in targets], budget)
    yield Step(tuple(live), tuple(targets))


def _sizes(factors: Sequence[Factor]) -> dict[str, int]:
    return {v: n for f in factors for v, n in zip(f.variables, f.table.shape, strict=True)}


def _labels(scopes: Sequence[Sequence[str]]) -> list[list[int]]:
    numbers: dict[str, int] = {}
    return [[numbers.setdefault(v, len(numbers)) for v in scope] for scope in scopes]


def _product(factors: Sequence[Factor], kept: tuple[str, ...]) -> Factor:
    *inputs, output = _labels([*(factor.variables for factor in factors), kept])
    arguments: list[Any] = []
    for factor, labels in zip(factors, inputs, strict=True):
        arguments += factor.table, labels
    return Factor(kept, np.asarray(np.einsum(*arguments, output)))


def _aligned(factor: Factor, scope: Sequence[str]) -> Table:
    """The table with one axis for each variable of the scope, ready to broadcast."""
    order = [factor.variables.index(v) for v in scope if v in factor.variables]
    absent = [axis for axis, v in enumerate(scope) if v not in factor.variables]
    return np.expand_dims(np.transpose(factor.table, order), absent)
