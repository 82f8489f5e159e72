import csv
import gzip
import io
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pds_stream.errors import InvalidEvent, PdsError
from pds_stream.formats.delimited import text_rows
from pds_stream.formats.inputs import InputOptions
from pds_stream.formats.tables import read_records
from pds_stream.formats.times import TimeReader

LOG = """\
case,activity,timestamp,actor,tonnes,road open
NA,survey,2013-11-10T02:00:00Z,007,1.5,true
palo,airlift,2013-11-11T14:30:00Z,ana,1200,false
NA,airlift,2013-11-25T08:00:00Z,,,
"""
SAVED_OTHERWISE = {
    "semicolons and decimal commas": LOG.replace(",", ";").replace("1.5", "1,5"),
    "padding of NULs": LOG.replace("survey", "survey\0\0"),
    "tabs": LOG.replace(",", "\t"),
    "bars": LOG.replace(",", "|"),
    "a mark and CRLF": "\ufeff" + LOG.replace("\n", "\r\n"),
    "CR": LOG.replace("\n", "\r"),
    "headings": "Case ID , ACTIVITY,Time Stamp,Resource, Tonnes,Road_Open" + LOG[LOG.index("\n") :],
    "pm4py's headings": LOG.replace(
        "case,activity,timestamp,actor,tonnes",
        "case:concept:name,concept:name,time:timestamp,org:resource,case:tonnes",
    ),
    "titles": "sep=,\nRelief log, November\nCase,all\n\n" + LOG,
    "gaps": LOG.replace("\npalo", "\n\n,,,,,\n---,---,---\n# checked\npalo") + "  \n",
    "repeated header": LOG.replace("palo,", LOG.splitlines()[0] + "\npalo,"),
    "trailing separators": LOG.replace("\n", ",\n"),
    "thousands": LOG.replace("1200", '"1,200"').replace("true", "TRUE"),
    "day first": LOG.replace("2013-11-10T02:00:00Z", "10/11/2013 02:00").replace(
        "2013-11-25T08:00:00Z", "25/11/2013 8:00"
    ),
    "month first": LOG.replace("2013-11-10T02:00:00Z", "11/10/13 2:00 AM").replace(
        "2013-11-25T08:00:00Z", "11/25/13 8:00 AM"
    ),
    "date and time apart": LOG.replace("timestamp", "date,time").replace("T", ","),
    "newest first": "\n".join([LOG.splitlines()[0], *LOG.splitlines()[:0:-1]]),
}


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_a_row_is_an_action_of_one_desk(read):
    first, second, third = read("log.csv", LOG)
    assert (first.commander, first.episode, first.action) == ("desk", "NA", "survey")
    assert first.time == datetime(2013, 11, 10, 2, tzinfo=UTC)
    assert first.context == {"actor": "007", "tonnes": 1.5, "road_open": True}
    assert second.context == {"actor": "ana", "tonnes": 1200, "road_open": False}
    assert third.context == {}


@pytest.mark.parametrize("way", SAVED_OTHERWISE)
def test_a_log_saved_otherwise_gives_the_same_events_and_ids(read, way):
    assert read("other.csv", SAVED_OTHERWISE[way]) == read("log.csv", LOG)


def test_gzip_and_a_misleading_name_change_nothing(read):
    assert read("log.csv.gz", gzip.compress(LOG.encode())) == read("log.txt", LOG) == read("a", LOG)


def test_a_workbook_gives_the_same_from_every_sheet_that_is_a_log(read):
    header, *rows = (line.split(",") for line in LOG.splitlines())
    for row in rows:
        row[2] = datetime.fromisoformat(row[2][:-1])
        row[4:] = [float(row[4]), row[5] == "true"] if row[4] else []
    book = workbook(
        Notes=[["Ask Ana"]], Early=[["Log"], [], header, *rows[:2]], Late=[header, rows[2]]
    )
    assert read("log.xlsx", book) == read("log.csv", LOG)
    assert len(read("log.xlsx", book, sheet="late")) == 1
    with pytest.raises(PdsError, match=r"--sheet.*Early, Late"):
        read("log.xlsx", book, sheet="May")


def test_cells_that_look_alike_read_alike(read):
    rows = ["Peña 1,a,(12),NaN", "Pen\u0303a\u00a0\uff11,a,12-,#DIV/0!", "Peña 1,a,\u221212.0,"]
    events = read("log.csv", "\n".join(["case,activity,balance,rate", *rows]))
    assert [(event.episode, event.context) for event in events] == [
        ("Peña 1", {"balance": -12})
    ] * 3


def test_a_row_of_heading_like_words_is_not_the_header(read):
    [event] = read("log.csv", "case,activity,via,by,kind\nticket,decision,sms,agent,report\n")
    assert (event.episode, event.action) == ("ticket", "decision")


def test_ids_survive_other_rows_and_tell_twins_apart(read):
    twin = "palo,call,2013-11-12,,,\n"
    before = read("a.csv", LOG + twin)
    after = read("b.csv", LOG.replace("palo,air", "ormoc,x,2013-01-01,,,\npalo,air") + twin * 2)
    assert set(map(repr, before)) < set(map(repr, after))
    assert len({event.id for event in after}) == 6


def test_flags_map_columns(read):
    log = "Job,Did,At,Who,Crew\n7,call,2013-11-10,ana,blue\n"
    with pytest.raises(PdsError, match=r"--case-column.*Job, Did, At"):
        read("log.csv", log)
    columns = {"case": "job", "activity": "did"}
    with pytest.raises(PdsError, match="--time-column 'At'"):
        read("log.csv", log, columns=columns)
    with pytest.raises(PdsError, match="--time-column names 'when'"):
        read("log.csv", log, columns={**columns, "time": "when"})
    [event] = read("log.csv", log, columns={**columns, "time": "at", "commander": "who"}, team="t")
    assert (event.team, event.commander, event.context) == ("t", "ana", {"crew": "blue"})


def test_actors_and_teams_are_context_unless_asked_for(read):
    log = "case,activity,actor,team\n1,call,ana,blue\n"
    [plain], [own] = read("log.csv", log), read("log.csv", log, by_actor=True)
    assert (plain.team, plain.context) == ("default", {"actor": "ana", "team": "blue"})
    assert (own.commander, own.context) == ("ana", {"team": "blue"})
    assert read("log.csv", log, columns={"commander": "actor"}) == [own]


@pytest.mark.parametrize("scores", [("5", "5"), ("", "5"), ("5", "NA"), ("2", "5")])
def test_a_scored_case_ends_once_after_its_last_row(read, scores):
    log = "case,activity,time,result\n1,a,2013-11-10,{}\n2,a,2013-11-11,\n1,b,2013-11-12,{}\n"
    *actions, outcome = read("log.csv", log.format(*scores), columns={"score": "result"})
    assert [(action.type, action.context) for action in actions] == [("action", {})] * 3
    assert (outcome.episode, outcome.score, outcome.time) == ("1", 5, actions[-1].time)


def test_each_bad_row_costs_that_row_alone(read):
    rows = ["1,a,2013-11-10", '2,"b,2013-11-11', "3,c,soon", ",d,2013-11-12", "5,e,2013-11-13,x"]
    rows += ['6,"two\nlines",2013-11-14', f"7,{'g' * 501},2013-11-15", "8,h,2013-11-16"]
    items = read("log.csv", "case,activity,time\n" + "\n".join(rows))
    assert [item.episode for item in items if item.type == "action"] == ["1", "6", "8"]
    reasons = {item.origin.split()[-1]: item.reason for item in items if item.type == "rejected"}
    expected = {"3": "quotation", "4": "'soon'", "5": "no case", "6": "4 cells", "9": "`action`"}
    assert reasons.keys() == expected.keys()
    assert all(words in reasons[line] for line, words in expected.items())


def test_ambiguity_names_the_value_and_the_flag(read):
    dated, counted = "case,activity,date\n1,a,03/04/2013\n", "case;activity;kg\n1;a;1.234\n"
    with pytest.raises(PdsError, match=r"line 2: the date 03/04/2013 .*--date-order"):
        read("log.csv", dated)
    assert [read("log.csv", dated, date_order=o)[0].time.month for o in ("dmy", "mdy")] == [4, 3]
    with pytest.raises(PdsError, match="disagree"):
        read("log.csv", dated + "1,b,25/04/2013\n1,c,04/25/2013\n")
    with pytest.raises(PdsError, match=r"1\.234 .*--decimal"):
        read("log.csv", counted)
    assert read("log.csv", counted, decimal="point")[0].context == {"kg": 1.234}
    assert read("log.csv", counted + "1;b;2,5\n")[0].context == {"kg": 1234}


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_needs_its_flag(read, encoding):
    log = "case,activity\nParañaque,survey\n".encode(encoding)
    with pytest.raises(PdsError, match="--encoding"):
        read("log.csv", log)
    assert read("log.csv", log, encoding=encoding)[0].episode == "Parañaque"


@pytest.mark.parametrize(
    "written",
    [
        *("2013-11-10 14:30", "2013/11/10 14:30", "10.11.2013 14:30", "10-Nov-13 2:30 pm"),
        *("November 10, 2013 at 2:30 PM", "Sun Nov 10 06:30:00 +0000 2013", "201311101430"),
        *("2013-11-10 06:30 UTC", "2013-11-10 14:30 PST", "2013-11-10 08:30 GMT+2"),
        *("1384065000", "1384065000000", "41588.6041666667", "2013-11-10T12:00:00+0530"),
    ],
)
def test_spellings_of_one_moment_in_manila(written):
    times = TimeReader(InputOptions(zone=ZoneInfo("Asia/Manila")))
    assert times.read(written) == datetime(2013, 11, 10, 6, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "written", ["14:30", "Nov 2013", "10 Nov", "7", "2013-02-30", "2013-11-10 14:30 CST", "9" * 99]
)
def test_no_part_of_a_time_is_made_up(written):
    with pytest.raises(InvalidEvent, match="`time`"):
        TimeReader(InputOptions()).read(written)


@given(st.lists(st.lists(st.text('a,;" \n', max_size=5), min_size=2, max_size=4), max_size=6))
def test_rows_are_what_the_csv_module_wrote(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    found = [cells for _, cells, _ in text_rows(io.StringIO(text.getvalue()), ",")]
    assert found == [[cell.strip() for cell in row] for row in rows]


def test_any_table_reads_as_records(tmp_path):
    path = tmp_path / "traits.csv"
    path.write_text("Survey of staff\n\nName;Risk Taking\n12;0,5\n")
    records = list(read_records(path, InputOptions(), text=["name"]))
    assert records == [(f"{path} line 4", {"name": "12", "risk_taking": 0.5})]
    path.write_text("name,age,Age\nana,1,2\n")
    with pytest.raises(PdsError, match="2 columns are called 'age'"):
        list(read_records(path, InputOptions()))
