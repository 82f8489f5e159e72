"""What each action leads to, and how far the evidence should tilt advice towards it."""

import numpy as np
from msgspec import Struct

from pds_stream.dtm.mdp import Floats, Indices, Mdp, Path, numbered

BORROWED = 3.0  # Decisions' worth of weight that a state gives to the coarser state above it.
WARINESS = 0.5  # Standard errors taken off each value, so that luck is not planned on.
STEP_COST = 0.005  # In deviations of the score. Without it, going round in circles is free.
MIN_DECISIONS = 6  # A state seen less often is judged by the coarser one.
TILT_PER_ERROR = 2.0
MAX_TILT = 30.0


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


class _Level:
    """The dMDP's choices, merged by the first `depth` parts of their states."""

    def __init__(self, mdp: Mdp, depth: int, above: "_Level | None") -> None:
        self.choices, self.merged = numbered((s[:depth], action) for s, action in mdp.choices)
        self.states, self.state_of = numbered(state for state, _ in self.choices)
        self.tries = np.bincount(self.merged, mdp.tries)
        self.above: Indices = np.zeros(len(self.choices), np.intp)
        if above is not None:
            self.above[self.merged] = above.merged

    def usual(self, per_choice: Floats) -> Floats:
        totals = np.bincount(self.state_of, self.tries * per_choice)
        means: Floats = totals / np.bincount(self.state_of, self.tries)
        return means


class Planner:
    """Value iteration in which a thin state leans on the coarser states that contain it.

    Rewards are in deviations of the score; `noise` is the part of it that they leave unexplained.
    """

    def __init__(self, mdp: Mdp, noise: float) -> None:
        self._mdp, self._noise = mdp, noise
        self._levels = [_Level(mdp, 0, None)]
        for depth in range(min(map(len, mdp.states))):
            self._levels.append(_Level(mdp, depth + 1, self._levels[-1]))
        if max(map(len, mdp.states)) >= len(self._levels):
            self._levels.append(_Level(mdp, max(map(len, mdp.states)), self._levels[-1]))
        self._doubt = np.zeros(len(mdp.choices))

    def outlooks(self, rewards: Floats, horizon: int, unit: float) -> dict[Path, Outlook]:
        """Values in the score's own `unit`, for every state that has been seen often enough."""
        mdp = self._mdp
        plain = mdp.returns(rewards, 1.0, horizon, mdp.usual)
        self._doubt = WARINESS * np.sqrt(self._variances(plain) / (mdp.tries + 1))
        returns = mdp.returns(rewards - STEP_COST, 1.0, horizon, self._worth)
        values, variances = mdp.expect(returns), self._variances(returns)
        expected = mdp.usual(mdp.expect(plain))[mdp.state_of]
        outlooks: dict[Path, Outlook] = {}
        for level, gains in zip(self._levels, self._gains(values), strict=True):
            variance, usual = (
                level.usual(np.bincount(level.merged, mdp.tries * each) / level.tries)
                for each in (variances, expected)
            )
            outlooks |= _tabulate(level, gains, variance, usual, unit)
        return outlooks

    def _gains(self, values: Floats) -> list[Floats]:
        mdp = self._mdp
        totals = mdp.tries * (values - mdp.usual(values)[mdp.state_of])
        gains: list[Floats] = [np.zeros(1)]
        for level in self._levels:
            borrowed = BORROWED * gains[-1][level.above]
            gains.append((np.bincount(level.merged, totals) + borrowed) / (level.tries + BORROWED))
        return gains[1:]

    def _worth(self, values: Floats) -> Floats:
        mdp, gains = self._mdp, self._gains(values)[-1]
        lead = mdp.best(gains - self._doubt) - mdp.usual(gains - self._doubt)
        # No state is worth more than the best that was seen to follow from it.
        return np.minimum(mdp.usual(values) + lead, mdp.best(values))

    def _variances(self, returns: Floats) -> Floats:
        """For each choice, the variance of one decision's result in its state."""
        mdp = self._mdp
        scatter = mdp.tries * mdp.expect((returns - mdp.expect(returns)[mdp.choice_of]) ** 2)
        overall = scatter.sum() / max(1.0, np.sum(mdp.tries - 1))
        local = (np.bincount(mdp.state_of, scatter) + 4 * overall) / (
            np.bincount(mdp.state_of, mdp.tries - 1) + 4
        )
        variances: Floats = local[mdp.state_of] + self._noise**2 / 2
        return variances


def _tabulate(
    level: _Level, gains: Floats, variance: Floats, usual: Floats, unit: float
) -> dict[Path, Outlook]:
    state_of = level.state_of
    errors = np.sqrt(variance[state_of] / (level.tries + BORROWED))
    gains = gains - level.usual(gains)[state_of]
    wary = gains - WARINESS * errors
    wary -= level.usual(wary)[state_of]
    # One scale for a whole state, so that its tilts keep the order of its values.
    scales = level.usual(errors) / TILT_PER_ERROR
    np.maximum.at(scales, state_of, np.abs(wary) / MAX_TILT)
    tilts, decisions = wary / scales[state_of], np.bincount(state_of, level.tries)
    outlooks = {
        state: Outlook(float(usual[index]) * unit, {})
        for index, state in enumerate(level.states)
        if decisions[index] >= MIN_DECISIONS or len(state) <= 1
    }
    for index in np.argsort(-tilts, kind="stable").tolist():
        state, action = level.choices[index]
        if state in outlooks:
            gain, tries = float(gains[index]), round(level.tries[index])
            clear = bool(abs(gain) >= 2 * errors[index])
            outlooks[state].prospects[action] = Prospect(
                gain * unit, float(tilts[index]), tries, clear
            )
    return outlooks
