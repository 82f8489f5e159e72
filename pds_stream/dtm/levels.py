"""The merged states that a DTM state belongs to.

Exact states almost never recur, so each is seen at many levels at once. A level keeps one thing
about the state and merges away the rest.
"""

from itertools import chain
from math import log2

from pds_stream.dtm.episodes import Episode
from pds_stream.dtm.state import Cues, Level

ALWAYS: Level = ("always",)
MAX_REPORT_FEATURES = 32


def situation_levels(episode: Episode, cues: Cues) -> list[Level]:
    """What is known of the world: the context, reports, beliefs and the last question."""
    levels = [ALWAYS, *chain.from_iterable(episode.facts.values())]
    if cues.question:
        levels.append(("question", cues.question))
    if cues.memory:
        levels.append(("memory", cues.memory))
    if cues.read:
        levels += [("read", name) for name in dict.fromkeys(cues.read[:MAX_REPORT_FEATURES])]
    if cues.news:
        levels += [("news", name) for name in dict.fromkeys(cues.news[:MAX_REPORT_FEATURES])]
    return levels


def history_levels(episode: Episode) -> list[Level]:
    """How the episode got here."""
    actions = episode.actions
    levels = [("path", *actions[-length:-1]) for length in range(2, len(actions) + 1)]
    levels += episode.changes
    if episode.gap is not None:
        levels.append(("gap", str(int(log2(1 + episode.gap)))))
    return levels
