from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pds_stream.errors import PdsError
from pds_stream.formats import tags
from pds_stream.formats.inputs import InputOptions, read_events
from pds_stream.formats.out.xes import xes_lines
from pds_stream.records.events import Action, Erasure, Observation, Outcome, Query

LOG = """<?xml version="1.0" encoding="UTF-8"?>
<!-- Not an <event> -->
<log xmlns="http://www.xes-standard.org/">
<global scope="event"><string key="concept:name" value="unnamed"/></global>
<trace><string key="concept:name" value="NA"/>
  <event>
    <string key="concept:name" value="fish &amp; rice"/><string key="org:resource" value="7"/>
    <date key="time:timestamp" value="2013-11-10T10:00:00.000+08:00"/>
    <float key="tonnes" value="1.5"><string key="concept:name" value="nested"/></float>
    <float key="lost" value="NaN"/><boolean key="open" value="true"/>
  </event>
  <event><string value='a > b' key='concept:name'></string>
    <date key="time:timestamp" value="2013-11-12T00:00:00Z"/></event>
  <int key="Size" value="3"/>
</trace>
<trace><string key="concept:name" value="palo"/>
  <event><string key="concept:name" value="call"/>
    <date key="time:timestamp" value="2013-11-11T00:00:00Z"/></event>
</trace>
</log>"""
SAME_AS_CSV = """case,activity,time,actor,tonnes,open,size
NA,fish & rice,2013-11-10T02:00Z,7,1.5,true,3
palo,call,2013-11-11,,,,
NA,a > b,2013-11-12,,,,3
"""


@pytest.mark.parametrize("piece", [1, 7, 100_000])
@pytest.mark.parametrize("options", [{}, {"by_actor": True}, {"columns": {"score": "size"}}])
def test_traces_interleave_and_equal_the_same_log_as_csv(read, monkeypatch, piece, options):
    monkeypatch.setattr(tags, "_PIECE", piece)
    assert read("log.xes", LOG, **options) == read("log.csv", SAME_AS_CSV, **options)


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16"])
def test_a_stated_encoding_is_followed(read, encoding):
    log = LOG.replace("UTF-8", encoding).replace("palo", "Parañaque").encode(encoding)
    assert read("log.xes", log)[1].episode == "Parañaque"


@pytest.mark.parametrize(
    ("log", "words"),
    [
        (LOG[:-6], "cut short"),
        (LOG[:-30], "cut short"),
        (LOG.replace("</event>", "", 1), "broken"),
        (LOG.replace("&amp;", "&"), "broken"),
        ("case,activity", "not an XES log"),
    ],
    ids=range(5),
)
def test_broken_xml_is_refused(read, log, words):
    with pytest.raises(PdsError, match=words):
        read("log.xes", log)


def test_an_event_with_no_name_is_rejected_alone(read):
    items = read("log.xes", LOG.replace('<string key="concept:name" value="call"/>', ""))
    assert [item.type for item in items] == ["action", "action", "rejected"]
    assert items[2].origin.endswith("trace 2 event 1")


@given(st.text("a<>&\"' /=é\n-", max_size=12))
def test_a_tag_reads_as_another_parser_wrote_it(value):
    written = ElementTree.tostring(ElementTree.Element("string", key="k", value=value)).decode()
    assert tags.parse_tag(written[1:]) == (tags.STANDS_ALONE, "string", "k", value)


def test_the_timeline_survives_a_round_trip(read):
    events = list(read_events(["haiyan"], InputOptions()))
    again = read("out.xes", "\n".join(xes_lines(events + events)))

    def steps(items):
        acts = (item for item in items if isinstance(item, Action | Query))
        return sorted((act.id, act.time, act.commander, act.episode) for act in acts)

    def scores(items):
        return {i.episode: i.score for i in items if isinstance(i, Outcome) and i.score is not None}

    assert steps(again) == steps(events) != []
    assert scores(again) == scores(events) != {}


def test_an_export_is_sound_xml_and_forgets_the_erased():
    step = {"commander": "ana", "episode": '"/><x \x1b[2J'}
    events = [
        Action(commander="ben", episode="secret", action="call"),
        Observation(**step, context={"road": "shut"}),
        Action(**step, action="<b>", context={"concept:name": "spoof", "tonnes": 2.5}),
        Erasure(commander="ben"),
    ]
    [trace] = ElementTree.fromstring("\n".join(xes_lines(events))).findall("{*}trace")
    assert trace[0].get("value") == '"/><x \ufffd[2J'
    found = {each.get("key"): each.get("value") for each in trace.find("{*}event")}
    assert (found["concept:name"], found["road"], found["tonnes"]) == ("<b>", "shut", "2.5")
