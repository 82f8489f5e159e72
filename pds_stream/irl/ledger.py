"""The rewards that a program last gave, those before them, and how its solves went."""

from hashlib import blake2b
from typing import Literal

import numpy as np
from msgspec import Struct, field, msgpack

from pds_stream.dtm.mdp import Path
from pds_stream.irl.program import Basis, Keys, Program, Solution, SolveFailed

NEGLIGIBLE = 1e-9
Kind = Literal["base", "action", "change", "end", "arrival", "choice", "triple", "own"]


class Term(Struct, frozen=True, cache_hash=True, array_like=True, gc=False):
    """One learned number. A triple's reward is the sum of the terms that apply to it."""

    kind: Kind
    source: Path = ()
    action: str = ""
    target: Path = ()
    commander: str = ""


def keys_of(terms: list[Term]) -> Keys:
    digests = (blake2b(msgpack.encode(term), digest_size=8).digest() for term in terms)
    return np.frombuffer(b"".join(digests), "<u8")


class SolveCounts(Struct, frozen=True):
    """`failure` says why the latest solve failed, if it did."""

    warm: int = 0
    cold: int = 0
    failed: int = 0
    iterations: int = 0
    failure: str | None = None

    def __add__(self, other: SolveCounts) -> SolveCounts:
        return SolveCounts(
            self.warm + other.warm,
            self.cold + other.cold,
            self.failed + other.failed,
            self.iterations + other.iterations,
            other.failure or self.failure,
        )


class FitReport(Struct, frozen=True, kw_only=True):
    """How well rewards fit. `honoured` is the share of orderings that they get right."""

    program: Literal["neighbours", "outcomes"]
    rows: int
    columns: int
    objective: float
    iterations: int
    warm: bool
    honoured: float


class Constraint(Struct, frozen=True, kw_only=True):
    """A row that bears on a reward. `pull` is its dual times the reward's coefficient in it.

    A positive pull holds the reward up. A `new` row was not in the solve before.
    """

    program: Literal["neighbours", "outcomes"]
    commander: str
    episode: str
    score: float | None
    dual: float
    pull: float
    new: bool


class Ledger(Struct):
    rewards: dict[Term, float] = {}
    previous: dict[Term, float] | None = None
    basis: Basis | None = None
    counts: SolveCounts = field(default_factory=SolveCounts)
    report: FitReport | None = None

    def solve(
        self, program: Program, terms: list[Term], iteration_limit: int, unit: float = 1.0
    ) -> Solution | None:
        """Re-solve from the last basis. A failure is counted, and leaves the rewards alone.

        `unit` is what 1 in the program is worth as a reward.
        """
        from pds_stream.irl.solver import solve

        old = self.counts
        try:
            solution = solve(program, self.basis, iteration_limit)
        except SolveFailed as error:
            self.counts = old + SolveCounts(failed=1, failure=str(error))
            self.basis = None  # It may be the cause.
            return None
        self.counts = SolveCounts(
            old.warm + solution.warm,
            old.cold + (not solution.warm),
            old.failed,
            old.iterations + solution.iterations,
        )
        self.basis, self.previous = solution.basis, self.rewards if self.report else None
        self.rewards = {
            term: reward * unit
            for term, reward in zip(terms, solution.rewards.tolist(), strict=True)
            if abs(reward) > NEGLIGIBLE
        }
        return solution
