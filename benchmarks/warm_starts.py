"""A warm re-solve against a cold CVXPY solve of the same program, as episodes keep coming.

Both times are of the whole `solve`, CVXPY's compilation included. The cold one uses CVXPY's own
HiGHS interface with its defaults. Building the matrix, which both need, is shown apart.
"""

import argparse
from statistics import median
from time import process_time

import cvxpy as cp
import msgspec

from pds_stream.dtm.dependence import standard_scores
from pds_stream.dtm.mdp import Move
from pds_stream.dtm.moments import transcribe
from pds_stream.dtm.relevance import relevant_features
from pds_stream.irl.design import Design
from pds_stream.irl.ordering import ordering
from pds_stream.irl.solver import formulate, solve
from pds_stream.records.events import Event
from pds_stream.settings.rewards import RewardSettings
from pds_stream.study.worlds import World
from pds_stream.study.worlds_catalogue import Depot, Maze

NEW_A_STEP = 5


def compare(world: World, held: int, steps: int) -> tuple[float, float]:
    """Prints a row, and gives the seconds of a build and of a warm solve."""
    events = world.demonstrations(held + NEW_A_STEP * steps, seed=0)
    episodes = transcribe(msgspec.convert(event, Event) for event in events)
    abstraction = relevant_features(episodes[:held])
    moves = [
        [Move.of(triple, abstraction.path) for triple in abstraction.trajectory(episode).triples]
        for episode in episodes
    ]
    scores = standard_scores([episode.score for episode in episodes])[0]
    prior = Design(moves[:held]).prior(scores[:held], abstraction.timed)
    limit = RewardSettings().iteration_limit
    solution = solve(ordering(Design(moves[:held]), scores[:held], prior).program, None, limit)
    timings, gap = [], 0.0
    for step in range(1, steps + 1):
        # As in the learner, the window is full: the oldest episodes leave as new ones come.
        window = slice(NEW_A_STEP * step, held + NEW_A_STEP * step)
        start = process_time()
        program = ordering(Design(moves[window]), scores[window], prior).program
        built = process_time()
        solution = solve(program, solution.basis, limit)
        solved = process_time()
        cold = formulate(program)[0].solve(solver=cp.HIGHS)
        timings.append((built - start, solved - built, process_time() - solved))
        gap = max(gap, abs(cold - solution.objective) / abs(cold))
    build, warm, cold = map(median, zip(*timings, strict=True))
    rows, columns = program.matrix.shape
    print(
        f"{world.name:<8}{held:>9,}{rows:>7,}{columns:>9,}{build:>9.3f}{warm:>9.3f}{cold:>9.3f}"
        f"{cold / warm:>7.1f}x{gap:>15.1e}",
        flush=True,
    )
    return build, warm


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=5_000)
    parser.add_argument("--steps", type=int, default=5)
    options = parser.parse_args()
    print("world    episodes   rows  columns  build s   warm s   cold s   ratio  objective gap")
    for world in (Maze(), Depot()):
        small, large = (compare(world, options.episodes // n, options.steps) for n in (10, 1))
        build, warm = (many / few for few, many in zip(small, large, strict=True))
        print(f"Ten times the episodes: {warm:.1f} times the re-solve, {build:.1f} times the build")


if __name__ == "__main__":
    main()
