"""`pds-stream export`."""

from pathlib import Path
from typing import Any

import click

from pds_stream.cli.inputs import input_options
from pds_stream.cli.options import config_option
from pds_stream.cli.terminal import plain
from pds_stream.errors import PdsError
from pds_stream.settings.configuration import load_settings

TITLES = {
    "dtm": "Double Transition Model",
    "qtg": "Query Transition Graph",
    "mtg": "Memory Transition Graph",
}
_MADE_OF = {"dtm": "decisions", "qtg": "questions", "mtg": "reports"}


@click.command("export")
@input_options
@click.option("--graph", "kind", type=click.Choice(list(TITLES)), default="dtm", show_default=True)
@click.option(
    "--out",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A .graphml, .png, .svg or .pdf file.  [default: GRAPH.graphml, if it is not there]",
)
@click.option("--team", help="Needed if the input holds several.")
@click.option("--commander", help="Only this person's episodes, with their rewards.")
@config_option
def command(
    sources: tuple[str, ...],
    kind: str,
    out: Path | None,
    team: str | None,
    commander: str | None,
    config: Path | None,
    **flags: Any,
) -> None:
    """Save the DTM, or its graph of questions or of memories, as GraphML or a picture."""
    from pds_stream.cli.drawing import check_graph_path, draw_graph
    from pds_stream.cli.learning import learned_from
    from pds_stream.irl.batch import fit

    path = out or Path(f"{kind}.graphml")
    if out is None and path.exists():
        raise click.UsageError(f"{path} is already there. Name it with --out to replace it.")
    check_graph_path(path)
    settings = load_settings(config)
    episodes = learned_from(sources, settings, team, commander, **flags).episodes()
    model = fit(episodes, settings.rewards, latest=1)  # As `rewards` does, so that the two agree.
    if kind == "dtm":
        graph = model.graph(commander)
    else:
        graph = model.dtm_of(commander).factor("question" if kind == "qtg" else "memory")
    if not graph.number_of_edges():
        raise PdsError(f"The {TITLES[kind]} is empty: that takes {_MADE_OF[kind]} in the input.")
    for _, target, edge in graph.edges(data=True):
        reward = f", {edge['reward']:+.2f}" if "reward" in edge else ""
        figures = f"{edge['count']:g}×{reward}"
        named_by_its_state = target == f"after {edge['action']}"
        edge["label"] = figures if named_by_its_state else f"{edge['action']} ({figures})"
    legend = ": times taken, and reward" if kind == "dtm" else ""
    draw_graph(graph, path, TITLES[kind] + legend)
    click.echo(plain(f"{path}: {len(graph):,} states, {graph.number_of_edges():,} transitions"))
