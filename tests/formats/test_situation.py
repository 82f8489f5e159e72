import csv
import io
import json
from datetime import UTC, datetime

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lxml import html
from markdown_it import MarkdownIt

from pds_stream.formats.out import escaping
from pds_stream.formats.out.situation import (
    cited,
    situation_briefing,
    situation_csv,
    situation_geojson,
)
from pds_stream.records.claims import Claim
from pds_stream.records.events import Document
from pds_stream.records.findings import Belief
from pds_stream.records.places import Place

NOON = datetime(2013, 11, 10, 12, tzinfo=UTC)
TRICKS = [
    '=HYPERLINK("http://example.org")',
    " \t@SUM(1)",
    "a;=1+1",
    "<script>alert(1)</script> &lt;",
    "![x](http://example.org/x.png) [y]: z",
    "x\n\n# Fake heading\n\x1b[2J\x9b2J\u202e",
]


def situation(name="Palo", source="Police", url="https://example.org/a_(1)"):
    place = Place(id="p", name=name, kind="town", latitude=-11.2, longitude=125.0)
    text = "It rained. Police fear 12 dead, they say. Aid came."
    claim = Claim(measure="dead", value=12, start=23, end=30, location=place)
    document = Document(text=text, time=NOON, source=source, title=source, url=url)
    shared = {"incident": name, "measure": "dead", "updated": NOON, "text": f"{name}: 12 dead."}
    beliefs = [
        Belief(**shared, place=place, estimate=12.0, sources=(source,)),
        Belief(**shared, place=None, sources=("forgotten",)),
    ]
    return beliefs, {source: cited(document, [claim])}


def rendered(markdown):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return html.fragment_fromstring(parser.render(markdown), create_parent=True)


def test_every_format_gives_the_figure_with_its_time_link_and_words():
    words, link = "Police fear 12 dead, they say.", "https://example.org/a_%281%29"
    row, unknown = csv.DictReader(io.StringIO(situation_csv(*situation())))
    assert (row["estimate"], row["latitude"], unknown["estimate"]) == ("12", "-11.2", "")
    assert (row["source_times"], row["links"], row["words"]) == (
        "2013-11-10T12:00:00Z",
        link,
        words,
    )
    point, nowhere = json.loads(situation_geojson(*situation()))["features"]
    assert (point["geometry"]["coordinates"], nowhere["geometry"]) == ([125.0, -11.2], None)
    assert point["properties"]["sources"][0]["words"] == words
    page = rendered(situation_briefing(*situation(), NOON))
    assert page.findtext("ul/li") == "Palo: 12 dead. [1]"
    assert f"2013-11-10 12:00 UTC: “{words}”" in page.findtext("ol/li")
    assert page.find("ol/li/a").get("href") == link


def test_the_words_are_those_of_the_figure_believed():
    [belief, _], _ = situation()
    text = "It was 9 at noon. Now it is 12. Aid came."
    claims = [
        Claim(measure="dead", value=value, start=start, end=end, location=belief.place)
        for value, start, end in [(9, 0, 17), (12, 18, 31)]
    ]
    table = situation_csv([belief], {"Police": cited(Document(text=text), claims)})
    assert next(csv.DictReader(io.StringIO(table)))["words"] == "Now it is 12."


@pytest.mark.parametrize("trick", TRICKS)
def test_users_text_stays_text(trick):
    hostile = situation(name=trick, source=trick, url="javascript:alert(1)")
    table, layer = situation_csv(*hostile), situation_geojson(*hostile)
    briefing = situation_briefing(*hostile, NOON)
    assert not set("\x1b\x9b\u202e") & set(table + layer + briefing)
    for separator in ",;":
        cells = {
            cell for row in csv.reader(io.StringIO(table), delimiter=separator) for cell in row
        }
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells - {"-11.2"})
    assert json.loads(layer)["features"][0]["properties"]["place"] == trick
    harmless = rendered(situation_briefing(*situation(url=None), NOON))
    assert [tag.tag for tag in rendered(briefing).iter()] == [tag.tag for tag in harmless.iter()]


@given(st.text("a1 .)\\`*_[]()<>&#;!|~=+-:/\n", max_size=12))
@example("1.")
def test_escaped_markdown_shows_as_it_was_written(text):
    [item] = rendered(f"- {escaping.markdown(text)}").findall("ul/li")
    assert (item.text or "", len(item)) == (" ".join(text.split()), 0)


def test_the_command_reads_alerts_and_obeys_drills_and_updates(cli, tmp_path):
    def alert(name, day, toll, status="Actual", kind="Alert"):
        (tmp_path / f"{name}.xml").write_text(
            f"<alert><identifier>{name}</identifier><sender>s</sender><status>{status}</status>"
            f"<sent>2013-11-{day}T00:00:00Z</sent><msgType>{kind}</msgType>"
            f"<references>s,first,x</references><info><web>https://example.org/{name}</web>"
            f"<description>{toll} people were killed in Tacloban.</description></info></alert>"
        )

    alert("first", 10, 90)
    alert("update", 11, 40, kind="Update")
    alert("drill", 12, 7000, status="Exercise", kind="Update")
    done = cli("situation", tmp_path, "--out", tmp_path / ".now.csv")
    assert done.returncode == 0, done.stderr
    with (tmp_path / ".now.csv").open(encoding="utf-8-sig") as file:
        [row] = (row for row in csv.DictReader(file) if row["place"] == "Tacloban")
    assert (row["measure"], row["estimate"], row["high"]) == ("dead", "40", "40")
    assert row["links"] == "https://example.org/update"
    assert row["words"] == "40 people were killed in Tacloban."
