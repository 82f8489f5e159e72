"""Repeated queries on the alarm network, alone and fused from 20 sources, beside pyAgrum.

Each query keeps its variables and draws new evidence, so no result is merely remembered. pyAgrum
gets the same model, keeps one inference engine, and is told the target in advance.
"""

import gc
import os
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pyagrum as gum

from pds_stream.belief.bkb.fusion import Fragment, fuse, source_of
from pds_stream.belief.bkb.knowledge import BKB, Rule
from pds_stream.belief.bkb.reasoning import Reasoner

SOURCES = 20
QUERIES = 10
REPEATS = 100
Query = Callable[[Mapping[str, str]], Sequence[float]]


def normalised(network: gum.BayesNet, noise: np.random.Generator | None = None) -> gum.BayesNet:
    """A copy whose rows sum to 1; with `noise`, as one of several sources might see it."""
    copy = gum.BayesNet(network)
    for name in sorted(copy.names()):
        table = copy.cpt(name).toarray()
        table = table * noise.lognormal(0, 0.3, table.shape) if noise else table
        copy.cpt(name)[:] = table / table.sum(axis=-1, keepdims=True)
    return copy


def as_bkb(network: gum.BayesNet) -> BKB:
    rules = []
    for name in sorted(network.names()):
        family = network.cpt(name).names[::-1]
        nodes = [[(v, state) for state in network.variable(v).labels()] for v in family]
        weights = network.cpt(name).toarray().ravel().tolist()
        for (*tail, head), weight in zip(product(*nodes), weights, strict=True):
            rules.append(Rule(head, weight, tuple(tail)))
    return BKB(rules)


def fused_network(versions: Sequence[gum.BayesNet], reliabilities: np.ndarray) -> gum.BayesNet:
    """Fusion as a Bayesian network: each variable gains a parent that picks its source."""
    fused = gum.BayesNet(versions[0])
    for name in sorted(versions[0].names()):
        fused.add(gum.LabelizedVariable(source_of(name), "", len(versions)))
        fused.addArc(source_of(name), name)
        fused.cpt(source_of(name))[:] = reliabilities / reliabilities.sum()
        fused.cpt(name)[:] = np.stack([version.cpt(name).toarray() for version in versions])
    return fused


def ours(bkb: BKB, target: str) -> Query:
    reasoner = Reasoner(bkb)
    return lambda evidence: list(reasoner.update(target, evidence).probabilities.values())


def peer(method: type, network: gum.BayesNet, target: str) -> Query:
    engine = method(network)
    engine.setNumberOfThreads(1)
    engine.setTargets({target})

    def query(evidence: Mapping[str, str]) -> Sequence[float]:
        engine.updateEvidence(dict(evidence))
        return engine.posterior(target).tolist()

    return query


def timed(
    make: Callable[[], Query], cases: Sequence[Mapping[str, str]]
) -> tuple[float, float, list]:
    """Seconds for the first query, set-up included, and for each later one; and their results."""
    gc.collect()  # Or one side pays for collecting what the set-up left behind.
    start = time.process_time()
    query = make()
    query(cases[0])
    ready = time.process_time()
    results = [query(case) for case in cases[1:]]
    return ready - start, (time.process_time() - ready) / len(results), results


def compare(
    title: str, bkb: BKB, network: gum.BayesNet, names: list[str], observed: int
) -> np.ndarray:
    """Prints a row, and gives our seconds for a first and a repeated query."""
    random = np.random.default_rng(observed)
    times = np.zeros((3, 2))
    for _ in range(QUERIES):
        target, *seen = map(str, random.choice(names, observed + 1, replace=False))
        cases = [
            {name: str(random.choice(network.variable(name).labels())) for name in seen}
            for _ in range(REPEATS + 1)
        ]
        possible = Reasoner(bkb)
        cases = [case for case in cases if possible.mass(case)]
        makers = [
            partial(ours, bkb, target),
            partial(peer, gum.LazyPropagation, network, target),
            partial(peer, gum.VariableElimination, network, target),
        ]
        runs = [timed(make, cases) for make in makers]
        np.testing.assert_allclose(runs[0][2], runs[1][2], atol=1e-9)
        times += [run[:2] for run in runs]
    (first, repeated), (peer_first, peer_repeated) = times[0], times[1:].min(axis=0)
    scale = 1e3 / QUERIES
    print(
        f"{title:<18}{observed:>9}{repeated * scale:>9.3f}{peer_repeated * scale:>9.3f}"
        f"{peer_repeated / repeated:>8.1f}x{first * scale:>14.1f}{peer_first * scale:>9.1f}"
    )
    return times[0]


def main() -> None:
    alarm = normalised(gum.loadBN(str(Path(os.environ["PDS_DATA"]) / "networks/alarm.bif")))
    noise = np.random.default_rng(0)
    versions = [normalised(alarm, noise) for _ in range(SOURCES)]
    reliabilities = noise.uniform(0.1, 1, SOURCES)
    models = {"alarm": (as_bkb(alarm), alarm)}
    for count in (SOURCES // 10, SOURCES):
        fused = fuse(Fragment(str(n), reliabilities[n], as_bkb(versions[n])) for n in range(count))
        models[f"fused from {count}"] = (
            fused,
            fused_network(versions[:count], reliabilities[:count]),
        )
    print("Milliseconds of CPU a query. pyAgrum is the faster of its two exact engines.")
    print(
        f"{'':<18}{'observed':>9}{'ours':>9}{'pyAgrum':>9}{'ratio':>9}{'first: ours':>14}  pyAgrum"
    )
    for observed in (3, 12):
        _, small, large = (
            compare(title, *model, sorted(alarm.names()), observed)
            for title, model in models.items()
        )
        first, repeated = large / small
        print(f"Ten times the sources: {repeated:.1f} times a repeated query, {first:.1f} a first")


if __name__ == "__main__":
    main()
