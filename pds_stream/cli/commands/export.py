"""`pds-stream export`."""

from pathlib import Path
from typing import Any

import click

from pds_stream.cli.inputs import input_options
from pds_stream.cli.options import config_option
from pds_stream.cli.terminal import plain
from pds_stream.settings.configuration import load_settings

TITLES = {
    "dtm": "Double Transition Model",
    "qtg": "Query Transition Graph",
    "mtg": "Memory Transition Graph",
}


@click.command("export")
@input_options
@click.option("--graph", "kind", type=click.Choice(list(TITLES)), default="dtm", show_default=True)
@click.option(
    "--output",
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
    output: Path | None,
    team: str | None,
    commander: str | None,
    config: Path | None,
    **flags: Any,
) -> None:
    """Save the DTM, or its graph of questions or of memories, as GraphML or a picture."""
    from pds_stream.cli.drawing import check_graph_path, draw_graph
    from pds_stream.cli.learning import learned_from

    path = output or Path(f"{kind}.graphml")
    if output is None and path.exists():
        raise click.UsageError(f"{path} is already there. Name it with --output to replace it.")
    check_graph_path(path)
    model = learned_from(sources, load_settings(config), team, commander, **flags).model()
    if kind == "dtm":
        graph = model.graph(commander)
    else:
        graph = model.dtm_of(commander).factor("question" if kind == "qtg" else "memory")
    for _, _, edge in graph.edges(data=True):
        reward = f", {edge['reward']:+.2g}" if "reward" in edge else ""
        edge["label"] = f"{edge['action']} ({edge['count']:g}×{reward})"
    draw_graph(graph, path, TITLES[kind])
    click.echo(plain(f"{path}: {len(graph):,} states, {graph.number_of_edges():,} transitions"))
