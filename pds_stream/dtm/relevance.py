"""Finding the features that bear on outcomes, so that the rest can be merged away."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import combinations, islice
from math import log

import numpy as np
from msgspec.structs import replace

from pds_stream.dtm.abstraction import LAST_ACTION, Abstraction, Feature
from pds_stream.dtm.dependence import Residuals, Sample, cell_means, crossed, standard_scores
from pds_stream.dtm.mdp import Indices, numbered
from pds_stream.dtm.moments import Moment, Transcript

MIN_EPISODES = 20
MAX_STEPS = 20_000
MAX_CONTEXT = 48
MAX_FLAGS = 12  # Of actions done, and of things read.
MAX_FEATURES = 8
MAX_ROUNDS = 16
MAX_COMBINATIONS = 120
MAX_WHOLE = 24  # A number with more values than this is cut into bands.
STEPS_A_STATE = 6
TO_ENTER, TO_STAY = 3.3, 2.7


class Column:
    """A feature's value in each state of the sample."""

    def __init__(self, feature: Feature, moments: Sequence[Moment]) -> None:
        self.feature = feature
        values, self._codes = numbered(map(feature.value, moments))
        self.distinct = len(values)
        self._numbers = np.array(
            [np.nan if value is None or isinstance(value, str) else value for value in values],
            float,
        )[self._codes]
        self._known = ~np.isnan(self._numbers)
        self.banded = len(np.unique(self._numbers[self._known])) > MAX_WHOLE

    def labels(self, cuts: tuple[float, ...]) -> Indices:
        if not cuts:
            return self._codes
        bands = np.searchsorted(cuts, self._numbers, side="right")
        return np.where(self._known, bands, self._codes + len(cuts) + 1)

    def quantiles(self, bands: int) -> tuple[float, ...]:
        numbers = self._numbers[self._known]
        cuts = np.quantile(numbers, np.arange(1, bands) / bands, method="higher")
        cuts = np.maximum(cuts, numbers[numbers > numbers.min()].min())
        digits = 2 - int(np.floor(np.log10(max(cuts[-1] - cuts[0], numbers.std() / 100, 1e-300))))
        return tuple(sorted({round(cut, digits) for cut in cuts.tolist()}))


Choice = dict[Column, tuple[float, ...]]  # The chosen columns, each with its cuts.


def relevant_features(episodes: Sequence[Transcript]) -> Abstraction:
    """Add features while the evidence is strong, alone or jointly; then drop the superfluous."""
    lengths = np.cumsum([len(episode.actions) for episode in reversed(episodes)])
    episodes = episodes[-max(1, int(np.searchsorted(lengths, MAX_STEPS))) :]
    if len(episodes) < MIN_EPISODES:
        return Abstraction((LAST_ACTION,))
    search = _Search(episodes)
    chosen: Choice = {}
    for _ in range(MAX_ROUNDS):
        addition = search.best_addition(chosen)
        if not addition:
            break
        chosen = search.pruned(chosen | addition, keep=addition)
    ordered = search.ordered(search.pruned(chosen, keep={}))
    return Abstraction(tuple(replace(column.feature, cuts=chosen[column]) for column in ordered))


def _candidates(moments: Sequence[Moment]) -> Iterator[Feature]:
    def commonest(names: Iterable[str], limit: int) -> list[str]:
        return sorted(name for name, _ in Counter(names).most_common(limit))

    for name in commonest((name for moment in moments for name in moment.context), MAX_CONTEXT):
        yield Feature("context", name)
    yield from (Feature("memory", "memory"), Feature("question", "question"))
    yield from (Feature("steps", "steps"), LAST_ACTION, Feature("commander", "commander"))
    for name in commonest((name for moment in moments for name in moment.done), MAX_FLAGS):
        yield Feature("did", name)
    for name in commonest((name for moment in moments for name in moment.read), MAX_FLAGS):
        yield Feature("read", name)


class _Search:
    def __init__(self, episodes: Sequence[Transcript]) -> None:
        moments = [moment for episode in episodes for moment in episode.moments]
        self._sample = Sample(
            [len(episode.actions) for episode in episodes],
            numbered(action for episode in episodes for action in episode.actions)[1],
            standard_scores([episode.score or 0.0 for episode in episodes])[0],
        )
        self._room = max(8, len(self._sample.decisions) // STEPS_A_STATE)
        columns = (Column(feature, moments) for feature in _candidates(moments))
        self._columns = [
            column
            for column in columns
            if column.distinct > 1 and (column.banded or column.distinct <= self._room)
        ]

    def best_addition(self, chosen: Choice) -> Choice:
        test = _Test(self._sample, self._cells(chosen), self._room)
        options = [
            {column: cuts}
            for column in self._columns
            if column in chosen or len(chosen) < MAX_FEATURES
            for cuts in self._first_looks(column, chosen)
        ]
        addition = self._strongest(test, options, TO_ENTER)
        free = [column for column in self._columns if column not in chosen]
        for size in (2, 3):  # Some features matter only together.
            if not addition and len(chosen) + size <= MAX_FEATURES:
                groups = islice(_earliest_first(free, size), MAX_COMBINATIONS)
                options = [{c: c.quantiles(2) if c.banded else () for c in g} for g in groups]
                addition = self._strongest(test, options, TO_ENTER + 0.15 * log(1 + len(options)))
        for column in addition:
            if column.banded:  # Now that it is known to matter, find the one best place to cut.
                kept = chosen.get(column, ())
                cuts = [cut for cut in column.quantiles(32) if cut not in kept]
                options = [addition | {column: tuple(sorted((*kept, cut)))} for cut in cuts]
                addition = self._strongest(test, options, TO_STAY) or addition
        return addition

    def pruned(self, chosen: Choice, keep: Choice) -> Choice:
        for column in [column for column in reversed(chosen) if column not in keep]:
            rest = {other: cuts for other, cuts in chosen.items() if other is not column}
            test = _Test(self._sample, self._cells(rest), self._room)
            if test.evidence(column.labels(chosen[column])) < TO_STAY:
                chosen = rest
        return chosen

    def ordered(self, chosen: Choice) -> list[Column]:
        """First the features that best tell which action is right, for thin states to fall on."""
        sample = self._sample
        here = self._cells(chosen)[sample.decisions]
        target = np.mean(sample.targets(self._cells(chosen)), axis=0)
        advantages = target - cell_means(here, target)
        order: Choice = {}

        def explained(column: Column) -> tuple[bool, float]:
            cells = self._cells(order | {column: chosen[column]})[sample.decisions]
            choices = crossed(cells, sample.actions)
            gain = np.sum(cell_means(choices, advantages) ** 2) - choices.max() * advantages.var()
            return column.feature.source != "commander", float(gain)

        while len(order) < len(chosen):
            best = max((column for column in chosen if column not in order), key=explained)
            order[best] = chosen[best]
        return list(order)

    def _first_looks(self, column: Column, chosen: Choice) -> list[tuple[float, ...]]:
        if not column.banded:
            return [] if column in chosen else [()]
        kept = chosen.get(column, ())
        return [tuple(sorted({*kept, *column.quantiles(bands)})) for bands in (2, 4, 10)]

    def _strongest(self, test: "_Test", options: list[Choice], threshold: float) -> Choice:
        evidence = [test.evidence(self._cells(option)) for option in options]
        strong = bool(options) and max(evidence) >= threshold
        return options[int(np.argmax(evidence))] if strong else {}

    def _cells(self, chosen: Choice) -> Indices:
        labels = (column.labels(cuts) for column, cuts in chosen.items())
        return reduce(crossed, labels, np.zeros(len(self._sample.episodes), np.intp))


def _earliest_first(columns: list[Column], size: int) -> Iterator[tuple[Column, ...]]:
    """All groups among the first columns before any with a later one: context comes first."""
    for last in range(size - 1, len(columns)):
        yield from ((*group, columns[last]) for group in combinations(columns[:last], size - 1))


class _Test:
    """Whether more labels tell what a decision leads to, or what an ending is worth."""

    def __init__(self, sample: Sample, cells: Indices, room: int) -> None:
        self._cells, self._room, self._decisions = cells, room, sample.decisions
        episodes = sample.episodes[sample.decisions]
        choices = crossed(cells[sample.decisions], sample.actions)
        self._views = [
            (
                sample.ends,
                Residuals(sample.episodes[sample.ends], cells[sample.ends], sample.scores),
            ),
            *((sample.decisions, Residuals(episodes, choices, y)) for y in sample.targets(cells)),
        ]

    def evidence(self, labels: Indices) -> float:
        if crossed(self._cells[self._decisions], labels[self._decisions]).max() >= self._room:
            return 0.0
        return max(residuals.evidence(labels[rows]) for rows, residuals in self._views)
