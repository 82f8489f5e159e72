"""Solving a program in CVXPY, from the basis at which the last one ended.

CVXPY's own warm start needs the same Problem object, and a growing model has a new shape every
time. So HiGHS is wrapped as a custom solver that carries the basis over by key.
"""

from typing import Any

import cvxpy as cp
import highspy
import numpy as np
from cvxpy.reductions.solvers.conic_solvers.highs_conif import HIGHS
from numpy.typing import NDArray
from scipy import sparse

from pds_stream.irl.program import Basis, Keys, Program, Solution, SolveFailed

Statuses = NDArray[np.int8]
LOWER, BASIC, UPPER = range(3)
STATUSES = np.array([highspy.HighsBasisStatus(code) for code in (LOWER, BASIC, UPPER)], object)
DEVEX = 1


def formulate(program: Program) -> tuple[cp.Problem, cp.Variable]:
    """The variable holds the rewards' positive parts, their negative parts, then the slacks."""
    rows, columns = program.matrix.shape
    upper = np.concatenate([np.full(2 * columns, program.peak), program.widths.ravel()])
    costs = np.concatenate([program.penalties, program.penalties, program.costs.ravel()])
    slacks = sparse.csr_array(sparse.kron(sparse.eye_array(rows), program.signs[None]))
    # One variable and one product: CVXPY's time to compile grows with each expression.
    matrix = sparse.hstack([program.matrix, -program.matrix, slacks], format="csr")
    parts = cp.Variable(len(upper), bounds=[np.zeros(len(upper)), upper])
    return cp.Problem(cp.Minimize(costs @ parts), [matrix @ parts == program.targets]), parts


def solve(program: Program, start: Basis | None, iteration_limit: int) -> Solution:
    problem, parts = formulate(program)
    solver = WarmHighs(carry_over(start, program), iteration_limit)
    try:
        problem.solve(solver=solver)
    except ValueError as error:  # Such as a NaN in the data.
        raise SolveFailed(f"CVXPY refused the program: {error}") from error
    rows, columns = program.matrix.shape
    variables, constraints = solver.end
    values = np.asarray(parts.value, float)
    return Solution(
        rewards=values[:columns] - values[columns : 2 * columns],
        duals=-np.asarray(problem.constraints[0].dual_value, float),
        objective=float(np.asarray(problem.value)),
        iterations=problem.solver_stats.num_iters or 0,
        warm=solver.start is not None,
        basis=Basis(
            program.row_keys,
            np.column_stack([variables[2 * columns :].reshape(rows, -1), constraints]),
            program.column_keys,
            variables[: 2 * columns].reshape(2, -1).T.copy(),
        ),
    )


def carry_over(basis: Basis | None, program: Program) -> tuple[Statuses, Statuses] | None:
    """The statuses of the program's variables and rows: new columns at 0, new rows basic."""
    slacks = len(program.signs)
    if basis is None or basis.rows.shape[1] != slacks + 1:
        return None
    if not np.isin(program.column_keys, basis.column_keys).any():
        return None
    rows = _by_key(basis.row_keys, basis.rows, program.row_keys, [LOWER] * slacks + [BASIC])
    columns = _by_key(basis.column_keys, basis.columns, program.column_keys, [LOWER, LOWER])
    return np.concatenate([columns.T.ravel(), rows[:, :-1].ravel()]), rows[:, -1]


def _by_key(old: Keys, statuses: Statuses, new: Keys, default: list[int]) -> Statuses:
    order = np.argsort(old)
    nearest = order[np.searchsorted(old, new, sorter=order).clip(max=len(old) - 1)]
    return np.where((old[nearest] == new)[:, None], statuses[nearest], default).astype(np.int8)


class WarmHighs(HIGHS):
    """HiGHS's simplex for equality-constrained programs, from `start`; it leaves `end` behind.

    It returns only an optimum, which is all that CVXPY's `invert` can read from these results.
    """

    end: tuple[Statuses, Statuses]

    def __init__(self, start: tuple[Statuses, Statuses] | None, iteration_limit: int) -> None:
        super().__init__()
        self.start, self._iteration_limit = start, iteration_limit

    def name(self) -> str:
        return "WARM_HIGHS"

    def solve_via_data(self, data: dict[str, Any], *_: Any, **__: Any) -> dict[str, Any]:
        highs = self._load(data)
        if self.start is not None:
            basis = highspy.HighsBasis()
            basis.col_status, basis.row_status = (STATUSES[part].tolist() for part in self.start)
            # Once rows or columns have gone, HiGHS has to complete the basis itself.
            basis.alien = sum(int((part == BASIC).sum()) for part in self.start) != len(data["b"])
            if highs.setBasis(basis) == highspy.HighsStatus.kError:
                self.start = None
        highs.run()
        solution, status = highs.getSolution(), highs.getModelStatus()
        if status == highspy.HighsModelStatus.kIterationLimit:
            raise SolveFailed(f"no optimum within {self._iteration_limit:,} iterations")
        if status != highspy.HighsModelStatus.kOptimal:
            raise SolveFailed(f"HiGHS found no optimum: {highs.modelStatusToString(status)}")
        # getBasis() would make a Python object for each variable.
        at_upper = np.array(solution.col_value) >= data["upper_bounds"]
        variables = np.where(at_upper, UPPER, LOWER).astype(np.int8)
        constraints = np.full(len(data["b"]), LOWER, np.int8)
        basic = highs.getBasicVariables()[1]  # type: ignore[attr-defined]
        variables[basic[basic >= 0]] = constraints[-1 - basic[basic < 0]] = BASIC
        self.end = variables, constraints
        return {
            "solution": solution,
            "info": highs.getInfo(),
            "model_status": status.name,
            "run_time": highs.getRunTime(),
        }

    def _load(self, data: dict[str, Any]) -> highspy.Highs:
        highs = highspy.Highs()
        highs.silent()
        highs.setOptionValue("solver", "simplex")
        highs.setOptionValue("presolve", "off")
        highs.setOptionValue("simplex_iteration_limit", self._iteration_limit)
        # Exact steepest-edge weights cost more to set up than a short re-solve does in all.
        highs.setOptionValue("simplex_dual_edge_weight_strategy", DEVEX)
        matrix = data["A"].tocsc()
        rows, columns = matrix.shape
        loaded = highs.passModel(
            *(columns, rows, matrix.nnz),
            *(int(highspy.MatrixFormat.kColwise), int(highspy.ObjSense.kMinimize), 0.0),
            *(data["c"], data["lower_bounds"], data["upper_bounds"], data["b"], data["b"]),
            *(matrix.indptr, matrix.indices, matrix.data, np.zeros(columns, np.int32)),
        )
        if loaded == highspy.HighsStatus.kError:
            raise SolveFailed("HiGHS refused the program: a number in it is too large")
        return highs
