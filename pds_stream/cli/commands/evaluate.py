"""`pds-stream evaluate`."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from pds_stream.cli.inputs import input_options, open_inputs
from pds_stream.cli.options import config_option
from pds_stream.cli.outputs import Rejects
from pds_stream.cli.progress import Progress
from pds_stream.records.events import EPOCH, Event
from pds_stream.settings.configuration import load_settings

if TYPE_CHECKING:
    from pds_stream.study.evaluation import Evaluation

_FEW = 200


@click.command("evaluate")
@input_options
@click.option("--json", "as_json", is_flag=True, help="Print it all as one JSON object.")
@config_option
def command(sources: tuple[str, ...], as_json: bool, config: Path | None, **flags: Any) -> None:
    """Score the advice on your own log, beside simple baselines.

    Each decision is predicted from earlier events alone, and only then learned.
    """
    from pds_stream.study.evaluation import evaluate

    settings, rejects, progress = load_settings(config), Rejects(), Progress()

    def events() -> Iterator[Event]:
        for event in rejects.set_aside(open_inputs(sources, settings, **flags)):
            progress.advance(event.time or EPOCH)
            yield event

    try:
        evaluation = evaluate(events(), settings)
    finally:
        progress.clear()
        rejects.report()
    if as_json:
        sys.stdout.buffer.write(msgspec.json.encode(evaluation) + b"\n")
    else:
        click.echo("\n".join(_report(evaluation)))


def _report(evaluation: Evaluation) -> Iterator[str]:
    ours, *baselines = evaluation.scores
    yield (
        f"Predicted {evaluation.predictions:,} of {evaluation.decisions:,} decisions: all but "
        "those that open an episode."
    )
    if evaluation.predictions < _FEW:
        yield "That is too few to tell the models apart with any confidence."
    yield from _table(
        "Accuracy (lower log loss and calibration error are better)",
        ("", "top-1", "top-3", "log loss", "calibration error"),
        [
            (
                s.name,
                f"{s.top1:.1%}",
                f"{s.top3:.1%}",
                f"{s.log_loss:.3f}",
                f"{s.calibration_error:.3f}",
            )
            for s in evaluation.scores
        ],
    )
    yield from _table(
        "Calibration of the top step",
        ("probability", "predictions", "mean given", "right"),
        [
            (
                f"{b.low:.0%} to {b.high:.0%}",
                f"{b.predictions:,}",
                f"{b.confidence:.1%}",
                f"{b.accuracy:.1%}",
            )
            for b in ours.calibration
        ],
    )
    rival = max(baselines, key=lambda scores: scores.top1)
    yield from _table(
        "Learning curve: top-1 in each stretch, beside the best baseline",
        ("up to prediction", ours.name, rival.name),
        [
            (f"{mine.until:,}", f"{mine.top1:.1%}", f"{theirs.top1:.1%}")
            for mine, theirs in zip(ours.curve, rival.curve, strict=True)
        ],
    )


def _table(title: str, heads: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    yield f"\n{title}"
    widths = [max(map(len, column)) for column in zip(heads, *rows, strict=True)]
    for first, *figures in (heads, *rows):
        yield "  ".join(
            ["", first.ljust(widths[0]), *map(str.rjust, figures, widths[1:], strict=False)]
        )
