"""Rewards learned from the scores of episodes, and the advice that they support."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import numpy as np
from msgspec import Struct, field

from pds_stream.dtm.abstraction import Abstraction
from pds_stream.dtm.dependence import Sample, standard_scores
from pds_stream.dtm.graph import Node, Trajectory, Triple
from pds_stream.dtm.mdp import Floats, Move, Path, numbered
from pds_stream.irl.design import BASE, FIRST_PRIOR, Design, Prior
from pds_stream.irl.ledger import NEGLIGIBLE, Constraint, FitReport, Ledger
from pds_stream.irl.ordering import ordering
from pds_stream.irl.prospects import Outlook, factored_outlooks, outlooks
from pds_stream.irl.track_record import TrackRecord

DOUBTFUL, CONVINCING = 3.0, 4.0  # Evidence, as a normal deviate, that actions affect scores.
MAX_SURPRISE = 6.0
NOTHING_KNOWN = Outlook(0.0, {})


class Outcomes(Struct):
    """`trust`, from 0 to 1, scales every tilt. `deviation` is that of the scores.

    `duals` holds each episode's share of its row's dual. Those `added` were not in the solve
    before. Rewards and values are in the units of the score.
    """

    abstraction: Abstraction = field(default_factory=Abstraction)
    prior: Prior = FIRST_PRIOR
    prior_before: Prior = FIRST_PRIOR
    ledger: Ledger = field(default_factory=Ledger)
    trust: float = 0.0
    centre: float = 0.0
    deviation: float = 0.0
    outlooks: dict[Path, Outlook] = {}
    duals: dict[int, float] = {}
    added: list[int] = []
    record: TrackRecord = field(default_factory=TrackRecord)

    def review(self, trajectory: Trajectory) -> None:
        """Set a newly scored episode against what the values forecast for its choices."""
        if not self.outlooks or trajectory.score is None:
            return
        found = [(self.outlook(source), action) for source, action, _ in trajectory.triples]
        forecast = sum(o.prospects[action].gain for o, action in found if action in o.prospects)
        gained = (trajectory.score - found[0][0].usual) / self.deviation
        self.record.add(forecast / self.deviation, max(-MAX_SURPRISE, min(MAX_SURPRISE, gained)))

    def solve(
        self,
        scored: Mapping[int, Trajectory],
        abstraction: Abstraction,
        iteration_limit: int,
        reconsider: bool,
    ) -> bool:
        """Re-solve, and say if that worked. To `reconsider` is to choose the prior anew."""
        raw = [trajectory.score or 0.0 for trajectory in scored.values()]
        scores, centre, deviation = standard_scores(raw)
        if not deviation:
            return False
        path = cache(abstraction.path)
        design = Design([[Move.of(t, path) for t in each.triples] for each in scored.values()])
        prior = design.prior(scores, abstraction.timed) if reconsider else self.prior
        if not reconsider and 0.5 < self.deviation / deviation < 2:  # Then no old row changes.
            scores = (scores * deviation + centre - self.centre) / self.deviation
            centre, deviation = self.centre, self.deviation
        posed = ordering(design, scores, prior)
        solution = self.ledger.solve(
            posed.program, posed.terms, iteration_limit, prior.noise * deviation
        )
        if solution is None:
            return False
        if abstraction != self.abstraction:
            self.ledger.previous = None
        self.abstraction, self.prior_before, self.prior = abstraction, self.prior, prior
        self.centre, self.deviation = centre, deviation
        shares = (solution.duals / np.bincount(posed.row_of))[posed.row_of]
        self.added = [serial for serial in scored if serial not in self.duals]
        self.duals = dict(zip(scored, shares.tolist(), strict=True))
        sums = np.asarray(posed.program.matrix @ solution.rewards)[posed.row_of]
        self.ledger.report = FitReport(
            program="outcomes",
            rows=len(solution.duals),
            columns=len(posed.terms),
            objective=solution.objective,
            iterations=solution.iterations,
            warm=solution.warm,
            honoured=concordance(scores, sums),
        )
        self._evaluate(design, scores)
        return True

    def outlook(self, node: Node) -> Outlook:
        """That of the finest state around this one that has been seen often enough."""
        path = self.abstraction.path(node)
        for depth in range(len(path), -1, -1):
            if outlook := self.outlooks.get(path[:depth]):
                return outlook
        return NOTHING_KNOWN

    def reward(self, triple: Triple, before: bool = False) -> float:
        prior = self.prior_before if before else self.prior
        rewards = (self.ledger.previous or {}) if before else self.ledger.rewards
        terms = prior.terms(Move.of(triple, self.abstraction.path))
        return sum(rewards.get(term, 0.0) for term in terms)

    def constraints(self, triple: Triple, scored: Mapping[int, Trajectory]) -> Iterator[Constraint]:
        """The episodes that contain this move, with how hard each pulls on its reward."""
        path, added = cache(self.abstraction.path), set(self.added)
        move = Move.of(triple, path)
        for serial, trajectory in scored.items():
            times = sum(Move.of(other, path) == move for other in trajectory.triples)
            dual = self.duals.get(serial, 0.0)
            if times and abs(dual) > NEGLIGIBLE:
                yield Constraint(
                    program="outcomes",
                    commander=trajectory.commander,
                    episode=trajectory.episode,
                    score=trajectory.score,
                    dual=dual,
                    pull=dual * times,
                    new=serial in added,
                )

    def _evaluate(self, design: Design, scores: Floats) -> None:
        learned = self.ledger.rewards

        def rewards_of(moves: Sequence[Move]) -> Floats:
            return self.prior.rewards(learned, moves) / self.deviation

        noise, unit = self.prior.noise, self.deviation
        found = outlooks(design, rewards_of(design.moves), noise, self.abstraction, unit)
        evidence = _choices_matter(design, scores)
        self.trust = min(1.0, max(0.0, (evidence - DOUBTFUL) / (CONVINCING - DOUBTFUL)))
        factored = {}
        if self.trust and self.abstraction.features:
            factored = factored_outlooks(design, rewards_of, noise, unit)
        found |= factored
        # With the offset, a value reads as the score still to be expected.
        base = self.centre + learned.get(BASE, 0.0)
        self.outlooks = {s: Outlook(base + each.usual, each.prospects) for s, each in found.items()}
        # A plan over states that leave out what matters can do far worse than habit.
        # But habit need not bear out what a sound plan would gain, so that needs no record.
        sound = bool(factored) and not self.abstraction.partial
        doubtful = self.abstraction.partial or self.abstraction.crowded
        if not sound and (self.record.refuted or (doubtful and not self.record.proven)):
            self.trust = 0.0
        self.record = self.record.faded()


def _choices_matter(design: Design, scores: Floats) -> float:
    actions = numbered(move.action for move in design.moves)[1][design.steps]
    sample = Sample(design.lengths, actions, scores)
    states = numbered(state for move in design.moves for state in (move.source, move.target))[1]
    cells = np.zeros(len(sample.episodes), np.intp)
    cells[sample.decisions + 1] = states[1::2][design.steps]
    cells[sample.decisions] = states[::2][design.steps]
    return sample.choices_matter(cells)


def concordance(scores: Floats, sums: Floats, most: int = 1_000) -> float:
    """Among the latest episodes, the share of pairs with unequal scores whose sums agree."""
    scores, sums = scores[-most:], sums[-most:]
    better = scores[:, None] > scores
    agreeing = better & (sums[:, None] > sums + NEGLIGIBLE)
    return int(agreeing.sum()) / max(1, int(better.sum()))
