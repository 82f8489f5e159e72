"""The DTM merged by last action alone: which actions follow which, and the column of each.

The table of merged states has a fixed number of columns. While a team has few actions, each has
its own. Past that the team is crowded, and a column means a different action at each junction, so
that cost does not depend on actions never taken from there.
"""

from collections.abc import Iterator

from msgspec import Struct

from pds_stream.dtm.targets import Aim

COLUMNS = 48
NOVEL = 0  # The column for "an action not seen here before".
END = ""
LEADERS = 8
PRECEDENTS = 3
MAX_ONWARD = 8
COURSE_LENGTH = 3
COURSE_SHARE = 0.4


class Passage(Struct, array_like=True):
    """One action after another. `onward` tallies what came next, of which `usual` leads.

    `precedents` holds the latest episodes that took it, each with its commander.
    """

    column: int
    times: int = 0
    aim: Aim | None = None
    precedents: dict[str, str] = {}
    onward: dict[str, int] = {}
    usual: str = END
    continued: int = 0


class Junction(Struct, array_like=True):
    passages: dict[str, Passage] = {}
    legend: dict[int, str] = {}


class Usage(Struct, array_like=True):
    """One action, wherever it was taken. `home` is the column that it takes if that is free."""

    home: int
    times: float = 0.0
    latest: int = 0
    aim: Aim | None = None


class Junctions(Struct):
    """`legend` names every action's column until the team is crowded; `leaders` are commonest."""

    at: dict[str, Junction] = {}
    usage: dict[str, Usage] = {}
    legend: dict[int, str] = {}
    leaders: list[str] = []
    named: int = 0
    decisions: int = 0
    total: float = 0.0

    @property
    def crowded(self) -> bool:
        return self.named >= COLUMNS

    def candidates(self, last: str) -> dict[int, str]:
        if self.named < COLUMNS:
            return self.legend
        junction = self.at.get(last)
        return junction.legend if junction else {}

    def passage(self, last: str, action: str) -> Passage | None:
        junction = self.at.get(last)
        return junction.passages.get(action) if junction else None

    def make_room(self, last: str, action: str) -> list[int]:
        """Drop the rarer half of a full junction's actions, and return their columns."""
        junction = self.at.get(last)
        if not junction or len(junction.legend) < COLUMNS - 1 or action in junction.passages:
            return []
        rarest = sorted(junction.passages, key=lambda name: junction.passages[name].times)
        return [_remove(junction, name) for name in rarest[: COLUMNS // 2]]

    def record(self, last: str, action: str, weight: float) -> Passage:
        usage = self.usage.get(action) or self._name(action)
        self.decisions += 1
        self.total += weight
        usage.times += weight
        usage.latest = self.decisions
        if action not in self.leaders:
            self.leaders.append(action)
            if len(self.leaders) > LEADERS:
                self.leaders.remove(min(self.leaders, key=lambda name: self.usage[name].times))
        junction = self.at.get(last)
        if junction is None:
            junction = self.at[last] = Junction()
        passage = junction.passages.get(action)
        if passage is None:
            column = usage.home
            while column in junction.legend:
                column = column % (COLUMNS - 1) + 1
            passage = junction.passages[action] = Passage(column)
            junction.legend[column] = action
        passage.times += 1
        return passage

    def _name(self, action: str) -> Usage:
        usage = self.usage[action] = Usage(self.named % (COLUMNS - 1) + 1)
        self.named += 1
        if not self.crowded:
            self.legend[usage.home] = action
        return usage

    def carry_on(self, before: str, last: str, action: str) -> None:
        """Note that `action`, or END, came after the passage from `before` to `last`."""
        passage = self.passage(before, last)
        if passage is None:
            return
        onward = passage.onward
        if action not in onward and len(onward) >= MAX_ONWARD:
            del onward[min(onward, key=onward.__getitem__)]
        times = onward[action] = onward.get(action, 0) + 1
        passage.continued += 1
        if times >= onward.get(passage.usual, 0):
            passage.usual = action

    def course(self, last: str, action: str) -> Iterator[str]:
        """The steps that usually follow, for as long as one clearly leads."""
        for _ in range(COURSE_LENGTH):
            passage = self.passage(last, action)
            if passage is None or passage.usual == END:
                return
            if passage.onward[passage.usual] < max(2, COURSE_SHARE * passage.continued):
                return
            last, action = action, passage.usual
            yield action

    def retire(self, actions: set[str]) -> dict[str, list[int]]:
        """Forget these actions, and return the columns that this frees at each junction."""
        for action in actions:
            self.usage.pop(action, None)
            self.at.pop(action, None)
        self.leaders = [action for action in self.leaders if action not in actions]
        self.legend = {column: name for column, name in self.legend.items() if name not in actions}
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
                if commander not in (episode, by)
            }
        for aim in [*(p.aim for p in passages), *(usage.aim for usage in self.usage.values())]:
            if aim:
                aim.erase(commander)


def _remove(junction: Junction, action: str) -> int:
    column = junction.passages.pop(action).column
    del junction.legend[column]
    return column
