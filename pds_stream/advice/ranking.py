"""Habit, tilted by value as far as outcomes support it."""

from math import exp

from pds_stream.dtm.habit import Forecast
from pds_stream.dtm.junctions import NOVEL, Junctions
from pds_stream.dtm.state import State
from pds_stream.irl.learner import Appraisal, RewardLearner

FLOOR = 0.005  # However rarely a step is taken, good enough outcomes can put it first.

Ranked = tuple[str, float, Appraisal]


def chances(forecast: Forecast, junctions: Junctions) -> dict[str, float]:
    """Each candidate's probability. What is left of 1 is the chance of something else."""
    probabilities = forecast.probabilities
    found = {action: probabilities[column] for column, action in forecast.legend.items()}
    if junctions.crowded:
        share = probabilities[NOVEL] / junctions.total
        for action in junctions.leaders:
            found.setdefault(action, share * junctions.usage[action].times)
    return found


def rank(
    found: dict[str, float],
    rewards: RewardLearner,
    commander: str | None,
    state: State,
    limit: int,
) -> list[Ranked]:
    likeliest = sorted(found, key=found.__getitem__, reverse=True)
    actions = likeliest[:limit]
    actions += [a for a in rewards.promising(commander, state) if a not in actions]
    appraisals = rewards.appraise(commander, state, actions)
    tilted = any([appraisal.tilt for appraisal in appraisals])  # noqa: C419 (a list is quicker)
    if tilted:  # A step that went badly makes way for the next likeliest.
        rest = [action for action in likeliest[limit:] if action not in actions][:limit]
        actions, appraisals = actions + rest, appraisals + rewards.appraise(commander, state, rest)
    ranked = [
        (a, found.get(a, 0.0), appraisal) for a, appraisal in zip(actions, appraisals, strict=True)
    ]
    if tilted:
        steepest = max(appraisal.tilt for appraisal in appraisals)
        ranked.sort(key=lambda step: -max(step[1], FLOOR) * exp(step[2].tilt - steepest))
    return ranked[:limit]
