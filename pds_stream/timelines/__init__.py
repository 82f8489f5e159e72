"""Timelines that ship with the package, by the name that `replay` and `feed` accept."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Timeline:
    """A file of events, and the `notice` to show anyone who is about to replay it."""

    path: Path
    notice: str


BUNDLED: dict[str, Timeline] = {
    "haiyan": Timeline(
        path=Path(__file__).with_name("haiyan.jsonl"),
        notice=(
            "This is a reconstruction of the Bohol earthquake and Typhoon Haiyan (Philippines, "
            "2013), not a record. Casualty and damage figures are real, and each report that "
            "gives one links to its source. The wording, the times of day, every source marked "
            '"(invented)", the "Six Islands" and the commanders, with all their actions, '
            "questions and scores, are invented."
        ),
    ),
}


def notices_of(sources: Iterable[str]) -> list[str]:
    """What must be said about each bundled timeline among the sources."""
    return [BUNDLED[source].notice for source in sources if source in BUNDLED]
