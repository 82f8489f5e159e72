"""No figure in the bundled timeline is invented, early, or parted from its link."""

import csv
import re
from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal

import pytest
from msgspec.structs import replace

from pds_stream.records.events import Document, Retraction
from pds_stream.records.validation import validate
from pds_stream.timelines import BUNDLED

NOT_A_QUANTITY = re.compile(
    r"\b(Oct|Nov) \d+|\d+ (October|November|December)|7th Fleet|31st Marine|Task Force 505"
    r"|KC-130|P-3|situation report \d"
)
NUMBER = re.compile(r"(\d+(?:,\d{3})*(?:\.\d+)?)(k\b| million)?")
SCALES = {"": 1, "k": 1_000, " million": 1_000_000}
SPELLED_OUT_TOLL = re.compile(
    r"\b(no|one|two|three|four|five|six|seven|eight|nine|ten|dozens?|scores|hundreds?|thousands?)"
    r"( of)?( people)?( were| are)? (dead|deaths|died|killed|injured|missing|houses|homes)\b",
    re.IGNORECASE,
)
MEASURE_WORDS = {
    "dead": "dead|death|died|kill|toll",
    "injured": "injured",
    "missing": "missing",
    "displaced": "displaced",
    "affected": "affected",
    "houses_destroyed": "houses destroyed",
    "houses_damaged_or_destroyed": "damaged or destroyed",
}


@pytest.fixture(scope="module")
def events():
    return [validate(line) for line in BUNDLED["haiyan"].path.read_bytes().splitlines()]


@pytest.fixture(scope="module")
def reports(events):
    return {event.id: event for event in events if isinstance(event, Document)}


@pytest.fixture(scope="module")
def facts(data):
    """The dated tolls and decisions, by link."""
    by_link = defaultdict(list)
    for table in ("tolls.csv", "response_decisions.csv"):
        with (data / "haiyan" / "facts" / table).open(encoding="utf-8") as rows:
            for row in csv.DictReader(rows):
                by_link[row["source_url"]].append(row)
    return by_link


def numbers(text):
    found = NUMBER.findall(NOT_A_QUANTITY.sub("", text))
    return [Decimal(digits.replace(",", "")) * SCALES[scale] for digits, scale in found]


def known_facts(report, facts):
    # The UTC date is never later than the Philippine one, so it is the stricter test.
    return [
        row for row in facts[report.url] if date.fromisoformat(row["date"]) <= report.time.date()
    ]


def supports(row, number, sentence, report):
    if "measure" not in row:
        # Decisions state amounts such as "301 to 348 million" with the scale given once.
        is_toll = re.search("|".join(MEASURE_WORDS.values()), sentence, re.IGNORECASE)
        return not is_toll and any(number in (n, n * 1_000_000) for n in numbers(row["what"]))
    place = row["place"].split(" (")[0]
    scope = report.text if "in the province" in sentence else sentence
    return (
        number == int(row["value"])
        and row["event"].replace("_", "-") == report.incident
        and re.search(MEASURE_WORDS[row["measure"]], sentence, re.IGNORECASE)
        and (place == "Philippines" or place in scope)
    )


def unsupported(report, facts):
    """Numbers that no fact backs by link, date, incident, measure and place."""
    rows = known_facts(report, facts)
    sentences = re.split(r"(?<=[.!])\s+", f"{report.title or ''}. {report.text}")
    return [
        number
        for sentence in sentences
        for number in numbers(sentence)
        if not any(supports(row, number, sentence, report) for row in rows)
    ]


def test_every_number_is_a_fact_from_the_reports_link_known_by_then(reports, facts):
    doubtful = {id_: found for id_, r in reports.items() if (found := unsupported(r, facts))}

    assert doubtful == {}


def test_a_changed_figure_link_place_or_date_is_caught(reports, facts):
    report = reports["ndrrmc-nov14"]

    assert unsupported(replace(report, text="Leyte has 1,786 dead."), facts) == [1786]
    assert unsupported(replace(report, text="Samar has 1,785 dead."), facts) == [1785]
    assert unsupported(replace(report, text="Leyte has 1,785 injured."), facts) == [1785]
    assert 1785 in unsupported(replace(report, url=reports["ndrrmc-nov13"].url), facts)
    assert 1785 in unsupported(replace(report, time=report.time - timedelta(days=1)), facts)


def test_no_toll_is_spelled_out_where_the_check_would_miss_it(reports):
    assert [id_ for id_, report in reports.items() if SPELLED_OUT_TOLL.search(report.text)] == []


def test_every_link_is_to_a_fact_known_by_then(reports, facts):
    assert [id_ for id_, r in reports.items() if r.url and not known_facts(r, facts)] == []


def test_withdrawn_tolls_are_reported_and_then_denied(reports, facts):
    withdrawn = [row for rows in facts.values() for row in rows if row.get("status") == "withdrawn"]

    assert withdrawn
    for row in withdrawn:
        texts = [r.text for r in reports.values() if int(row["value"]) in numbers(r.text)]
        assert "withdrawn" not in texts[0]
        assert "withdrawn" in texts[-1]


def test_taclobans_withdrawn_toll_is_retracted(events, reports):
    (retraction,) = (event for event in events if isinstance(event, Retraction))

    assert numbers(reports[retraction.document].text) == [4000]
