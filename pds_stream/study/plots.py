"""A comparison as PNG files."""

import warnings
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from pds_stream.study.clusters import Clustering
from pds_stream.study.comparison import Comparison, Profile
from pds_stream.study.drift import Drift
from pds_stream.study.shares import (
    LABELS,
    MEASURES,
    REWARD_MEASURES,
    by_commander,
    columns_of,
    total_mix,
)
from pds_stream.study.statistics import Anova, Correlation, present
from pds_stream.study.tables import LEVEL, figure
from pds_stream.study.traits import TraitStudy

MAX_COMMANDERS = 10  # As many as there are distinct colours.
MAX_ROWS = 24
_LABEL_LENGTH = 40
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # Users' names stay text, dollar signs and all.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
    "figure.constrained_layout.use": True,
    "figure.titleweight": "bold",
}


def save_plots(comparison: Comparison, folder: Path, top: int = MAX_COMMANDERS) -> list[Path]:
    """Write each plot that there is data for, and return the files."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # It is drawn as a box.
        for name, plot in _plots(comparison, comparison.commanders[: min(top, MAX_COMMANDERS)]):
            paths.append(folder / f"{name}.png")
            plot.savefig(paths[-1], dpi=120)
    return paths


def _plots(comparison: Comparison, shown: list[Profile]) -> Iterator[tuple[str, Figure]]:
    yield "measures", _measures(comparison, shown)
    yield "actions", _actions(comparison, shown)
    if isinstance(comparison.clustering, Clustering):
        yield "clusters", _clusters(comparison.clustering)
    if any(isinstance(profile.drift, Drift) for profile in shown):
        yield "drift", _drift(shown)
    if studies := [s for s in comparison.traits if any(x.q is not None for x in s.links.values())]:
        yield "traits", _traits(studies[:MAX_ROWS])


def _label(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LABEL_LENGTH else f"{text[: _LABEL_LENGTH - 1]}…"


def _measures(comparison: Comparison, shown: list[Profile]) -> Figure:
    plot = Figure(figsize=(12, 3 + 0.55 * len(shown)))
    plot.suptitle("Each commander's episodes: median, quartiles, and 5th to 95th percentile")
    columns, positions = columns_of(comparison.shares), by_commander(comparison.shares)
    measures = [measure for measure in MEASURES if measure not in ("tp", "tprs")]
    for axes, measure in zip(plot.subplots(2, 4, sharey=True).flat, measures, strict=True):
        if not len(present(columns[measure])):
            axes.set_axis_off()
            continue
        for row, profile in enumerate(shown):
            if len(values := present(columns[measure][positions[profile.commander]])):
                low, lower, median, upper, high = np.percentile(values, [5, 25, 50, 75, 95])
                axes.plot([low, high], [row, row], color=f"C{row}", linewidth=1)
                axes.plot([lower, upper], [row, row], f"C{row}", lw=9, solid_capstyle="butt")
                axes.plot(median, row, "o", color="white", markeredgecolor="black", markersize=6)
        test = comparison.anova[measure]
        verdict = f"commander explains {test.explained:.0%}" if isinstance(test, Anova) else None
        axes.set_title(f"{LABELS[measure]}\n{verdict or 'cannot be tested'}")
        axes.set_yticks(range(len(shown)), [_label(profile.commander) for profile in shown])
        axes.set_ylim(len(shown) - 0.5, -0.5)
        axes.grid(axis="x", alpha=0.3)
    return plot


def _actions(comparison: Comparison, shown: list[Profile]) -> Figure:
    shares, positions = comparison.shares, by_commander(comparison.shares)
    careers = [[shares[at] for at in positions[profile.commander]] for profile in shown]
    mixes = list(map(total_mix, careers))
    peaks = {a: max(mix[a] / mix.total() for mix in mixes) for a in set().union(*mixes)}
    common = sorted(peaks, key=lambda action: (-peaks[action], action))[:MAX_ROWS]
    actions = sorted(action for action in common if peaks[action] >= peaks[common[0]] / 100)
    values = np.array([[mix[action] / mix.total() for mix in mixes] for action in actions])
    cells = [[f"{value:.0%}" if value >= 0.005 else "" for value in row] for row in values]
    names = [profile.commander for profile in shown]
    title = "Share of each commander's decisions"
    return _grid(title, values / values.max(), cells, actions, names, "Blues")


def _traits(studies: list[TraitStudy]) -> Figure:
    values = np.zeros((len(studies), len(REWARD_MEASURES)))
    cells = [["-"] * len(REWARD_MEASURES) for _ in studies]
    for (row, study), (column, measure) in product(enumerate(studies), enumerate(REWARD_MEASURES)):
        link = study.links[measure]
        if isinstance(link.test, Correlation) and link.q is not None:
            values[row, column] = link.test.r
            cells[row][column] = f"{link.test.r:+z.2f}{'*' if link.q < LEVEL else ''}"
    rows = [f"{study.trait} (n={study.matched:,})" for study in studies]
    title = f"Correlation of traits with measures (* is q < {LEVEL})"
    return _grid(title, values, cells, rows, [LABELS[name] for name in REWARD_MEASURES], "RdBu")


def _grid(
    title: str,
    shades: np.ndarray,
    cells: list[list[str]],
    rows: list[str],
    columns: list[str],
    colours: str,
) -> Figure:
    plot = Figure(figsize=(4.5 + 0.7 * len(columns), 2 + 0.3 * len(rows)))
    plot.suptitle(title)
    axes = plot.subplots()
    axes.imshow(shades, cmap=colours, vmin=-1 if colours == "RdBu" else 0, vmax=1, aspect="auto")
    for (row, column), shade in np.ndenumerate(shades):
        ink = "white" if abs(shade) > 0.6 else "black"
        axes.text(column, row, cells[row][column], ha="center", va="center", color=ink)
    axes.set_yticks(range(len(rows)), [_label(row) for row in rows])
    axes.set_xticks(range(len(columns)), [_label(c) for c in columns], rotation=30, ha="right")
    return plot


def _clusters(clustering: Clustering) -> Figure:
    clusters, attributes = clustering.clusters, clustering.attributes
    plot = Figure(figsize=(11, 3 + 0.6 * len(clusters)))
    plot.suptitle("Clusters of states: their mean reward, and what they are like")
    panels = list(plot.subplots(2, 3, sharey=True).flat)
    names = [f"cluster {at + 1} ({cluster.states:,} states)" for at, cluster in enumerate(clusters)]
    _bars(panels[0], "mean reward", names, [cluster.reward for cluster in clusters], False)
    for at, attribute in enumerate(attributes):
        values = [cluster.centroid[at] for cluster in clusters]
        _bars(panels[at + 1], attribute.name, names, values, attribute.yes_no)
    panels[0].invert_yaxis()
    for unused in panels[len(attributes) + 1 :]:
        unused.remove()
    return plot


def _bars(axes: Axes, title: str, names: list[str], values: list[float], shares: bool) -> None:
    bars = axes.barh(names, values, color=[f"C{at}" for at in range(len(names))])
    axes.bar_label(bars, [f"{v:.0%}" if shares else figure(v) for v in values], padding=3)
    axes.set(title=_label(title), xticks=[])
    axes.spines["bottom"].set_visible(False)
    axes.use_sticky_edges = min(values) >= 0
    axes.margins(x=0.3)
    if shares:
        axes.set_xlim(0, 1.3)


def _drift(shown: list[Profile]) -> Figure:
    plot = Figure(figsize=(12, 4))
    plot.suptitle("Change of style (solid where the change is beyond chance)")
    drifts = {at: p.drift for at, p in enumerate(shown) if isinstance(p.drift, Drift)}
    titles = {"distance": "action mix: distance from first period", "rs": "mean reward sum (RS)"}
    if any(period.score is not None for drift in drifts.values() for period in drift.periods):
        titles["score"] = "mean score"
    panels = plot.subplots(1, len(titles))
    for axes, (field, title) in zip(panels, titles.items(), strict=True):
        for at, drift in drifts.items():
            values = np.array([getattr(period, field) for period in drift.periods], float)
            line = "o-" if drift.q < LEVEL else "o:"
            axes.plot(range(1, len(values) + 1), values, line, color=f"C{at}", markersize=4)
        axes.set(title=title, xlabel="period (equal runs of their episodes)")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(axis="y", alpha=0.3)
    panels[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    names = [_label(shown[at].commander) for at in drifts]
    plot.legend(panels[0].lines, names, loc="outside right center", frameon=False)
    return plot
