"""Synthetic commanders' battles, as events."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any

from pds_stream.records.events import DEFAULT_TEAM, Action, EpisodeEvent, Observation, Outcome
from pds_stream.study.commanders import novice, planner
from pds_stream.study.naval import Battle

FIRST_BATTLE = datetime(2020, 1, 1, tzinfo=UTC)


def simulate(
    battles: int = 200,
    seed: int = 0,
    *,
    planners: int = 1,
    novices: int = 1,
    learners: int = 0,
    team: str = DEFAULT_TEAM,
) -> Iterator[EpisodeEvent]:
    """Each commander fights `battles`, in rounds of shuffled order.

    A learner starts as the Novice and gives a growing share of their orders as the Planner would.
    Nothing but the `commander` field and the orders themselves says who is playing.

    >>> [event.type for event in simulate(1, novices=0)][:2]
    ['observation', 'action']
    """
    chance = Random(seed)
    roster = [
        (style if count == 1 else f"{style}-{number + 1}", style)
        for style, count in (("planner", planners), ("novice", novices), ("learner", learners))
        for number in range(count)
    ]
    for lap in range(battles):
        skills = {"planner": 1.0, "novice": 0.0, "learner": lap / max(battles - 1, 1)}
        for place, (commander, style) in enumerate(chance.sample(roster, len(roster))):
            number = lap * len(roster) + place
            names = {"team": team, "commander": commander, "episode": f"battle-{seed}-{number + 1}"}
            yield from _fight(names, FIRST_BATTLE + timedelta(hours=number), skills[style], chance)


def _fight(
    names: dict[str, str], start: datetime, skill: float, chance: Random
) -> Iterator[EpisodeEvent]:
    def fields(minute: int) -> dict[str, Any]:
        time = start + timedelta(minutes=minute)
        return {"id": f"{names['episode']}-{minute}", "time": time, **names}

    battle = Battle(chance)
    yield Observation(**fields(0), context=battle.context())
    while not battle.over:
        order = (planner if chance.random() < skill else novice)(battle, chance)
        battle.play(order)
        yield Action(**fields(battle.turn), action=str(order), context=battle.context())
    yield Outcome(**fields(battle.turn + 1), score=battle.score)
