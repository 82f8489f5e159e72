"""Running users' files through an engine, for the commands that show what was learned."""

from collections.abc import Sequence
from typing import Any

import click
from msgspec.structs import replace

from pds_stream.cli.inputs import open_inputs
from pds_stream.cli.playback import play
from pds_stream.cli.terminal import plain
from pds_stream.engine import Engine
from pds_stream.errors import PdsError
from pds_stream.irl.learner import RewardLearner
from pds_stream.records.messages import Rejected
from pds_stream.settings.engine import Settings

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
    steps = (step for _, step in play(engine, open_inputs(sources, settings, **flags)))
    rejects = (m for step in steps for m in step.messages if isinstance(m, Rejected))
    if first := next(rejects, None):
        count = 1 + sum(1 for _ in rejects)
        click.echo(plain(f"{count:,} rejected and left out. The first: {first.reason}"), err=True)
    learners = {name: each.advisor.rewards for name, each in engine.teams.items()}
    learners = {name: learner for name, learner in learners.items() if learner.decisions}
    if not learners:
        raise PdsError("The input holds no action or query, so there is nothing to learn from.")
    if team not in learners and (team is not None or len(learners) > 1):
        raise PdsError(f"Choose a team with --team: {_some(list(learners))}.")
    learner = learners[team or next(iter(learners))]
    episodes = learner.episodes()
    commanders = sorted({episode.commander for episode in episodes})
    if commander is not None and commander not in commanders:
        raise PdsError(f"{commander!r} led no episode. The commanders: {_some(commanders)}.")
    held = sum(len(episode.actions) for episode in episodes)
    if held < learner.decisions:
        click.echo(f"The latest {held:,} of {learner.decisions:,} decisions are used.", err=True)
    return learner


def _some(names: list[str]) -> str:
    return ", ".join(names[:10]) + (f" and {len(names) - 10:,} more" if len(names) > 10 else "")
