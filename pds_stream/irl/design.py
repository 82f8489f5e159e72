"""Scored episodes as a matrix, and which kinds of reward term their scores can support."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct

from pds_stream.dtm.abstraction import change
from pds_stream.dtm.mdp import Floats, Move, numbered
from pds_stream.irl.ledger import Kind, Term

if TYPE_CHECKING:
    from scipy.sparse import csr_array

type Matrix = csr_array[np.float64, Any]
BASE = Term("base")
EACH_PART = -1
MAX_DEPTH = 5
SPREADS = (0.5, 4.0, 0.1)  # In order of preference.
MIN_EPISODES = 40
WORTHWHILE = 0.997  # A family has to cut the error on held-out episodes by 0.3%.
BETTER = 0.998
MIN_NOISE = 1 / 16
FOLDS = 4
MOSTLY_LUCK = 0.7  # With this much of the variance unexplained, one fold is too rough a judge.


class Family(Struct, frozen=True, array_like=True):
    """Terms shared by all triples alike in their states' parts from `start` to `depth`.

    Depth 0 takes whole states. `EACH_PART` gives a term for each part on its own.
    """

    kind: Kind
    depth: int = 0
    start: int = 0

    def terms(self, move: Move) -> list[Term]:
        source, action, target, ended = move
        if self.kind == "action":
            return [Term("action", (), action)]
        if self.kind == "change":
            return [
                Term("change", (), "", (each,))
                for each in map(change, source, target, strict=False)
                if each
            ]
        if self.kind == "triple":
            return [Term("triple", source, action, (*target, "ended") if ended else target)]
        state = source if self.kind == "choice" else target
        states = [state[self.start : self.depth or None]]
        if self.depth == EACH_PART:
            states = [(part,) for part in state]
        if self.kind == "choice":
            return [Term("choice", each, action) for each in states]
        return [Term(self.kind, (), "", each) for each in states if ended or self.kind != "end"]


def families(parts: int, timed: bool) -> list[Family]:
    """All that states of so many parts allow, simplest first."""
    spans = [(EACH_PART, 0)] * (parts > 1)
    if timed:  # What a step earns seldom depends on the time, so the clock is first left out.
        spans += [(depth, 1) for depth in range(3, min(parts, MAX_DEPTH) + 1)]
    spans += [(depth, 0) for depth in range(2, min(parts, MAX_DEPTH))] + [(0, 0)] * (parts > 0)
    kinds: tuple[Kind, ...] = ("end", "arrival", "choice")
    shared = [Family(kind, *span) for span in spans for kind in kinds]
    # What an action is worth is better told by where it leads, so those terms get first try.
    leading = [Family("change"), *shared[:1]] if parts else []
    return [*leading, Family("action"), *shared[1:], *[Family("triple")] * (parts > 0)]


class Prior(Struct, frozen=True):
    """`noise` is what rewards cannot explain of a standardised score.

    `spreads` gives each family in use the likely size of its terms, relative to the noise.
    """

    noise: float
    spreads: tuple[tuple[Family, float], ...]

    def terms(self, move: Move) -> list[Term]:
        return [term for family, _ in self.spreads for term in family.terms(move)]

    def rewards(self, learned: Mapping[Term, float], moves: Sequence[Move]) -> Floats:
        """Each move's sum of terms. Moves share most of them, so each is looked up once."""

        def total(move: Move, *kinds: Kind) -> float:
            chosen = (family for family, _ in self.spreads if family.kind in kinds)
            return sum(learned.get(term, 0.0) for family in chosen for term in family.terms(move))

        leaving = cache(lambda at, action: total(Move(at, action, (), False), "action", "choice"))
        arriving = cache(lambda at, ended: total(Move((), "", at, ended), "arrival", "end"))
        rewards = np.array([leaving(*move[:2]) + arriving(*move[2:]) for move in moves], float)
        if any(family.kind in ("change", "triple") for family, _ in self.spreads):
            rewards += [total(move, "change", "triple") for move in moves]
        return rewards


FIRST_PRIOR = Prior(0.5, ((Family("action"), 2.0), (Family("choice"), 2.0)))


class Design:
    """`visits` counts each episode's moves: (episodes, moves)."""

    def __init__(self, episodes: Sequence[Sequence[Move]]) -> None:
        from scipy.sparse import csr_array

        self.moves, self.steps = numbered(move for episode in episodes for move in episode)
        self.lengths = [len(episode) for episode in episodes]
        rows = np.repeat(np.arange(len(episodes)), self.lengths)
        self.visits = csr_array((np.ones(len(rows)), (rows, self.steps)))

    def family(self, family: Family) -> tuple[Matrix, list[Term]]:
        """How often each of the family's terms applies in each episode."""
        from scipy.sparse import csr_array

        applying = [family.terms(move) for move in self.moves]
        terms, columns = numbered(term for found in applying for term in found)
        rows = np.repeat(np.arange(len(self.moves)), [len(found) for found in applying])
        shape = len(self.moves), len(terms)
        return self.visits @ csr_array((np.ones(len(rows)), (rows, columns)), shape=shape), terms

    def prior(self, scores: Floats, timed: bool) -> Prior:
        """Try each family, simplest first, in a quick ridge fit that is scored on unseen rows."""
        if len(scores) < MIN_EPISODES:
            return FIRST_PRIOR
        parts = min(len(move.source) for move in self.moves)
        blocks = {family: self.family(family)[0] for family in families(parts, timed)}
        blocks = {f: block for f, block in blocks.items() if 0 < block.shape[1] <= len(scores)}
        spreads, error = _Trial(blocks, scores, folds=1).best()
        if error > MOSTLY_LUCK:
            spreads, error = _Trial(blocks, scores, FOLDS).best()
        # Rounded, so that the program's rows seldom change under a warm start.
        noise = 2 ** (round(np.log2(max(error, MIN_NOISE**2))) / 2)
        return Prior(float(noise), tuple(spreads.items()) or ((Family("action"), min(SPREADS)),))


class _Trial:
    """Ridge fits, each scored on the quarter of the episodes that it did not see."""

    def __init__(self, blocks: dict[Family, Matrix], scores: Floats, folds: int) -> None:
        self._blocks, self._scores = blocks, scores
        self._held = [np.arange(len(scores)) % FOLDS == FOLDS - 1 - fold for fold in range(folds)]

    def best(self) -> tuple[dict[Family, float], float]:
        """The families worth having, with their spreads, and the error that they leave."""
        spreads: dict[Family, float] = {}
        error = self._error(spreads)
        for family in self._blocks:
            best, least = spreads, WORTHWHILE * error
            for spread in SPREADS:
                if (found := self._error(spreads | {family: spread})) < least:
                    best, error, least = spreads | {family: spread}, found, BETTER * found
            spreads = best
        for family in reversed(list(spreads)):
            rest = {other: spread for other, spread in spreads.items() if other != family}
            if WORTHWHILE * (without := self._error(rest)) <= error:
                spreads, error = rest, without
        return spreads, error

    def _error(self, spreads: dict[Family, float]) -> float:
        from scipy.sparse import csr_array, hstack
        from scipy.sparse.linalg import lsqr

        scores, errors = self._scores, []
        blocks = [self._blocks[family] * spread for family, spread in spreads.items()]
        matrix = hstack([csr_array(np.ones((len(scores), 1))), *blocks], format="csr")
        for held in self._held:
            fit = lsqr(matrix[~held], scores[~held], damp=1.0, atol=1e-4, btol=1e-4, iter_lim=80)
            errors.append(np.mean(((matrix @ fit[0] - scores)[held]) ** 2))
        return float(np.mean(errors))
