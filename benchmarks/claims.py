"""How well claims are read from real text: `python -m benchmarks.claims`, with PDS_DATA set.

Every set is split by story. `--errors` lists the mistakes, but never those on `blind`, nor on the
held-out HumQuant excerpts and Wikimpacts events. A part with no labels in the file is skipped.
"""

import argparse
import csv
import os
from collections import Counter
from pathlib import Path

from benchmarks.claims_sample import is_held_out, read_lines, texts
from pds_stream import extract
from pds_stream.reading.claims.quantities import find_amounts
from pds_stream.reading.model import load_model
from pds_stream.records.readings import Reading

LABELS = Path(__file__).parent / "labels/claims.jsonl"
WRITTEN = LABELS.with_name("claims_written.txt")
MEASURES = {"dead", "injured", "missing", "displaced", "affected"}
MEASURES |= {"houses_damaged", "houses_destroyed"}
PARTS = ("development", "held_out", "fresh_development", "fresh_held_out", "third_development")
PARTS += ("blind", "written")

Row = tuple[str, float, float | None, str]  # what, ours, the reference figure and whose it is


def f1(tally: Counter) -> float:
    return 2 * tally["right"] / max(tally["found"] + tally["labelled"], 1)


def labelled_name(reading: Reading, text: str, span: list[int] | None, offset: int) -> str | None:
    """The name that the reading gives to the labelled words, or else the words themselves."""
    if span is None:
        return None
    start, end = span[0] - offset, span[1] - offset
    names = (p.name for p in reading.places if p.start < end and start < p.end)
    return next(names, text[start:end])


def score_claims(data: Path, part: str, errors: bool) -> list[Row]:
    sources = {name: text for name, _, text in texts(data)}
    whole, unplaced = Counter(), Counter()
    labels = [label for label in read_lines(LABELS) if label["part"] == part]
    for label in labels:
        text = sources[label["id"]][label["start"] : label["end"]]
        reading = extract(text)
        found = {
            (c.measure, c.value, c.status, c.place) for c in reading.claims if c.measure in MEASURES
        }
        wanted = {
            (
                c["measure"],
                c["value"],
                c["status"],
                labelled_name(reading, text, c["place"], label["start"]),
            )
            for c in label["claims"]
        }
        for tally, size in ((whole, 4), (unplaced, 3)):
            ours, theirs = ({claim[:size] for claim in claims} for claims in (found, wanted))
            tally.update(right=len(ours & theirs), found=len(ours), labelled=len(theirs))
        if errors and found != wanted:
            print(f"{text}\n  extra {found - wanted or ''}\n  missed {wanted - found or ''}")
    return [
        (
            f"claims F1, {len(labels)} passages, {whole['labelled']} claims",
            f1(whole),
            0.85,
            "target",
        ),
        ("  precision", whole["right"] / whole["found"], None, ""),
        ("  recall", whole["right"] / whole["labelled"], None, ""),
        ("  F1 leaving out the place", f1(unplaced), None, ""),
    ]


def written_claim(words: str) -> tuple[str, float, str, str | None]:
    count, _, place = words.partition(" @ ")
    measure, value, *status = count.split()
    return measure, float(value), status[0] if status else "reported", place or None


def score_written(errors: bool) -> list[Row]:
    """A place is right when its name or its words hold the labelled ones."""
    tally = Counter()
    lines = WRITTEN.read_text(encoding="utf-8").splitlines()[1:]
    for text, _, labels in (line.partition(" =>") for line in lines):
        wanted = {written_claim(words.strip()) for words in labels.split(";") if words}
        reading, found = extract(text), set()
        for c in reading.claims:
            if c.measure in MEASURES and not c.comparison and c.unit != "percent":
                names = " ".join(
                    [c.place or "", *(p.text for p in reading.places if p.name == c.place)]
                )
                place = next((w[3] for w in wanted if w[3] and w[3] in names), c.place)
                found.add((c.measure, c.value, c.status, place))
        tally.update(right=len(found & wanted), found=len(found), labelled=len(wanted))
        if errors and found != wanted:
            print(f"{text}\n  extra {found - wanted or ''}\n  missed {wanted - found or ''}")
    return [(f"claims F1, {len(lines)} invented sentences", f1(tally), 0.85, "target")]


def overlaps(span: tuple[int, int] | None, labelled: dict) -> bool:
    return span is not None and span[0] < labelled["end"] and labelled["start"] < span[1]


def score_units(data: Path, part: str, errors: bool) -> list[Row]:
    """A pair is right when both spans overlap the labelled ones, or neither has a unit."""
    excerpts = read_lines(data / "text/humquant/number_unit_gold.jsonl")
    excerpts = [e for e in excerpts if is_held_out(e["document"], 0.5) == (part == "held_out")]
    tally = Counter()
    for excerpt, doc in zip(excerpts, load_model().pipe(e["text"] for e in excerpts), strict=True):
        amounts, left = find_amounts(doc), list(excerpt["quantities"])
        tally.update(found=len(amounts), labelled=len(left))
        for amount in amounts:
            for label in left:
                units = label["units"]
                same = any(overlaps(amount.unit, u) for u in units) if units else not amount.unit
                if same and overlaps(amount.number, label["number"]):
                    tally["right"] += 1
                    left.remove(label)
                    break
            else:
                if errors:
                    start = amount.number[0]
                    unit = amount.unit and doc.text[slice(*amount.unit)]
                    print(f"{doc.text[max(start - 25, 0) : start + 45]!r}: {amount.value} {unit}")
    return [(f"HumQuant number and unit F1, {len(excerpts)} excerpts", f1(tally), 0.60, "authors")]


def event_deaths(sections: list[dict]) -> float | None:
    """The highest toll of the first section that gives one. The infobox is not read."""
    for section in sections:
        tolls = [
            claim.value
            for claim in extract(section["content"]).claims
            if claim.measure == "dead" and claim.status != "denied" and not claim.comparison
        ]
        if tolls:
            return max(tolls)
    return None


def score_events(data: Path, part: str, errors: bool) -> list[Row]:
    with (data / "text/wikimpacts/gold.csv").open(encoding="utf-8") as file:
        events = [row for row in csv.DictReader(file) if row["Event_ID"].endswith(".00")]
    gold = {row["Source"]: row["Deaths_Min"] for row in events if row["Deaths_Min"].isdigit()}
    misses = []
    for article in read_lines(data / "text/wikimpacts/articles.jsonl"):
        if article["source"] in gold and is_held_out(article["source"]) == (part == "held_out"):
            ours, theirs = event_deaths(article["sections"]) or 0, int(gold[article["source"]])
            misses.append(abs(ours - theirs) / max(ours + theirs, 1))
            if errors and ours != theirs:
                print(f"{article['event']}: {ours:.0f} dead, labelled {theirs}")
    return [
        (f"Wikimpacts deaths exact, {len(misses)} events", misses.count(0) / len(misses), None, ""),
        ("  mean of |a - b| / (a + b), 0 is best", sum(misses) / len(misses), None, ""),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--errors", action="store_true")
    parser.add_argument("--part", dest="parts", action="append", choices=PARTS)
    arguments = parser.parse_args()
    errors = arguments.errors
    if "PDS_DATA" not in os.environ:
        parser.error("set PDS_DATA to the folder of real data")
    data = Path(os.environ["PDS_DATA"])
    present = {label["part"] for label in read_lines(LABELS)} | {"written"}
    for part in filter(present.__contains__, arguments.parts or PARTS):
        listed = errors and part != "blind"
        rows = score_written(listed) if part == "written" else score_claims(data, part, listed)
        if part in ("development", "held_out"):
            listed = listed and part == "development"
            rows += score_units(data, part, listed) + score_events(data, part, listed)
        print(f"\n{part:<50}  ours  reference")
        for what, ours, reference, whose in rows:
            beside = f"{reference:.2f} ({whose}), ratio {ours / reference:.2f}" if reference else ""
            print(f"{what:<50} {ours:.3f}  {beside}")


if __name__ == "__main__":
    main()
