"""What each action leads to, and how far the evidence should tilt advice towards it.

The dMDP is solved once for each level of merging, coarsest first. Each level starts from the values
of the one above, and departs from them as far as its own, thinner, data warrant.
"""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct

from pds_stream.dtm.abstraction import Abstraction
from pds_stream.dtm.factors import Factors, TooLarge
from pds_stream.dtm.mdp import Floats, Indices, Mdp, Move, Path, numbered
from pds_stream.irl.design import Design

# Rewards, values and errors here are in deviations of the score.
DELAY = 0.8  # The cost of a whole horizon of steps. Without it, going round in circles is free.
WARINESS = 0.5  # Standard errors taken off each value, so that luck is not planned on.
# The least weight, in decisions, of the level above. It is more for a level that only adds history:
# following advice leads to histories that few have had.
LEAST_BORROWED, LEAST_BORROWED_BY_HISTORY = 0.5, 40.0
SHUNNED = 3.0  # An action never taken where this many were to be expected may not be possible.
MIN_DECISIONS = 4  # A state seen less often is judged by the coarser one.
TILT_PER_ERROR = 4.0
POOL = 10  # The weight, in decisions, of what is assumed before any are pooled.
MAX_HORIZON = 100
MAX_TILT = 30.0
IMAGINED = 200.0  # The weight, in decisions in each state, of what the factors expect there.
IMAGINED_A_STEP = 20  # Moves for each real step, so that the cost keeps in proportion.


class Prospect(Struct, frozen=True, array_like=True, gc=False):
    """`gain` is the value above that of the usual choices; it is `clear` at two standard errors."""

    gain: float
    tilt: float
    tries: int
    clear: bool


class Outlook(Struct, frozen=True, array_like=True):
    """A state's `usual` value and its actions' prospects, best first."""

    usual: float
    prospects: dict[str, Prospect]


def outlooks(
    design: Design, rewards: Floats, noise: float, abstraction: Abstraction, unit: float
) -> dict[Path, Outlook]:
    """Values in the score's own `unit`, for every state, at any level, seen often enough.

    `rewards` are those of the design's moves, and `noise` is what they leave unexplained.
    """
    horizon = _horizon(design)
    counts = np.bincount(design.steps).astype(float)
    sizes = [len(move.source) for move in design.moves]
    found: dict[Path, Outlook] = {}
    level = None
    for depth in sorted({*range(min(sizes) + 1), max(sizes)}):
        mdp = Mdp(design.moves, counts, depth)
        usual = mdp.values(rewards, 1.0, 4 * horizon, mdp.usual)
        if any(feature.source == "steps" for feature in abstraction.features[depth:]):
            mdp = Mdp(design.moves, _before_the_deadline(design, mdp), depth)
        level = _Level(mdp, level, abstraction.timed, history=depth > abstraction.present > 0)
        level.solve(rewards - DELAY / horizon, noise, horizon)
        found |= level.tabulate(usual, unit)
    return found


def factored_outlooks(
    design: Design, rewards_of: Callable[[Sequence[Move]], Floats], noise: float, unit: float
) -> dict[Path, Outlook]:
    """Values for whole states, seen or not. None are given if the factors do not fit the moves."""
    counts = np.bincount(design.steps).astype(float)
    try:
        factors = Factors(design.moves, counts)
        imagined = factors.imagined(IMAGINED_A_STEP * len(design.steps)) if factors.faithful else {}
    except TooLarge:
        return {}
    if not imagined:
        return {}
    seen = dict(zip(design.moves, counts.tolist(), strict=True))
    moves = list(seen | imagined)
    real = np.append(counts, np.zeros(len(moves) - len(seen)))
    mdp = Mdp(moves, real + IMAGINED * np.array([imagined.get(move, 0.0) for move in moves]))
    horizon, rewards = _horizon(design), rewards_of(moves)
    level = _Level(mdp, None, timed=False, history=False)
    level.tried = np.bincount(mdp.choice_of, real).astype(float)
    level.solve(rewards - DELAY / horizon, noise, horizon)
    return level.tabulate(mdp.values(rewards, 1.0, 4 * horizon, mdp.usual), unit)


def _horizon(design: Design) -> int:
    return min(MAX_HORIZON, 2 * max(design.lengths))


def _before_the_deadline(design: Design, mdp: Mdp) -> Floats:
    """Counts without the last possible step, for a level that cannot see the clock.

    It would blame the states that are reached late for time running out.
    """
    lengths = np.array(design.lengths)
    last = design.steps[(np.cumsum(lengths) - 1)[lengths == lengths.max()]]
    early = mdp.counts - np.bincount(last, minlength=len(mdp.counts))
    return np.where(np.bincount(mdp.choice_of, early)[mdp.choice_of] > 0, early, mdp.counts)


class _Level:
    """A choice's value is that of its like above, plus a shift for its state, plus its own."""

    values: Floats  # Of states.
    qualities: Floats  # Of choices, as are the two below.
    errors: Floats
    evidence: Floats

    def __init__(self, mdp: Mdp, above: _Level | None, timed: bool, history: bool) -> None:
        self.mdp, self._above = mdp, above
        self.tried = mdp.tries  # Less any that were only imagined.
        self._timed, self._history = timed, history
        self._least = LEAST_BORROWED_BY_HISTORY if history else LEAST_BORROWED
        self._decisions = np.bincount(mdp.state_of, mdp.tries).astype(float)
        self._kindred = numbered((state[1:], action) for state, action in mdp.choices)[1]
        self._prior = np.zeros(len(mdp.choices))
        self._like: Indices = np.zeros(len(mdp.choices), np.intp)
        self._parent: Indices = np.zeros(len(mdp.states), np.intp)
        self._heirs: Indices = np.zeros(0, np.intp)
        self._legacies: Indices = np.zeros(0, np.intp)
        if above is not None:
            self._like[mdp.choice_of] = above.mdp.choice_of
            self._parent[mdp.state_of] = above.mdp.state_of[self._like]
            self._prior = above.qualities[self._like]
            self._inherit(above)

    def solve(self, rewards: Floats, noise: float, horizon: int) -> None:
        mdp = self.mdp
        # Starting from what habit achieves, no state gains by putting off a bad end for ever.
        start = self.values = mdp.values(rewards, 1.0, 4 * horizon, mdp.usual)
        if self._above is not None:
            self.values = self._above.values[self._parent]
        for _ in range(2):  # How alike two states are depends on the policy, and that on this.
            self._calibrate(mdp.returns(rewards, self.values), noise)
            self.values = mdp.values(rewards, 1.0, horizon, self._worth, start)
        self.qualities, self._shifts = self._shrunk(mdp.expect(mdp.returns(rewards, self.values)))

    def tabulate(self, usual: Floats, unit: float) -> dict[Path, Outlook]:
        mdp, above = self.mdp, self._above or self
        heirs, legacies = self._heirs, self._legacies
        states = np.append(mdp.state_of, heirs)
        actions = [a for _, a in mdp.choices] + [above.mdp.choices[c][1] for c in legacies]
        tries = np.append(self.tried, above.tried[legacies]).round().astype(int).tolist()
        errors = np.append(self.errors, self._legacy_errors)
        gains = np.append(self.qualities, above.qualities[legacies] + self._shifts[heirs])
        gains -= mdp.usual(self.qualities)[states]
        wary = gains - WARINESS * (errors - mdp.usual(self.errors)[states])
        # One scale for a whole state, so that its tilts keep the order of its values.
        scales = mdp.usual(self.errors) / TILT_PER_ERROR
        np.maximum.at(scales, states, np.abs(wary) / MAX_TILT)
        tilts = wary / scales[states]
        witnessed = np.append(self.tried / mdp.tries, np.zeros(len(heirs)))
        clear = np.abs(gains) * np.sqrt(witnessed) >= 2 * errors
        found = {
            index: Outlook(float(usual[index]) * unit, {})
            for index, state in enumerate(mdp.states)
            if self._decisions[index] >= MIN_DECISIONS or len(state) <= 1
        }
        for at in np.argsort(-tilts, kind="stable").tolist():
            if outlook := found.get(int(states[at])):
                outlook.prospects[actions[at]] = Prospect(
                    float(gains[at]) * unit, float(tilts[at]), tries[at], bool(clear[at])
                )
        return {mdp.states[index]: outlook for index, outlook in found.items()}

    def _inherit(self, above: _Level) -> None:
        """A thin state may not have seen the action that is best in the state above."""
        mdp, wary = self.mdp, above.qualities - WARINESS * above.errors
        best = np.zeros(len(above.mdp.states), np.intp)
        winners = np.flatnonzero(wary == above.mdp.best(wary)[above.mdp.state_of])
        best[above.mdp.state_of[winners]] = winners
        best = best[self._parent]
        tried = np.bincount(mdp.state_of, self._like == best[mdp.state_of]) > 0
        expected = self._decisions * above.mdp.tries[best] / above._decisions[self._parent]
        self._heirs = np.flatnonzero(~tried & (expected < SHUNNED))
        self._legacies = best[self._heirs]

    def _calibrate(self, returns: Floats, noise: float) -> None:
        """Borrow much where this level differs from the one above only as chance would make it."""
        mdp, above = self.mdp, self._above
        means = mdp.expect(returns)
        scatter = mdp.tries * mdp.expect((returns - means[mdp.choice_of]) ** 2)
        # A safe action is not to be doubted for the risks of another, so it is pooled with itself.
        actions = numbered(action for _, action in mdp.choices)[1]
        overall = scatter.sum() / max(1.0, np.sum(mdp.tries - 1)) + 1e-6
        pooled = (np.bincount(actions, scatter) + 4 * overall) / (
            np.bincount(actions, mdp.tries - 1) + 4
        )
        variance = (scatter + POOL * pooled[actions]) / (mdp.tries - 1 + POOL)
        shifts = mdp.usual(means - self._prior)
        own = means - self._prior - shifts[mdp.state_of]
        self._state_weight = np.zeros(len(mdp.states))
        self._choice_weight = np.full(len(mdp.choices), self._least)
        if above is not None:
            every_state = np.arange(len(mdp.states))
            self._state_weight = _weight(shifts, mdp.usual(variance), self._decisions, every_state)
            self._state_weight = np.maximum(self._state_weight, self._least / 8)
            weight = _weight(own - self._at_other_times(own), variance, mdp.tries, mdp.state_of)
            weight = np.minimum(weight, above.evidence[self._like] - mdp.tries)
            self._choice_weight = np.maximum(weight, self._least)
        self.evidence = mdp.tries + self._choice_weight
        spread = np.sqrt(variance + noise**2 / 2)
        self.errors = spread / np.sqrt(self.evidence)
        self._legacy_errors = (mdp.usual(spread) / np.sqrt(mdp.usual(self._choice_weight)))[
            self._heirs
        ]

    def _shrunk(self, means: Floats) -> tuple[Floats, Floats]:
        """The choices' values, and the shift that all of a state's choices share."""
        mdp = self.mdp
        shifts = mdp.usual(means - self._prior)
        own = means - self._prior - shifts[mdp.state_of]
        common = self._at_other_times(own)
        own = common + (own - common) * mdp.tries / self.evidence
        kept = self._decisions / (self._decisions + self._state_weight)
        shifts = kept * shifts
        shifts -= mdp.usual(own)
        qualities = self._prior + shifts[mdp.state_of] + own
        if not (self._history or self._timed):
            # Or a borrowed hope could feed on itself round a loop.
            qualities = np.minimum(qualities, means)
        return qualities, shifts

    def _at_other_times(self, departures: Floats) -> Floats:
        """Where the first part is a clock: the mean for the same choice at all other times."""
        weights, kindred = self.mdp.tries * self._timed, self._kindred
        totals = np.bincount(kindred, weights * departures)[kindred] - weights * departures
        means: Floats = totals / (np.bincount(kindred, weights)[kindred] - weights + POOL)
        return means

    def _worth(self, means: Floats) -> Floats:
        mdp, (qualities, shifts) = self.mdp, self._shrunk(means)
        relief = WARINESS * mdp.usual(self.errors)
        wary = mdp.best(qualities - WARINESS * self.errors)
        worth = np.minimum(wary + relief, mdp.best(qualities))
        if self._above is not None:
            doubt = np.maximum(0, WARINESS * self._legacy_errors - relief[self._heirs])
            inherited = self._above.qualities[self._legacies] + shifts[self._heirs] - doubt
            worth[self._heirs] = np.maximum(worth[self._heirs], inherited)
        return worth


def _weight(departures: Floats, variance: Floats, counts: Floats, groups: Indices) -> Floats:
    """Empirical Bayes: chance's variance over that of true departures, in each group or overall."""
    excess, trust = departures**2 - variance / counts, counts / (counts + 20)
    overall = max(0.0, float(np.average(excess, weights=trust)))
    local = (np.bincount(groups, trust * excess) + 2 * overall) / (np.bincount(groups, trust) + 2)
    weights: Floats = variance / (np.maximum(local, overall / 2)[groups] + 1e-9)
    return weights
