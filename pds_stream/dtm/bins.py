"""Numbers as ranges, cut where each name's own values fall."""

from bisect import bisect_right
from itertools import chain, pairwise
from math import inf, nextafter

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

    def labels(self, name: str, value: float) -> list[str]:
        """The coarse and the fine range that the value lies in, or one where they are the same."""
        scale = self.scales.get(name)
        if scale is None or not scale.ranges:
            return [_figure(value)]
        labels = [ranges.labels[bisect_right(ranges.cuts, value)] for ranges in scale.ranges]
        return labels[:1] if labels[0] == labels[-1] else labels

    def note(self, name: str, value: float) -> None:
        scale = self.scales.get(name)
        if scale is None:
            if len(self.scales) >= MAX_NAMES:
                commonest = sorted(self.scales.items(), key=lambda item: -item[1].seen)
                self.scales = dict(commonest[: MAX_NAMES // 2])
            scale = self.scales[name] = Scale()
        scale.seen += 1
        if scale.seen % (scale.due // SAMPLE or 1) == 0:
            scale.sample.append(float(value))
        if scale.seen == scale.due:
            ordered = sorted(scale.sample)
            coarse, fine = _cut(ordered, COARSE), _cut(ordered, FINE)
            scale.ranges = [coarse] if coarse == fine else [coarse, fine]
            scale.sample, scale.due = [], scale.due * GROWTH


def _cut(ordered: list[float], parts: int) -> Ranges:
    distinct = sorted(set(ordered))
    if len(distinct) <= FINE:
        # Each value is a range by itself, and so is what lies between.
        cuts = [cut for value in distinct for cut in (value, nextafter(value, inf))]
        names = [_figure(value) for value in distinct]
        between = [*(f"between {low} and {high}" for low, high in pairwise(names))]
        pairs = zip(names, [*between, f"over {names[-1]}"], strict=True)
        return Ranges(cuts, [f"under {names[0]}", *chain.from_iterable(pairs)])
    quantiles = [ordered[len(ordered) * part // parts] for part in range(1, parts)]
    # Round figures read better, and more often outlast the next cut.
    for digits in range(2, 16):
        cuts = sorted({float(f"{cut:.{digits}g}") for cut in quantiles})
        if len(cuts) == len(set(quantiles)):
            break
    names = [_figure(cut) for cut in cuts]
    between = [f"from {low} to under {high}" for low, high in pairwise(names)]
    return Ranges(cuts, [f"under {names[0]}", *between, f"{names[-1]} or more"])


def _figure(value: float) -> str:
    return f"{value:,.15g}"
