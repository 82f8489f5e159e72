"""The seeded draw of real sentences that the claim labels refer to. It uses no extractor."""

import json
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

SEED = 4
HELD_OUT_SHARE = 0.78
# Sentences drawn from each source that have: a number and a word of harm, only one, only the other.
QUOTAS = {"recorded": (150, 35, 15), "wikimpacts": (230, 40, 30)}
FRESH_SEED = 5
FRESH_HELD_OUT_SHARE = 0.55
FRESH_QUOTAS = {"wikimpacts": (150, 10, 20), "recorded": (36, 2, 2), "idrisi": (70, 5, 5)}
THIRD_SEED = 6
BLIND_SHARES = {"wikimpacts": 0.52, "recorded": 0.52, "idrisi": 0.25}
THIRD_QUOTAS = {"wikimpacts": (500, 35, 30), "recorded": (25, 15, 15), "idrisi": (160, 5, 5)}
LENGTHS = range(20, 401)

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
_CITED_SENTENCE = re.compile(r"\S.*?(?:[.!?]\"?(?:\[\w+\])+(?= +[A-Z])|$)")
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


def sentences(text: str, split_at_citations: bool) -> Iterator[tuple[int, int]]:
    """Sentences that end in a mark such as [3] run together, unless a run too long is split."""
    for run in _SENTENCE.finditer(text):
        if split_at_citations and len(run[0]) >= LENGTHS.stop:
            yield from map(re.Match.span, _CITED_SENTENCE.finditer(text, *run.span()))
        else:
            yield run.span()


def passages(data: Path, split_at_citations: bool = False) -> Iterator[Passage]:
    """Tweets whole, and longer texts sentence by sentence."""
    for name, story, text in texts(data):
        whole = name.startswith(("tweet", "idrisi"))
        for start, end in [(0, len(text))] if whole else sentences(text, split_at_citations):
            if end - start in LENGTHS:
                yield Passage(name, start, end, story, text[start:end])


def source_of(passage: Passage) -> str:
    prefix = passage.id.split("-")[0]
    return prefix if prefix in ("wikimpacts", "idrisi") else "recorded"


def words_of(passage: Passage) -> set[str]:
    return set(re.findall(r"\w+", _CLUTTER.sub(" ", passage.text).lower()))


def draw(
    offered: Iterable[Passage],
    seed: int,
    quotas: dict[str, tuple[int, ...]],
    taken: Sequence[Passage] = (),
) -> list[Passage]:
    """Fill the quotas with passages that are unlike each other and unlike those `taken`."""
    pool = [passage for passage in offered if source_of(passage) in quotas]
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
    first = draw(passages(data), SEED, QUOTAS)
    for passage in first:
        yield "held_out" if is_held_out(passage.story) else "development", passage
    fresh = draw(passages(data), FRESH_SEED, FRESH_QUOTAS, first)
    for passage in fresh:
        held_out = is_held_out(f"fresh {passage.story}", FRESH_HELD_OUT_SHARE)
        yield "fresh_held_out" if held_out else "fresh_development", passage
    # The first two draws took nearly every short sentence that has a number and a word of harm.
    offered = passages(data, split_at_citations=True)
    for passage in draw(offered, THIRD_SEED, THIRD_QUOTAS, first + fresh):
        blind = is_held_out(f"third {passage.story}", BLIND_SHARES[source_of(passage)])
        yield "blind" if blind else "third_development", passage
