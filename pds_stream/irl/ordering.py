"""The program that makes reward sums follow the order of scores.

Asking every pair of episodes to differ in reward sum as they differ in score, with the square of
each miss as its penalty, is the same as fitting each sum to its score with one free offset. So
there is a row for each episode, not each pair. The square is drawn as a few straight pieces, which
keeps the program linear and caps what a freak score can do.
"""

import numpy as np
from msgspec import Struct

from pds_stream.dtm.mdp import Floats, Indices
from pds_stream.irl.design import BASE, Design, Matrix, Prior
from pds_stream.irl.ledger import Term, keys_of
from pds_stream.irl.program import Program

PIECES = 3  # On each side.
PIECE_WIDTH = 1.2  # In deviations of the noise.
SPARSITY = 0.7


class Ordering(Struct, frozen=True):
    """The program, its columns' terms, and each episode's row: equal episodes share one."""

    program: Program
    terms: list[Term]
    row_of: Indices


def ordering(design: Design, scores: Floats, prior: Prior) -> Ordering:
    """`scores` are standardised, and the rewards come out in units of the prior's noise."""
    from scipy.sparse import csr_array, hstack

    blocks: list[Matrix] = [csr_array(np.ones((len(scores), 1)))]
    terms, penalties = [BASE], [0.0]
    for family, spread in prior.spreads:
        block, found = design.family(family)
        blocks.append(block)
        terms += found
        penalties += [SPARSITY / spread] * len(found)
    matrix, column_keys = hstack(blocks, format="csr"), keys_of(terms)
    # Sums of random keys, wrapping round, name a row by what is in it.
    contents = column_keys[matrix.indices] * matrix.data.astype(np.uint64)
    row_keys, first, row_of, repeats = np.unique(
        np.add.reduceat(contents, matrix.indptr[:-1]),
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    # Each row's pieces bend at a point of their own, or scores of 0 and 1 would all stick at one.
    shifts = ((row_keys >> np.uint64(32)) / 2**32 - 0.5)[:, None]
    width = (PIECE_WIDTH / np.sqrt(repeats))[:, None]
    middles = np.arange(PIECES) + 0.5
    widths = np.where(np.arange(2 * PIECES) % PIECES == PIECES - 1, np.inf, width)
    program = Program(
        matrix=matrix[first],
        targets=np.bincount(row_of, scores) / repeats / prior.noise - (shifts * width).ravel(),
        penalties=np.array(penalties),
        peak=np.inf,  # With a bound, simplex would fling each new column out to it and back.
        signs=np.repeat([1.0, -1.0], PIECES),
        costs=repeats[:, None] * width * np.hstack([middles + shifts, middles - shifts]),
        widths=widths,
        row_keys=row_keys,
        column_keys=column_keys,
    )
    return Ordering(program, terms, row_of)
