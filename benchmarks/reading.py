"""Whole-process time and memory of `pds-stream replay --json`, beside plain spaCy and gensim.

python -m benchmarks.reading          the recorded timeline, tweets, long reports, growth
python -m benchmarks.reading --flat   memory over 100,000 documents (several minutes)

Growth leaves out start-up, which is the time of a replay of one tweet. Needs PDS_DATA.
"""

import argparse
import random
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.processes import COMMAND, Run, measure, tenfold
from benchmarks.samples import articles, data, rows, save, tweets
from pds_stream.reading.model import locate_model

LONGEST_REPORT = 600_000  # characters: 200 pages


def replay(path: Path, tries: int = 1) -> Run:
    return min(measure([*COMMAND, "replay", "--json", path]) for _ in range(tries))


def compare(name: str, path: Path, target: int) -> Run:
    ours = replay(path)
    peer = measure([sys.executable, "-m", "benchmarks.plain_pipeline", locate_model(), path])
    print(
        f"{name:<18}{ours.seconds:>8.1f}{peer.seconds:>8.1f}{peer.seconds / ours.seconds:>7.2f}"
        f"{target:>8}{peer.cpu_seconds / ours.cpu_seconds:>11.2f}"
        f"{ours.megabytes:>9.0f}{peer.megabytes:>9.0f}",
        flush=True,
    )
    return ours


def characters(documents: list[dict]) -> int:
    return sum(len(document["text"]) for document in documents)


def side_by_side(path: Path, share: float) -> None:
    timeline, short, long = (
        events[: max(round(share * len(events)), 10)]
        for events in (rows(data("haiyan/recorded.jsonl")), tweets(), articles())
    )
    book = "\n\n".join(article["text"] for article in long)[: round(share * LONGEST_REPORT)]
    start = replay(save(path, short[:1]), tries=3)  # The first also fetches and builds.

    print("                    ours s  peer s  ratio  target  CPU ratio  ours MB  peer MB")
    compare("recorded timeline", save(path, timeline), 1)
    all_tweets = compare(f"{len(short):,} tweets", save(path, short), 3)
    all_long = compare(f"{len(long)} long reports", save(path, long), 2)
    whole, part = ([{"type": "document", "text": t}] for t in (book, book[: len(book) // 10]))
    print(f"Start-up takes {start.seconds:.1f} s. That aside:")
    for name, few, many, large in [
        ("the tweets", short[::10], short, all_tweets),
        ("the long reports", long[::10], long, all_long),
        ("one report's length", part, whole, replay(save(path, whole))),
    ]:
        small, sizes = replay(save(path, few), tries=2), [0, characters(few), characters(many)]
        growth = tenfold(sizes, [start.seconds, small.seconds, large.seconds])
        print(
            f"Ten times {name}: {growth:.1f} times the time, "
            f"{small.megabytes:.0f} to {large.megabytes:.0f} MB"
        )


def flat_memory(path: Path, share: float) -> None:
    """Each tweet gets a new word and a new number, so none is a copy and the vocabulary grows."""
    start, chance, documents = datetime(2020, 1, 1, tzinfo=UTC), random.Random(0), []
    for number in range(round(share * 100_000)):
        tweet, word = chance.choice(tweets()), "".join(chance.choices("aeioubdgklmnprst", k=8))
        moment, text = start + timedelta(minutes=number), f"{word} {number}: {tweet['text']}"
        documents.append(tweet | {"id": str(number), "time": moment, "text": text})
    run = replay(save(path, documents))
    samples, tenth = run.megabytes_over_time, len(run.megabytes_over_time) // 10
    print(f"{len(documents):,} documents in {run.seconds:.0f} s. Peak MB in each tenth of the run:")
    print(*(f"{max(samples[n * tenth : (n + 1) * tenth]):.0f}" for n in range(10)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--flat", action="store_true")
    parser.add_argument("--share", type=float, default=1, help="of each input's usual size")
    options = parser.parse_args()
    benchmark = flat_memory if options.flat else side_by_side
    with tempfile.TemporaryDirectory() as folder:
        benchmark(Path(folder, "events.jsonl"), options.share)


if __name__ == "__main__":
    main()
