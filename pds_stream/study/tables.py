"""A comparison as tables."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from pds_stream.study.clusters import Clustering
from pds_stream.study.comparison import Comparison, Profile
from pds_stream.study.drift import MIN_EPISODES, Drift, Movement
from pds_stream.study.recognition import HELD_OUT, Identification, Recognition
from pds_stream.study.selection import listing
from pds_stream.study.shares import LABELS, Measure
from pds_stream.study.statistics import Anova, Correlation, Normality, Untestable
from pds_stream.study.table import Table
from pds_stream.study.traits import Link, TraitStudy

LEVEL = 0.05
NONE = "-"


def tables(comparison: Comparison, top: int) -> Iterator[Table]:
    """Only the `top` busiest commanders get rows; the tests cover them all."""
    shown = comparison.commanders[:top]
    yield _overview(comparison, shown)
    yield _measures(shown, scored=any(s.score is not None for s in comparison.shares))
    yield _anova(comparison)
    yield from map(_trait, comparison.traits)
    yield _clusters(comparison.clustering)
    yield _drift(comparison.commanders, top)


def figure(value: float | Decimal | None) -> str:
    """Three significant digits, or whole numbers from 100.

    >>> [figure(value) for value in (12345.6, 0.5, -0.0, Decimal("1.234e-400"), None)]
    ['12,346', '0.500', '0', '1.23e-400', '-']
    """
    if value is None:
        return NONE
    size = abs(float(value))
    if not 1e-3 <= size < 1e9:
        return f"{value:.2e}" if value else "0"
    return f"{value:,.0f}" if size >= 99.95 else f"{float(value):#.3g}"


def _p(p: float | None) -> str:
    return NONE if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _overview(comparison: Comparison, shown: list[Profile]) -> Table:
    rows = []
    for profile in shown:
        mark, shape = profile.hallmark, profile.shape
        counts = (profile.episodes, profile.decisions, shape.states, shape.actions)
        habit = f"{mark.action} ({mark.share:.0%} against {mark.others:.0%})" if mark else NONE
        rows.append([profile.commander, *(f"{count:,}" for count in counts), habit])
    shape, everyone = comparison.shape, len(comparison.commanders)
    notes = [
        f"The joint DTM has {_count(shape.states, 'state')}, {_count(shape.actions, 'action')} "
        f"and {_count(shape.transitions, 'transition')}."
    ]
    features = ["whole context"] if comparison.features is None else comparison.features
    parts = dict.fromkeys(["last action", *features])
    notes.append(f"States are told apart by: {listing(parts)}.")
    if comparison.failed_solves:
        notes.append("A solve failed, so RS and EXRW are incomplete: see rewards.iteration_limit.")
    if len(shown) < everyone:
        notes.append(f"The {len(shown):,} busiest are shown; the tests cover all {everyone:,}.")
    title = (
        f"{_count(everyone, 'commander')}, {_count(comparison.episodes, 'episode')}, "
        f"{_count(comparison.decisions, 'decision')}"
    )
    columns = ["commander", ">episodes", ">decisions", ">states", ">actions"]
    return Table(title, [*columns, "does more than the others"], rows, notes)


def _measures(shown: list[Profile], scored: bool) -> Table:
    measures: list[Measure] = ["states", "actions", "density", "log10_tp", "rs", "exrw", "tprs"]
    measures += ["score"] if scored else []
    rows = []
    for profile in shown:
        means = {name: summary.mean for name, summary in profile.summaries.items()}
        cells = [figure(profile.tprs if name == "tprs" else means.get(name)) for name in measures]
        rows.append([profile.commander, *cells])
    note = "TP: trajectory probability. RS: reward sum. EXRW: expected discounted reward."
    columns = ["commander", *(f">{LABELS[name]}" for name in measures)]
    return Table("The mean episode", columns, rows, [note])


def _anova(comparison: Comparison) -> Table:
    title, results = "Do commanders differ? (one-way ANOVA)", dict(comparison.anova)
    if all(share.score is None for share in comparison.shares):
        del results["score"]
    if len(set(results.values())) == 1 and isinstance(results["rs"], Untestable):
        return _untested(title, results["rs"])
    rows = []
    for measure, test in results.items():
        cells = [NONE] * 4 + [str(test)]
        if isinstance(test, Anova):
            df = f"{test.df_between}, {test.df_within}"
            verdict = "they differ" if test.p < LEVEL else "no clear difference"
            cells = [figure(test.f), df, _p(test.p), f"{test.explained:.0%}", verdict]
        rows.append([LABELS[measure], *cells])
    return Table(title, ["measure", ">F", ">df", ">p", ">explained", "verdict"], rows)


def _trait(study: TraitStudy) -> Table:
    if not (study.matched or study.unmatched):
        return _untested(f"Trait {study.trait}", Untestable("its column holds no plain number"))
    title = f"Trait {study.trait}, over {_count(study.matched, study.unit)} (Pearson)"
    notes = [f"Not in the log: {listing(study.unmatched)}."] if study.unmatched else []
    if isinstance(study.normality, Untestable):
        return Table(title, notes=[*_untested(title, study.normality).notes, *notes])
    rows = []
    for measure, link in study.links.items():
        test, shapiro = link.test, study.measure_normality[measure]
        cells = [NONE] * 4
        if isinstance(test, Correlation):
            t = NONE if test.t is None else f"{test.t:+z,.2f}"
            cells = [f"{test.r:+z.3f}", t, _p(test.p), _p(link.q)]
        ps = [each.p for each in (shapiro, study.normality) if isinstance(each, Normality)]
        own = _p(shapiro.p) if isinstance(shapiro, Normality) else NONE
        rows.append([LABELS[measure], *cells, own, _link_verdict(link, min(ps) >= LEVEL)])
    notes.insert(
        0,
        f"Shapiro-Wilk for the trait itself: p {_p(study.normality.p)}. "
        "q is p adjusted for all the correlations.",
    )
    return Table(title, ["measure", ">r", ">t", ">p", ">q", ">Shapiro p", "verdict"], rows, notes)


def _link_verdict(link: Link, normal: bool) -> str:
    if link.q is None:
        return str(link.test)
    if link.q >= LEVEL:
        return "no clear link"
    return "linked" if normal else "linked; not normal"


def _clusters(clustering: Clustering | Untestable) -> Table:
    title = "States by reward (k-means)"
    if isinstance(clustering, Untestable):
        return _untested(title, clustering)
    clusters = clustering.clusters
    rows = [
        ["states", "", *(f"{cluster.states:,}" for cluster in clusters)],
        ["mean reward", "", *(figure(cluster.reward) for cluster in clusters)],
    ]
    for at, attribute in enumerate(clustering.attributes):
        values = [cluster.centroid[at] for cluster in clusters]
        cells = [f"{value:.0%}" if attribute.yes_no else figure(value) for value in values]
        rows.append([attribute.name, f"{attribute.r:+.2f}", *cells])
    note = (
        f"Squared error {figure(clustering.squared_error)}; {clustering.misplaced:.0%} of states "
        "have a reward nearer to another cluster's."
    )
    heads = [f">cluster {number + 1}" for number in range(len(clusters))]
    return Table(title, ["", ">r with reward", *heads], rows, [note])


def _drift(profiles: list[Profile], top: int) -> Table:
    title = "Change of style: earlier episodes against later ones"
    tested = [(p.commander, p.drift) for p in profiles if isinstance(p.drift, Drift)]
    if not tested:
        return _untested(title, Untestable(f"no commander has {MIN_EPISODES} episodes"))
    rows = []
    for commander, drift in tested[:top]:
        verdict = "no clear change"
        if drift.q < LEVEL and drift.rose and drift.fell:
            verdict = f"more {_moved(drift.rose)}; less {_moved(drift.fell)}"
        shifts = f"{drift.shift:.0%}", f"{drift.chance:.0%}"
        rows.append([commander, f"{drift.cut:,}", *shifts, _p(drift.q), verdict])
    changed = sum(drift.q < LEVEL for _, drift in tested)
    notes = [
        f"{changed:,} of {len(tested):,} changed. "
        "Shift is the share of decisions by which the episodes before and after differ."
    ]
    if rest := [profile.commander for profile in profiles if not isinstance(profile.drift, Drift)]:
        notes.append(f"Cannot be tested, with under {MIN_EPISODES} episodes: {listing(rest)}.")
    columns = ["commander", ">after episode", ">shift", ">by chance", ">q", "verdict"]
    return Table(title, columns, rows, notes)


def _moved(movement: Movement) -> str:
    return f"{movement.action} ({movement.before:.0%} to {movement.after:.0%})"


def recognition_table(result: Recognition | Untestable) -> Table:
    title = f"Recognising a commander from one episode (the last {HELD_OUT:.0%}, unseen)"
    if isinstance(result, Untestable):
        return _untested(title, result)
    rows = []
    for name, taken in result.confusion.items():
        trials = sum(taken.values())
        right = f"{taken.get(name, 0) / trials:.0%}" if trials else NONE
        rows.append([name, f"{trials:,}", right, next((n for n in taken if n != name), NONE)])
    notes = [
        f"Right in {result.accuracy:.1%} of {result.trials:,}; "
        f"always naming the busiest gives {result.commonest:.1%}.",
        f"The mean over commanders is {result.balanced:.1%}; guessing gives {result.chance:.1%}.",
    ]
    return Table(title, ["commander", ">episodes", ">right", "most mistaken for"], rows, notes)


def identification_table(found: Sequence[Identification]) -> Table:
    rows = [
        [
            each.episode,
            each.commander,
            f"{each.decisions:,}",
            ", ".join(f"{match.commander} {match.probability:.0%}" for match in each.ranking[:3]),
        ]
        for each in found
    ]
    notes = [] if rows else ["There is no decision to identify."]
    columns = ["episode", "logged as", ">decisions", "decides like"]
    return Table("Whose style is it?", columns, rows, notes)


def _untested(title: str, why: Untestable) -> Table:
    return Table(title, notes=[f"This {why}."])
