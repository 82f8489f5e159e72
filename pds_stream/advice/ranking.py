"""Habit, tilted by value as far as outcomes support it."""

from math import exp

from pds_stream.dtm.habit import Forecast
from pds_stream.dtm.junctions import Junctions
from pds_stream.dtm.state import State
from pds_stream.irl.learner import Appraisal, RewardLearner

FLOOR = 0.005  # However rarely a step is taken, good enough outcomes can put it first.


def probabilities(forecast: Forecast, junctions: Junctions) -> dict[str, float]:
    """Each candidate's probability. What is left of 1 is the chance of something else."""
    odds, scale = forecast.odds, forecast.scale * (1 - forecast.novelty)
    found = {action: scale * odds[column] for column, action in forecast.legend.items()}
    if junctions.crowded:
        share = forecast.novelty / (junctions.total + 1)
        for action in junctions.leaders:
            if action not in found:
                found[action] = share * junctions.usage[action].times
    return found


def rank(
    found: dict[str, float],
    rewards: RewardLearner,
    commander: str | None,
    state: State,
    limit: int,
    negligible: float,
    withheld: tuple[str, ...],
) -> list[tuple[str, Appraisal]]:
    """The best steps. One below `negligible` is left out unless outcomes speak for it."""
    likeliest = sorted(found, key=found.__getitem__, reverse=True)
    promising = rewards.promising(commander, state)
    if withheld:
        likeliest = [action for action in likeliest if action not in withheld]
        promising = tuple(action for action in promising if action not in withheld)
    actions = likeliest[:limit]
    while len(actions) > 1 and found[actions[-1]] < negligible:
        actions.pop()
    if promising:
        actions += [action for action in promising if action not in actions]
    appraisals = rewards.appraise(commander, state, actions)
    for appraisal in appraisals:
        if appraisal.tilt:
            break
    else:
        return [*zip(actions[:limit], appraisals, strict=False)]
    # A step that went badly makes way for the next likeliest.
    rest = [action for action in likeliest[: 3 * limit] if action not in actions]
    ranked = [
        *zip(actions + rest, appraisals + rewards.appraise(commander, state, rest), strict=True)
    ]
    steepest = max(appraisal.tilt for _, appraisal in ranked)
    ranked.sort(key=lambda step: -_odds(found.get(step[0], 0.0), step[1].tilt, steepest))
    return ranked[:limit]


def _odds(probability: float, tilt: float, steepest: float) -> float:
    return (max(probability, FLOOR) if tilt > 0 else probability) * exp(tilt - steepest)
