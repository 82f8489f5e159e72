"""The chapter's statistical tests. Where one cannot be made, the result says why."""

from collections.abc import Sequence
from math import sqrt

import numpy as np
from msgspec import Struct

SHAPIRO_LIMIT = 5_000  # Past this, the test's p-value is not reliable.
_ROUNDING = 1e-9  # Spread below this share of the values' size is arithmetic, not data.

Values = Sequence[float] | np.ndarray


class Untestable(Struct, frozen=True, tag="untestable"):
    reason: str

    def __str__(self) -> str:
        return f"cannot be tested: {self.reason}"


class Summary(Struct, frozen=True):
    """`sd` is the sample's standard deviation, None for a single value."""

    n: int
    mean: float
    sd: float | None


class Anova(Struct, frozen=True, tag="anova"):
    """Sums of squares and degrees of freedom.

    `explained` is the groups' share of the variance, less what so many groups would explain by
    chance (epsilon squared), and never below 0.
    """

    between: float
    within: float
    df_between: int
    df_within: int
    f: float
    p: float
    explained: float


class Correlation(Struct, frozen=True, tag="correlation"):
    """Pearson's r and its two-sided t-test. On a perfect line `t` has no value."""

    n: int
    r: float
    t: float | None
    p: float


class Normality(Struct, frozen=True, tag="normality"):
    """Shapiro-Wilk. A small `p` says that the values are not normal."""

    n: int
    w: float
    p: float


def summarise(values: Values) -> Summary:
    sd = float(np.std(values, ddof=1)) if len(values) > 1 else None
    return Summary(len(values), float(np.mean(values)), sd)


def anova(groups: Sequence[Summary]) -> Anova | Untestable:
    """One-way ANOVA, from each group's size, mean and standard deviation."""
    from scipy import stats

    total = sum(group.n for group in groups)
    if len(groups) < 2:
        return Untestable("it takes two commanders")
    if total == len(groups):
        return Untestable("no commander has two episodes")
    mean = sum(group.n * group.mean for group in groups) / total
    between = sum(group.n * (group.mean - mean) ** 2 for group in groups)
    within = sum((group.n - 1) * (group.sd or 0.0) ** 2 for group in groups)
    if sqrt(within / total) <= _ROUNDING * max(abs(group.mean) for group in groups):
        return Untestable("no commander's episodes differ from one another")
    df_between, df_within = len(groups) - 1, total - len(groups)
    f = (between / df_between) / (within / df_within)
    p = float(stats.f.sf(f, df_between, df_within))
    explained = max(0.0, (between - df_between * within / df_within) / (between + within))
    return Anova(between, within, df_between, df_within, f, p, explained)


def correlate(first: Values, second: Values) -> Correlation | Untestable:
    from scipy import stats

    if obstacle := _obstacle(first) or _obstacle(second):
        return obstacle
    n, result = len(first), stats.pearsonr(_scaled(first), _scaled(second))
    r = float(result.statistic)
    t = r * sqrt((n - 2) / (1 - r * r)) if abs(r) < 1 - _ROUNDING else None
    return Correlation(n, r, t, float(result.pvalue))


def normality(values: Values) -> Normality | Untestable:
    """Of more than SHAPIRO_LIMIT values, a seeded sample of that many is tested."""
    from scipy import stats

    sample = np.asarray(values)
    if len(sample) > SHAPIRO_LIMIT:
        sample = np.random.default_rng(0).choice(sample, SHAPIRO_LIMIT, replace=False)
    if obstacle := _obstacle(sample):
        return obstacle
    result = stats.shapiro(_scaled(sample))
    return Normality(len(sample), float(result.statistic), float(result.pvalue))


def varies(values: Values) -> bool:
    return bool(np.any(values) and np.ptp(_scaled(values)) > _ROUNDING)


def _obstacle(values: Values) -> Untestable | None:
    if len(values) < 3:
        return Untestable(f"it takes 3 values, not {len(values)}")
    return None if varies(values) else Untestable("the values never vary")


def _scaled(values: Values) -> np.ndarray:
    """The tests ignore scale, but squares of trajectory probabilities would underflow."""
    return np.asarray(np.asarray(values, float) / np.abs(values).max())


def adjust(ps: Sequence[float]) -> list[float]:
    """Benjamini-Hochberg q-values: among many tests, some small p-values come by chance."""
    from scipy import stats

    return [float(q) for q in stats.false_discovery_control(ps)] if ps else []


def present(values: np.ndarray) -> np.ndarray:
    """The values without the gaps, which are held as NaN."""
    return np.asarray(values[~np.isnan(values)])
