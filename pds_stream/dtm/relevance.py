"""Finding the features that bear on outcomes, so that the rest can be merged away."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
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
MANY_FEATURES = 5
EPISODES_A_FEATURE = 500  # Past the first three.
EPISODES_TO_DISMISS = 15  # For each context feature that is left out.
MAX_ROUNDS = 16
MAX_COMBINATIONS = 120
MAX_WHOLE = 24  # A number with more values than this is cut into bands.
MAX_WHOLE_STEPS = 65
STEPS_A_STATE = 6
# Evidence, as normal deviates. Once actions clearly matter, a missed feature costs more than a
# needless one, so the bar is lowered.
STRICT, LENIENT, CLEARLY = 3.6, 2.6, 5.0
HINT = 2.2  # For a delayed effect, which shows only faintly and only when states are pooled.
PRESENT = ("context", "memory", "question", "read")
# Enough history can mimic any feature of the present, so only these may displace one.
RIVALS = (*PRESENT, "steps")
HISTORY = ("action", "did", "commander")
TIERS = (PRESENT, ("steps",), HISTORY)
SLACK = 0.5  # A feature stays on a little less than it took to enter.


class Column:
    """A feature's value in each state of the sample."""

    def __init__(self, feature: Feature, moments: Sequence[Moment]) -> None:
        self.feature, self.source = feature, feature.source
        values, self._codes = numbered(map(feature.value, moments))
        self.distinct = len(values)
        self._numbers = np.array(
            [np.nan if value is None or isinstance(value, str) else value for value in values],
            float,
        )[self._codes]
        self._known = ~np.isnan(self._numbers)
        most = MAX_WHOLE_STEPS if self.source == "steps" else MAX_WHOLE
        self.banded = len(np.unique(self._numbers[self._known])) > most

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
        only_cuts = addition.keys() <= chosen.keys()
        chosen = chosen | addition if only_cuts else search.pruned(chosen | addition, addition)
    return search.abstraction(search.completed(search.pruned(chosen, keep={})))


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
        self._lenient = False
        self._room = max(8, len(self._sample.decisions) // STEPS_A_STATE)
        columns = (Column(feature, moments) for feature in _candidates(moments))
        self._columns = [
            column
            for column in columns
            if column.distinct > 1 and (column.banded or column.distinct <= self._room)
        ]

    def best_addition(self, chosen: Choice) -> Choice:
        if self._sample.choices_matter(self._cells(chosen)) > CLEARLY:
            self._lenient = True
        test = self._test(chosen)
        singles = [
            {column: cuts}
            for column in self._columns
            if column in chosen or len(chosen) < MAX_FEATURES
            for cuts in self._first_looks(column, chosen)
        ]
        # History can stand in for the situation, but poorly, so it is looked at second.
        addition: Choice = {}
        for tier in TIERS:
            options = [single for single in singles if next(iter(single)).source in tier]
            addition = addition or self._strongest(test.evidence, options, self._bar(tier[0]))
        for tier in TIERS:
            options = [single for single in singles if next(iter(single)).source in tier]
            bar = self._pooled_bar(tier[0], entering=True)
            addition = addition or self._strongest(test.pooled_evidence, options, bar)
        free = [column for column in self._columns if column not in chosen]
        for size in (2, 3):  # Some features matter only together.
            if not addition and len(chosen) + size <= MAX_FEATURES:
                groups = islice(_earliest_first(free, size), MAX_COMBINATIONS)
                options = [{c: c.quantiles(2) if c.banded else () for c in g} for g in groups]
                bar = STRICT + 0.2 * log(1 + len(options))
                addition = self._strongest(test.evidence, options, bar)
        for column in addition:
            if column.banded:  # Now that it is known to matter, find the one best place to cut.
                kept = chosen.get(column, ())
                cuts = [cut for cut in column.quantiles(32) if cut not in kept]
                options = [addition | {column: tuple(sorted((*kept, cut)))} for cut in cuts]
                addition = self._strongest(test.any_evidence, options, LENIENT) or addition
        return addition

    def pruned(self, chosen: Choice, keep: Choice) -> Choice:
        for column in [column for column in reversed(chosen) if column not in keep]:
            rest = {other: cuts for other, cuts in chosen.items() if other is not column}
            rivals = {c: cuts for c, cuts in rest.items() if c.source in RIVALS}
            labels = column.labels(chosen[column])
            test = self._test(rivals if column.source in PRESENT else rest)
            stays = test.evidence(labels) >= self._bar(column.source) - SLACK
            if not (stays or test.pooled_evidence(labels) >= self._pooled_bar(column.source)):
                chosen = rest
        return chosen

    def completed(self, chosen: Choice) -> Choice:
        """With the features that rule actions out or move the chosen ones, and so matter later.

        Their effect on the score can be too roundabout to show, yet a plan without them is wrong.
        """
        if not self._lenient:
            return chosen
        whole = {column: cuts for column, cuts in chosen.items() if column.source in RIVALS}
        added: Choice = {}
        while len(whole) < MAX_FEATURES and (column := self._lacking(whole, self._room * 2)):
            whole[column] = added[column] = ()
        return self.pruned(whole | chosen, keep=whole) if added else chosen

    def _lacking(self, chosen: Choice, room: int) -> Column | None:
        """The present feature, of those left out, that most clearly governs the chosen ones."""
        sample, rows = self._sample, self._sample.decisions
        here = self._cells(chosen)[rows]
        choices = crossed(here, sample.actions)
        parts = [column.labels(cuts) for column, cuts in chosen.items() if column.source in PRESENT]
        moved = [(part[rows] != part[rows + 1]).astype(float) for part in parts]
        views = [Residuals(sample.episodes[rows], choices, each) for each in moved]
        best, strongest = None, CLEARLY
        for column in self._columns:
            if column in chosen or column.source != "context" or column.distinct > MAX_WHOLE:
                continue
            labels = column.labels(())[rows]
            if crossed(here, labels).max() < room:
                evidence = [view.evidence(labels) for view in views]
                if (found := max([sample.rules_out(here, labels), *evidence])) > strongest:
                    best, strongest = column, found
        return best

    def abstraction(self, chosen: Choice) -> Abstraction:
        """Thin states give up their last features first, so those that decide the action lead."""
        clock = self._clock(chosen)
        chosen = chosen | clock
        sample, cells = self._sample, self._cells(chosen)
        episodes, here = sample.episodes[sample.decisions], cells[sample.decisions]
        leads = [target - cell_means(here, target) for target in sample.targets(cells)[1:]]

        def choices(columns: Iterable[Column]) -> Indices:
            merged = self._cells({column: chosen[column] for column in columns})
            return crossed(merged[sample.decisions], sample.actions)

        def decides(column: Column) -> bool:
            rivals = [c for c in chosen if c.source in RIVALS]
            labels = column.labels(chosen[column])[sample.decisions]
            views = [Residuals(episodes, choices(rivals), lead) for lead in leads]
            return any(view.evidence(labels) > LENIENT for view in views) or any(
                views[-1].pooled(choices([rival])).evidence(labels) > HINT for rival in rivals
            )

        def rank(column: Column) -> tuple[bool, bool, bool, float]:
            cells, lead = choices([*order, column]), np.mean(leads, axis=0)
            gain = np.sum(cell_means(cells, lead) ** 2) - cells.max() * lead.var()
            return column in present, column.source != "commander", column.source == "steps", gain

        order = list(clock)
        present = {*order, *(column for column in chosen if column.source in PRESENT)}
        # A record of the past that changes no choice would only thin the data out.
        kept = [c for c in chosen if c.source in RIVALS or not present or decides(c)]
        while rest := [column for column in kept if column not in order]:
            order.append(max(rest, key=rank))
        features = tuple(replace(column.feature, cuts=chosen[column]) for column in order)
        crowded, partial = self._crowded(chosen), self._partial(chosen)
        return Abstraction(features, len(present), bool(clock), crowded, partial)

    def _crowded(self, chosen: Choice) -> bool:
        present = {column: cuts for column, cuts in chosen.items() if column.source in PRESENT}
        states = np.unique(self._cells(present)[self._sample.decisions])
        many = min(MANY_FEATURES, 3 + len(self._sample.ends) // EPISODES_A_FEATURE)
        return len(present) > many or len(states) > max(8, self._room / 4)

    def _partial(self, chosen: Choice) -> bool:
        """Whether a feature that matters was left out, or the data are too few to show it."""
        whole = {column: cuts for column, cuts in chosen.items() if column.source in RIVALS}
        left_out = sum(c.source == "context" and c not in chosen for c in self._columns)
        if (
            (len(whole) >= MAX_FEATURES and left_out)
            or len(self._sample.ends) < EPISODES_TO_DISMISS * left_out
            or len(np.unique(self._cells(whole)[self._sample.decisions])) > self._room
            or self._lacking(whole, room=len(self._sample.decisions))
        ):
            return True
        test = self._test(chosen, room=len(self._sample.decisions))
        return any(
            test.any_evidence(column.labels(cuts)) > CLEARLY
            for column in self._columns
            if column.source in PRESENT and column not in chosen
            for cuts in self._first_looks(column, chosen)
        )

    def _bar(self, source: str) -> float:
        return LENIENT if self._lenient and source not in PRESENT else STRICT

    def _pooled_bar(self, source: str, entering: bool = False) -> float:
        if self._lenient and source in HISTORY:
            return HINT
        return self._bar(source) + SLACK * entering

    def _clock(self, chosen: Choice) -> Choice:
        """The feature that tells when time is up, if most episodes end that way."""
        sample = self._sample
        lengths = np.diff(sample.ends, prepend=-1) - 1
        if not chosen or lengths.max() == 1 or np.mean(lengths == lengths.max()) < 0.5:
            return {}
        last = np.isin(sample.decisions + 1, sample.ends).astype(float)
        steps: Choice = {c: () for c in self._columns if c.source == "steps" and not c.banded}
        for column, cuts in (chosen | steps).items():
            missed = last - cell_means(column.labels(cuts)[sample.decisions], last)
            if missed.var() < last.var() / 2:
                return {column: cuts}
        return {}

    def _first_looks(self, column: Column, chosen: Choice) -> list[tuple[float, ...]]:
        if not column.banded:
            return [] if column in chosen else [()]
        kept = chosen.get(column, ())
        return [tuple(sorted({*kept, *column.quantiles(bands)})) for bands in (2, 4, 10)]

    def _strongest(
        self, weigh: Callable[[Indices], float], options: list[Choice], bar: float
    ) -> Choice:
        evidence = [weigh(self._cells(option)) for option in options]
        return options[int(np.argmax(evidence))] if options and max(evidence) >= bar else {}

    def _test(self, chosen: Choice, room: int | None = None) -> _Test:
        coarser = [self._cells({column: cuts}) for column, cuts in chosen.items()]
        coarser = [self._cells({}), *coarser][: len(chosen) + (len(chosen) > 1)]
        return _Test(self._sample, self._cells(chosen), coarser, room or self._room)

    def _cells(self, chosen: Choice) -> Indices:
        labels = (column.labels(cuts) for column, cuts in chosen.items())
        return reduce(crossed, labels, np.zeros(len(self._sample.episodes), np.intp))


def _earliest_first(columns: list[Column], size: int) -> Iterator[tuple[Column, ...]]:
    """All groups among the first columns before any with a later one: context comes first."""
    for last in range(size - 1, len(columns)):
        yield from ((*group, columns[last]) for group in combinations(columns[:last], size - 1))


class _Test:
    """Whether more labels tell what a decision leads to, or what an ending is worth."""

    def __init__(self, sample: Sample, cells: Indices, coarser: list[Indices], room: int) -> None:
        self._cells, self._room, self._decisions = cells, room, sample.decisions
        ends, decisions = sample.ends, sample.decisions
        targets, choices = sample.targets(cells), crossed(cells[decisions], sample.actions)
        ending = Residuals(sample.episodes[ends], cells[ends], targets.ending)
        ahead = Residuals(sample.episodes[decisions], choices, targets.ahead)
        final = Residuals(sample.episodes[decisions], choices, targets.final)
        # Rewards along the way can mimic what a final state shows, but would be earned for ever.
        whole = Residuals(sample.episodes[ends], cells[ends], sample.scores)
        self._views = [(ends, whole), (ends, ending), (decisions, ahead), (decisions, final)]
        self._pooled = [
            (decisions, final.pooled(crossed(each[decisions], sample.actions))) for each in coarser
        ]

    def evidence(self, labels: Indices) -> float:
        return self._weigh(labels, self._views)

    def pooled_evidence(self, labels: Indices) -> float:
        return self._weigh(labels, self._pooled)

    def any_evidence(self, labels: Indices) -> float:
        return self._weigh(labels, self._views + self._pooled)

    def _weigh(self, labels: Indices, views: list[tuple[Indices, Residuals]]) -> float:
        if crossed(self._cells[self._decisions], labels[self._decisions]).max() >= self._room:
            return 0.0
        return max((residuals.evidence(labels[rows]) for rows, residuals in views), default=0.0)
