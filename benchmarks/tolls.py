"""Each incident's national death toll, as estimated from real reports, beside the official one.

The error is the mean of |ln(estimate / official)|, taken at the end of each day (UTC). The two
baselines read the same extracted claims, so the table shows what the weighing alone adds.
"""

import csv
import math
import os
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from pds_stream.cli.playback import play
from pds_stream.engine import Engine
from pds_stream.formats.inputs import InputOptions, read_events, time_of

INCIDENTS = {"haiyan": "haiyan", "bohol_earthquake": "bohol-earthquake"}
METHODS = ("ours", "latest", "largest")


class Day(NamedTuple):
    """On a day with no bulletin, `official` is the last one's figure and is not `stated`."""

    incident: str
    day: date
    official: float
    stated: bool
    estimates: tuple[float, ...]


def official_tolls(folder: Path) -> dict[str, dict[date, float]]:
    tolls: dict[str, dict[date, float]] = {name: {} for name in INCIDENTS.values()}
    with (folder / "facts/tolls.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if (row["place"], row["status"], row["measure"]) == ("Philippines", "official", "dead"):
                tolls[INCIDENTS[row["event"]]][date.fromisoformat(row["date"])] = float(
                    row["value"]
                )
    return tolls


def days(folder: Path) -> Iterator[Day]:
    """Every day from an incident's first official toll to its last one within the stream."""
    tolls = official_tolls(folder)
    items = list(read_events([str(folder / "recorded.jsonl")], InputOptions()))
    dates = [time_of(item).date() for item in items]
    seen: dict[str | None, list[float]] = {name: [] for name in tolls}
    engine = Engine()
    for index, (_, step) in enumerate(play(engine, items)):
        if report := step.report:
            counts = [c.value for c in report.reading.claims if c.measure == "dead" and c.value]
            seen.setdefault(report.incident, []).extend(counts)
        following = dates[min(index + 1, len(dates) - 1)]
        for day in (dates[index] + timedelta(n) for n in range((following - dates[index]).days)):
            for incident, series in tolls.items():
                if min(series) <= day <= max(d for d in series if d <= dates[-1]):
                    answer = engine.ask(f"How many people died in {incident}?")
                    numbers = seen[incident] or [0]
                    official = series[max(d for d in series if d <= day)]
                    estimates = (answer.estimate or 0, numbers[-1], max(numbers))
                    yield Day(incident, day, official, day in series, estimates)


def errors(scored: list[Day]) -> list[float]:
    return [
        fmean(abs(math.log(max(day.estimates[index], 1) / day.official)) for day in scored)
        for index in range(len(METHODS))
    ]


def main() -> None:
    scored = list(days(Path(os.environ["PDS_DATA"]) / "haiyan"))
    heading = "".join(f"{method:>9}" for method in METHODS)
    for incident in INCIDENTS.values():
        own = [day for day in scored if day.incident == incident]
        stated = [day for day in own if day.stated]
        print(f"\n{incident:<22}{'official':>9}{heading}")
        for day in stated:
            figures = "".join(f"{figure:>9,.0f}" for figure in (day.official, *day.estimates))
            print(f"{day.day!s:<22}{figures}")
        for label, part in (("days with a bulletin", stated), ("days in all", own)):
            print(
                f"{f'error, {len(part)} {label}':<31}" + "".join(f"{e:>9.2f}" for e in errors(part))
            )


if __name__ == "__main__":
    main()
