"""Ordinary files on which an id or a guess could silently lose or misread something."""

import io
import json
from datetime import UTC, date, datetime, time
from email.message import EmailMessage

import openpyxl
import pytest

from pds_stream.errors import PdsError
from pds_stream.formats.inputs import InputOptions, read_events

HALF_PAST_TWO = datetime(2013, 11, 10, 14, 30, tzinfo=UTC)


def table(*actions):
    return "case,activity\n" + "".join(f"palo,{action}\n" for action in actions)


def lines(*actions):
    step = {"commander": "ana", "episode": "palo", "type": "action"}
    return "".join(json.dumps({"action": action, **step}) + "\n" for action in actions)


def ids(items):
    return [item.id for item in items]


@pytest.mark.parametrize("options", [{}, {"time": HALF_PAST_TWO}])
def test_an_undated_row_recurs_in_another_table_but_not_in_a_longer_one(read, options):
    monday = read("a.csv", table("survey", "send"), **options)
    assert not {*ids(monday)} & {*ids(read("a.csv", table("assess", "send"), **options))}
    longer = read("b.csv", table("survey", "call", "send"), **options)
    assert ids(longer)[::2] == ids(monday)


def test_undated_json_events_are_counted_through_the_files(read, tmp_path):
    alone = read("a.jsonl", lines("survey", "send"))
    (tmp_path / "b.jsonl").write_text(lines("assess", "send"))
    (tmp_path / "copy.jsonl").write_text(lines("survey", "send"))
    together = ids(read_events([str(tmp_path)], InputOptions()))
    assert together[:2] == together[4:] == ids(alone)
    assert len(set(together)) == 4


def test_the_same_words_on_another_day_are_another_report(read):
    names = ("2013-11-10.txt", "2013-11-12.txt", "copy of 2013-11-10.txt")
    first, later, copy = (read(name, "The road is closed.")[0].id for name in names)
    assert first == copy != later


def test_json_lines_under_any_name_survive_a_broken_first_line(read):
    assert [item.type for item in read("a.log", "oops\n" + lines("a"))] == ["rejected", "action"]


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("time", "10.11.2013 14.30"),
        ("time", "2013-11-10 14.30.00"),
        ("time", "14:30 10.11.13"),
        ("time", "10 Nov 2013 1430H"),
        ("date,time", "2013-11-10,1430"),
        ("date,time", "2013-11-10,2.30 PM"),
        ("date,hour", "2013-11-10,14:30"),
        ("date,start time", "2013-11-10,14:30"),
        ("date,start time", "2013-11-10 14:30,09:00"),
    ],
)
def test_the_time_of_day_is_kept(read, headings, cells):
    assert read("a.csv", f"case,activity,{headings}\n1,a,{cells}\n")[0].time == HALF_PAST_TWO


def test_dates_under_an_odd_heading_are_noticed_below_a_blank(read):
    with pytest.raises(PdsError, match="--time-column 'Logged'"):
        read("a.csv", "case,activity,Logged\n1,a,\n1,b,2013-11-10\n")


@pytest.mark.parametrize(
    ("title", "rows"),
    [
        ("Decision log,Date,Source", table("a")),
        ("Incident:,Haiyan,From:,Ana", "text,sent\nHelp,\n"),
    ],
)
def test_a_title_row_of_usual_words_is_not_the_header(read, title, rows):
    assert read("a.csv", f"{title}\n\n{rows}") == read("b.csv", rows) != []


def test_a_message_may_start_with_a_hashtag(read):
    [message] = read("a.csv", "text,time\n# a comment,\n#Haiyan 10 dead,\n")
    assert message.text == "#Haiyan 10 dead"


def test_a_default_time_does_not_override_a_tweets_own(read):
    tweets = "Tweet ID, Tweet Text\n399012345678901234,Help\n"
    assert read("a.csv", tweets, time=HALF_PAST_TWO) == read("a.csv", tweets)


@pytest.mark.parametrize("decimal", [None, "comma"])
def test_a_workbooks_true_dates_and_numbers_need_no_guess(read, decimal):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Case", "Activity", "Date", "Time", "true", "typed"])
    book.active.append([1, "a", date(2013, 11, 10), time(14, 30), 1.234, "2,5"])
    book.save(file)
    [step] = read("a.xlsx", file.getvalue(), decimal=decimal)
    assert (step.time, step.context) == (HALF_PAST_TWO, {"true": 1.234, "typed": 2.5})


def test_an_event_outside_every_trace_joins_none(read):
    name = '<string key="concept:name" value="{}"/>'.format
    stray = f"<event>{name('stray')}</event>"
    log = f"<log>{stray}<trace>{name('palo')}<event>{name('a')}</event></trace>{stray}</log>"
    assert [item.type for item in read("a.xes", log)] == ["rejected", "action", "rejected"]


def test_a_page_may_say_the_same_of_two_towns(read):
    lead = "Teams went through every coastal village on Monday and came back with their counts."
    body = f"<p>{lead}</p><h2>Palo</h2><p>12 are hurt.</p><h2>Basey</h2><p>12 are hurt.</p>"
    [report] = read("a.html", f"<html><body><article>{body}</article></body></html>")
    assert report.text.split("\n\n") == [lead, "Palo", "12 are hurt.", "Basey", "12 are hurt."]


@pytest.mark.parametrize("box", ["aside", "footer", 'div class="sidebar"', 'div class="related"'])
def test_a_page_takes_no_date_from_another_story(read, box):
    other = f'<{box}>500 dead <time datetime="2020-01-01">today</time></{box.split()[0]}>'
    page = f"<html><head>{{}}</head><body>{other}<h1>Palo</h1><p>12 <b>died</b>.</p></body></html>"
    [undated] = read("a.html", page.format(""))
    assert (undated.time.year, undated.text) == (1970, "Palo\n\n12 died.")
    script = '<script type="application/ld+json">{"datePublished": "2013-11-10"}</script>'
    assert read("a.html", page.format(script))[0].time.date() == HALF_PAST_TWO.date()


def test_a_mail_with_no_words_still_gives_its_attachment(read):
    message = EmailMessage()
    message["From"] = "clinic@example.org"
    message.add_attachment("12 died.", filename="report.txt")
    assert [report.text for report in read("a.eml", message.as_bytes())] == ["12 died."]


@pytest.mark.parametrize(
    "top", ["From: ops@example.org\nDate: 10 November 2013", "Date: 10 November 2013 (day 3), noon"]
)
def test_a_typed_memo_keeps_its_day(read, top):
    [memo] = read("memo.txt", f"{top}\n\n12 died.\n")
    assert memo.time.date() == HALF_PAST_TWO.date() and memo.text.endswith("12 died.")


def test_a_feed_may_use_the_characters_that_html_names(read):
    item = "<item><title>Pe&ntilde;a&nbsp;&amp; Palo</title></item>"
    assert read("a.rss", f"<rss><channel>{item}</channel></rss>")[0].text == "Peña & Palo"
