"""The BKB library against brute-force enumeration, worked examples and pgmpy."""

import math
import random
from itertools import combinations, product

import networkx as nx
import pytest

from pds_stream.belief.bkb.fusion import Fragment, fuse, source_of
from pds_stream.belief.bkb.graphs import rule_graph
from pds_stream.belief.bkb.knowledge import BKB, InvalidKnowledge, OverBudget, Rule
from pds_stream.belief.bkb.reasoning import Reasoner
from pds_stream.errors import PdsError


def written(text):
    rules = []
    for line in text.split(";"):
        nodes, weight = line.split(":")
        head, *tail = (tuple(node.split("=")) for node in nodes.replace("<-", "").split())
        rules.append(Rule(head, float(weight), tuple(tail)))
    return BKB(rules)


def random_rules(draw, variables="ABCD"):
    """A decision tree for each variable: valid, but with gaps, cycles and uneven tails."""

    def grow(variable, tail):
        free = [v for v in variables if v != variable and v not in dict(tail)]
        if free and len(tail) < 2 and draw.random() < 0.55:
            parent = draw.choice(free)
            for state in "xy":
                yield from grow(variable, (*tail, (parent, state)))
            return
        share = draw.random()
        total = draw.choice((1, 1, 0.7))
        for state, weight in zip("xy", (share, 1 - share), strict=True):
            if draw.random() < 0.9:
                yield Rule((variable, state), weight * total, tail)

    return [rule for variable in variables for rule in grow(variable, ())]


def inferences(bkb):
    """Every set of rules that derives one state for each of its variables, with no loop."""
    for choice in product(*([None, *rules] for rules in bkb.rules_for.values())):
        rules = [rule for rule in choice if rule]
        derived = set()
        for _ in rules:
            derived |= {rule.head for rule in rules if derived.issuperset(rule.tail)}
        if len(derived) == len(rules):
            yield rules


def minimal(all_inferences, wanted):
    for rules in all_inferences:
        heads = {rule.head for rule in rules}
        needed = set(wanted.items()) | {node for rule in rules for node in rule.tail}
        if heads == needed:
            yield rules


def weight(rules):
    return math.prod(rule.weight for rule in rules)


def random_bkb(seed):
    draw = random.Random(seed)
    if seed % 3:
        return BKB(random_rules(draw)), draw
    parts = (Fragment(name, draw.random() + 0.1, BKB(random_rules(draw, "AB"))) for name in "pqr")
    return fuse(parts), draw


@pytest.mark.parametrize("seed", range(120))
def test_masses_revision_and_contributions_equal_enumeration(seed):
    bkb, draw = random_bkb(seed)
    bkb.check()
    reasoner, every = Reasoner(bkb), list(inferences(bkb))
    for size in (1, 1, 2, 2):
        target, *observed = draw.sample(sorted(bkb.states), size)
        evidence = {v: draw.choice(sorted(bkb.states[v])) for v in observed}
        posterior = reasoner.update(target, evidence)
        for state, mass in posterior.masses.items():
            expected = sum(map(weight, minimal(every, evidence | {target: state})))
            assert mass == pytest.approx(expected, abs=1e-12)
        supporting = list(minimal(every, evidence))
        if posterior.probabilities:
            known = sum(posterior.masses.values()) / sum(map(weight, supporting))
            assert posterior.unknown == pytest.approx(1 - known, abs=1e-9)

        rule = draw.choice(bkb.rules)
        holding = sum(weight(rules) for rules in supporting if rule in rules)
        assert reasoner.contribution(rule, evidence) == pytest.approx(holding, abs=1e-12)
        holding = sum(weight(rules) for rules in supporting if rule.head in [r.head for r in rules])
        assert reasoner.contribution(rule.head, evidence) == pytest.approx(holding, abs=1e-12)

        whole = [r for r in every if len(r) == len(bkb.states)]
        worlds = {frozenset(rule.head for rule in r): weight(r) for r in whole}
        worlds = {world: w for world, w in worlds.items() if world >= set(evidence.items())}
        revision = reasoner.revise(evidence)
        assert bool(revision and revision.complete) == bool(worlds)
        assert (revision is None) == (not supporting)
        if worlds:
            assert math.exp(revision.log_weight) == pytest.approx(max(worlds.values()))
            assert worlds[frozenset(revision.states.items())] == pytest.approx(max(worlds.values()))


def test_the_random_knowledge_is_often_cyclic():
    def cyclic(bkb):
        graph = nx.DiGraph((parent, v) for v in bkb.states for parent in bkb.parents(v))
        return not nx.is_directed_acyclic_graph(graph)

    assert sum(cyclic(random_bkb(seed)[0]) for seed in range(120)) > 50


@pytest.mark.parametrize("seed", range(200))
def test_validity_follows_its_definition(seed):
    draw = random.Random(seed)
    rules = [
        Rule(
            ("X", draw.choice("abcd")),
            draw.choice((0.2, 0.4, 0.7)),
            tuple((parent, draw.choice("xy")) for parent in draw.sample("PQR", draw.randint(1, 2))),
        )
        for _ in range(draw.randint(2, 5))
    ]

    def compatible(some):
        nodes = {node for rule in some for node in rule.tail}
        return len(nodes) == len(dict(nodes))

    sets = [s for size in range(2, 6) for s in combinations(rules, size) if compatible(s)]
    if any(len({r.head for r in s}) < len(s) or sum(r.weight for r in s) > 1.001 for s in sets):
        with pytest.raises(InvalidKnowledge, match="at once"):
            BKB(rules)
    else:
        assert len(BKB(rules).rules) == len(rules)


@pytest.mark.parametrize(
    "text", ["A=x : 1.5", "A=x : nan", "A=x <- A=y : .5", "A=x <- B=x B=y : .5"]
)
def test_a_malformed_rule_is_named(text):
    with pytest.raises(InvalidKnowledge, match="A=x"):
        written(text)


def test_incomplete_and_cyclic_knowledge():
    reasoner = Reasoner(
        written(
            "M=a : .6; M=b : .3; F=y <- M=a : .5; F=n <- M=a : .2; O=y <- M=a F=y : .8;"
            "O=y <- M=b : .4; F=y <- M=b O=y : .5"
        )
    )
    assert reasoner.update("F").probabilities["y"] == pytest.approx(0.75)
    assert reasoner.update("F").unknown == pytest.approx(0.52)
    assert reasoner.update("F", {"O": "y"}).unknown == pytest.approx(1 / 6)
    assert reasoner.update("O", {"F": "n", "M": "b"}).probabilities == {}
    assert reasoner.update("F", {"F": "n"}).probabilities == {"y": 0, "n": 1}
    assert reasoner.revise({"O": "y"}).states == {"M": "a", "F": "y", "O": "y"}
    partial = reasoner.revise({"F": "n"})
    assert (partial.states, partial.complete) == ({"M": "a", "F": "n"}, False)


def test_fusion_averages_by_reliability_and_gives_no_circular_support():
    first, second = written("D=y : .9; D=n : .1"), written("D=y : .2; D=n : .8")
    reasoner = Reasoner(fuse([Fragment("s1", 0.9, first), Fragment("s2", 0.3, second)]))
    assert reasoner.mass({"D": "y"}) == pytest.approx(0.725)
    assert reasoner.contribution((source_of("D"), "s2"), {"D": "y"}) == pytest.approx(0.05)

    one, other = written("A=y : .5; B=y <- A=y : .8"), written("B=y : .4; A=y <- B=y : .6")
    circular = Reasoner(fuse([Fragment("one", 1, one), Fragment("other", 1, other)]))
    assert circular.mass({"A": "y"}) == pytest.approx(0.31)


@pytest.mark.parametrize(("names", "reliability"), [("aa", 1), ("ab", 0), ("ab", math.inf)])
def test_fusion_refuses_unusable_sources(names, reliability):
    with pytest.raises(InvalidKnowledge):
        fuse(Fragment(name, reliability, written("A=x : 1")) for name in names)


def test_sources_with_different_parents_stay_within_a_small_budget():
    chances = [(n + 1) / 50 for n in range(40)]
    fused = fuse(
        Fragment(f"s{n}", 1, written(f"P{n}=y : {p}; P{n}=n : {1 - p}; X=y <- P{n}=y : .5"))
        for n, p in enumerate(chances)
    )
    reasoner = Reasoner(fused, budget=1_000)
    assert reasoner.mass({"X": "y"}) == pytest.approx(sum(chances) / 80)
    assert reasoner.revise({"X": "y"}).states[source_of("X")] in {f"s{n}" for n in range(24, 40)}


def test_past_the_budget_it_refuses_and_gives_no_partial_sum():
    roots = [f"R{n}=y : .5; R{n}=n : .5" for n in range(30)]
    pairs = list(combinations(range(30), 2))
    links = [f"C{a}_{b}=y <- R{a}=y R{b}=y : .5" for a, b in pairs]
    reasoner = Reasoner(written(";".join(roots + links)))
    assert reasoner.mass({"C0_1": "y"}) == 0.125
    with pytest.raises(OverBudget, match="budget is 10,000,000"):
        reasoner.mass({f"C{a}_{b}": "y" for a, b in pairs})
    with pytest.raises(OverBudget):
        reasoner.revise()


def test_an_unknown_name_is_refused():
    reasoner = Reasoner(written("A=x : 1"))
    for query in (("B", {}), ("A", {"B": "x"}), ("A", {"A": "z"})):
        with pytest.raises(PdsError, match="no variable"):
            reasoner.update(*query)


def test_the_graph_holds_every_rule():
    bkb, _ = random_bkb(3)
    graph = rule_graph(bkb)

    def node(id_):
        return graph.nodes[id_]["variable"], graph.nodes[id_]["state"]

    rebuilt = [
        Rule(
            node(*graph.successors(id_)), data["weight"], tuple(map(node, graph.predecessors(id_)))
        )
        for id_, data in graph.nodes(data=True)
        if data["kind"] == "S"
    ]
    assert tuple(rebuilt) == bkb.rules


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["asia", "child", "alarm", "insurance"])
def test_it_agrees_with_pgmpy(data, name):
    from pgmpy.inference import VariableElimination
    from pgmpy.readwrite import BIFReader

    model = BIFReader(str(data / f"networks/{name}.bif")).get_model()
    rules = []
    for table in model.get_cpds():
        table.normalize()
        nodes = [[(v, state) for state in table.state_names[v]] for v in table.variables]
        for (head, *tail), chance in zip(product(*nodes), table.values.ravel(), strict=True):
            rules.append(Rule(head, float(chance), tuple(tail)))
    reasoner, peer, draw = Reasoner(BKB(rules)), VariableElimination(model), random.Random(0)
    world = reasoner.revise().states
    for size in (1, 2, 3, 4, 5, 6, 7, 8):
        target, *observed = draw.sample(sorted(world), size)
        evidence = {}
        for variable in observed:  # Any state that is possible, however unlikely.
            chances = reasoner.update(variable, evidence).probabilities
            evidence[variable] = draw.choice([state for state in chances if chances[state]])
        expected = peer.query([target], evidence, show_progress=False)
        expected = dict(zip(expected.state_names[target], expected.values, strict=True))
        assert reasoner.update(target, evidence).probabilities == pytest.approx(expected, abs=1e-9)
    if name == "asia":
        assert world == peer.map_query(list(world), show_progress=False)
