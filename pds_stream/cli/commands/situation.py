"""`pds-stream situation`."""

from datetime import datetime
from pathlib import Path
from typing import Any

import click

from pds_stream.cli.inputs import input_options, open_inputs
from pds_stream.cli.options import Moment, config_option
from pds_stream.cli.outputs import Rejects, out_option, output
from pds_stream.errors import PdsError
from pds_stream.records.events import DEFAULT_TEAM, Document, Reconfiguration, Retraction
from pds_stream.settings.configuration import load_settings
from pds_stream.timelines import notices_of

_BY_SUFFIX = {".csv": "csv", ".geojson": "geojson", ".json": "geojson"}


@click.command("situation")
@input_options
@click.option(
    "--to",
    type=click.Choice(["markdown", "csv", "geojson"]),
    help="A cited briefing, a table or a map layer.  [default: by --out, else markdown]",
)
@out_option
@click.option("--team", help="Whose situation, if the files hold several teams.")
@click.option("--incident", help="Only this incident.")
@click.option("--until", "--as-of", type=Moment(), help="What was known at this time.")
@config_option
def command(
    sources: tuple[str, ...],
    to: str | None,
    out: Path | None,
    team: str | None,
    incident: str | None,
    until: datetime | None,
    config: Path | None,
    **flags: Any,
) -> None:
    """Read reports and write what they add up to, each figure with its sources."""
    from pds_stream.cli.playback import play
    from pds_stream.engine import Engine
    from pds_stream.formats.out import situation

    engine, rejects = Engine(load_settings(config)), Rejects()
    events = (
        event
        for event in rejects.set_aside(open_inputs(sources, engine.settings, **flags))
        if isinstance(event, Document | Retraction | Reconfiguration) and team in (None, event.team)
    )
    reports = {}
    for event, step in play(engine, events, until):
        if isinstance(event, Document) and step.report and step.report.reading.claims:
            reports[event.id] = situation.cited(event, step.report.reading.claims)
    rejects.report()
    if len(engine.teams) > 1:
        raise PdsError(f"The files hold several teams; pass --team: {', '.join(engine.teams)}")
    if team and not engine.teams:
        raise PdsError(f"No report is for the team {team}.")
    chosen = engine.team(next(iter(engine.teams), DEFAULT_TEAM))
    beliefs = chosen.memory.situation(incident)
    if incident and not beliefs:
        known = sorted({belief.incident or "" for belief in chosen.memory.situation()} - {""})
        raise PdsError(f"Nothing is known of {incident}. Incidents: {', '.join(known) or 'none'}")

    notice = " ".join(notices_of(sources))
    to = to or _BY_SUFFIX.get(out.suffix.lower() if out else "", "markdown")
    if to == "markdown":
        text = situation.situation_briefing(beliefs, reports, chosen.now, notice)
    else:
        write = situation.situation_csv if to == "csv" else situation.situation_geojson
        text = write(beliefs, reports)
        if notice:
            click.echo(notice, err=True)
    with output(out) as file:
        # Excel takes a CSV file for UTF-8 only if it starts with the mark.
        file.write(text.encode("utf-8-sig" if out and to == "csv" else "utf-8"))
