import random
from datetime import timedelta

import pytest

from pds_stream import Engine
from pds_stream.dtm.episodes import Episode
from pds_stream.dtm.tempo import WINDOW, Tempo
from pds_stream.records.events import EPOCH


def clerks_day(files, clerk_field):
    """A file that took its clerk long comes back. Nothing within the file shows how long."""
    chance, time = random.Random(0), EPOCH + timedelta(days=1)
    for number in range(files):
        slow = chance.random() < 0.5
        steps = [
            (f"other {number}", "tidy", "ann", 0),
            (str(number), "open", "bob", 0),
            (str(number), "check", "ann", 900 if slow else 9),
            (str(number), "redo" if slow else "file", "bob", 1),
        ]
        opened = time - timedelta(seconds=chance.randrange(10**4, 10**5))
        for episode, action, clerk, seconds in steps:
            time += timedelta(seconds=seconds)
            context = {"office": "north", clerk_field: clerk}
            moment = opened if action == "open" else time
            step = {"commander": "desk", "episode": episode, "action": action}
            yield {"type": "action", "time": moment, "context": context, **step}
        time += timedelta(seconds=chance.randrange(10**4))


@pytest.mark.parametrize("clerk_field", ["clerk", "assignee"])
def test_how_long_the_same_hands_took_foretells_the_next_step(clerk_field):
    engine, hits, advised = Engine(), [], None
    for event in clerks_day(150, clerk_field):
        if event["action"] in ("redo", "file"):
            hits.append(advised == event["action"])
        [advice] = engine.process(event)
        advised = advice.transitions[0].action
    assert sum(hits[-50:]) >= 47


def test_the_tempo_is_bounded_and_forgets_an_erased_name():
    tempo = Tempo()
    for number in range(3 * WINDOW):
        name = f"name {number}"
        episode = Episode(actions=(name,), context={name: "x"}, changed=(name,))
        tempo.note(f"person {number}", name, episode)
    assert max(map(len, (tempo.changes, tempo.sightings, tempo.latest))) <= WINDOW
    tempo.note("ann", "", Episode(actions=("go",)))
    tempo.erase("ann")
    assert "ann" not in repr(tempo)
