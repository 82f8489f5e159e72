"""What the commander could have done instead: c-neighbours (12.3) and branching ones (12.10)."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice
from math import exp
from random import Random

from pds_stream.dtm.graph import Dtm, Triple, Walk
from pds_stream.dtm.measures import expected_weights, log_probability
from pds_stream.settings.rewards import RewardSettings

MAX_NEIGHBOURS = 200
MAX_TRIES = 20_000  # Edges tried in the search for one trajectory's c-neighbours.


class Neighbourhood:
    """Draws neighbours from a DTM, which must not change meanwhile."""

    def __init__(self, dtm: Dtm, settings: RewardSettings) -> None:
        self._dtm, self._settings = dtm, settings
        self._leaving = cache(lambda node: [triple for triple, _ in dtm.leaving(node)])

    def draw(self, walk: Walk, seed: int) -> list[Walk]:
        if self._settings.neighbours == "c":
            return list(islice(self.within(walk, self._settings.changes), MAX_NEIGHBOURS))
        return self.branching(walk, Random(seed))

    def within(self, walk: Walk, changes: int) -> Iterator[Walk]:
        """Walks of the same start and length that differ in 1 to `changes` states and actions."""
        unfinished: list[tuple[Walk, int]] = [((), 0)]
        tries = 0
        while unfinished and tries < MAX_TRIES:
            prefix, changed = unfinished.pop()
            if len(prefix) == len(walk):
                if changed:
                    yield prefix
                continue
            taken = walk[len(prefix)]
            options = self._leaving(prefix[-1].target if prefix else taken.source)
            tries += len(options)
            for option in options:
                total = changed + (option.action != taken.action) + (option.target != taken.target)
                if total <= changes:
                    unfinished.append(((*prefix, option), total))

    def branching(self, walk: Walk, random: Random) -> list[Walk]:
        """For each prefix, one random walk on from its end, up to the trajectory's length."""
        neighbours = []
        for kept in range(len(walk)):
            branch, node = list(walk[:kept]), walk[kept].source
            while len(branch) < len(walk) and (options := self._leaving(node)):
                branch.append(options[int(random.random() * len(options))])
                node = branch[-1].target
            neighbours.append(tuple(branch))
        return [branch for branch in dict.fromkeys(neighbours) if branch != walk]

    def margin(self, walk: Walk, neighbours: list[Walk]) -> dict[Triple, float]:
        """Each reward's coefficient in |N| E(walk) - the sum of E over the neighbours N (12.6)."""
        coefficients: dict[Triple, float] = defaultdict(float)
        walks = [walk, *neighbours]
        signs = [len(neighbours)] + [-1] * len(neighbours)
        for each, sign, weights in zip(walks, signs, self._weights(walks), strict=True):
            for triple, weight in zip(each, weights, strict=True):
                coefficients[triple] += sign * weight
        return {triple: value for triple, value in coefficients.items() if abs(value) > 1e-12}

    def _weights(self, walks: list[Walk]) -> list[list[float]]:
        if self._settings.measure == "rs":
            return [[1.0] * len(walk) for walk in walks]
        if self._settings.measure == "exrw":
            return [expected_weights(self._dtm, walk, self._settings.discount) for walk in walks]
        # A row is divided by its greatest probability: no solver can see 1e-76.
        logs = [log_probability(self._dtm, walk) for walk in walks]
        top = max(logs)
        return [[exp(log - top)] * len(walk) for walk, log in zip(walks, logs, strict=True)]
