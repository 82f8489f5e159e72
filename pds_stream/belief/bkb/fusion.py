"""Fusion by source reliability (Santos, Wilkinson and Santos, 2011)."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from pds_stream.belief.bkb.knowledge import BKB, InvalidKnowledge, Rule


class Fragment(NamedTuple):
    """What one source holds, and how far it is trusted beside the others."""

    source: str
    reliability: float
    knowledge: BKB


def source_of(variable: str) -> str:
    """The name of the variable that says which source is right about this one."""
    return f"source of {variable}"


def fuse(fragments: Iterable[Fragment]) -> BKB:
    """One valid BKB in which each variable follows one source, chosen by reliability."""
    rules: list[Rule] = []
    reliabilities: dict[str, dict[str, float]] = {}
    mentioned: set[str] = set()
    for source, reliability, knowledge in fragments:
        if not 0 < reliability < math.inf:
            raise InvalidKnowledge(f"the reliability of {source} is {reliability}, not above 0")
        mentioned.update(knowledge.states)
        for variable, own in knowledge.rules_for.items():
            sources = reliabilities.setdefault(source_of(variable), {})
            if source in sources:
                raise InvalidKnowledge(f"two fragments for {variable} are both called {source}")
            sources[source] = reliability
            chosen = (source_of(variable), source)
            rules.extend(Rule(head, weight, (chosen, *tail)) for head, weight, tail in own)
    for selector, sources in reliabilities.items():
        if selector in mentioned:
            raise InvalidKnowledge(f"`{selector}` is taken: fuse all of the sources in one call")
        total = sum(sources.values())
        rules.extend(Rule((selector, source), own / total) for source, own in sources.items())
    return BKB(rules, check=False)
