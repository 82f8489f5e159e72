"""Input files of any size, in each format that the product reads."""

import csv
import gzip
import json
import mailbox
import os
import shutil
from collections.abc import Iterable
from functools import cache, partial
from html import escape
from itertools import islice
from pathlib import Path

import docx
import msgspec
from openpyxl import Workbook

from benchmarks.traffic import Room, traffic
from pds_stream.study.simulation import simulate


def data(name: str) -> Path:
    return Path(os.environ["PDS_DATA"]) / name


def rows(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


@cache
def tweets() -> list[dict]:
    chosen = sorted(rows(data("text/idrisi/tweets.jsonl")), key=lambda row: row["time"])[:9_000]
    return [
        {"type": "document", "incident": row["event"]} | {k: row[k] for k in ("id", "time", "text")}
        for row in chosen
    ]


def articles() -> list[dict]:
    return [
        {
            "type": "document",
            "incident": row["event"],
            "text": "\n\n".join(part["content"] for part in row["sections"]),
        }
        for row in rows(data("text/wikimpacts/articles.jsonl"))
    ]


def save(path: Path, events: Iterable) -> Path:
    path.write_bytes(msgspec.json.Encoder().encode_lines(events))
    return path


def _log(count: int) -> list[list[str]]:
    with gzip.open(data("logs/servicenow.csv.gz"), "rt", encoding="utf-8", newline="") as lines:
        return list(islice(csv.reader(lines), count + 1))


def _texts(count: int) -> list[str]:
    return [" ".join(tweet["text"].split()) for tweet in tweets()[:count]]


def _csv(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(_log(count))


def _workbook(path: Path, count: int) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in _log(count):
        sheet.append(row)
    book.save(path)


def _word(path: Path, count: int) -> None:
    document = docx.Document()
    for text in _texts(count):
        document.add_paragraph(text)
    document.save(path)


def _page(path: Path, count: int) -> None:
    body = "".join(f"<p>{escape(text)}</p>\n" for text in _texts(count))
    path.write_text(f"<html><body><article>{body}</article></body></html>", encoding="utf-8")


def _markdown(path: Path, count: int) -> None:
    path.write_text("\n\n".join(_texts(count)), encoding="utf-8")


def _mail(path: Path, count: int) -> None:
    box = mailbox.mbox(path)
    for text in _texts(count):
        heading = "From: desk@example.org\nSubject: Report\nContent-Type: text/plain; charset=utf-8"
        box.add(f"{heading}\n\n{text}\n".encode())
    box.close()


def _copies(name: str, folder: Path, count: int) -> None:
    folder.mkdir()
    for number in range(count):
        shutil.copy(data(f"formats/{name}"), folder / f"{number}-{name}")


def _mixed(path: Path, count: int) -> None:
    save(path, islice(traffic([Room("default")]), count))


def _flawed(path: Path, count: int) -> None:
    save(path, ({"type": "action", "id": str(number)} for number in range(count)))


# Each name's large size, its least, and what writes it.
SAMPLES = {
    "tweets.jsonl": (2_000, 2, lambda path, count: save(path, tweets()[:count])),
    "mixed.jsonl": (4_000, 30, _mixed),
    "flawed.jsonl": (10_000, 1, _flawed),
    "battles.jsonl": (200, 3, lambda path, count: save(path, simulate(count))),
    "raids.jsonl": (60, 3, lambda path, count: save(path, simulate(count))),
    "log.csv": (10_000, 10, _csv),
    "long.csv": (50_000, 10, _csv),
    "log.xlsx": (10_000, 10, _workbook),
    "report.docx": (9_000, 2, _word),
    "report.html": (9_000, 2, _page),
    "report.md": (9_000, 2, _markdown),
    "mail.mbox": (5_000, 2, _mail),
    "pdfs": (30, 1, partial(_copies, "ocha_flash_update_melissa_3.pdf")),
    "alerts": (2_000, 1, partial(_copies, "cap12_noaa_tsunami.xml")),
    "feeds": (100, 1, partial(_copies, "rss_gdacs_current.xml")),
    "reliefweb": (1_000, 1, partial(_copies, "reliefweb_api_disaster_25466.json")),
}


def sample(name: str, folder: Path, share: float) -> dict[Path, int]:
    """The least input, a tenth of the large one, and the large one, each with its size."""
    large, least, write = SAMPLES[name]
    tenth = max(round(large * share / 10), 2 * least)
    sizes = {folder / f"{count}-{name}": count for count in (least, tenth, 10 * tenth)}
    for path, count in sizes.items():
        if not path.exists():
            write(path, count)
    return sizes
