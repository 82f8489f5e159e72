from pathlib import Path

import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from openpyxl import Workbook

from pds_stream.cli.app import main

REPORT = "Police said 40 people were killed in Palo. Damage is severe in Ormoc."


@pytest.fixture
def users_files(tmp_path, monkeypatch):
    """The files that the manual's examples name."""
    monkeypatch.chdir(tmp_path)
    rows = [["case", "activity", "timestamp", "actor"]] + [
        [f"c{case}", step, f"2013-11-{10 + case} 0{hour}:00", f"person {case % 3}"]
        for case in range(12)
        for hour, step in enumerate(["survey", ["airlift", "sealift"][case % 2], "hand_over"])
    ]
    for name in ("log.csv", "tickets.csv", "decisions.csv"):
        Path(name).write_text("".join(",".join(row) + "\n" for row in rows))
    staff = [["commander", "years"], *([f"person {n}", n * n] for n in range(3))]
    for name, table in (("log.xlsx", rows), ("decisions.xlsx", rows), ("staff.xlsx", staff)):
        book = Workbook()
        for row in table:
            book.active.append(row)
        book.save(name)
    event = f'{{"type":"document","time":"2013-11-10","incident":"haiyan","text":"{REPORT}"}}'
    for name in ("reports.jsonl", "reports/a.jsonl", "alerts/a.jsonl", "inbox/a.jsonl"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(event + "\n")
    assert CliRunner().invoke(main, ["convert", "log.csv", "--out", "log.xes"]).exit_code == 0
    Path("sitrep.txt").write_text(REPORT)
    figure = Figure()
    figure.text(0, 0.5, REPORT)
    figure.savefig("sitrep.pdf")
