import cvxpy as cp
import numpy as np
import pytest
from msgspec.structs import replace

from pds_stream.dtm.mdp import Move
from pds_stream.irl.design import Design, Family, Prior
from pds_stream.irl.ordering import ordering
from pds_stream.irl.program import SolveFailed
from pds_stream.irl.solver import formulate, solve

PRIOR = Prior(0.5, ((Family("choice"), 4.0),))
RANDOM = np.random.default_rng(0)
WORTH = RANDOM.normal(size=(12, 3)) / 2
PLAYS = [
    [(RANDOM.integers(8 + n // 100), RANDOM.integers(3)) for _ in range(4)] for n in range(500)
]
SCORES = np.array([sum(WORTH[step] for step in play) + RANDOM.normal() / 2 for play in PLAYS])


def posed(start, end):
    moves = [[Move((str(s),), str(a), (), False) for s, a in play] for play in PLAYS[start:end]]
    return ordering(Design(moves), SCORES[start:end], PRIOR)


@pytest.mark.parametrize("window", [(0, 402), (3, 402), (0, 395)])
def test_a_warm_solve_reaches_another_solvers_optimum_in_far_fewer_iterations(window):
    last = solve(posed(0, 399).program, None, 10**5)
    program = posed(*window).program
    warm, cold = solve(program, last.basis, 10**5), solve(program, None, 10**5)
    assert (warm.warm, cold.warm) == (True, False)
    assert warm.objective == pytest.approx(formulate(program)[0].solve(cp.CLARABEL), rel=1e-6)
    assert warm.iterations < cold.iterations / 4


def test_the_same_program_needs_no_iteration():
    program = posed(0, 200).program
    assert solve(program, solve(program, None, 10**5).basis, 10**5).iterations == 0


def test_duals_have_the_sign_of_what_is_left_unexplained():
    program = posed(0, 300).program
    solution = solve(program, None, 10**5)
    misses = program.targets - program.matrix @ solution.rewards
    clear = np.abs(misses) > 1e-6
    assert np.array_equal(np.sign(solution.duals[clear]), np.sign(misses[clear]))


def test_rewards_recover_the_true_differences_between_actions():
    found = posed(0, 500)
    rewards = dict(zip(found.terms, solve(found.program, None, 10**5).rewards, strict=True))
    pairs = [
        (reward * PRIOR.noise, WORTH[int(term.source[0]), int(term.action)])
        for term, reward in rewards.items()
        if term.kind == "choice"
    ]
    assert np.corrcoef(np.transpose(pairs))[0, 1] > 0.95


def test_the_iteration_limit_is_a_failure():
    with pytest.raises(SolveFailed, match="within 3 iterations"):
        solve(posed(0, 100).program, None, 3)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda p: replace(p, widths=np.zeros_like(p.widths)), "Infeasible"),
        (lambda p: replace(p, costs=-p.costs), "[Uu]nbounded"),
        (lambda p: replace(p, matrix=p.matrix * 1e16), "too large"),
        (lambda p: replace(p, targets=p.targets * np.nan), "NaN"),
    ],
)
def test_a_program_with_no_optimum_is_a_failure_that_says_why(spoil, reason):
    with pytest.raises(SolveFailed, match=reason):
        solve(spoil(posed(0, 100).program), None, 10**5)
