"""The DTM merged by last action alone: which actions follow which, and the column of each.

The table of merged states has a fixed number of columns. While a team has few actions, each has
its own. Past that the team is crowded, and a column means a different action at each junction, so
that cost does not depend on actions never taken from there.
"""

import numpy as np
from msgspec import Struct

from pds_stream.dtm.delay import REFRESH, Queue
from pds_stream.dtm.episodes import Episode, mentions
from pds_stream.dtm.state import COLUMNS, START, Cues
from pds_stream.dtm.steering import SAMPLE
from pds_stream.dtm.targets import Aim

END = ""
LEADERS = 8
PRECEDENTS = 3
MAX_ONWARD = 8
COURSE_LENGTH = 3
COURSE_SHARE = 0.4


class Passage(Struct, array_like=True):
    """One action after another. `onward` tallies what came next, of which `usual` leads.

    `wait` sums the seconds that it took to come. `precedents` holds the latest episodes that took
    it, each with its commander.
    """

    column: int
    times: int = 0
    wait: float = 0.0
    aim: Aim | None = None
    precedents: dict[str, str] = {}
    onward: dict[str, int] = {}
    usual: str = END
    continued: int = 0

    def cite(self, episode: str, commander: str) -> None:
        precedents = self.precedents
        if precedents.pop(episode, None) is None and len(precedents) >= PRECEDENTS:
            del precedents[next(iter(precedents))]
        precedents[episode] = commander


class Junction(Struct, array_like=True):
    """All that has followed one action. `lift` makes up, by column, for decisions yet to come."""

    queue: Queue
    passages: dict[str, Passage] = {}
    legend: dict[int, str] = {}
    times: int = 0
    singles: int = 0
    lift: np.ndarray | None = None

    def enter(self, time: float) -> int:
        """An episode arrives. Returns how many decisions have been made here so far."""
        queue = self.queue
        queue.enter(time)
        if queue.entered < REFRESH or queue.entered % (SAMPLE if queue.steering else REFRESH) == 0:
            self._allow_for_waiting(time)
        return queue.decisions

    def _allow_for_waiting(self, time: float) -> None:
        queue = self.queue
        if queue.entered <= queue.left + 1:
            self.lift = None
            queue.clear()
            return
        lift = np.ones(COLUMNS, np.float32)
        waited = 0.0
        for passage in self.passages.values():
            lift[passage.column] = queue.lift(passage.times, passage.wait / passage.times)
            waited += passage.wait
        queue.survey(time, waited / (self.times or 1))
        self.lift = queue.steering.steer(self.lift, lift) if queue.steering else lift


class Usage(Struct, array_like=True):
    """One action, wherever it was taken. `home` is the column that it takes if that is free."""

    home: int
    times: float = 0.0
    once: bool = True
    latest: int = 0
    aim: Aim | None = None


class Junctions(Struct):
    """`legend` names every action's column until the team is crowded; `leaders` are commonest.

    `singles` counts the actions, and `single_passages` the passages, seen just once. By Good and
    Turing's rule their share of the decisions is the chance that the next one is new.
    """

    at: dict[str, Junction] = {}
    usage: dict[str, Usage] = {}
    legend: dict[int, str] = {}
    leaders: list[str] = []
    named: int = 0
    crowded: bool = False
    decisions: int = 0
    total: float = 0.0
    singles: int = 0
    single_passages: int = 0

    def candidates(self, junction: Junction | None) -> tuple[dict[int, str], float]:
        """The actions that have a column here, and the chance that the next is none of them."""
        if not self.crowded:
            return self.legend, (self.singles + 0.5) / (self.decisions + 1.5)
        if junction is None or not junction.legend:
            return {}, 1.0
        usual = self.single_passages / (self.decisions + 1)
        return junction.legend, (junction.singles + 4 * usual) / (junction.times + 4)

    def junction(self, last: str) -> Junction:
        junction = self.at.get(last)
        if junction is None:
            junction = self.at[last] = Junction(Queue())
        return junction

    def passage(self, last: str, action: str) -> Passage | None:
        junction = self.at.get(last)
        return junction.passages.get(action) if junction else None

    def make_room(self, junction: Junction, action: str) -> list[int]:
        """Drop the rarer half of a full junction's actions, and return their columns."""
        if len(junction.legend) < COLUMNS - 1 or action in junction.passages:
            return []
        rarest = sorted(junction.passages, key=lambda name: junction.passages[name].times)
        return [_remove(junction, name) for name in rarest[: COLUMNS // 2]]

    def record(self, junction: Junction, action: str, weight: float) -> Passage:
        usage = self.usage.get(action)
        if usage is None:
            usage = self._name(action)
        elif usage.once:
            usage.once = False
            self.singles -= 1
        self.decisions += 1
        self.total += weight
        usage.times += weight
        usage.latest = self.decisions
        if action not in self.leaders:
            self.leaders.append(action)
            if len(self.leaders) > LEADERS:
                self.leaders.remove(min(self.leaders, key=lambda name: self.usage[name].times))
        passage = junction.passages.get(action)
        if passage is None:
            column = usage.home
            while column in junction.legend:
                column = column % (COLUMNS - 1) + 1
            passage = junction.passages[action] = Passage(column)
            junction.legend[column] = action
        passage.times += 1
        junction.times += 1
        if passage.times <= 2:
            change = 1 if passage.times == 1 else -1
            junction.singles += change
            self.single_passages += change
        return passage

    def _name(self, action: str) -> Usage:
        usage = self.usage[action] = Usage(self.named % (COLUMNS - 1) + 1)
        self.named += 1
        self.singles += 1
        self.crowded = self.named >= COLUMNS
        if not self.crowded:
            self.legend[usage.home] = action
        return usage

    def aim(self, passage: Passage, action: str, target: str, episode: Episode, cues: Cues) -> None:
        for holder in (passage, self.usage[action]):
            holder.aim = holder.aim or Aim()
            holder.aim.learn(action, target, episode, cues)

    def target(
        self, passage: Passage | None, action: str, episode: Episode, cues: Cues
    ) -> str | None:
        """By the record of this very passage or, failing that, of the action anywhere."""
        if passage is not None:
            if passage.aim is None:
                return None
            if target := passage.aim.choose(action, episode, cues):
                return target
        usage = self.usage.get(action)
        return usage.aim.choose(action, episode, cues) if usage and usage.aim else None

    def carry_on(self, actions: tuple[str, ...], action: str) -> None:
        """Note that `action`, or END, came after an episode's latest `actions`."""
        if not actions:
            return
        passage = self.passage(actions[-2] if len(actions) > 1 else START, actions[-1])
        if passage is None:
            return
        onward = passage.onward
        if action not in onward and len(onward) >= MAX_ONWARD:
            del onward[min(onward, key=onward.__getitem__)]
        times = onward[action] = onward.get(action, 0) + 1
        passage.continued += 1
        if times >= onward.get(passage.usual, 0):
            passage.usual = action

    def course(self, passage: Passage | None, action: str) -> tuple[str, ...]:
        """The steps that usually follow a passage to `action`, for as long as one clearly leads."""
        steps: list[str] = []
        while passage is not None and (usual := passage.usual) != END:
            times = passage.onward[usual]
            if times < 2 or times < COURSE_SHARE * passage.continued:
                break
            steps.append(usual)
            if len(steps) == COURSE_LENGTH:
                break
            passage, action = self.passage(action, usual), usual
        return tuple(steps)

    def retire(self, actions: set[str]) -> dict[str, list[int]]:
        """Forget these actions, and return the columns that this frees at each junction."""
        for action in actions:
            self.usage.pop(action, None)
            self.at.pop(action, None)
        self.leaders = [action for action in self.leaders if action not in actions]
        self.legend = {}
        freed = {}
        for last, junction in self.at.items():
            if gone := [action for action in junction.passages if action in actions]:
                freed[last] = [_remove(junction, action) for action in gone]
            for passage in junction.passages.values():
                if not actions.isdisjoint(passage.onward):
                    passage.onward = {a: n for a, n in passage.onward.items() if a not in actions}
                    passage.usual = max(passage.onward, key=passage.onward.__getitem__, default=END)
        return freed

    def erase(self, commander: str) -> None:
        passages = [passage for j in self.at.values() for passage in j.passages.values()]
        for passage in passages:
            passage.precedents = {
                episode: by
                for episode, by in passage.precedents.items()
                if by != commander and not mentions(episode, commander)
            }
        for aim in [*(p.aim for p in passages), *(usage.aim for usage in self.usage.values())]:
            if aim:
                aim.erase(commander)


def _remove(junction: Junction, action: str) -> int:
    column = junction.passages.pop(action).column
    del junction.legend[column]
    junction.queue.release(column)
    return column
