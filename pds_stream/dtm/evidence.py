"""The merged state that best accounts for a forecast, to be cited as its reason."""

from math import log, sqrt

from msgspec import Struct

from pds_stream.dtm.habit import Forecast
from pds_stream.dtm.levels import ALWAYS, LOCAL, PLAIN_KINDS, WORD_KINDS
from pds_stream.dtm.state import Level
from pds_stream.dtm.table import TEAM, TOTAL, Scope

ENOUGH_OF_ONES_OWN = 2
DOUBT = 3.0
OVERWHELMING = 0.85  # Where the last action alone accounts for this much, nothing need be added.
AMPLE = 100  # With this many decisions after the last action, the team's others are not searched.
# The log-likelihood ratio that a cue needs before it is named. Among the dozens of words in a
# report, some will always have gone with the action by chance.
TELLING: dict[str | int, float] = {
    "fact": 0.7,
    "question": 2.0,
    "memory": 2.0,
    **dict.fromkeys(WORD_KINDS, 10.0),
}


class Evidence(Struct, gc=False):
    """The decisions made in one merged state: `counts` by column, and all of them at TOTAL."""

    scope: Scope
    level: Level
    counts: list[float]


def strongest_evidence(forecast: Forecast, column: int, crowded: bool) -> Evidence | None:
    """Where the action's share is highest, less a margin for chance. One's own record comes first.

    In a crowded team a column names one action only among the states that share a last action.
    """
    counts, groups = forecast.counts, forecast.groups
    if groups[-1][0][0] == TEAM:
        local = counts[LOCAL].tolist()
        if _strength(local[column], local[TOTAL]) >= OVERWHELMING:
            return Evidence(groups[1][0], ALWAYS, local)
    times, totals = counts[:, column].tolist(), counts[:, TOTAL].tolist()
    best, strongest, end = None, -1.0, 0
    wholes: dict[Scope, int] = {}  # A cue must stand out from its own scope's whole record.
    for scope, levels in groups:
        start, end = end, end + len(levels)
        whole = wholes.setdefault(scope, start)
        if scope[1] is None and (crowded or (scope[0] == TEAM and totals[LOCAL] >= AMPLE)):
            continue
        # Of two equal accounts, that which names the last action says more.
        bonus, own = 0.0 if scope[1] is None else 0.02, scope[0] != TEAM
        for row, level in enumerate(levels, start):
            if level[0] not in PLAIN_KINDS:
                break
            count = times[row]
            if count < 0.5:
                continue
            strength = _strength(count, totals[row]) + bonus
            if own and count >= ENOUGH_OF_ONES_OWN:
                strength += 1
            if strength <= strongest:
                continue
            if level[0] in TELLING:
                share = (times[whole] + 0.01) / (totals[whole] + 0.02)
                if _surprise(count, totals[row], share) < TELLING[level[0]]:
                    continue
            best, strongest = (scope, level, row), strength
    return best and Evidence(best[0], best[1], counts[best[2]].tolist())


def _strength(count: float, total: float) -> float:
    return (count - sqrt(count)) / (total + DOUBT)


def _surprise(count: float, total: float, share: float) -> float:
    """How much likelier `count` of `total` is under its own rate than under a lower `share`."""
    if count <= total * share:
        return 0.0
    rest = total - count
    against = rest * log(rest / (total * (1 - share))) if rest > 0 and share < 1 else 0.0
    return count * log(count / (total * share)) + against
