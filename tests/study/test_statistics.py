import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pds_stream.dtm.measures import Measures
from pds_stream.study.clusters import cluster_states
from pds_stream.study.drift import drifts
from pds_stream.study.shares import Shape, Share
from pds_stream.study.statistics import Untestable, anova, correlate, normality, summarise
from pds_stream.study.traits import Trait, study_traits

# Sockets that other tests left to the garbage collector are no fault of the statistics.
pytestmark = pytest.mark.filterwarnings(
    "error", "ignore::ResourceWarning", "ignore::pytest.PytestWarning"
)


def share(commander="c", episode="e", mix=None, log_tp=0.0, rs=0.0):
    shape = Shape(2, 1, 1, 0.5)
    return Share(commander, episode, mix or {"a": 1}, shape, Measures(log_tp, rs, rs), None)


@given(st.lists(st.lists(st.integers(-9, 9), min_size=1, max_size=6), max_size=5))
def test_anova_is_scipys_or_says_why_not(groups):
    result = anova([summarise(group) for group in groups])
    if len(groups) < 2 or all(len(set(group)) == 1 for group in groups):
        assert str(result).startswith("cannot be tested")
    else:
        assert result.f == pytest.approx(stats.f_oneway(*groups).statistic, abs=1e-9)


def test_a_correlation_worked_by_hand():
    # r = 4 / 5; with two degrees of freedom p is exactly 1 - r.
    result = correlate([1, 2, 3, 4], [1, 3, 2, 4])
    assert (result.r, result.t, result.p) == pytest.approx((0.8, 0.8 * 2**0.5 / 0.6, 0.2))
    assert correlate([1, 2, 3], [2, 4, 6]).t is None


@pytest.mark.parametrize("values", [[], [1, 2], [0, 0, 0], [0.3, 0.1 + 0.2, 0.3]])
def test_too_little_data_cannot_be_tested(values):
    assert isinstance(normality(values), Untestable)
    assert isinstance(correlate(values, range(len(values))), Untestable)


def test_many_values_are_sampled_for_shapiro_wilk():
    assert normality(np.random.default_rng(1).exponential(size=9_000)).p < 1e-9


def test_probabilities_too_small_for_a_float_still_correlate():
    shares = [share(episode=str(n), log_tp=-5_000 + np.log(n)) for n in (1, 2, 3, 4)]
    trait = Trait("t", {(None, "1"): 1, (None, "2"): 3, (None, "3"): 2, (None, "4"): 4})
    assert study_traits([trait], shares)[0].links["tp"].test.r == pytest.approx(0.8)


def test_a_commanders_trait_counts_once_however_many_episodes():
    means = {"a": 1, "b": 3, "c": 2, "d": 4}
    shares = [share(name, rs=mean + gap) for name, mean in means.items() for gap in (-5, 0, 5)]
    trait = Trait("age", {(name, None): age for age, name in enumerate("abcdz")})
    [study] = study_traits([trait], shares)
    assert (study.unit, study.matched, study.unmatched) == ("commander", 4, ["z"])
    assert (study.links["rs"].test.r, study.links["rs"].test.p) == pytest.approx((0.8, 0.2))


def test_names_match_across_case_and_spacing_unless_two_could_be_meant():
    shares = [share(name) for name in ("Ana Cruz", "Ben", "BEN")]
    trait = Trait("age", {("ana\u00a0cruz", None): 1, ("ben", None): 2, ("BEN", None): 3})
    [study] = study_traits([trait], shares)
    assert (study.matched, study.unmatched) == (2, ["ben"])


def test_many_commanders_who_are_alike_explain_nothing():
    groups = np.random.default_rng(0).normal(size=(1_000, 2))
    assert anova([summarise(group) for group in groups]).explained < 0.06


def test_a_switch_of_action_is_a_change_with_the_exact_permutation_p():
    # Two of the 70 ways to halve eight episodes part them as cleanly.
    career = [share(mix={"wait": 2})] * 4 + [share(mix={"wait": 1, "go": 1})] * 4
    found = drifts({"c": career, "steady": career[:4] * 2, "new": career[:7]})
    drift = found["c"]
    assert drift.shift == 0.5 and drift.p == pytest.approx(2 / 70, abs=0.012)
    assert (drift.rose.action, drift.rose.before, drift.rose.after) == ("go", 0, 0.5)
    assert [period.distance for period in drift.periods] == [0, 0.5]
    assert (found["steady"].p, found["steady"].rose) == (1, None)
    assert isinstance(found["new"], Untestable)


def test_steady_commanders_seldom_seem_to_change():
    chance = np.random.default_rng(0)
    careers = {
        str(n): [share(mix={str(chance.integers(4)): 6, "x": 1}) for _ in range(20)]
        for n in range(100)
    }
    assert sum(drift.p < 0.05 for drift in drifts(careers).values()) <= 10


def test_k_means_of_a_case_worked_by_hand():
    # One of the four open roads has a closed road's reward. Ids say nothing.
    roads = [("open", 1.0)] * 3 + [("open", -1.0)] + [("closed", -1.0)] * 4
    result = cluster_states(({"road": r, "id": f"#{n}"}, w) for n, (r, w) in enumerate(roads))
    [attribute] = result.attributes
    assert (attribute.name, attribute.r) == ("road=open", pytest.approx(0.6**0.5))
    assert [(c.states, c.reward, c.centroid) for c in result.clusters] == [
        (4, 0.5, [1]),
        (4, -1, [0]),
    ]
    assert (result.squared_error, result.misplaced) == (0, 1 / 8)


def test_k_means_of_numbers_finds_the_best_cut():
    depths = np.array([1, 2, 4, 10, 11, 15])
    result = cluster_states(({"depth": int(depth)}, -float(depth)) for depth in depths)
    costs = [depths[:cut].var() * cut + depths[cut:].var() * (6 - cut) for cut in range(1, 6)]
    assert result.squared_error == pytest.approx(min(costs) / depths.var())


@pytest.mark.parametrize(
    "arrivals",
    [[], [({"n": n}, 1.0) for n in range(9)], [({"id": f"#{n}"}, float(n)) for n in range(9)]],
)
def test_states_with_nothing_to_go_on_are_not_clustered(arrivals):
    assert isinstance(cluster_states(arrivals), Untestable)
