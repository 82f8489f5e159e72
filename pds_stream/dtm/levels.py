"""The merged states that a DTM state belongs to.

Exact states almost never recur, so each is seen at many levels at once. A level keeps one thing
about the state and merges away the rest. Most levels are used twice: within the states that share
a last action, and across all states.
"""

from functools import lru_cache
from itertools import chain
from zlib import crc32

from pds_stream.dtm.episodes import Episode
from pds_stream.dtm.state import Cues, Level

ALWAYS: Level = ("always",)
LOCAL = (
    1  # Among a state's rows, the place of that which holds all decisions after its last action.
)
PATHS = 4
FAMILIES = 4096
MAX_REPORT_FEATURES = 48
PLAIN_KINDS = frozenset({"always", "path", "fact", "question", "memory", "read", "news"})
"""The levels that a reason can put in words."""
WORD_KINDS = frozenset({"read", "news"})
_NAMED_KINDS = frozenset({"fact", "path", "read", "news"})


def path_levels(episode: Episode) -> tuple[Level, ...]:
    """The last action alone, and with each of the PATHS before it in turn."""
    return _paths(episode.actions[-1 - PATHS : -1])


@lru_cache(maxsize=4096)
def _paths(earlier: tuple[str, ...]) -> tuple[Level, ...]:
    paths: list[Level] = [("path", steps, *earlier[::-1][:steps]) for steps in range(1, PATHS + 1)]
    return ALWAYS, *paths


def situation_levels(episode: Episode, cues: Cues) -> list[Level]:
    """What is known of the world: the context, beliefs and the last question."""
    levels = [*chain.from_iterable(episode.facts.values())]
    if cues.question:
        levels.append(("question", cues.question))
    if cues.memory:
        levels.append(("memory", cues.memory))
    return levels


def report_levels(cues: Cues) -> list[Level]:
    """The wording of the reports that the episode cited, and of the team's newest."""
    return [
        (kind, feature)
        for kind, features in (("read", cues.read), ("news", cues.news))
        for feature in dict.fromkeys(features[:MAX_REPORT_FEATURES])
    ]


def progress_levels(episode: Episode) -> tuple[list[Level], list[Level]]:
    """How far and how fast the episode has come: levels for its last action, and for any."""
    done: Level = ("done", *episode.repertoire)
    before = episode.actions[-2:-1]
    local: list[Level] = [
        done,
        ("changed", *episode.changed),
        ("burst", *episode.burst),
        ("gap", int(1 + episode.gap).bit_length()),
        ("age", int(1 + episode.time - episode.started).bit_length()),
        ("hour", int(episode.time // 7200 % 12)),
        *episode.tempo,
    ]
    for fact in episode.fresh:
        local.append(("fresh", fact[1], fact[2], *before))
    return local, [done, ("sitting", *episode.sitting), ("steps", (episode.steps**2).bit_length())]


def family(level: Level, personal: bool, local: bool) -> int:
    """A number shared by the levels that matter, or do not, together: all values of one name."""
    kind = level[0]
    name = str(level[1]).partition("=")[0] if kind in _NAMED_KINDS else ""
    return crc32(f"{personal}{local}{kind} {name}".encode()) % FAMILIES
