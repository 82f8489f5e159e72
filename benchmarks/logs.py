"""The public event logs as events, and River's softmax as their peer."""

import csv
import gzip
import math
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from pathlib import Path

LOGS = (
    "helpdesk",
    "sepsis",
    "bpi2012",
    "bpi2012_w_complete",
    "bpi2013_incidents",
    "servicenow",
    "hospital_billing",
    "road_fines",
)
WIDE_LOG = "wikispeedia_unfinished"


def read_log(name: str, limit: int | None = None, by_actor: bool = False) -> list[dict]:
    """One action per row. Its commander is one fixed name or, `by_actor`, the row's actor."""
    path = Path(os.environ["PDS_DATA"]) / "logs" / f"{name}.csv.gz"
    with gzip.open(path, "rt", encoding="utf-8", newline="") as lines:
        rows = list(islice(csv.DictReader(lines), limit))
    attributes = list(rows[0])[4:]
    numeric = {key for key in attributes if all(_is_number(row[key] or "0") for row in rows)}
    events = []
    for row in rows:
        context = {} if by_actor or not row["actor"] else {"actor": row["actor"]}
        context |= {k: float(row[k]) if k in numeric else row[k] for k in attributes if row[k]}
        events.append(
            {
                "type": "action",
                "time": row["timestamp"],
                "commander": (row["actor"] or "nobody") if by_actor else "desk",
                "episode": row["case"],
                "action": row["activity"],
                "context": context,
            }
        )
    return events


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


@dataclass
class Case:
    """What the softmax peer knows of one case."""

    opened: datetime
    latest: datetime
    actor: str | None = None
    trail: list[str] = field(default_factory=list)
    tally: Counter = field(default_factory=Counter)
    context: dict = field(default_factory=dict)

    def advance(self, event: dict, time: datetime) -> dict[str, float]:
        """Take the event in, and describe the case by indicators."""
        self.trail.append(event["action"])
        self.tally[event["action"]] += 1
        self.context |= event["context"]
        actor = self.context["actor"] = event["context"].get("actor", "")
        padded = [""] * 5 + self.trail[-5:]
        described = {
            **{f"back {steps}": padded[-steps] for steps in range(1, 6)},
            **{f"path {steps}": ">".join(padded[-steps:]) for steps in (2, 3)},
            **{f"did {action}": times for action, times in self.tally.items()},
            **{f"has {key}": value for key, value in self.context.items()},
            "length": len(self.trail),
            "actor before": self.actor or "",
            "actor kept": int(actor == self.actor),
            "action by": f"{event['action']}>{actor}",
            "pause": (time - self.latest).total_seconds(),
            "age": (time - self.opened).total_seconds(),
            "hour": time.hour + time.minute / 60,
            "weekday": time.weekday(),
            "always": "",
        }
        self.actor, self.latest = actor, time
        return {
            f"{key}:{value if isinstance(value, str) else int(math.log2(abs(value) + 1))}": 1.0
            for key, value in described.items()
        }


def river_softmax(events: list[dict]) -> Iterator[bool]:
    """Hit or miss for each event but a case's first, as foreseen right after the one before."""
    from river import linear_model, optim

    model = linear_model.SoftmaxRegression(optimizer=optim.AdaGrad(0.1))
    cases: dict[str, Case] = {}
    waiting: dict[str, tuple[dict, str | None]] = {}
    for event in events:
        name, time = event["episode"], datetime.fromisoformat(event["time"])
        if name in waiting:
            features, guess = waiting[name]
            yield guess == event["action"]
            model.learn_one(features, event["action"])
        else:
            cases[name] = Case(time, time)
        features = cases[name].advance(event, time)
        waiting[name] = features, model.predict_one(features)
