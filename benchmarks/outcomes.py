"""How much of the gap between imitation and the optimum does following the advice close?

An engine watches a mediocre commander's scored episodes. Its first recommendation is then followed
in new ones. The ablation is the same engine, restored with its tilt set to 0: habit alone.
"""

import argparse
from statistics import mean

from pds_stream import Engine
from pds_stream.irl.learner import RewardLearner
from pds_stream.settings.rewards import RewardSettings
from pds_stream.study.worlds import World
from pds_stream.study.worlds_catalogue import WORLDS


def gaps_closed(world: World, episodes: int, trials: int, seed: int) -> tuple[float, float]:
    """With the rewards, and without."""
    engine = Engine()
    for event in world.demonstrations(episodes, seed):
        engine.process(event)
    ablated = Engine.restore(engine.snapshot())
    advisor = ablated.team().advisor
    advisor.rewards = RewardLearner.restore(advisor.rewards.snapshot(), RewardSettings(tilt=0))
    full, habit = (world.advised(each, trials, seed + 1_000) for each in (engine, ablated))
    return world.gap_closed(full), world.gap_closed(habit)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("worlds", nargs="*")
    parser.add_argument("--episodes", type=int, default=2_000)
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--seeds", type=int, nargs="+", default=[100])
    options = parser.parse_args()
    print(f"{'world':<18}{'imitation':>10}{'optimum':>9}{'closed':>8}{'habit alone':>13}  by seed")
    for world in WORLDS:
        if options.worlds and world.name not in options.worlds:
            continue
        runs = [gaps_closed(world, options.episodes, options.trials, s) for s in options.seeds]
        full, habit = zip(*runs, strict=True)
        print(
            f"{world.name:<18}"
            f"{world.expected(world.usual):>10.2f}{world.expected():>9.2f}"
            f"{mean(full):>8.0%}{mean(habit):>13.0%}  {' '.join(f'{gap:.0%}' for gap in full)}",
            flush=True,
        )


if __name__ == "__main__":
    main()
