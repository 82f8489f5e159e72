"""The seeded draw of real sentences that the claim labels refer to. It uses no extractor."""

import json
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

SEED = 4
HELD_OUT_SHARE = 0.78
# Sentences drawn from each source that have: a number and a word of harm, only one, only the other.
QUOTAS = {"recorded": (150, 35, 15), "wikimpacts": (230, 40, 30)}
FRESH_SEED = 5
FRESH_HELD_OUT_SHARE = 0.55
FRESH_QUOTAS = {"wikimpacts": (150, 10, 20), "recorded": (36, 2, 2), "idrisi": (70, 5, 5)}

_NUMBER = re.compile(
    r"\d|\b(one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty"
    r"|forty|fifty|dozens?|scores|hundreds?|thousands?|millions?)\b",
    re.IGNORECASE,
)
_HARM = re.compile(
    r"dead|death|\bdie|kill|toll|fatal|casualt|bodies|drown|lives|injur|hurt|wound|missing|displac"
    r"|evacu|homeless|affect|houses|homes",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"\S.*?(?:(?<=[a-z0-9)\"]{2})[.!?](?= +[A-Z]|\s*$)|$)", re.MULTILINE)
_CLUTTER = re.compile(r"http\S*|@\w+|\bRT\b")


@dataclass(frozen=True)
class Passage:
    """Characters `start` to `end` of the text called `id`. A `story` is never split in two."""

    id: str
    start: int
    end: int
    story: str
    text: str


def read_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def texts(data: Path) -> Iterator[tuple[str, str, str]]:
    """Each text's id, story and words. The reports of one incident and day are one story."""
    for event in read_lines(data / "haiyan/recorded.jsonl"):
        if event["type"] == "document":
            yield event["id"], f"{event.get('incident')} {event['time'][:10]}", event["text"]
    for a, article in enumerate(read_lines(data / "text/wikimpacts/articles.jsonl")):
        for s, section in enumerate(article["sections"]):
            yield f"wikimpacts-{a}-{s}", article["source"], section["content"]
    for tweet in read_lines(data / "text/idrisi/tweets.jsonl"):
        yield f"idrisi-{tweet['id']}", f"{tweet['event']} {tweet['time'][:10]}", tweet["text"]


def is_held_out(story: str, share: float = HELD_OUT_SHARE) -> bool:
    return random.Random(f"{SEED} {story}").random() < share


def passages(data: Path) -> Iterator[Passage]:
    """Tweets whole, and longer texts sentence by sentence."""
    for name, story, text in texts(data):
        whole = name.startswith(("tweet", "idrisi"))
        for start, end in (
            [(0, len(text))] if whole else map(re.Match.span, _SENTENCE.finditer(text))
        ):
            if 20 <= end - start <= 400:
                yield Passage(name, start, end, story, text[start:end])


def source_of(passage: Passage) -> str:
    prefix = passage.id.split("-")[0]
    return prefix if prefix in ("wikimpacts", "idrisi") else "recorded"


def words_of(passage: Passage) -> set[str]:
    return set(re.findall(r"\w+", _CLUTTER.sub(" ", passage.text).lower()))


def draw(
    data: Path, seed: int, quotas: dict[str, tuple[int, ...]], taken: Sequence[Passage] = ()
) -> list[Passage]:
    """Fill the quotas with passages that are unlike each other and unlike those `taken`."""
    pool = [passage for passage in passages(data) if source_of(passage) in quotas]
    random.Random(seed).shuffle(pool)
    left = {source: list(counts) for source, counts in quotas.items()}
    drawn, seen = [], [words_of(passage) for passage in taken]
    for passage in pool:
        text = _CLUTTER.sub(" ", passage.text)
        kind = (bool(_NUMBER.search(text)), bool(_HARM.search(text)))
        if not any(kind):
            continue
        stratum = [(True, True), (True, False), (False, True)].index(kind)
        counts, words = left[source_of(passage)], words_of(passage)
        if counts[stratum] and all(len(words & s) < 0.6 * len(words | s) for s in seen):
            counts[stratum] -= 1
            seen.append(words)
            drawn.append(passage)
    return drawn


def parts(data: Path) -> Iterator[tuple[str, Passage]]:
    """Every labelled passage, with the name of its part."""
    first = draw(data, SEED, QUOTAS)
    for passage in first:
        yield "held_out" if is_held_out(passage.story) else "development", passage
    for passage in draw(data, FRESH_SEED, FRESH_QUOTAS, first):
        held_out = is_held_out(f"fresh {passage.story}", FRESH_HELD_OUT_SHARE)
        yield "fresh_held_out" if held_out else "fresh_development", passage
