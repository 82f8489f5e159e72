"""Telling commanders apart from one unseen episode: `python -m benchmarks.styles`.

Each log's first 70% of episodes are learned. The peer is one Markov chain over actions for each
commander, with add-one-half smoothing. Real logs, from PDS_DATA, use their ten busiest actors.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import log
from pathlib import Path

from pds_stream.formats.inputs import InputOptions, read_events
from pds_stream.records.events import Action, EpisodeEvent
from pds_stream.settings.engine import Settings
from pds_stream.study.recognition import Recognition, recognise, split
from pds_stream.study.selection import select
from pds_stream.study.simulation import simulate

SEEDS = range(100, 105)
LOGS = ("helpdesk", "bpi2013_incidents")


def steps(events: Sequence[EpisodeEvent]) -> Iterator[tuple[Action, str]]:
    last: dict[str, str] = {}
    for event in events:
        if isinstance(event, Action):
            yield event, last.get(event.episode, "")
            last[event.episode] = event.action


def markov(events: Sequence[EpisodeEvent], candidates: Sequence[str]) -> float:
    earlier, unseen = split(events)
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for event, last in steps(earlier):
        counts[event.commander, last][event.action] += 1
    actions = len({event.action for event, _ in steps(events)})
    logs: dict[tuple[str, str], dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for event, last in steps(unseen):
        for name in candidates if event.commander in candidates else ():
            seen = counts[name, last]
            chance = (seen[event.action] + 0.5) / (seen.total() + 0.5 * actions)
            logs[event.episode, event.commander][name] += log(chance)
    return sum(max(by, key=by.__getitem__) == name for (_, name), by in logs.items()) / len(logs)


def report(name: str, runs: Sequence[Sequence[EpisodeEvent]]) -> None:
    trials = ours = peer = commonest = 0.0
    for events in runs:
        result = recognise(events)
        assert isinstance(result, Recognition), result
        trials += result.trials
        ours += result.trials * result.accuracy
        commonest += result.trials * result.commonest
        peer += result.trials * markov(events, list(result.confusion))
    shares = "".join(f"{hits / trials:>11.1%}" for hits in (ours, peer, commonest))
    print(
        f"{name:<28}{trials:>7,.0f}{shares}{(trials - ours) / (trials - peer):>14.2f}", flush=True
    )


def main() -> None:
    print(f"{'':<28}{'trials':>7}{'ours':>11}{'Markov':>11}{'commonest':>11}{'errors ratio':>14}")
    for battles in (30, 100, 200):
        runs = [list(simulate(battles, seed)) for seed in SEEDS]
        report(f"naval, {battles} battles each", runs)
    for name in LOGS if "PDS_DATA" in os.environ else ():
        path = Path(os.environ["PDS_DATA"], "logs", f"{name}.csv.gz")
        items = read_events([str(path)], InputOptions(by_actor=True))
        report(name, [select((item for item in items if item.type != "rejected"), Settings())])


if __name__ == "__main__":
    main()
