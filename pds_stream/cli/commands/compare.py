"""`pds-stream compare`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import msgspec

from pds_stream.cli.inputs import input_options, open_inputs, reader_options
from pds_stream.cli.options import config_option
from pds_stream.cli.outputs import Rejects, show_notices
from pds_stream.cli.terminal import plain
from pds_stream.records.events import EpisodeEvent
from pds_stream.settings.configuration import load_settings


@click.command("compare")
@input_options
@click.option("--only", multiple=True, metavar="NAME", help="Just this commander. Repeat it.")
@click.option("--team", help="Needed if the input holds several.")
@click.option(
    "--traits",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A table of numbers by `commander`, `episode` or both, to correlate with the measures.",
)
@click.option(
    "--clusters", type=click.IntRange(2, 10), default=2, show_default=True, help="k for k-means."
)
@click.option(
    "--recognise",
    "--recognize",
    "recognising",
    is_flag=True,
    help="Test how often one unseen episode tells who the commander is.",
)
@click.option(
    "--identify", metavar="FILE", help="Say whom each episode in this other file decides like."
)
@click.option(
    "--top",
    type=click.IntRange(1),
    default=12,
    show_default=True,
    help="Give rows to this many commanders, the busiest.",
)
@click.option(
    "--plots",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write PNG plots into this folder.",
)
@click.option("--json", "as_json", is_flag=True, help="Print it all as one JSON object.")
@config_option
def command(
    sources: tuple[str, ...],
    only: tuple[str, ...],
    team: str | None,
    traits: Path | None,
    clusters: int,
    recognising: bool,
    identify: str | None,
    top: int,
    plots: Path | None,
    as_json: bool,
    config: Path | None,
    **flags: Any,
) -> None:
    """Compare commanders' styles in one joint model of their decisions."""
    from pds_stream.cli.tables import show_tables
    from pds_stream.study import tables
    from pds_stream.study.comparison import compare
    from pds_stream.study.recognition import Recogniser, recognise
    from pds_stream.study.selection import select
    from pds_stream.study.trait_files import read_traits

    settings = load_settings(config)
    # --sheet names a sheet of the log; the traits' own is found by its headings.
    trait_options = reader_options(settings, **(flags | {"sheet": None}))
    known = read_traits(traits, trait_options) if traits else []

    def read(names: Sequence[str]) -> list[EpisodeEvent]:
        rejects, items = Rejects(), open_inputs(names, settings, by_actor=True, **flags)
        chosen = select(rejects.set_aside(items), settings, team)
        rejects.report()
        show_notices(names)
        return chosen

    events, unseen = read(sources), read([identify]) if identify else []
    comparison = compare(events, settings, commanders=only, traits=known, clusters=clusters)
    results, report = msgspec.structs.asdict(comparison), list(tables.tables(comparison, top))
    if recognising:
        results["recognition"] = recognise(events, settings, only)
        report.append(tables.recognition_table(results["recognition"]))
    if identify:
        results["identified"] = Recogniser(events, settings, only).identify(unseen)
        report.append(tables.identification_table(results["identified"]))
    if as_json:
        sys.stdout.buffer.write(msgspec.json.encode(results) + b"\n")
    else:
        show_tables(report)
    if plots:
        from pds_stream.study.plots import save_plots

        for path in save_plots(comparison, plots, top):
            click.echo(plain(f"Wrote {path}"), err=as_json)
