"""Whole-process time and memory of `pds-stream replay --json`, beside plain spaCy and gensim.

python -m benchmarks.reading          the recorded timeline, tweets, long reports, growth
python -m benchmarks.reading --flat   memory over 100,000 documents (several minutes)
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import psutil

from pds_stream.reading.model import locate_model

REPLAY = [sys.executable, "-m", "pds_stream", "replay", "--json"]


class Run(NamedTuple):
    """`megabytes` has the resident memory of the process and its children, summed, over time."""

    seconds: float
    cpu_seconds: float
    megabytes: list[float]


def measure(command: list[str]) -> Run:
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    megabytes = []
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            megabytes.append(sum(member.memory_info().rss for member in family) / 1e6)
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"This failed: {' '.join(command)}")
    seconds, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return Run(seconds, sum(after[:2]) - sum(before[:2]), megabytes)


def rows(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write(path: Path, documents: list[dict]) -> str:
    path.write_text("".join(json.dumps({"type": "document", **one}) + "\n" for one in documents))
    return str(path)


def tweets(data: Path) -> list[dict]:
    chosen = sorted(rows(data / "text/idrisi/tweets.jsonl"), key=lambda row: row["time"])[:9_000]
    return [
        {"id": row["id"], "time": row["time"], "incident": row["event"], "text": row["text"]}
        for row in chosen
    ]


def articles(data: Path) -> list[dict]:
    return [
        {"incident": row["event"], "text": "\n\n".join(part["content"] for part in row["sections"])}
        for row in rows(data / "text/wikimpacts/articles.jsonl")
    ]


def compare(name: str, path: str, target: int) -> Run:
    ours = measure([*REPLAY, path])
    peer = measure([sys.executable, "-m", "benchmarks.plain_pipeline", locate_model(), path])
    print(
        f"{name:<18}{ours.seconds:>8.1f}{peer.seconds:>8.1f}{peer.seconds / ours.seconds:>7.2f}"
        f"{target:>8}{peer.cpu_seconds / ours.cpu_seconds:>11.2f}"
        f"{max(ours.megabytes):>9.0f}{max(peer.megabytes):>9.0f}",
        flush=True,
    )
    return ours


def growth(name: str, small: Run, large: Run) -> None:
    print(
        f"Ten times {name}: {large.seconds / small.seconds:.1f} times the time, "
        f"{max(small.megabytes):.0f} to {max(large.megabytes):.0f} MB"
    )


def side_by_side(data: Path, folder: Path) -> None:
    print("                    ours s  peer s  ratio  target  CPU ratio  ours MB  peer MB")
    short, long = tweets(data), articles(data)
    compare("recorded timeline", str(data / "haiyan/recorded.jsonl"), 1)
    all_tweets = compare("9,000 tweets", write(folder / "tweets.jsonl", short), 3)
    compare(f"{len(long)} long reports", write(folder / "long.jsonl", long), 2)
    growth("the tweets", measure([*REPLAY, write(folder / "few.jsonl", short[::10])]), all_tweets)
    book = "\n\n".join(article["text"] for article in long)
    lengths = [
        measure([*REPLAY, write(folder / "one.jsonl", [{"text": book[:length]}])])
        for length in (60_000, 600_000)
    ]
    growth("the length (20 to 200 pages)", *lengths)


def flat_memory(data: Path, folder: Path) -> None:
    """Each tweet gets a new word and a new number, so none is a copy and the vocabulary grows."""
    source, chance = tweets(data), random.Random(0)
    start = datetime(2020, 1, 1, tzinfo=UTC)
    documents = []
    for number in range(100_000):
        tweet, word = chance.choice(source), "".join(chance.choices("aeioubdgklmnprst", k=8))
        moment = (start + timedelta(minutes=number)).isoformat()
        text = f"{word} {number}: {tweet['text']}"
        documents.append({**tweet, "id": str(number), "time": moment, "text": text})
    run = measure([*REPLAY, write(folder / "many.jsonl", documents)])
    tenth = len(run.megabytes) // 10
    peaks = [max(run.megabytes[part * tenth : (part + 1) * tenth]) for part in range(10)]
    print(f"100,000 documents in {run.seconds:.0f} s. Peak MB in each tenth of the run:")
    print(" ".join(f"{peak:.0f}" for peak in peaks))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--flat", action="store_true")
    benchmark = flat_memory if arguments.parse_args().flat else side_by_side
    # Neither side is charged for what is fetched or built once.
    subprocess.run([*REPLAY, "haiyan"], check=True, capture_output=True)
    with tempfile.TemporaryDirectory() as folder:
        benchmark(Path(os.environ["PDS_DATA"]), Path(folder))


if __name__ == "__main__":
    main()
