"""I-nodes, S-nodes, and what makes a set of them a valid BKB."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from pds_stream.errors import PdsError

INode = tuple[str, str]  # A variable and one of its states.
TOLERANCE = 1e-9
MAX_VALIDITY_STEPS = 1_000_000


class InvalidKnowledge(PdsError):
    """The rules do not form a BKB. The message names the rules at fault."""


class OverBudget(PdsError):
    """An exact result would cost more than the stated budget, and no other kind is given."""


class Rule(NamedTuple):
    """An S-node: P(head | every I-node of the tail) = weight."""

    head: INode
    weight: float
    tail: tuple[INode, ...] = ()

    def __str__(self) -> str:
        tail = ", ".join(map("=".join, self.tail))
        return f"{'='.join(self.head)} <- {tail} : {self.weight:g}"


# With map(), these keep a pass over many rules out of the interpreter.
head_of, weight_of, tail_of = map(itemgetter, range(3))


class BKB:
    """A fixed set of rules, which may be incomplete and cyclic.

    `check=False` is for rules that are valid by construction, such as the result of fusion.
    """

    def __init__(self, rules: Iterable[Rule], check: bool = True) -> None:
        self.rules = tuple(rules)
        self.rules_for: dict[str, list[Rule]] = {}
        for rule in self.rules:
            self.rules_for.setdefault(rule.head[0], []).append(rule)
        self._parents: dict[str, tuple[str, ...]] = {}
        nodes = dict.fromkeys(map(head_of, self.rules))
        for variable, own in self.rules_for.items():
            conditions = _conditions(own)
            self._parents[variable] = _variables(conditions)
            nodes |= conditions
        self.states: dict[str, dict[str, int]] = {}
        for variable, state in nodes:
            positions = self.states.setdefault(variable, {})
            positions[state] = len(positions)
        if check:
            self.check()

    def parents(self, variable: str) -> tuple[str, ...]:
        return self._parents.get(variable, ())

    def check(self) -> None:
        """Raise unless rules are well formed, mutually exclusive and normalised."""
        for rule in self.rules:
            if not 0 <= rule.weight <= 1 + TOLERANCE:
                raise InvalidKnowledge(f"the weight of `{rule}` is not between 0 and 1")
            if len({variable for variable, _ in (rule.head, *rule.tail)}) <= len(rule.tail):
                raise InvalidKnowledge(f"`{rule}` names a variable twice")
        for variable, rules in self.rules_for.items():
            for together in _compatible_sets(variable, rules):
                listed = "; ".join(map(str, together[:6]))
                if len({rule.head for rule in together}) < len(together):
                    raise InvalidKnowledge(f"rules with one head can apply at once: {listed}")
                if sum(rule.weight for rule in together) > 1 + TOLERANCE:
                    raise InvalidKnowledge(f"rules that apply at once weigh over 1: {listed}")


def tail_variables(rules: Iterable[Rule]) -> tuple[str, ...]:
    return _variables(_conditions(rules))


def _conditions(rules: Iterable[Rule]) -> dict[INode, None]:
    """The distinct I-nodes of the tails, in order."""
    return dict.fromkeys(chain.from_iterable(map(tail_of, rules)))


def _variables(nodes: Iterable[INode]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([variable for variable, _ in nodes]))


def _compatible_sets(variable: str, rules: Sequence[Rule]) -> Iterator[list[Rule]]:
    """Every largest set of rules whose tails do not conflict, by splitting on a contested state."""
    pending = [list(rules)]
    for _ in range(MAX_VALIDITY_STEPS):
        if not pending:
            return
        group = pending.pop()
        holders: dict[str, dict[str, list[Rule]]] = {}
        for rule in group:
            for parent, state in rule.tail:
                holders.setdefault(parent, {}).setdefault(state, []).append(rule)
        contested = [parent for parent, states in holders.items() if len(states) > 1]
        if not contested:
            yield group
            continue
        split = max(contested, key=lambda parent: sum(map(len, holders[parent].values())))
        indifferent = [rule for rule in group if split not in dict(rule.tail)]
        pending.extend(held + indifferent for held in holders[split].values())
    raise OverBudget(f"checking the rules for {variable} takes over {MAX_VALIDITY_STEPS:,} steps")
