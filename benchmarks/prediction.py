"""Next-action accuracy on public logs, through the real Engine, beside online peers.

python -m benchmarks.prediction               the first 12,000 events of each log
python -m benchmarks.prediction --events 0    whole logs (about ten minutes)
python -m benchmarks.prediction --actors      a model per commander against one pooled model

Each case's next activity is predicted right after its previous event, and learned when it comes.
"""

import argparse
from statistics import fmean

from benchmarks.logs import LOGS, read_log, river_softmax
from pds_stream.engine import Engine
from pds_stream.settings.engine import Settings
from pds_stream.settings.habit import HabitSettings
from pds_stream.study.baselines import NGram
from pds_stream.study.evaluation_scores import Scorer, Scores

ACTOR_LOGS = ("bpi2012_w_complete", "bpi2013_incidents", "servicenow")


def judge(scorer: Scorer, steps: tuple, action: str) -> None:
    chances = {step.action: step.probability for step in steps}
    scorer.add(list(chances), steps[0].probability if steps else 0, chances.get(action, 0), action)


def ours(events: list[dict]) -> Scores:
    engine, scorer, advice = Engine(), Scorer("ours"), {}
    for event in events:
        if event["episode"] in advice:
            judge(scorer, advice[event["episode"]], event["action"])
        advice[event["episode"]] = engine.process(event)[0].transitions
    return scorer.scores()


def ngram(events: list[dict], order: int) -> float:
    model, waiting, hits = NGram(order), {}, []
    for event in events:
        path, guess = waiting.get(event["episode"], ((), None))
        if path:
            hits.append(guess == event["action"])
            model.learn(path, event["action"])
        path = (*path, event["action"])[-order:]
        chances = model.predict(path)
        waiting[event["episode"]] = path, max(chances, key=chances.get, default=None)
    return fmean(hits)


def asked_in_person(events: list[dict], personal: bool) -> float:
    """Cases change hands, so each decision is predicted for the actor who is about to make it."""
    engine = Engine(Settings(habit=HabitSettings(personal=personal)))
    scorer, opened = Scorer("ours"), set()
    for event in events:
        if event["episode"] in opened:
            advice = engine.recommend(event["commander"], event["episode"])
            judge(scorer, advice.transitions, event["action"])
        opened.add(event["episode"])
        engine.process(event)
    return scorer.scores().top1


def against_peers(logs: list[str], limit: int | None, peers: bool) -> None:
    print(f"{'log':20}  top-1  top-3    ECE  softmax  3-gram  5-gram  errors against the best")
    ratios = []
    for log in logs:
        events = read_log(log, limit)
        scores = ours(events)
        line = f"{log:20}{scores.top1:7.2%}{scores.top3:7.1%}{scores.calibration_error:7.3f}"
        if peers:
            theirs = [fmean(river_softmax(events)), ngram(events, 3), ngram(events, 5)]
            ratios.append((1 - scores.top1) / (1 - max(theirs)))
            line += f" {''.join(f'{top1:8.2%}' for top1 in theirs)}  {ratios[-1]:.3f}"
        print(line, flush=True)
    if ratios:
        print(f"{1 - fmean(ratios):.1%} fewer errors on average")


def against_pooling(logs: list[str], limit: int | None) -> None:
    print(f"{'log':20}  per commander  pooled  errors")
    for log in logs:
        events = read_log(log, limit, by_actor=True)
        own, pooled = (asked_in_person(events, personal) for personal in (True, False))
        print(f"{log:20}{own:15.2%}{pooled:8.2%}{(1 - own) / (1 - pooled):8.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("logs", nargs="*")
    parser.add_argument("--events", type=int, default=12_000, help="per log; 0 for all")
    parser.add_argument("--actors", action="store_true")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    if options.actors:
        against_pooling(options.logs or list(ACTOR_LOGS), options.events or None)
    else:
        against_peers(options.logs or list(LOGS), options.events or None, not options.no_peers)


if __name__ == "__main__":
    main()
