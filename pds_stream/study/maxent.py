"""Linear maximum-entropy IRL (Ziebart et al. 2008), the baseline that the chapter argues against.

This is the causal form, which allows for chance and is the 2008 model where there is none. The
reward is linear in a state's features, with one weight for each feature and action. Scores are not
used: MaxEnt takes every demonstration as near optimal.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import logsumexp

from pds_stream.dtm.abstraction import Abstraction
from pds_stream.dtm.graph import Node
from pds_stream.dtm.mdp import Floats, numbered
from pds_stream.dtm.moments import Moment, Transcript
from pds_stream.dtm.state import State

MIN_SUPPORT = 5
SWEEPS = 500
SETTLED = 1e-8
TOLERANCE = 1e-7
_EXACT = Abstraction(exact=True)


class Demonstrations:
    """The MDP that episodes trace. An action never tried in a state leads where it did elsewhere.

    `counts` is (states, actions). `onward` is (states * actions, states), and `usual` is
    (actions, states); their rows fall short of 1 by the chance that the episode stops.
    """

    def __init__(self, episodes: Sequence[Transcript]) -> None:
        steps = [step for episode in episodes for step in _EXACT.trajectory(episode).triples]
        self.states, sources = numbered(step.source for step in steps)
        self.actions, taken = numbered(step.action for step in steps)
        self.position = {state: index for index, state in enumerate(self.states)}
        targets = np.array([self.position.get(step.target, -1) for step in steps])
        states, actions = len(self.states), len(self.actions)
        choices = sources * actions + taken
        self.counts = np.bincount(choices, minlength=states * actions).reshape(states, actions)
        self.onward = _frequencies(choices, targets, (states * actions, states))
        self.usual = _frequencies(taken, targets, (actions, states))

    def ahead(self, values: Floats) -> Floats:
        """The expected value of where each (state, action) leads."""
        tried = (self.onward @ values).reshape(self.counts.shape)
        return np.asarray(np.where(self.counts > 0, tried, self.usual @ values))

    def arrivals(self, flow: Floats) -> Floats:
        """How much of a (states, actions) flow reaches each state: the adjoint of `ahead`."""
        untried = np.where(self.counts > 0, 0.0, flow).sum(axis=0)
        return np.asarray(flow.ravel() @ self.onward + untried @ self.usual)


def _frequencies(rows: np.ndarray, targets: np.ndarray, shape: tuple[int, int]) -> csr_array:
    weights, known = 1 / np.bincount(rows)[rows], targets >= 0
    return csr_array((weights[known], (rows[known], targets[known])), shape=shape)


class MaxEnt:
    """Fitted on construction. `weights` is (features, actions); `converged` is L-BFGS's verdict."""

    def __init__(
        self,
        episodes: Sequence[Transcript],
        discount: float = 0.9,
        ridge: float = 1.0,
        iterations: int = 500,
    ) -> None:
        self.world = Demonstrations(episodes)
        self._discount, self._ridge = discount, ridge
        support: Counter[str] = Counter()
        for state, visits in zip(self.world.states, self.world.counts.sum(axis=1), strict=True):
            support.update(dict.fromkeys(_features(state), int(visits)))
        common = [name for name, visits in support.items() if visits >= MIN_SUPPORT]
        self.features = {name: column for column, name in enumerate(common)}
        self._table = self._encode(self.world.states)
        self._values = np.zeros(len(self.world.states))
        start = np.zeros(len(common) * len(self.world.actions))
        options: Any = {"maxiter": iterations, "ftol": TOLERANCE}
        result = minimize(self.loss, start, jac=True, method="L-BFGS-B", options=options)
        self.converged = bool(result.success)
        self.weights = result.x.reshape(len(common), -1)
        self._soft_values(self.weights)

    def policy(self, state: State) -> dict[str, float]:
        """Each action's probability, in a state seen before or not."""
        node, world = _EXACT.node(Moment.of(state, "")), self.world
        ahead = world.usual @ self._values
        if node in world.position:
            ahead = self._ahead[world.position[node]]
        soft = (self._encode([node]) @ self.weights)[0] + self._discount * ahead
        return dict(zip(world.actions, np.exp(soft - logsumexp(soft)).tolist(), strict=True))

    def loss(self, flat: Floats) -> tuple[float, Floats]:
        """The demonstrations' negative log-likelihood plus the ridge, and its gradient."""
        weights, world = flat.reshape(len(self.features), -1), self.world
        log_policy = self._soft_values(weights)
        policy = np.exp(log_policy)
        # With no discount, `starts` are the episodes' first states, and the gradient is Ziebart's:
        # the features that the policy would meet less those that the demonstrations met.
        starts = world.counts.sum(axis=1) - self._discount * world.arrivals(
            world.counts.astype(float)
        )
        visits = starts
        for _ in range(SWEEPS):
            last, visits = (
                visits,
                starts + self._discount * world.arrivals(visits[:, None] * policy),
            )
            if np.abs(visits - last).max() < SETTLED:
                break
        gradient = self._table.T @ (visits[:, None] * policy - world.counts) + self._ridge * weights
        loss = self._ridge * (flat @ flat) / 2 - (world.counts * log_policy).sum()
        return float(loss), gradient.ravel()

    def _soft_values(self, weights: Floats) -> Floats:
        """Soft value iteration, from the last values. It returns the policy's logarithm."""
        rewards = self._table @ weights
        for _ in range(SWEEPS):
            self._ahead = self.world.ahead(self._values)
            soft = rewards + self._discount * self._ahead
            top = soft.max(axis=1)
            last, self._values = self._values, top + np.log(np.exp(soft - top[:, None]).sum(axis=1))
            if np.abs(self._values - last).max() < SETTLED:
                break
        return np.asarray(soft - self._values[:, None])

    def _encode(self, nodes: Sequence[Node]) -> csr_array:
        cells = [
            (row, self.features[name])
            for row, node in enumerate(nodes)
            for name in _features(node)
            if name in self.features
        ]
        rows, columns = np.array(cells, int).reshape(-1, 2).T
        shape = len(nodes), len(self.features)
        return csr_array((np.ones(len(cells)), (rows, columns)), shape=shape)


def _features(node: Node) -> list[str]:
    return ["always", f"after {node.action}", *node.context]
