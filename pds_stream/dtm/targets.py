"""What an action is aimed at, learned as a role so that it carries over to new places."""

from msgspec import Struct

from pds_stream.dtm.episodes import Episode, mentions
from pds_stream.dtm.state import ASK, Cues

SAME, NAMESAKE, ATTENTION, CONTEXT = "same", "namesake", "attention", "context:"
PLACEHOLDER = "\0"
MAX_KEPT = 8


class Aim(Struct, array_like=True):
    """How often each role, and each fixed target, would have named the target that was chosen."""

    roles: dict[str, int] = {}
    fixed: dict[str, int] = {}
    times: int = 0

    def learn(self, action: str, target: str, episode: Episode, cues: Cues) -> None:
        self.times += 1
        if action == ASK:
            place = episode.target
            if place and " or " not in target:  # A choice between places fits no other place.
                target = target.replace(f"the {place}", place).replace(place, PLACEHOLDER)
            _count(self.fixed, target)
            return
        if target == episode.target:
            _count(self.roles, SAME)
        for name in [name for name, value in episode.context.items() if value == target][:2]:
            _count(self.roles, CONTEXT + name)
        if episode.target is None and _bare(target) == _bare(episode.name):
            _count(self.roles, NAMESAKE)
        if target in cues.targets:
            _count(self.roles, ATTENTION)
        _count(self.fixed, target)

    def choose(self, action: str, episode: Episode, cues: Cues) -> str | None:
        """The target by the role with the best record, or None where nothing has held up."""
        if action == ASK:
            return self._question(episode.target, episode.asked)
        best, most = None, self.times / 4
        for role, hits in self.roles.items():
            if role == NAMESAKE and hits < max(2, self.times / 2):
                continue
            if hits > most and (target := _play(role, episode, cues, self._moves_on())):
                best, most = target, hits
        # A role wins a tie, since only a role carries over. One sighting does not fix a target.
        for target, hits in self.fixed.items():
            if hits > most and hits > 1:
                best, most = target, hits
        if best is None and self.times > 1 and cues.targets:
            return cues.targets[0]
        return best

    def _question(self, place: str | None, asked: tuple[str, ...]) -> str | None:
        """A question that recurs or that fits any place, and is not standing here already."""
        usable = [
            text
            for text, times in reversed(self.fixed.items())
            if (place if PLACEHOLDER in text else times > 1)
        ]
        usable.sort(key=self.fixed.__getitem__, reverse=True)
        texts = (text.replace(PLACEHOLDER, place or "") for text in usable)
        return next((text for text in texts if text not in asked), None)

    def _moves_on(self) -> bool:
        return 2 * self.roles.get(SAME, 0) + 1 < self.roles.get(ATTENTION, 0)

    def erase(self, name: str) -> None:
        self.fixed = {text: n for text, n in self.fixed.items() if not mentions(text, name)}
        self.roles = {role: n for role, n in self.roles.items() if not mentions(role, name)}


def _bare(name: str) -> str:
    return name.casefold().replace("-", " ").replace("_", " ")


def _play(role: str, episode: Episode, cues: Cues, moves_on: bool) -> str | None:
    if role == SAME:
        return episode.target
    if role == NAMESAKE:
        return None if episode.target else _bare(episode.name).title()
    if role == ATTENTION:
        return next((t for t in cues.targets if not (moves_on and t == episode.target)), None)
    value = episode.context.get(role.removeprefix(CONTEXT))
    return value if isinstance(value, str) else None


def _count(tally: dict[str, int], key: str) -> None:
    if key not in tally and len(tally) >= MAX_KEPT:
        del tally[min(tally, key=tally.__getitem__)]
    tally[key] = tally.get(key, 0) + 1
