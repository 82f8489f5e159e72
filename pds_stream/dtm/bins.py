"""Numbers as ranges, cut where each name's own values fall."""

from bisect import bisect_right
from itertools import pairwise

from msgspec import Struct

FIRST_CUT = 16  # Until a name has had this many values, each stands for itself.
GROWTH = 8  # Ranges are cut afresh each time the number of values has grown this much.
SAMPLE = 256
COARSE, FINE = 4, 12
MAX_NAMES = 2_000


class Ranges(Struct, array_like=True):
    """`labels[i]` names the range that ends just below `cuts[i]`."""

    cuts: list[float]
    labels: list[str]


class Scale(Struct, array_like=True):
    seen: int = 0
    due: int = FIRST_CUT
    sample: list[float] = []
    ranges: list[Ranges] = []


class Bins:
    """A label states its own bounds, so counts kept under it stay true after a new cut."""

    def __init__(self, scales: dict[str, Scale] | None = None) -> None:
        self.scales = scales or {}

    def place(self, name: str, value: float) -> list[str]:
        """Note the value, and name the coarse and the fine range that it lies in."""
        scale = self.scales.get(name)
        if scale is None:
            if len(self.scales) >= MAX_NAMES:
                commonest = sorted(self.scales.items(), key=lambda item: -item[1].seen)
                self.scales = dict(commonest[: MAX_NAMES // 2])
            scale = self.scales[name] = Scale()
        scale.seen += 1
        if scale.seen % (scale.due // SAMPLE or 1) == 0:
            scale.sample.append(value)
        if scale.seen == scale.due:
            ordered = sorted(scale.sample)
            coarse, fine = _cut(ordered, COARSE), _cut(ordered, FINE)
            scale.ranges = [coarse] if coarse == fine else [coarse, fine]
            scale.sample, scale.due = [], scale.due * GROWTH
        if not scale.ranges:
            return [_figure(value)]
        return [ranges.labels[bisect_right(ranges.cuts, value)] for ranges in scale.ranges]


def _cut(ordered: list[float], parts: int) -> Ranges:
    distinct = sorted(set(ordered))
    if len(distinct) <= FINE:
        cuts = distinct
    else:
        quantiles = (ordered[len(ordered) * part // parts] for part in range(1, parts))
        # Round figures read better, and more often outlast the next cut.
        digits = next(
            (n for n in range(1, 16) if abs(ordered[-1]) < (ordered[-1] - ordered[0]) * 10**n), 16
        )
        cuts = sorted({float(f"{cut:.{digits + 1}g}") for cut in quantiles})
    names = [_figure(cut) for cut in cuts]
    between = [f"from {low} to under {high}" for low, high in pairwise(names)]
    return Ranges(cuts, [f"under {names[0]}", *between, f"{names[-1]} or more"])


def _figure(value: float) -> str:
    return f"{value:,.15g}"
