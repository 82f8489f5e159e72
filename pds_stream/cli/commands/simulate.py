"""`pds-stream simulate`."""

import sys

import click
import msgspec

from pds_stream.records.events import DEFAULT_TEAM
from pds_stream.records.validation import validate
from pds_stream.study.simulation import simulate

_COMMANDERS = click.IntRange(0, 1_000)


@click.command("simulate", context_settings={"show_default": True})
@click.option(
    "--battles", type=click.IntRange(1, 10_000), default=200, help="Battles for each commander."
)
@click.option("--planners", type=_COMMANDERS, default=1, help="Rational commanders.")
@click.option("--novices", type=_COMMANDERS, default=1, help="Spontaneous commanders.")
@click.option("--learners", type=_COMMANDERS, default=0, help="Novices who grow into Planners.")
@click.option("--seed", type=click.IntRange(0), default=0, help="The same seed, the same events.")
@click.option("--team", default=DEFAULT_TEAM, help="The team that the events belong to.")
def command(battles: int, planners: int, novices: int, learners: int, seed: int, team: str) -> None:
    """Print synthetic commanders' naval battles as events, in JSON Lines.

    Try `pds-stream simulate | pds-stream compare -`.
    """
    if not planners + novices + learners:
        raise click.UsageError("Ask for at least one planner, novice or learner.")
    encoder = msgspec.json.Encoder()
    for event in simulate(
        battles, seed, planners=planners, novices=novices, learners=learners, team=team
    ):
        sys.stdout.buffer.write(encoder.encode(validate(event)) + b"\n")
