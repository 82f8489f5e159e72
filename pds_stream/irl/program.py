"""The one shape of linear program that every method is written in, and what solving it gives."""

from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from pds_stream.dtm.mdp import Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Keys = NDArray[np.uint64]


class Program(Struct, frozen=True, kw_only=True):
    """Minimise penalties . |rewards| + the sum of costs * slacks, subject to

        matrix @ rewards + slacks @ signs == targets,  |rewards| <= peak,  0 <= slacks <= widths.

    matrix: (rows, columns). costs, widths: (rows, slacks a row). A row or column keeps its key
    for as long as it means the same, wherever it moves to.
    """

    matrix: csr_array[np.float64, Any]
    targets: Floats
    penalties: Floats
    peak: float
    signs: Floats
    costs: Floats
    widths: Floats
    row_keys: Keys
    column_keys: Keys


class Basis(Struct, frozen=True):
    """HiGHS's status of each variable, by key. `rows` ends with the status of the row itself."""

    row_keys: np.ndarray
    rows: np.ndarray
    column_keys: np.ndarray
    columns: np.ndarray


class Solution(Struct, frozen=True, kw_only=True):
    """A row's dual is what the objective would gain if its target were one lower."""

    rewards: Floats
    duals: Floats
    objective: float
    iterations: int
    warm: bool
    basis: Basis


class SolveFailed(Exception):
    """No optimum was reached. The message says why."""
