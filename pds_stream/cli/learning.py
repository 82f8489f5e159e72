"""Running users' files through an engine, for the commands that show what was learned."""

from collections.abc import Sequence
from typing import Any

import click
from msgspec.structs import replace

from pds_stream.cli.inputs import open_inputs
from pds_stream.cli.outputs import Rejects
from pds_stream.cli.playback import play
from pds_stream.engine import Engine
from pds_stream.errors import PdsError
from pds_stream.irl.learner import RewardLearner
from pds_stream.settings.engine import Settings
from pds_stream.study.selection import listing

MAX_UNSCORED_STEPS = 200_000


def learned_from(
    sources: Sequence[str],
    settings: Settings,
    team: str | None,
    commander: str | None,
    **flags: Any,
) -> RewardLearner:
    """The learner of the named team, or of the only one, in which the commander has acted."""
    window = max(settings.rewards.unscored_steps, MAX_UNSCORED_STEPS)
    engine = Engine(replace(settings, rewards=replace(settings.rewards, unscored_steps=window)))
    rejects = Rejects()
    for _ in play(engine, rejects.set_aside(open_inputs(sources, settings, **flags))):
        pass
    rejects.report()
    learners = {name: each.advisor.rewards for name, each in engine.teams.items()}
    learners = {name: learner for name, learner in learners.items() if learner.decisions}
    if not learners:
        raise PdsError("The input holds no action or query, so there is nothing to learn from.")
    if team not in learners and (team is not None or len(learners) > 1):
        raise PdsError(f"Choose a team with --team: {listing(learners)}.")
    learner = learners[team or next(iter(learners))]
    episodes = learner.episodes()
    commanders = sorted({episode.commander for episode in episodes})
    if commander is not None and commander not in commanders:
        raise PdsError(f"{commander!r} led no episode. The commanders: {listing(commanders)}.")
    held = sum(len(episode.actions) for episode in episodes)
    if held < learner.decisions:
        click.echo(f"The latest {held:,} of {learner.decisions:,} decisions are used.", err=True)
    return learner
