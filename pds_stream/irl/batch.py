"""Building a joint DTM from given episodes, and fitting its rewards by any method."""

from collections.abc import Sequence

from pds_stream.dtm import merging
from pds_stream.dtm.abstraction import Abstraction
from pds_stream.dtm.graph import Dtm, Trajectory
from pds_stream.dtm.moments import Transcript
from pds_stream.dtm.relevance import relevant_features
from pds_stream.irl.model import RewardModel
from pds_stream.irl.outcomes import Outcomes
from pds_stream.irl.style import Style, spread_over_commanders, stretches
from pds_stream.settings.rewards import RewardSettings

MAX_ROWS = 2_000


def fit(
    episodes: Sequence[Transcript],
    settings: RewardSettings | None = None,
    *,
    max_rows: int = MAX_ROWS,
    latest: int = 0,
) -> RewardModel:
    """Fit rewards to episodes, which `pds_stream.dtm.moments.transcribe` makes from events.

    Every episode is in the DTM. At most `max_rows` rows set them against their neighbours, shared
    fairly among commanders. With `latest`, it first solves without that many of the last episodes
    and then again with them, so that the model can tell what they changed.
    """
    settings = settings or RewardSettings()
    scored = [episode for episode in episodes if episode.score is not None]
    abstraction = Abstraction(exact=settings.merging != "automatic")
    if not abstraction.exact and len({episode.score for episode in scored}) > 1:
        abstraction = relevant_features(scored)
    trajectories = [abstraction.trajectory(episode) for episode in episodes]
    dtm = Dtm(triple for trajectory in trajectories for triple in trajectory.triples)
    if settings.merging == "distance":
        dtm = _merged_by_distance(dtm, episodes, trajectories, settings.merge_percent)
    style, outcomes = Style(), Outcomes(abstraction)
    observed = {trajectory.triples for trajectory in trajectories}
    split = max(0, len(episodes) - latest)
    for start, end in ((0, split), (split, len(episodes))):
        if start == end:
            continue
        pieces = [piece for each in trajectories[start:end] for piece in stretches(each, settings)]
        style.draw(spread_over_commanders(pieces, max_rows), dtm, settings, observed)
        style.solve(dtm, settings)
        known = [item for item in enumerate(trajectories[:end]) if item[1].score is not None]
        if known and settings.method == "default":
            recent = dict(known[-settings.scored_episodes :])
            first = not outcomes.deviation
            outcomes.solve(recent, abstraction, settings.iteration_limit, reconsider=first)
    return RewardModel(settings, abstraction, dtm, dict(enumerate(trajectories)), style, outcomes)


def _merged_by_distance(
    dtm: Dtm, episodes: Sequence[Transcript], trajectories: Sequence[Trajectory], percent: float
) -> Dtm:
    exact = Abstraction(exact=True)
    features = {
        node: merging.features_of(moment)
        for episode in episodes
        for node, moment in zip(exact.nodes(episode), episode.moments, strict=True)
    }
    walks = [trajectory.triples for trajectory in trajectories]
    return merging.merged(dtm, merging.partition(dtm, walks, features, percent))
