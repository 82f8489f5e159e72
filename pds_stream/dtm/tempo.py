"""What has just happened in the team's other episodes.

The time since the same hands last acted tells how long a step took, and the latest decision after
a step often recurs. Neither shows within one episode.
"""

from msgspec import Struct

from pds_stream.dtm.episodes import Episode, mentions
from pds_stream.dtm.state import Level

WINDOW = 4_096


class Tempo(Struct):
    """`hands` is the context name whose text `changes` most within episodes, as an actor's does.

    `sightings` holds the last time and action of each commander with each of its values.
    `latest` holds, for each action, the last one to follow it.
    """

    hands: str = ""
    changes: dict[str, int] = {}
    sightings: dict[str, tuple[float, str]] = {}
    latest: dict[str, str] = {}

    def note(self, commander: str, before: str, episode: Episode) -> tuple[Level, ...]:
        """Take in the episode's last action, which followed `before`, and return its levels."""
        action, context, changes = episode.last, episode.context, self.changes
        for name in episode.changed:
            if isinstance(context.get(name), str):
                times = changes[name] = changes.get(name, 0) + 1
                if times > changes.get(self.hands, 0):
                    self.hands = name
        who = f"{commander}\n{context.get(self.hands)}"
        since, did = self.sightings.pop(who, (0.0, ""))
        self.sightings[who] = episode.time, action
        self.latest[before] = action
        for memory in (changes, self.sightings, self.latest):
            if len(memory) > WINDOW:
                for key in list(memory)[: WINDOW // 2]:
                    del memory[key]
        lull = int(1 + abs(episode.time - since)).bit_length()
        return ("lull", lull), ("did", did), ("latest", self.latest.get(action, ""))

    def erase(self, name: str) -> None:
        self.changes = {key: n for key, n in self.changes.items() if not mentions(key, name)}
        self.hands = self.hands if self.hands in self.changes else ""
        self.sightings = {k: v for k, v in self.sightings.items() if not mentions(k, name)}
