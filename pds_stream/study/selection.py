"""The events that a study rests on: one team's, without repeats or people who were erased."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from pds_stream.errors import PdsError
from pds_stream.records.events import BaseEvent, EpisodeEvent, Erasure, Event, Outcome
from pds_stream.records.validation import RawEvent, validate
from pds_stream.records.windows import SeenIds
from pds_stream.settings.engine import Settings

_NAMES_LISTED = 10


def select(
    events: Iterable[RawEvent], settings: Settings, team: str | None = None
) -> list[EpisodeEvent]:
    """The team's episode events, in order. `team` may be left out where only one has any.

    An erasure takes with it every earlier episode that the person had a part in.
    """
    teams: dict[str, list[EpisodeEvent]] = defaultdict(list)
    seen: dict[str, SeenIds] = defaultdict(lambda: SeenIds(settings.id_window))
    erased: dict[str, dict[str, int]] = defaultdict(dict)
    for raw in events:
        event: Event = raw if isinstance(raw, BaseEvent) else validate(raw, settings.zone)
        if event.id and not seen[event.team].admit(event.id):
            continue
        if isinstance(event, Erasure):
            erased[event.team][event.commander] = len(teams.get(event.team, ()))
        elif isinstance(event, EpisodeEvent):
            teams[event.team].append(event)
    if team is None and len(teams) > 1:
        raise PdsError(f"The events belong to several teams; choose one of {listing(teams)}.")
    if team is not None and teams and team not in teams:
        raise PdsError(f"Team {team} made no decision; choose one of {listing(teams)}.")
    team = team or next(iter(teams), "")
    numbered = list(number_episodes(teams[team]))
    struck = {
        serial
        for position, (serial, event) in enumerate(numbered)
        if position < erased[team].get(event.commander, 0)
    }
    return [event for serial, event in numbered if serial not in struck]


def number_episodes(events: Sequence[EpisodeEvent]) -> Iterator[tuple[int, EpisodeEvent]]:
    """Each event with the position of its episode's first. A name may be reused once it ends."""
    running: dict[str, int] = {}
    for position, event in enumerate(events):
        yield running.setdefault(event.episode, position), event
        if isinstance(event, Outcome):
            del running[event.episode]


def listing(names: Iterable[str]) -> str:
    """The first few names.

    >>> listing("abcdefghijkl")
    'a, b, c, d, e, f, g, h, i, j and 2 more'
    """
    names = list(names)
    more = len(names) - _NAMES_LISTED
    return ", ".join(names[:_NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")
