"""Decision logs as people type them."""

import io
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from click.testing import CliRunner

from pds_stream.cli.app import main
from pds_stream.errors import PdsError
from pds_stream.formats.detection import read_source
from pds_stream.formats.inputs import InputOptions
from pds_stream.formats.sources import Source
from pds_stream.records.stamping import Stamper

HEADER = "case,activity,date,time\n"
EVENING = datetime(2026, 3, 14, 18, tzinfo=UTC)


def test_a_day_written_once_holds_until_midnight_may_have_passed(read):
    rows = [
        "14/03/2026,18:00",
        ",1750 hrs",
        ",23:50",
        ",00:10",
        ",23:55",
        "15/03/2026,1:00",
        ",930",
    ]
    items = read("a.csv", HEADER + "".join(f"1,a,{row}\n" for row in rows))
    times = [f"{item.time:%d %H:%M}" for item in items if item.type == "action"]
    assert times == ["14 17:50", "14 18:00", "14 23:50", "15 01:00", "15 09:30"]
    assert [item.origin[-1] for item in items if item.type == "rejected"] == ["5", "6"]


def test_the_day_may_stand_in_a_part_that_was_read_before(tmp_path):
    old, new = HEADER + "1,a,2026-03-14,17:00\n", "1,b,,18:00\n"
    (path := tmp_path / "a.csv").write_text(old + new)
    part = Source(path, "a.csv", len(old), len(old + new), first_line=3)
    [step] = read_source(part, "csv", InputOptions(), Stamper())
    assert (step.action, step.time) == ("b", EVENING)


@pytest.mark.parametrize("cells", ["46095,20:00", "14 Mar 2026,20:00 hrs", "2026-03-14,21:00 EAT"])
def test_a_day_and_a_time_of_day(read, cells):
    [step] = read("a.csv", f"{HEADER}1,a,{cells}\n", zone=ZoneInfo("Africa/Maputo"))
    assert step.time == EVENING


def test_merged_cells_and_ditto_marks_repeat_the_cell_above(read):
    book, file = openpyxl.Workbook(), io.BytesIO()
    rows = [["Beira", "a", "Ana"], [None, "b", '"'], [None, "c", "Ben"], ["Dondo", "d", None]]
    for row in [["Mission", "Action taken", "Decided by"], *rows]:
        book.active.append(row)
    book.active.merge_cells("A2:A4")
    book.save(file)
    steps = [(step.episode, step.context.get("actor")) for step in read("a.xlsx", file.getvalue())]
    assert steps == [("Beira", "Ana"), ("Beira", "Ana"), ("Beira", "Ben"), ("Dondo", None)]


def test_a_log_with_no_case_asks_for_one_or_is_one(read):
    log = "Location,Decision\nBeira,a\nDondo,b\n"
    with pytest.raises(PdsError, match=r"under 'Decision' belong together. Pass --case-column"):
        read("a.csv", log)
    assert len({step.episode for step in read("a.csv", log, columns={"case": ""})}) == 1


def test_where_keeps_some_steps_and_every_score(read):
    log = "case,activity,lifecycle:transition,pds:score\n1,a,COMPLETE,\n1,b,start,5\n"
    step, outcome = read("a.csv", log, where={"lifecycle:transition": "complete"})
    assert (step.action, outcome.score) == ("a", 5)
    event = (
        '<event><string key="concept:name" value="{0}"/>'
        '<string key="lifecycle:transition" value="{0}"/></event>'
    )
    xes = f"<log><trace>{event.format('start')}{event.format('complete')}</trace></log>"
    [step] = read("a.xes", xes, where={"lifecycle:transition": "complete"})
    assert step.action == "complete"
    for name, content in (("a.csv", log), ("a.xes", xes)):
        with pytest.raises(PdsError, match=r"--where names 'phase'.*lifecycle_transition"):
            read(name, content, where={"phase": "complete"})


@pytest.mark.parametrize("command", ["evaluate", "replay"])
def test_two_spellings_of_an_action_are_pointed_out(tmp_path, command):
    (path := tmp_path / "a.csv").write_text("case,activity\n1,Survey\n1,send\n2,survey.\n")
    assert "'Survey' and 'survey.'" in CliRunner().invoke(main, [command, str(path)]).output
