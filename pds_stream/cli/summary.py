"""The close of a replay: what is believed at the end, and what the run did."""

from collections import Counter
from collections.abc import Iterator

import click

from pds_stream.cli.account import wrap
from pds_stream.cli.spellings import Spellings
from pds_stream.cli.terminal import plain
from pds_stream.engine import Engine
from pds_stream.formats.inputs import Item
from pds_stream.records.events import DEFAULT_TEAM
from pds_stream.records.findings import Belief
from pds_stream.records.messages import Rejected
from pds_stream.team import Step

_BELIEFS_SHOWN = 12
_INCIDENTS_SHOWN = 10
_PLURALS = {"query": "queries", "feedback": "feedback"}


class Tally:
    def __init__(self) -> None:
        self.events: Counter[str] = Counter()
        self.messages: Counter[str] = Counter()
        self.duplicates = 0
        self._actions = Spellings()

    def count(self, item: Item, step: Step) -> None:
        if step.duplicate:
            self.duplicates += 1
        elif not isinstance(item, Rejected):
            self.events[item.type] += 1
            self._actions.see(item)
        for message in step.messages:
            self.messages[message.type] += 1

    def lines(self, engine: Engine) -> Iterator[str]:
        kinds = ", ".join(_counted(count, kind) for kind, count in self.events.most_common())
        repeats = f"; {_counted(self.duplicates, 'repeated id')} skipped" if self.duplicates else ""
        taken = _counted(self.events.total(), "event") + (f" ({kinds})" if kinds else "")
        yield f"In: {taken}; {self.messages['rejected']:,} rejected{repeats}."
        yield from self._actions.notes()
        sent = [_counted(self.messages[kind], kind) for kind in ("recommendation", "answer")]
        yield f"Out: {', '.join(sent)}."
        solves = [team.advisor.rewards.solves for team in engine.teams.values()]
        warm, cold = sum(s.warm for s in solves), sum(s.cold for s in solves)
        failed = sum(s.failed for s in solves)
        solved = _counted(warm + cold, "solve")
        yield f"IRL: {solved} ({warm:,} warm, {cold:,} cold), {failed} failed."
        yield from (plain(f"Last failure: {s.failure}") for s in solves if s.failed)
        rates = [team.advisor.hit_rate() for team in engine.teams.values()]
        hits, tries = sum(rate[0] for rate in rates), sum(rate[1] for rate in rates)
        if tries:
            yield f"The first step advised was the one taken in {hits:,} of {tries:,} decisions."


def beliefs(engine: Engine) -> Iterator[str]:
    """Each incident's gravest beliefs."""
    for team in engine.teams.values():
        incidents: dict[str | None, list[Belief]] = {}
        for belief in team.memory.situation():
            incidents.setdefault(belief.incident, []).append(belief)
        for incident, held in list(incidents.items())[:_INCIDENTS_SHOWN]:
            owner = "" if team.name == DEFAULT_TEAM else f"[{team.name}] "
            title = click.style("BELIEVED AT THE END", fg="magenta", bold=True)
            yield f"{title}  {plain(owner + (incident or ''))}".rstrip()
            for belief in held[:_BELIEFS_SHOWN]:
                yield wrap(belief.text, "- ")
            if len(held) > _BELIEFS_SHOWN:
                yield wrap(
                    f"and {len(held) - _BELIEFS_SHOWN:,} more; `pds-stream situation` has the rest"
                )
            yield ""


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else _PLURALS.get(noun, noun + 's')}"
