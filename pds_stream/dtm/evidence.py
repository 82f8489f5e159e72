"""The merged state that best accounts for a forecast, to be cited as its reason."""

from math import sqrt

from msgspec import Struct

from pds_stream.dtm.habit import Forecast
from pds_stream.dtm.levels import PLAIN_KINDS
from pds_stream.dtm.state import Level
from pds_stream.dtm.table import TEAM, TOTAL, Scope

ENOUGH_OF_ONES_OWN = 2


class Evidence(Struct, gc=False):
    """The decisions made in one merged state: `counts` by column, and all of them at TOTAL."""

    scope: Scope
    level: Level
    counts: list[float]


def strongest_evidence(forecast: Forecast, column: int, crowded: bool) -> Evidence | None:
    """Where the action's share is highest, less a margin for chance. One's own record comes first.

    In a crowded team a column names one action only among the states that share a last action.
    """
    counts = forecast.counts
    times, totals = counts[:, column].tolist(), counts[:, TOTAL].tolist()
    best, strongest, end = None, -1.0, 0
    for scope, levels in forecast.groups:
        start, end = end, end + len(levels)
        if crowded and scope[1] is None:
            continue
        # Of two equal accounts, that which names the last action says more.
        bonus, own = 0.0 if scope[1] is None else 0.02, scope[0] != TEAM
        for row, level in enumerate(levels, start):
            if level[0] not in PLAIN_KINDS:
                break
            count = times[row]
            strength = (count - sqrt(count)) / (totals[row] + 3) + bonus
            if own and count >= ENOUGH_OF_ONES_OWN:
                strength += 1
            if strength > strongest and count >= 0.5:
                best, strongest = (scope, level, row), strength
    return best and Evidence(best[0], best[1], counts[best[2]].tolist())
