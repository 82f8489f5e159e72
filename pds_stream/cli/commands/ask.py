"""`pds-stream ask`."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from pds_stream.cli.account import describe, wrap
from pds_stream.cli.inputs import input_options, open_inputs
from pds_stream.cli.kafka import kafka_options, team_option
from pds_stream.cli.options import Moment, config_option, json_option
from pds_stream.cli.outputs import Rejects, show_notices
from pds_stream.cli.progress import Progress
from pds_stream.cli.terminal import plain
from pds_stream.errors import PdsError
from pds_stream.formats.inputs import time_of
from pds_stream.records.events import Document
from pds_stream.records.messages import Answer
from pds_stream.settings.configuration import load_configuration, load_settings
from pds_stream.study.selection import listing
from pds_stream.timelines import BUNDLED

if TYPE_CHECKING:
    from pds_stream.team import Team

_CITATIONS_SHOWN = 12


@click.command("ask")
@click.argument("question")
@input_options
@kafka_options
@team_option
@click.option("--as-of", type=Moment(), help="Answer from what was known at this time.")
@click.option(
    "--bkb",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Save the answer's BKB: every rule as .graphml, or its variables as .png, .svg or .pdf.",
)
@json_option
@config_option
def command(
    question: str,
    sources: tuple[str, ...],
    bootstrap: str | None,
    prefix: str | None,
    team: str,
    as_of: datetime | None,
    bkb: Path | None,
    as_json: bool,
    config: Path | None,
    **flags: Any,
) -> None:
    """Put a question to timeline files or, with none, to a live team. Nothing is changed.

    \b
    pds-stream ask "How many people died in Leyte?" haiyan
    pds-stream ask "What is needed where?" --bootstrap 127.0.0.1:9092
    """
    from pds_stream.cli.drawing import check_graph_path

    if sources and _is_source(question) and not _is_source(sources[-1]):
        question, sources = sources[-1], (question, *sources[:-1])
    if bkb:
        check_graph_path(bkb)
    if sources and (bootstrap or prefix):
        raise click.UsageError("Ask either files or a live team, not both.")
    if sources:
        asked, notes = _replayed(sources, team, as_of, config, flags)
    else:
        from pds_stream.stream.history import load_team

        live = load_configuration(config, kafka={"bootstrap": bootstrap, "prefix": prefix})
        if _is_source(question) or not (live.names_kafka or config):
            raise click.UsageError(
                "Give a question, then a file, `haiyan` or --bootstrap HOST:PORT."
            )
        asked, notes = load_team(live.kafka, team), {}
    answer = asked.ask(question, as_of)
    if as_json:
        click.echo(msgspec.json.encode(answer))
    else:
        files = [wrap(notes[id_], f"{id_}: ") for id_ in answer.sources if id_ in notes]
        click.echo("\n".join([describe(answer), *_workings(answer), *files[:_CITATIONS_SHOWN]]))
    if bkb:
        _save_bkb(asked, question, as_of, bkb)


def _is_source(word: str) -> bool:
    return word in BUNDLED or word == "-" or (len(word) < 250 and Path(word).exists())


def _replayed(
    sources: Sequence[str],
    team: str,
    as_of: datetime | None,
    config: Path | None,
    flags: dict[str, Any],
) -> tuple[Team, dict[str, str]]:
    """The team, and each report's note, which names its file."""
    from pds_stream.cli.playback import play
    from pds_stream.engine import Engine

    engine, progress = Engine(load_settings(config)), Progress()
    items = open_inputs(sources, engine.settings, **flags)
    show_notices(sources)
    rejects, notes = Rejects(), {}
    for item, _ in play(engine, rejects.set_aside(items), as_of):
        if isinstance(item, Document) and item.note and item.team == team:
            notes[item.id] = item.note
        progress.advance(time_of(item))
    progress.clear()
    rejects.report()
    if engine.teams and team not in engine.teams:
        teams = listing(sorted(engine.teams))
        raise PdsError(f"The input has no team {team!r}. Choose with --team: {teams}")
    return engine.team(team), notes


def _workings(answer: Answer) -> Iterator[str]:
    if answer.understood:
        yield wrap(answer.understood, "Understood as: ")
    weightiest = sorted(answer.evidence, key=lambda c: (c.stance != "for", -c.share))
    telling = [c for c in weightiest if c.share >= 0.005 or not c.share]
    for side in ("for", "against"):
        for c in [c for c in telling if c.stance == side][: _CITATIONS_SHOWN // 2]:
            note = f"; {c.note}" if c.note else ""
            text = f"{c.subject}: {c.says} ({c.origin or 'unattributed'}, {c.documents[0]}{note})"
            yield wrap(f'{text} "{c.words}"', f"{side.title():<8}{c.share:>4.0%}  ")
    for unknown in answer.unknowns:
        yield wrap(unknown, "Unknown: ")


def _save_bkb(team: Team, question: str, as_of: datetime | None, path: Path) -> None:
    from pds_stream.belief.bkb.graphs import rule_graph, variable_graph
    from pds_stream.cli.drawing import draw_graph

    bkb = team.memory.knowledge(question, team.now, as_of)
    if not bkb.rules:
        raise PdsError(f"This answer has no probabilities, so there is no BKB to save as {path}.")
    view = rule_graph if path.suffix.lower() == ".graphml" else variable_graph
    draw_graph(view(bkb), path, question)
    click.echo(plain(f"Saved a BKB of {len(bkb.rules):,} rules as {path}."), err=True)
