"""Published files, against what the standard library's parsers find in them."""

import csv
import gzip
from collections import defaultdict
from datetime import datetime
from email.utils import parsedate_to_datetime
from xml.etree import ElementTree

import pytest

from pds_stream.formats.inputs import InputOptions, read_events


def events_in(path):
    return list(read_events([str(path)], InputOptions()))


def test_the_whole_folder_converts(data):
    reports = events_in(data / "formats")
    assert {report.type for report in reports} == {"document"}
    # Four alerts, 119 entries, a record, a PDF, and the folder's two notes.
    assert len({report.id for report in reports}) == len(reports) == 127
    assert [report.time for report in reports] == sorted(report.time for report in reports)


def test_alerts(data):
    paths = sorted((data / "formats").glob("cap*.xml"))
    assert len(paths) == 4
    for path in paths:
        [report], alert = events_in(path), ElementTree.parse(path)
        assert report.time == datetime.fromisoformat(alert.findtext("{*}sent"))
        assert report.title == " ".join(alert.findtext("{*}info/{*}headline").split())
        opening = alert.findtext("{*}info/{*}description").partition("<")[0].split()
        assert " ".join(opening) in " ".join(report.text.split())
        assert len(report.supersedes) == len(alert.findtext("{*}references", "").split())


@pytest.mark.parametrize("name", ["current", "archive_2012_2016"])
def test_gdacs(data, name):
    path = data / "formats" / f"rss_gdacs_{name}.xml"
    items = ElementTree.parse(path).findall(".//item")
    items.sort(key=lambda item: parsedate_to_datetime(item.findtext("pubDate")))
    for report, item in zip(events_in(path), items, strict=True):
        assert report.time == parsedate_to_datetime(item.findtext("pubDate"))
        assert " ".join(item.findtext("description").split()).rstrip(".") in report.text
        assert (report.url, report.source) == (item.findtext("link"), "GDACS")
        assert report.incident


@pytest.mark.parametrize("name", ["sepsis", "hospital_billing", "road_fines"])
def test_logs(data, name):
    path = data / "logs" / f"{name}.csv.gz"
    with gzip.open(path, "rt") as file:
        rows = list(csv.DictReader(file))
    events = events_in(path)
    assert len({event.id for event in events}) == len(rows)
    for event, row in zip(events, rows, strict=True):
        assert (event.episode, event.action) == (row["case"], row["activity"])
        assert event.time == datetime.fromisoformat(row["timestamp"])
        assert len(event.context) == sum(map(bool, row.values())) - 3


def test_helpdesk_is_the_same_in_xes_and_csv(data):
    from_xes, from_csv = (events_in(data / "logs" / f"helpdesk.{f}.gz") for f in ("xes", "csv"))
    assert len(from_xes) == 21_348
    for one, other in zip(from_xes, from_csv, strict=True):
        assert (one.time, one.episode, one.action) == (other.time, other.episode, other.action)
        assert one.context == {**other.context, "seriousness": "Value 1"}  # The CSV dropped it.


def test_road_fines_xes(data):
    path = data / "logs" / "roadtraffic100traces.xes"
    found, name = defaultdict(list), "string[@key='concept:name']"
    for event in events_in(path):
        found[event.episode].append(event.action)
    assert found == {
        trace.find(name).get("value"): [
            step.get("value") for step in trace.findall(f"event/{name}")
        ]
        for trace in ElementTree.parse(path).findall("trace")
    }
