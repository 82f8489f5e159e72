"""`pds-stream extract`: what is read from a text or from files of reports."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import click
import msgspec

from pds_stream.cli.inputs import input_options, open_inputs
from pds_stream.cli.options import config_option, json_option
from pds_stream.cli.outputs import Rejects
from pds_stream.errors import PdsError
from pds_stream.formats.options import Item
from pds_stream.records.events import Document
from pds_stream.settings.configuration import load_settings
from pds_stream.settings.engine import Settings


@click.command("extract")
@input_options
@click.option("--text", help="Read this text, even if it looks like a file's name.")
@click.option(
    "--graph",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the reports' document graph: .png, .svg, .pdf or .graphml.",
)
@config_option
@json_option
def command(
    sources: Sequence[str],
    text: str | None,
    graph: Path | None,
    config: Path | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Show the places, claims, topics and graph of a quoted sentence, or of files of reports."""
    import networkx as nx

    from pds_stream.cli.drawing import check_graph_path, draw_graph
    from pds_stream.cli.readings import describe_report
    from pds_stream.reading.graphs import add_to_graph
    from pds_stream.reading.pool import parse_ahead
    from pds_stream.reading.reader import Reader

    if graph:
        check_graph_path(graph)
    settings = load_settings(config)
    readers: dict[str, Reader] = {}
    whole: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    rejects = Rejects()
    events = rejects.set_aside(_items(sources, text, settings, flags))
    with closing(parse_ahead(events, settings)) as parsed:
        for item, parse in parsed:
            if isinstance(item, Document) and parse:
                if item.team not in readers:
                    readers[item.team] = Reader(settings)
                reader = readers[item.team]
                report = reader.read(item, parse)
                click.echo(
                    msgspec.json.encode(report) if as_json else describe_report(report, reader)
                )
                if graph:
                    add_to_graph(whole, report.reading)
    rejects.report()
    if not readers:
        raise PdsError("There is no report in the input.")
    if graph:
        draw_graph(whole, graph)


def _items(
    sources: Sequence[str], text: str | None, settings: Settings, flags: dict[str, Any]
) -> Iterator[Item]:
    if text is not None and sources:
        raise click.UsageError("Give --text or files, not both.")
    if len(sources) == 1 and _is_a_sentence(sources[0]):
        text = sources[0]
    if text is None:
        return open_inputs(sources, settings, **flags)
    return iter([Document(id="text", text=text)])


def _is_a_sentence(argument: str) -> bool:
    """Words with spaces between them, unless they name a file or end like a file's name."""
    wordy = len(argument.split()) > 1 and not re.search(r"\.[a-z][a-z0-9]{1,6}$", argument)
    return wordy and not os.path.exists(argument)  # noqa: PTH110  Path raises on long names.
