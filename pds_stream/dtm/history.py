"""The recent episodes of a team, and the DTM that they trace."""

from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from pds_stream.dtm.abstraction import Abstraction, trajectory_through
from pds_stream.dtm.graph import Dtm, Node, Trajectory, Triple
from pds_stream.dtm.moments import Moment, Transcript
from pds_stream.dtm.state import State
from pds_stream.settings.rewards import RewardSettings


class HistoryState(Struct):
    abstraction: Abstraction
    unscored: list[tuple[int, Transcript]]
    scored: list[tuple[int, Transcript]]
    open: dict[str, int]
    turns: int


class History:
    """Two windows, so that a flood of unscored episodes cannot push the scored ones out.

    `turns` counts decisions. An episode's serial number is the turn of its first one, since a
    name may be used again once it has ended.
    """

    def __init__(self, settings: RewardSettings) -> None:
        self.abstraction = Abstraction(exact=settings.merging != "automatic")
        self.dtm = Dtm()
        self.unscored: OrderedDict[int, Transcript] = OrderedDict()  # Longest idle first.
        self.scored: OrderedDict[int, Transcript] = OrderedDict()
        self._settings = settings
        self._open: dict[str, int] = {}
        self._nodes: dict[int, list[Node]] = {}
        self.turns = self._unscored_steps = self._scored_steps = 0

    def step(self, commander: str, name: str, before: State, action: str, after: State) -> None:
        self.turns += 1
        serial = self._open.get(name)
        arrival = Moment.of(after, commander)
        if serial is None:
            origin = Moment.of(before, commander)
            serial = self._open[name] = self.turns
            self.unscored[serial] = Transcript(name, [origin])
            self._nodes[serial] = [self.abstraction.node(origin)]
        else:
            self.unscored.move_to_end(serial)
            if not self.unscored[serial].moments[-1].stands(before, commander):
                origin = Moment.of(before, commander)
                self._amend(serial, origin, self.abstraction.node(origin))
        episode, nodes = self.unscored[serial], self._nodes[serial]
        episode.actions.append(action)
        episode.turns.append(self.turns)
        episode.moments.append(arrival)
        nodes.append(self.abstraction.node(arrival))
        self.dtm.add(nodes[-2], action, nodes[-1])
        self._unscored_steps += 1
        if len(episode.actions) > self._settings.episode_steps:
            self._shorten(serial)
        while self._unscored_steps > self._settings.unscored_steps and len(self.unscored) > 1:
            self._forget(next(iter(self.unscored)))

    def close(self, name: str, score: float | None, last: State | None) -> Transcript | None:
        """End an episode, in the `last` state if it moved on after its last decision."""
        serial = self._open.pop(name, None)
        if serial is None:
            return None
        episode = self.unscored[serial]
        moment = episode.moments[-1]
        if last is not None:
            moment = Moment.of(last, moment.commander)
        self._amend(serial, moment, replace(self.abstraction.node(moment), ended=True))
        episode.end(score)
        if episode.score is not None:
            self.scored[serial] = self.unscored.pop(serial)
            self._unscored_steps -= len(episode.actions)
            self._scored_steps += len(episode.actions)
            while len(self.scored) > self._settings.scored_episodes or (
                self._scored_steps > self._settings.scored_steps and len(self.scored) > 1
            ):
                self._forget(next(iter(self.scored)))
        return episode

    def drop(self, name: str) -> None:
        """No more of this episode will come. What it did still counts."""
        self._open.pop(name, None)

    def erase(self, commander: str) -> bool:
        """Forget each episode that they acted in or are named in, and say if there was any."""
        theirs = [serial for serial, episode in self.episodes() if episode.mentions(commander)]
        for serial in theirs:
            self._forget(serial)
        return bool(theirs)

    def episodes(self) -> Iterator[tuple[int, Transcript]]:
        yield from self.scored.items()
        yield from self.unscored.items()

    def since(self, turn: int) -> Iterator[Trajectory]:
        """The decisions after a turn, latest episode first, cut where the commander changes."""
        latest = [(e.turns[-1], serial, e) for serial, e in self.episodes() if e.turns[-1] > turn]
        for _, serial, episode in sorted(latest, reverse=True):
            nodes, first = self._nodes[serial], bisect_right(episode.turns, turn)
            steps = range(len(episode.actions) - 1, first - 1, -1)
            commanders = [moment.commander for moment in episode.moments]
            for commander, run in groupby(steps, commanders.__getitem__):
                triples = [Triple(nodes[i], episode.actions[i], nodes[i + 1]) for i in run]
                yield Trajectory(commander, episode.name, tuple(reversed(triples)), episode.score)

    def trajectory(self, serial: int) -> Trajectory:
        episode = self.unscored.get(serial) or self.scored[serial]
        return trajectory_through(self._nodes[serial], episode)

    def retrace(self, abstraction: Abstraction) -> None:
        """Build the DTM anew, with states merged another way."""
        self.abstraction, self.dtm = abstraction, Dtm()
        for serial, episode in self.episodes():
            nodes = self._nodes[serial] = abstraction.nodes(episode)
            for triple in zip(nodes, episode.actions, nodes[1:], strict=False):
                self.dtm.add(*triple)

    def _amend(self, serial: int, moment: Moment, node: Node) -> None:
        """What was observed or read since the last decision is part of where that decision led."""
        episode, nodes = self.unscored[serial], self._nodes[serial]
        episode.moments[-1] = moment
        if node != nodes[-1]:
            self.dtm.add(nodes[-2], episode.actions[-1], node)
            self.dtm.remove(nodes[-2], episode.actions[-1], nodes[-1])
            nodes[-1] = node

    def _shorten(self, serial: int) -> None:
        episode, nodes = self.unscored[serial], self._nodes[serial]
        self.dtm.remove(nodes[0], episode.actions[0], nodes[1])
        del nodes[0], episode.moments[0], episode.actions[0], episode.turns[0]
        self._unscored_steps -= 1

    def _forget(self, serial: int) -> None:
        if serial in self.scored:
            episode = self.scored.pop(serial)
            self._scored_steps -= len(episode.actions)
        else:
            episode = self.unscored.pop(serial)
            self._unscored_steps -= len(episode.actions)
        if self._open.get(episode.name) == serial:
            del self._open[episode.name]
        nodes = self._nodes.pop(serial)
        for triple in zip(nodes, episode.actions, nodes[1:], strict=False):
            self.dtm.remove(*triple)

    def snapshot(self) -> HistoryState:
        unscored, scored = list(self.unscored.items()), list(self.scored.items())
        return HistoryState(self.abstraction, unscored, scored, self._open, self.turns)

    @classmethod
    def restore(cls, state: HistoryState, settings: RewardSettings) -> History:
        history = cls(settings)
        history.unscored.update(state.unscored)
        history.scored.update(state.scored)
        history._open, history.turns = state.open, state.turns
        history._unscored_steps = sum(len(episode.actions) for _, episode in state.unscored)
        history._scored_steps = sum(len(episode.actions) for _, episode in state.scored)
        history.retrace(state.abstraction)
        return history
