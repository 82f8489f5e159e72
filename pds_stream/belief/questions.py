"""A question as it is understood, and its written form: the paper's vector [X, ?, c1, ...]."""

import re
from datetime import datetime
from typing import Literal

from msgspec import Struct

from pds_stream.belief import wording
from pds_stream.belief.measures import DAMAGE
from pds_stream.records.places import Place

Form = Literal["count", "state", "is", "which", "worst", "least", "needs", "change", "situation"]

FORMS = (
    "How many people died in Leyte?",
    "Which is more damaged, Tacloban or Ormoc?",
    "Which place is worst hit among those with more than 1,000 dead?",
    "Is Bohol still damaged from the earthquake?",
    "Which airports are open?",
    "What is needed in Guiuan?",
    "What has changed since yesterday?",
    "What is the situation in Palo?",
    "[damage, ?, place=Tacloban, dead>1000]",
)
_PARTICULARS = ("place=", "within=", "origin=", "incident=", "since=", "as_of=")


class Test(Struct, frozen=True):
    """Holds when a condition is at one of `levels`, or a count is from `low` up to `high`."""

    measure: str
    levels: tuple[str, ...] = ()
    low: int = 0
    high: int | None = None

    def __str__(self) -> str:
        if self.levels:
            return f"{self.measure}={'|'.join(self.levels)}"
        if self.high is None:
            return f"{self.measure}>{self.low - 1}"
        if not self.low:
            return f"{self.measure}<{self.high + 1}"
        return f"{self.measure}={self.low}..{self.high}"

    @property
    def words(self) -> str:
        if self.levels:
            return wording.condition(self.measure, wording.listed(self.levels, "or"))
        noun = wording.noun(self.measure)
        if self.high is None:
            more = self.low % 10 == 1 and self.low > 1
            return f"{'more than' if more else 'at least'} {self.low - more:,} {noun}"
        if not self.low:
            return f"fewer than {self.high + 1:,} {noun}" if self.high else f"no {noun}"
        if self.low == self.high:
            return f"exactly {self.low:,} {noun}"
        return f"{self.low:,} to {self.high:,} {noun}"

    def admits(self, value: float) -> bool:
        return self.low <= value and (self.high is None or value <= self.high)


class Question(Struct, frozen=True, kw_only=True):
    """`test` is what an "is" or a "which" asks, and `given` restricts or conditions the rest.

    `strangers` are words that look like names but match no place or incident, and `unused` the
    parts of a vector that the memory has no variable for. A ranking is `yes_no` when it asks
    whether the first place leads. `also` holds further counts to give, or the only ones whose
    change is asked for.
    """

    form: Form
    measure: str = DAMAGE
    also: tuple[str, ...] = ()
    test: Test | None = None
    given: tuple[Test, ...] = ()
    places: tuple[Place, ...] = ()
    within: Place | None = None
    kind: str | None = None
    yes_no: bool = False
    incident: str | None = None
    hazard: str | None = None
    origin: str | None = None
    since: datetime | None = None
    as_of: datetime | None = None
    strangers: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()

    @property
    def measures(self) -> tuple[str, ...]:
        return (self.measure, *self.also, *(test.measure for test in self.given))

    @property
    def is_wide(self) -> bool:
        """Whether the places that meet its conditions may lie anywhere in the order of harm."""
        return bool(self.as_of) or any(test.levels or test.high is not None for test in self.given)

    def vector(self) -> str:
        """Its node in the QTG. Asked as a question, the vector means the same."""
        target = str(self.test or self.measure)
        if self.form in ("worst", "least", "which"):
            target = f"{self.form} {target}"
        elif self.form in ("change", "situation"):
            target = self.form
        particulars = [
            *(("place", place.name) for place in self.places),
            ("within", self.within and self.within.name),
            ("kind", self.kind),
            ("origin", self.origin),
            ("incident", self.incident),
            ("since", self.since and self.since.isoformat(timespec="seconds")),
            ("as_of", self.as_of and self.as_of.isoformat(timespec="seconds")),
        ]
        stated = (f"{name}={value.replace(', ', ' ')}" for name, value in particulars if value)
        return f"[{', '.join((target, '?', *self.also, *map(str, self.given), *stated))}]"


def question_shape(understood: str) -> str:
    """The QTG node without its places, incident and times, so that it recurs."""
    parts = re.sub(r"^\[|\]$", "", understood).split(", ")
    kept = [part for part in parts if not part.startswith(_PARTICULARS)]
    return f"[{', '.join(kept)}]" if understood else ""
