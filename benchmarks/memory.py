"""The memory's cost per claim and per question, as places and reports grow tenfold.

Reports are synthetic and already read, so that parsing is left out.
"""

import random
import re
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import count, islice

from pds_stream.belief.memory import Memory
from pds_stream.records.claims import Claim
from pds_stream.records.packing import pack
from pds_stream.records.places import Place, PlaceMention
from pds_stream.records.readings import Reading, Report
from pds_stream.settings.engine import Settings

START = datetime(2024, 1, 1, tzinfo=UTC)
REPORTS_PER_TOWN = 20
TIMED = 1_000
SOURCES = (None, None, None, "Police", "Red Cross", "Courier", "Herald")
CONCEPTS = ("typhoon", "strong wind", "wind", "coastal town", "town", "resident", "morning")
QUESTIONS = {
    "how many": "How many people died in Town1?",
    "how many in all": "How many people died?",
    "which is worse": "Which is more damaged, Town1 or Town2?",
    "ranking": "Which place has more damage among those where more than 100 people were killed?",
    "is it still so": "Is Town1 still damaged?",
}


class Atlas:
    """One country, with ten towns to a province."""

    def __init__(self, towns: int) -> None:
        self.towns = [
            Place(id=f"Town{n}", name=f"Town{n}", kind="town", within=(f"P{n // 10}", "Land"))
            for n in range(towns)
        ]
        self._places = {town.id: town for town in self.towns}
        self._places["Land"] = Place(id="Land", name="Land", kind="country")

    def find_places(self, text: str, incident: str | None = None) -> list[PlaceMention]:
        return [
            PlaceMention(
                text=m[0], start=m.start(), end=m.end(), name=m[0], place=self._places[m[0]]
            )
            for m in re.finditer(r"Town\d+", text)
        ]

    def place(self, id: str) -> Place | None:
        return self._places.get(id)


def reports(towns: Sequence[Place], retweets: bool) -> Iterator[Report]:
    """One claim each. Retweets are mostly copies, and a tenth of them are reworded."""
    draw = random.Random(0)
    for number in count():
        town = draw.choice(towns)
        if retweets or draw.random() < 0.6:
            toll = 500 + number // 500 if retweets else round(draw.lognormvariate(4, 1))
            claim = Claim(measure="dead", value=toll, location=town, words=f"{toll} dead")
        else:
            level = draw.choice(("light", "moderate", "severe"))
            claim = Claim(measure="damage", level=level, location=town, words=f"{level} damage")
        copy_of = "r0" if retweets and draw.random() < 0.9 else None
        yield Report(
            id=f"r{number}",
            time=START + timedelta(seconds=10 * number),
            source=None if retweets else draw.choice(SOURCES),
            incident="storm",
            reading=Reading(claims=(claim,), concepts=CONCEPTS, copy_of=copy_of),
        )


def milliseconds(call: Callable[[object], object], inputs: Sequence[object]) -> float:
    start = time.process_time()
    for item in inputs:
        call(item)
    return (time.process_time() - start) * 1e3 / len(inputs)


def measure(towns: int, history: int, retweets: bool) -> dict[str, float]:
    atlas = Atlas(max(towns, 3))
    memory = Memory(Settings(), atlas)
    stream = reports(atlas.towns[1:2] if retweets else atlas.towns, retweets)

    def absorb(report: Report) -> None:
        memory.absorb(report)
        memory.revised(report.time)

    for report in islice(stream, history):
        absorb(report)
    timed = list(islice(stream, TIMED))
    now = timed[-1].time
    empty = Report(id="e", time=now, incident="storm", reading=Reading(concepts=CONCEPTS))
    costs = {"report with no claim": milliseconds(absorb, [empty] * TIMED)}
    costs["claim"] = milliseconds(absorb, timed)
    for name, text in QUESTIONS.items():
        assert memory.ask(text, now).sources, text
        costs[name] = milliseconds(lambda question: memory.ask(question, now), [text] * 50)
    return costs | {"snapshot (kB)": len(pack(memory.snapshot())) / 1e3}


def main() -> None:
    cases = {
        "200 and 2,000 towns": [(n, n * REPORTS_PER_TOWN, False) for n in (200, 2_000)],
        "2,000 and 20,000 retweets": [(1, n, True) for n in (2_000, 20_000)],
    }
    for title, sizes in cases.items():
        small, large = (measure(*size) for size in sizes)
        print(f"\n{title:<28}{'ms':>10}{'tenfold':>10}{'ratio':>8}")
        for name, cost in small.items():
            print(f"{name:<28}{cost:>10.3f}{large[name]:>10.3f}{large[name] / cost:>8.2f}")


if __name__ == "__main__":
    main()
