"""Does the wording of a report change the advice? A world where nothing else tells.

python -m benchmarks.wording

Each episode brings one generated maintenance note, on a subject that no claim rule covers, and one
decision. In "faults" the part named tells the action. In "denials" the same words call for
opposite actions by whether they are negated. The note is either cited by the step before the
decision, or merely arrives before it.
"""

import random
from collections.abc import Callable
from statistics import fmean

from pds_stream.engine import Engine
from pds_stream.settings.engine import Settings
from pds_stream.settings.reading import ReadingSettings

EPISODES, SCORED = 400, 100
PARTS = {
    "call_plumber": ("valve", "drain", "pipe", "boiler", "tap", "cistern"),
    "call_electrician": ("fuse", "socket", "cable", "breaker", "lamp", "transformer"),
    "call_joiner": ("door", "shelf", "stair", "banister", "cupboard", "floorboard"),
    "call_technician": ("router", "printer", "server", "scanner", "laptop", "projector"),
    "call_gardener": ("hedge", "lawn", "tree", "flowerbed", "shrub", "trellis"),
}
PEOPLE = ("caretaker", "librarian", "porter", "cook", "tutor", "visitor", "cleaner", "student")
ROOMS = ("annex", "gallery", "studio", "canteen", "archive", "workshop", "lobby", "basement")
STATES = ("looks worn", "needs attention", "seems faulty", "causes complaints", "has deteriorated")
ASIDES = (
    "The {} will be away until the next meeting.",
    "A {} asked about the budget again.",
    "Photographs went to the {} this morning.",
    "The {} keeps the spare keys and the logbook.",
    "One {} mentioned the noise during lunch.",
)
World = Callable[[random.Random], tuple[str, str]]


def faults(chance: random.Random) -> tuple[str, str]:
    action = chance.choice(list(PARTS))
    return f"the {chance.choice(PARTS[action])} {chance.choice(STATES)}", action


def denials(chance: random.Random) -> tuple[str, str]:
    verb, past = chance.choice([("pass", "passed"), ("clear", "cleared"), ("meet", "met")])
    part = chance.choice(PARTS[chance.choice(list(PARTS))])
    if chance.random() < 0.5:
        return f"the {part} {past} the inspection", "sign_off"
    return f"the {part} did not {verb} the inspection", "reopen"


def top1(world: World, cited: bool, reading: ReadingSettings) -> float:
    """The share right among the last SCORED of EPISODES decisions."""
    chance, engine, hits = random.Random(1), Engine(Settings(reading=reading)), []
    for number in range(EPISODES):
        news, action = world(chance)
        asides = (aside.format(chance.choice(PEOPLE)) for aside in chance.sample(ASIDES, 2))
        text = f"The {chance.choice(PEOPLE)} says that in the {chance.choice(ROOMS)} {news}. "
        note = {"type": "document", "id": f"note-{number}", "text": text + " ".join(asides)}
        who = {"commander": "estates", "episode": f"job-{number}"}
        opening = {"type": "action", "action": "open_job", **who}
        for event in [note, opening | {"documents": [note["id"]]}] if cited else [opening, note]:
            engine.process(event)
        steps = engine.recommend(**who).transitions
        hits.append(bool(steps) and steps[0].action == action)
        engine.process({"type": "action", "action": action, **who})
        engine.process({"type": "outcome", **who})
    return fmean(hits[-SCORED:])


def main() -> None:
    variants = {
        "both": ReadingSettings(),
        "graphs only": ReadingSettings(topic_features=False),
        "topics only": ReadingSettings(graph_features=False),
        "neither": ReadingSettings(graph_features=False, topic_features=False),
    }
    print(f"{'top-1':18}" + "".join(f"{name:>13}" for name in variants))
    for world in (faults, denials):
        for cited in (True, False):
            shares = "".join(f"{top1(world, cited, one):13.0%}" for one in variants.values())
            print(
                f"{world.__name__ + (', cited' if cited else ', arrived'):18}{shares}", flush=True
            )


if __name__ == "__main__":
    main()
