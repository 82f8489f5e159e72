"""An evaluation as tables."""

from collections.abc import Iterator

from pds_stream.study.evaluation import Evaluation
from pds_stream.study.table import Table

_FEW = 200


def evaluation_tables(evaluation: Evaluation) -> Iterator[Table]:
    ours, *baselines = evaluation.scores
    yield Table(
        f"Predicted {evaluation.predictions:,} of {evaluation.decisions:,} decisions: all but "
        "those that open an episode.",
        notes=["That is too few to tell the models apart with any confidence."]
        * (evaluation.predictions < _FEW),
    )
    yield Table(
        "Accuracy (lower log loss and calibration error are better)",
        ["", ">top-1", ">top-3", ">log loss", ">calibration error"],
        [
            [
                each.name,
                f"{each.top1:.1%}",
                f"{each.top3:.1%}",
                f"{each.log_loss:.3f}",
                f"{each.calibration_error:.3f}",
            ]
            for each in evaluation.scores
        ],
        ['Each "last" baseline names what has most often followed the same last actions.'],
    )
    yield Table(
        "Calibration of the top step",
        ["probability", ">predictions", ">mean given", ">right"],
        [
            [
                f"{each.low:.0%} to {each.high:.0%}",
                f"{each.predictions:,}",
                f"{each.confidence:.1%}",
                f"{each.accuracy:.1%}",
            ]
            for each in ours.calibration
        ],
    )
    rival = max(baselines, key=lambda scores: scores.top1)
    yield Table(
        "Learning curve: top-1 in each stretch, beside the best baseline",
        ["up to prediction", f">{ours.name}", f">{rival.name}"],
        [
            [f"{mine.until:,}", f"{mine.top1:.1%}", f"{theirs.top1:.1%}"]
            for mine, theirs in zip(ours.curve, rival.curve, strict=True)
        ],
    )
