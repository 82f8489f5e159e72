"""Linear MaxEnt IRL beside the printed LP and the default learner: `python -m benchmarks.maxent`.

Each learns from the same scored episodes of a mediocre commander (at sea, the Novice). It then
plays fresh games with its best open action and is told no more scores. The printed LP is greedy on
its values, over the same merged states as the default learner. "ours" is the top recommendation.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from random import Random
from statistics import fmean, stdev

from pds_stream.advice.advisor import Advisor, AdvisorState
from pds_stream.dtm.moments import transcribe
from pds_stream.dtm.state import NO_CUES, State
from pds_stream.irl.batch import fit
from pds_stream.records.events import Action, EpisodeEvent, Observation, Outcome
from pds_stream.records.packing import pack, unpack
from pds_stream.records.validation import validate
from pds_stream.settings.engine import Settings
from pds_stream.settings.rewards import RewardSettings
from pds_stream.study.maxent import MaxEnt
from pds_stream.study.naval import Battle
from pds_stream.study.simulation import simulate
from pds_stream.study.worlds import World
from pds_stream.study.worlds_catalogue import WORLDS

SEED = 100
REWIND = 40
Choose = Callable[[Sequence[str]], str]
Game = Callable[[str, Choose, Random], Iterator[EpisodeEvent]]


class Player:
    """Follows one episode at a time, and takes the open action that `worths` puts highest."""

    def __init__(self, worths: Callable[[State, Sequence[str]], Sequence[float]]) -> None:
        self._worths, self._state = worths, State()

    def see(self, event: EpisodeEvent) -> None:
        state = self._state
        if isinstance(event, Outcome):
            self._state = State()
        elif isinstance(event, Action | Observation):
            taken = (event.action,) if isinstance(event, Action) else ()
            actions, context = (*state.actions, *taken), state.context | event.context
            done = tuple(dict.fromkeys(actions))
            self._state = State(actions=actions, context=context, steps=len(actions), done=done)

    def choose(self, commander: str, episode: str, actions: Sequence[str]) -> str:
        worths = list(self._worths(self._state, actions))
        return actions[worths.index(max(worths))]


class Advised:
    """An advisor takes in every step, so it is put back as trained every REWIND games."""

    def __init__(self, events: Sequence[EpisodeEvent]) -> None:
        self._advisor = Advisor(Settings())
        for event in events:
            self._take(event, weight=1.0)
        self._trained, self._games = pack(self._advisor.snapshot()), 0

    def see(self, event: EpisodeEvent) -> None:
        if not isinstance(event, Outcome):
            self._take(event, weight=0.0)
        elif (games := self._games + 1) < REWIND:
            self._games = games
        else:
            self._games = 0
            self._advisor = Advisor.restore(unpack(self._trained, AdvisorState), Settings())

    def _take(self, event: EpisodeEvent, weight: float) -> None:
        if isinstance(event, Action):
            self._advisor.act(event, NO_CUES, NO_CUES, weight)
        elif isinstance(event, Observation):
            self._advisor.observe(event, NO_CUES)
        elif isinstance(event, Outcome):
            self._advisor.close(event)

    def choose(self, commander: str, episode: str, actions: Sequence[str]) -> str:
        for limit in (None, 100):  # Past the usual few only if none of them is open.
            for step in self._advisor.advise(commander, episode, NO_CUES, limit).transitions:
                if step.action in actions:
                    return step.action
        return actions[0]


def maxent_player(events: Sequence[EpisodeEvent]) -> Player:
    model = MaxEnt(transcribe(events))
    if not model.converged:
        print("(MaxEnt stopped at its iteration limit in the next row)")

    def worths(state: State, actions: Sequence[str]) -> list[float]:
        policy = model.policy(state)
        return [policy.get(action, 0.0) for action in actions]

    return Player(worths)


def printed_player(events: Sequence[EpisodeEvent]) -> Player:
    model = fit(transcribe(events), RewardSettings(method="printed"))
    commander = events[0].commander
    return Player(lambda state, acts: model.values_at(None, model.node(state, commander), acts))


def naval_game(episode: str, choose: Choose, chance: Random) -> Iterator[EpisodeEvent]:
    battle, names = Battle(chance), {"commander": "novice", "episode": episode}
    yield Observation(**names, context=battle.context())
    while not battle.over:
        orders = {str(order): order for order in battle.orders()}
        action = choose(list(orders))
        battle.play(orders[action])
        yield Action(**names, action=action, context=battle.context())
    yield Outcome(**names, score=battle.score)


def world_game(
    world: World, episode: str, choose: Choose, chance: Random
) -> Iterator[EpisodeEvent]:
    events = world.play(episode, lambda at: choose(world.possible(at)), chance, exact_score=True)
    return map(validate, events)


def scores(player: Player | Advised, game: Game, commander: str, games: int) -> Iterator[float]:
    for number in range(games):
        episode = f"game-{number}"
        for event in game(episode, partial(player.choose, commander, episode), Random(number)):
            player.see(event)
        yield event.score


def mean_score(events: Sequence[EpisodeEvent]) -> float:
    return fmean(event.score for event in events if isinstance(event, Outcome))


def report(name: str, events: Sequence[EpisodeEvent], game: Game, best: float, games: int) -> None:
    own, means, cells = mean_score(events), [], ""
    for learn in (maxent_player, printed_player, Advised):
        results = list(scores(learn(events), game, events[0].commander, games))
        means.append(fmean(results))
        cells += f"{means[-1]:>10.2f} ±{stdev(results) / games**0.5:<5.2f}"
    gains = " ".join(f"{(mean - own) / (best - own):>5.0%}" for mean in means)
    print(f"{name:<8}{own:>10.2f}{cells}{best:>8.2f}   {gains}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=1_000)
    parser.add_argument("--games", type=int, default=400)
    options = parser.parse_args()
    print("Mean score ± standard error. 'best' is the optimum, or at sea the Planner's mean.")
    heads = "".join(f"{name:>10}{'':7}" for name in ("MaxEnt", "printed LP", "ours"))
    print(
        f"{'world':<8}{'commander':>10}{heads}{'best':>8}   share of the gap to it, in that order"
    )
    planner = mean_score(list(simulate(options.games, SEED, novices=0)))
    battles = list(simulate(options.episodes, SEED, planners=0))
    report("naval", battles, naval_game, planner, options.games)
    for world in WORLDS:
        events = [validate(event) for event in world.demonstrations(options.episodes, SEED)]
        report(world.name, events, partial(world_game, world), world.expected(), options.games)


if __name__ == "__main__":
    main()
