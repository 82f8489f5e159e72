"""Any valid stream, however odd, is processed, stored and resumed."""

import random
from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from pds_stream import Engine

PLACES = ["Ormoc", "Leyte", "the Philippines", "Lima", "Zorvath", "Six Islands", "東京", "\x00"]
COUNTS = ["0", "no", "12", "4,000", "10k", "dozens of", "9" * 30, "1e308", "-5", "3 to 2"]
TEXTS = [
    "{n} people were killed in {place}.",
    "Officials denied that {n} died in {place}.",
    "Up to {n} are feared dead in {place}, police said.",
    "RT @user: {n} more injured and {n} families displaced across {place} 😢",
    "The airport in {place} has reopened. Damage is severe, and {place} needs water.",
    "The road to {place} is blocked.",
    "",
]
QUESTIONS = [
    "How many died in {place}?",
    "Which is worse, {place} or Ormoc?",
    "Which region has more damage among those where more than {n} people were killed?",
    "Is {place} still damaged as of yesterday?",
    "What changed since Monday?",
    "[dead, ?, place={place}]",
    "?",
]
VALUES = [0, -1, 1e308, 2**70, 0.1, True, "", "x" * 5_000, "Ormoc", float("nan"), None]


def odd_event(chance, number, advice):
    def worded(forms):
        return chance.choice(forms).format(n=chance.choice(COUNTS), place=chance.choice(PLACES))

    earlier = f"e{chance.randrange(number + 3)}"
    who = {"commander": chance.choice("abc"), "episode": f"p{chance.randrange(number // 20 + 2)}"}
    context = {chance.choice("uvw"): chance.choice(VALUES), "id": number}
    report = {
        "type": "document",
        "text": worded(TEXTS),
        "source": chance.choice([None, "Police", ""]),
        "incident": chance.choice([None, "storm", "quake"]),
        "supersedes": chance.choice([[], [], [earlier], [f"e{number}"]]),
        "groups": chance.choice([{}, {}, {"Six Islands": PLACES[:3]}, {"Six Islands": []}]),
    }
    step = {"action": chance.choice(["survey", "airlift", "ask"]), "target": chance.choice(PLACES)}
    verdict = chance.choice(["accepted", "dismissed", "snoozed"])
    kinds = [
        (8, report),
        (8, {"type": "action", **who, **step, "context": context, "documents": [earlier]}),
        (2, {"type": "observation", **who, "context": context}),
        (3, {"type": "query", **who, "text": worded(QUESTIONS)}),
        (2, {"type": "outcome", **who, "score": chance.choice([None, 0, 1, -1e308, 1e308])}),
        (2, {"type": "feedback", **who, "recommendation": advice, "verdict": verdict}),
        (1, {"type": "retraction", "document": earlier, "claim": chance.choice([None, 0, "dead"])}),
        (0.2, {"type": "erasure", **who}),
    ]
    [(_, event)] = chance.choices(kinds, [weight for weight, _ in kinds])
    jump = chance.choices([0, -300, 5e4, 5e7, -8e6], [90, 6, 2, 1, 1])[0]
    time = datetime(2013, 11, 8, tzinfo=UTC) + timedelta(hours=number + jump)
    return {**event, "id": f"e{number}", "time": time}


@pytest.mark.parametrize("seed", range(3))
def test_it_never_raises_and_a_restored_engine_agrees(seed):
    chance, steady, restored, advice = random.Random(seed), Engine(), Engine(), "none"
    for number in range(300):
        event = odd_event(chance, number, advice)
        messages = steady.process(event)
        assert restored.process(event) == messages
        for message in messages:
            assert message.type != "rejected"
            # JSON has no NaN, so a figure that is not finite would not come back.
            assert msgspec.json.decode(msgspec.json.encode(message), type=type(message)) == message
            advice = message.id
        if number % 60 == 0:
            restored = Engine.restore(restored.snapshot())
