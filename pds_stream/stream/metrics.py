"""What a worker tells Prometheus."""

import time
from collections.abc import Iterable, Mapping
from itertools import product

from prometheus_client import Counter, Gauge, Histogram

EVENTS = Counter("pds_events", "Records processed and committed.", ["stage"])
MESSAGES = Counter("pds_messages", "Messages published, rejects included.", ["type"])
RESTARTS = Counter("pds_restarts", "Times that a stage began again.", ["stage", "cause"])
HEALTHY = Gauge("pds_healthy", "1 while no stage or partition has stalled.")
LAG = Gauge("pds_lag", "Offsets not yet processed.", ["topic", "partition"])
LAST_PROGRESS = Gauge(
    "pds_last_progress_timestamp_seconds",
    "When the partition last advanced, or had nothing waiting.",
    ["topic", "partition"],
)
TEAMS = Gauge("pds_teams", "Teams held in memory.")
SOLVE_SECONDS = Histogram("pds_solve_seconds", "Time taken by events that re-solved the rewards.")
MODEL_AGE = Gauge("pds_model_age_seconds", "Time since this worker solved the rewards.", ["team"])
HIT_RATE = Gauge("pds_hit_rate", "Share of decisions that the first advice foretold.", ["team"])

# A counter that first appears at 1 shows no increase, and so would raise no alert.
for _type in ("recommendation", "answer", "rejected"):
    MESSAGES.labels(_type)
for _stage, _cause in product(("reading", "learning"), ("kafka", "child")):
    RESTARTS.labels(_stage, _cause)


def note_learning(
    solves: Iterable[tuple[str, float]], hit_rates: Mapping[str, tuple[int, int]]
) -> None:
    now = time.monotonic()
    for team, seconds in solves:
        SOLVE_SECONDS.observe(seconds)
        MODEL_AGE.labels(team).set_function(lambda: time.monotonic() - now)
    for team, (hits, predictions) in hit_rates.items():
        if predictions:
            HIT_RATE.labels(team).set(hits / predictions)


def forget_teams(teams: Iterable[str]) -> None:
    for team in teams:
        MODEL_AGE.remove(team)
        HIT_RATE.remove(team)
