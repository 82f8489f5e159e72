"""Scored episodes as a matrix, and which kinds of reward term their scores can support."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from msgspec import Struct

from pds_stream.dtm.mdp import Floats, Move, numbered
from pds_stream.irl.ledger import Term

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Matrix: TypeAlias = "csr_array[np.float64, Any]"
BASE = Term("base")
FAMILIES = (
    *("action", "end part", "end", "choice part"),
    *("choice", "arrival part", "arrival", "triple"),
)
SPREADS = (0.1, 0.5, 4.0)
MIN_EPISODES = 40
WORTHWHILE = 0.997  # A family has to cut the error on held-out episodes by 0.3%.
MIN_NOISE = 1 / 16


class Prior(Struct, frozen=True):
    """`noise` is what rewards cannot explain of a standardised score.

    `spreads` gives each family in use the likely size of its terms, relative to the noise.
    """

    noise: float = 0.5
    spreads: dict[str, float] = {}


FIRST_PRIOR = Prior(0.5, {"action": 2.0, "end": 1.0, "choice": 2.0})


def terms_of(move: Move, family: str) -> list[Term]:
    """A family shares terms across triples: by action, by state, or by one part of a state."""
    source, action, target, ended = move
    kind, _, by_part = family.partition(" ")
    if kind == "action":
        return [Term("action", (), action)]
    if kind == "triple":
        return [Term("triple", source, action, (*target, "ended") if ended else target)]
    state = source if kind == "choice" else target
    states = [(part,) for part in state if len(state) > 1] if by_part else [state][: len(state)]
    if kind == "choice":
        return [Term("choice", each, action) for each in states]
    if kind == "end":
        return [Term("end", (), "", each) for each in states if ended]
    return [Term("arrival", (), "", each) for each in states]


class Design:
    """`visits` counts each episode's moves: (episodes, moves)."""

    def __init__(self, episodes: Sequence[Sequence[Move]]) -> None:
        from scipy.sparse import csr_array

        self.moves, self.steps = numbered(move for episode in episodes for move in episode)
        self.lengths = [len(episode) for episode in episodes]
        rows = np.repeat(np.arange(len(episodes)), self.lengths)
        self.visits = csr_array((np.ones(len(rows)), (rows, self.steps)))

    def family(self, name: str) -> tuple[Matrix, list[Term]]:
        """How often each of the family's terms applies in each episode."""
        from scipy.sparse import csr_array

        applying = [terms_of(move, name) for move in self.moves]
        terms, columns = numbered(term for found in applying for term in found)
        rows = np.repeat(np.arange(len(self.moves)), [len(found) for found in applying])
        shape = len(self.moves), len(terms)
        return self.visits @ csr_array((np.ones(len(rows)), (rows, columns)), shape=shape), terms

    def prior(self, scores: Floats) -> Prior:
        """Try each family, simplest first, in a quick ridge fit that is scored on unseen rows."""
        if len(scores) < MIN_EPISODES:
            return FIRST_PRIOR
        trial = _Trial({name: self.family(name)[0] for name in FAMILIES}, scores)
        spreads: dict[str, float] = {}
        error = trial.error(spreads)
        for name in trial.families:
            options = [spreads | {name: spread} for spread in SPREADS]
            errors = [trial.error(option) for option in options]
            if min(errors) < WORTHWHILE * error:
                spreads, error = options[int(np.argmin(errors))], min(errors)
        for name in list(spreads):
            rest = {other: spread for other, spread in spreads.items() if other != name}
            if WORTHWHILE * (without := trial.error(rest)) <= error:
                spreads, error = rest, without
        # Rounded, so that the program's rows seldom change under a warm start.
        noise = 2 ** (round(np.log2(max(error, MIN_NOISE**2))) / 2)
        return Prior(float(noise), spreads or {"action": SPREADS[0]})


class _Trial:
    def __init__(self, blocks: dict[str, Matrix], scores: Floats) -> None:
        held = np.arange(len(scores)) % 4 == 3
        self._blocks = {name: (b[~held], b[held]) for name, b in blocks.items() if b.shape[1]}
        self._scores = scores[~held], scores[held]
        self.families = list(self._blocks)

    def error(self, spreads: dict[str, float]) -> float:
        from scipy.sparse import csr_array, hstack
        from scipy.sparse.linalg import lsqr

        seen, unseen = (
            hstack(
                [csr_array(np.ones((len(scores), 1)))]
                + [self._blocks[name][side] * spread for name, spread in spreads.items()],
                format="csr",
            )
            for side, scores in enumerate(self._scores)
        )
        weights = lsqr(seen, self._scores[0], damp=1.0, atol=1e-4, btol=1e-4, iter_lim=80)[0]
        return float(np.mean((unseen @ weights - self._scores[1]) ** 2))
