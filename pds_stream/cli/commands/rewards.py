"""`pds-stream rewards`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click
import msgspec

from pds_stream.cli.inputs import input_options
from pds_stream.cli.options import config_option, json_option
from pds_stream.cli.terminal import plain
from pds_stream.errors import PdsError
from pds_stream.settings.configuration import load_settings
from pds_stream.settings.rewards import Measure, Merging, Method, Neighbours, RewardSettings

if TYPE_CHECKING:
    from pds_stream.irl.ledger import Constraint
    from pds_stream.irl.model import Explanation, RewardModel

SHOWN_CONSTRAINTS = 3
HONOURED = {
    "outcomes": "pairs of episodes are in the order of their scores",
    "neighbours": "rows beat their neighbours",
}


@click.command("rewards")
@input_options
@click.option("--method", type=click.Choice(get_args(Method)), help="printed: the chapter's LP.")
@click.option("--neighbours", type=click.Choice(get_args(Neighbours)))
@click.option("--changes", type=click.IntRange(1, 8), help="The most by which c-neighbours differ.")
@click.option("--measure", type=click.Choice(get_args(Measure)), help="Of a trajectory's value.")
@click.option("--merging", type=click.Choice(get_args(Merging)), help="distance: the chapter's.")
@click.option("--merge-percent", type=click.FloatRange(0, 100), help="Of pairs, by distance.")
@click.option("--team", help="Needed if the input holds several.")
@click.option("--commander", help="This person's rewards, not the team's.")
@click.option("--action", help="Only the rewards of this action.")
@click.option(
    "--latest",
    type=click.IntRange(min=0),
    default=1,
    show_default=True,
    help="Show what this many of the latest episodes changed. 0 shows the largest rewards.",
)
@click.option("--trajectories", is_flag=True, help="List each episode's TP, RS, EXRW and TP*RS.")
@click.option("--limit", type=click.IntRange(min=1), default=10, show_default=True)
@json_option
@config_option
def command(
    sources: tuple[str, ...],
    team: str | None,
    commander: str | None,
    action: str | None,
    latest: int,
    trajectories: bool,
    limit: int,
    as_json: bool,
    config: Path | None,
    **flags: Any,
) -> None:
    """Learn rewards from a timeline, and say which episodes and constraints changed them."""
    from pds_stream.cli.learning import learned_from
    from pds_stream.irl.batch import fit

    settings = load_settings(config)
    asked = {name: flags.pop(name) for name in RewardSettings.__struct_fields__ if name in flags}
    chosen = msgspec.structs.replace(
        settings.rewards, **{name: value for name, value in asked.items() if value is not None}
    )
    episodes = learned_from(sources, settings, team, commander, **flags).episodes()
    if action is not None and not any(action in episode.actions for episode in episodes):
        raise PdsError(f"Nobody took the action {action!r}.")
    model = fit(episodes, chosen, latest=latest)
    click.echo("\n".join(map(plain, _summary(model))), err=as_json)
    if not model.reports:
        remedy = (
            "It takes more episodes" if chosen.merging == "distance" else "Try --merging distance"
        )
        raise PdsError(
            f"No rewards were learned: {model.solves.failure}."
            if model.solves.failure
            else f"No trajectory has a neighbour that nobody took. {remedy}."
        )
    if trajectories:
        for record in _measures(model, commander):
            line = "  ".join(f"{name} {value}" for name, value in record.items())
            click.echo(msgspec.json.encode(record) if as_json else plain(line))
        return
    for explanation in model.changes(commander, action, limit):
        lines = "\n".join(["", *map(plain, _account(explanation))])
        click.echo(msgspec.json.encode(explanation) if as_json else lines)


def _summary(model: RewardModel) -> Iterator[str]:
    scored = sum(trajectory.score is not None for trajectory in model.trajectories)
    graph, solves = model.dtm.graph, model.solves
    yield (
        f"Episodes: {len(model.trajectories):,} ({scored:,} scored). "
        f"States: {len(graph):,}. Triples: {graph.number_of_edges():,}."
    )
    if model.abstraction.features:
        yield f"Features kept for scores: {', '.join(map(str, model.abstraction.features))}."
    for report in model.reports:
        yield (
            f"Fit to {report.program}: {report.honoured:.0%} of {HONOURED[report.program]} "
            f"({report.rows:,} rows, {report.columns:,} columns, objective {report.objective:.4g})."
        )
        if report.program == "outcomes":
            yield _verdict(model)
    failure = f" ({solves.failure})" if solves.failure else ""
    yield f"Solves: {solves.warm} warm, {solves.cold} cold, {solves.failed} failed{failure}."


def _verdict(model: RewardModel) -> str:
    if model.trust:
        return "Scores depend on the actions taken, so these rewards tilt advice."
    if model.abstraction.crowded or model.abstraction.partial:
        return "Too many features for so few episodes, so a tilt must first prove itself live."
    return "It is not yet clear that scores depend on actions, so advice is not tilted."


def _measures(model: RewardModel, commander: str | None) -> Iterator[dict[str, object]]:
    for trajectory in model.trajectories:
        if commander in (None, trajectory.commander):
            measures = model.measures(trajectory)
            yield {
                "episode": trajectory.episode,
                "commander": trajectory.commander,
                "tp": f"{measures.tp:.3e}",  # As text, since it may be too small for a float.
                "rs": round(measures.rs, 6),
                "exrw": round(measures.exrw, 6),
                "tprs": f"{measures.tprs:.3e}" if measures.rs else "0",
            }


def _account(explanation: Explanation) -> Iterator[str]:
    now, before = explanation.reward, explanation.before
    was = "" if before is None else f", was {before:+.3g}"
    was = ", unchanged" if was == f", was {now:+.3g}" else was
    yield f"{explanation.action}: reward {now:+.3g}{was}"
    yield f"  from  {explanation.state}"
    yield f"  to    {explanation.next_state}"
    rows = sorted(explanation.constraints, key=lambda row: before is None or not row.new)
    yield from (f"  {_constraint(row, before is not None)}" for row in rows[:SHOWN_CONSTRAINTS])
    if len(rows) > SHOWN_CONSTRAINTS:
        yield f"  and {len(rows) - SHOWN_CONSTRAINTS:,} more binding"
    elif not rows:
        yield "  no binding constraint holds it; it comes from terms that it shares, or from none"


def _constraint(row: Constraint, compared: bool) -> str:
    if row.score is None:
        cause = "has to beat its neighbours"
    else:
        cause = (
            f"scored {row.score:g}, {'more' if row.dual > 0 else 'less'} than its rewards explain"
        )
    return (
        f"{'raised' if row.pull > 0 else 'lowered'} by {'new ' * (row.new and compared)}episode "
        f"{row.episode} ({row.commander}), which {cause} (dual {row.dual:+.2g})"
    )
