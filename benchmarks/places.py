"""Exact-span F1 for places in the IDRISI disaster tweets, beside spaCy's entity recogniser.

Every third disaster in alphabetical order is held out: the spotter was not tuned on their labels.
But the list of retired storm names includes two of them, and their tweets that give a toll were
read to correct the claim rules, which added a few rules for names and the aliases of Azad Kashmir.
Lists of the names that a change gained and lost, over all the disasters, were read too.
"""

import os
from collections.abc import Iterable
from pathlib import Path

import spacy

from benchmarks.samples import rows
from pds_stream.reading.model import locate_model
from pds_stream.reading.pool import parse_ahead
from pds_stream.reading.reader import Reader
from pds_stream.records.events import Document
from pds_stream.settings.engine import Settings

Spans = set[tuple[int, int]]


def f1(pairs: Iterable[tuple[Spans, Spans]]) -> float:
    right = total = 0
    for found, gold in pairs:
        right += len(found & gold)
        total += len(found) + len(gold)
    return 2 * right / total


def ours(tweets: list[dict]) -> tuple[list[Spans], list[Spans]]:
    """Each tweet by itself, as `extract` reads it; then in order, with its incident's context."""
    settings = Settings()
    stream = Reader(settings)
    documents = (Document(id=row["id"], text=row["text"], incident=row["event"]) for row in tweets)
    alone, in_stream = [], []
    for document, parse in parse_ahead(documents, settings):
        for reader, spans in ((Reader(settings), alone), (stream, in_stream)):
            places = reader.read(document, parse).reading.places
            spans.append({(place.start, place.end) for place in places})
    return alone, in_stream


def peer(tweets: list[dict]) -> list[Spans]:
    nlp = spacy.load(locate_model(), enable=["ner"])
    return [
        {(name.start_char, name.end_char) for name in doc.ents if name.label_ in {"GPE", "LOC"}}
        for doc in nlp.pipe(row["text"] for row in tweets)
    ]


def main() -> None:
    path = Path(os.environ["PDS_DATA"]) / "text/idrisi/tweets.jsonl"
    tweets = sorted(rows(path), key=lambda row: row["time"])
    gold = [{(place["start"], place["end"]) for place in row["locations"]} for row in tweets]
    events = sorted({row["event"] for row in tweets})
    held_out = events[1::3]
    systems = (*ours(tweets), peer(tweets))
    parts = {
        "tuned on": set(events) - set(held_out),
        "held out": set(held_out),
        **{f"  {event}": {event} for event in held_out},
    }
    print(f"{'':<28}{'tweets':>7}{'alone':>7}{'stream':>8}{'spaCy':>7}{'ratio':>7}  target 0.80")
    for name, part in parts.items():
        chosen = [at for at, row in enumerate(tweets) if row["event"] in part]
        alone, stream, other = (f1((found[at], gold[at]) for at in chosen) for found in systems)
        scores = f"{alone:>7.3f}{stream:>8.3f}{other:>7.3f}{alone / other:>7.2f}"
        print(f"{name:<28}{len(chosen):>7}{scores}")


if __name__ == "__main__":
    main()
