import io
import json
from datetime import UTC, datetime
from email.message import EmailMessage

import docx
import pytest

from pds_stream.errors import PdsError

NEWS = "At least 12 people died in Palo, and the road to Tanauan is closed."
MOMENT = datetime(2013, 11, 10, 2, tzinfo=UTC)
PAGE = f"""<!DOCTYPE html><html><head><title>Storm hits Leyte</title>
<meta property="article:published_time" content="2013-11-10T10:00:00+08:00">
<script>var dead = 900;</script></head><body><header>Subscribe today</header>
<nav><a href="/">Home</a></nav><main><article><h1>Storm hits Leyte</h1><p>{NEWS}</p>
<p>The mayor counts <del>80</del> <b>40</b> injured.</p>{{more}}</article></main>
<aside>Also: 500 dead in a quake</aside><footer>All rights reserved</footer></body></html>"""


def alert(name="a1", status="Actual", kind="Alert", references="", version="1.2"):
    return f"""<c:alert xmlns:c="urn:oasis:names:tc:emergency:cap:{version}">
    <c:identifier>{name}</c:identifier><c:sender>desk@example.org</c:sender>
    <c:sent>2013-11-10T10:00:00+08:00</c:sent><c:status>{status}</c:status>
    <c:msgType>{kind}</c:msgType><c:references>{references}</c:references>
    <c:info><c:language>fr</c:language><c:headline>Tempête</c:headline></c:info>
    <c:info><c:headline>Storm</c:headline><c:description>{NEWS}</c:description>
    <c:area><c:areaDesc>Leyte</c:areaDesc></c:area></c:info></c:alert>"""


def mail(subject, body, **content):
    message = EmailMessage()
    message["From"], message["Subject"] = "Palo clinic <clinic@example.org>", subject
    message["Date"] = "Sun, 10 Nov 2013 10:00:00 +0800"
    message.set_content(body, **content)
    return message


def test_text_keeps_its_id_however_it_is_saved_or_named(read):
    [plain] = read("a.txt", f"Peñafrancia\n{NEWS}")
    [other] = read("sitrep 4.txt", f"\ufeffPen\u0303afrancia  \r\n{NEWS}\r\n\r\n")
    assert (other.id, other.text) == (plain.id, plain.text)
    assert read("sitrep 2013-11-10.txt", NEWS)[0].time == MOMENT.replace(hour=0)
    assert read("b.txt", f"Date: 10 Nov 2013 02:00\n\n{NEWS}")[0].time == MOMENT
    assert read("c.txt", NEWS, time=MOMENT, incident="haiyan")[0].incident == "haiyan"
    with pytest.raises(PdsError, match="--encoding"):
        read("d.txt", "Peñafrancia".encode("cp1252"))


def test_a_report_that_holds_a_list_is_still_one_report(read):
    [report] = read("a.txt", f"{NEWS}\n\nDate\tSummary\n2013-11-10\tAid came\n")
    assert report.text.startswith(NEWS)


def test_markdown_is_read_as_it_shows(read):
    front = "---\ndate: 2013-11-10T02:00Z\nsource: 'Police'\n---\n"
    [report] = read("a.md", front + "# Palo\n\n~~90~~ **12** [died](http://example.org/4000).\n")
    assert (report.text, report.title) == ("Palo\n\n12 died.", "Palo")
    assert (report.time, report.source) == (MOMENT, "Police")


@pytest.mark.parametrize("length", [0, 12])
def test_a_page_loses_its_furniture(read, length):
    more = [
        f"Truck {n} left the depot with rice and clean water before dawn." for n in range(length)
    ]
    [report] = read("a.html", PAGE.format(more="".join(f"<p>{line}</p>" for line in more)))
    expected = ["Storm hits Leyte", NEWS, "The mayor counts 40 injured.", *more]
    assert report.text.split("\n\n") == expected
    assert (report.title, report.time) == ("Storm hits Leyte", MOMENT)


def test_a_pdf_has_whole_sentences_and_a_scan_says_so(read, pdf_of):
    [report] = read("a.pdf", pdf_of("TOLL", "At least 12 people died in", NEWS[27:], "Aid came."))
    assert report.text == f"TOLL\n\n{NEWS}\n\nAid came."
    assert (report.title, report.time) == ("Update 3", MOMENT)
    with pytest.raises(PdsError, match=r"no text.*OCR"):
        read("scan.pdf", pdf_of())
    with pytest.raises(PdsError, match="not a readable PDF"):
        read("cut.pdf", b"%PDF-1.4\n1 0")


def test_a_word_file_keeps_tables_in_place_and_drops_what_is_struck_out(read):
    word, file = docx.Document(), io.BytesIO()
    word.core_properties.modified = MOMENT
    word.add_paragraph(NEWS).add_run(" 900 died.").font.strike = True
    for cell, text in zip(word.add_table(1, 2).rows[0].cells, ["Palo", "12 dead"], strict=True):
        cell.text = text
    word.add_paragraph("Ends.")
    word.save(file)
    [report] = read("a.docx", file.getvalue())
    assert (report.text, report.time) == (f"{NEWS}\n\nPalo | 12 dead\n\nEnds.", MOMENT)


def test_mail_gives_its_body_and_attached_reports(read, pdf_of):
    message = mail("Peñafrancia", f"<p>{NEWS}</p>", subtype="html", charset="latin-1")
    message.add_attachment(pdf_of("Aid came."), "application", "pdf", filename="a.pdf")
    message.add_attachment('{"type":"erasure","commander":"ops"}', filename="b.txt")
    message.add_attachment(b"pixels", "image", "png", filename="logo.png")
    body, attached, not_an_order = read("saved", message.as_bytes())
    assert (body.text, body.time, body.source) == (f"Peñafrancia\n\n{NEWS}", MOMENT, "Palo clinic")
    assert (attached.text, attached.time, attached.source) == ("Aid came.", MOMENT, "Palo clinic")
    assert not_an_order.type == "document"


def test_a_reply_in_a_mailbox_does_not_repeat_the_old_toll(read):
    reply = mail("Re: 90 dead", f"{NEWS}\n\nOn Saturday, Ana wrote:\n> 90 dead in Palo.\n")
    envelope = b"From clinic@example.org Sun Nov 10 02:00:00 2013\n"
    box = envelope + mail("90 dead", "From Palo.").as_bytes() + b"\n" + envelope + reply.as_bytes()
    assert [report.text for report in read("in.mbox", box)] == ["90 dead\n\nFrom Palo.", NEWS]


@pytest.mark.parametrize("version", ["1.1", "1.2"])
def test_an_alert_is_one_english_document(read, version):
    [report] = read("a.xml", alert(version=version))
    assert report.text == f"Storm\n\n{NEWS}\n\nArea: Leyte"
    assert (report.time, report.source, report.exercise) == (MOMENT, "desk@example.org", False)


@pytest.mark.parametrize("status", ["Exercise", "Test", "System", "Draft"])
def test_a_drill_is_never_real(read, status):
    entry = (
        f'<entry><title>Storm</title><status xmlns="urn:oasis:names:tc:emergency:cap:1.1">{status}'
    )
    feed = f"<feed>{entry}</status></entry><entry><content>{alert(status=status)}</content></entry>"
    reports = read("a.cap", alert(status=status)) + read("b.atom", feed + "</feed>")
    assert [report.exercise for report in reports] == [True] * 3


def test_updates_and_cancellations_supersede(read):
    earlier = "desk@example.org,a1,2013-11-10T10:00:00+08:00"
    [first] = read("a.xml", alert())
    update, cancel, ack = (
        read("b.xml", alert("a2", kind=kind, references=earlier))[0]
        for kind in ("Update", "Cancel", "Ack")
    )
    assert update.supersedes == cancel.supersedes == (first.id,)
    assert ack.supersedes == ()
    assert NEWS in update.text and "died" not in cancel.text


def test_a_feed_comes_oldest_first_and_a_changed_entry_is_new(read):
    def feed(toll, day):
        return f"""\n<?xml version="1.0"?><rss><channel><title>Wire</title>
        <item><guid>2</guid><title>Palo</title><pubDate>{day} Nov 2013 21:00 EST</pubDate>
        <description>&lt;p&gt;{toll} dead &amp;amp; 3 hurt&lt;/p&gt;</description></item>
        <item><title>Ormoc</title><pubDate>8 Nov 2013 02:00 GMT</pubDate><link>http://o</link></item>
        <item><title>Bad</title><pubDate>soon</pubDate></item></channel></rss>"""

    bad, ormoc, palo = read("a.rss", feed(12, 9))
    assert (palo.text, palo.time, palo.source) == ("Palo\n\n12 dead & 3 hurt", MOMENT, "Wire")
    assert (ormoc.url, bad.type) == ("http://o", "rejected")
    assert read("b.rss", feed(12, 10))[2].id == palo.id != read("c.rss", feed(15, 9))[2].id


@pytest.mark.parametrize("indent", [None, 2])
def test_reliefweb_reports(read, indent):
    fields = {
        "title": "Sitrep 4",
        "body": f"**{NEWS}**",
        "date": {"original": "2013-11-10T00:00:00+00:00", "created": "2013-11-10T02:00:00+00:00"},
        "source": [{"name": "Civil Defence"}],
        "disaster": [{"name": "Haiyan"}],
    }
    reply = {"count": 2, "data": [{"id": 1, "fields": fields}, {"id": 2, "fields": {}}]}
    empty, report = read("reply.json", json.dumps(reply, indent=indent))
    assert (report.text, report.time) == (f"Sitrep 4\n\n{NEWS}", MOMENT)
    assert (report.source, report.incident, empty.type) == ("Civil Defence", "Haiyan", "rejected")


def test_a_tweets_id_carries_its_time(read):
    tweet = (int(MOMENT.timestamp() * 1000) - 1_288_834_974_657) << 22
    header = "Tweet ID, Tweet Text, Information Source, Information Type, Informativeness\n"
    rows = f'"{tweet}","Rice &amp; water, please",Media,x,y\n3.99E+17,"Rounded",Media,x,y\n'
    report, rounded = read("tweets.csv", header + rows)
    assert (report.id, report.time) == (f"tweet-{tweet}", MOMENT)
    assert (report.text, report.source) == ("Rice & water, please", None)
    assert "spreadsheet rounds" in rounded.reason


def test_two_tables_that_number_their_messages_alike_lose_none(read):
    [one], [other] = read("a.csv", "id,message\n1,Help\n"), read("b.csv", "id,message\n1,Safe\n")
    assert one.id != other.id
    assert read("a.csv", "id,message\nd1,Help\n", columns={"id": "id"})[0].id == "d1"
    assert read("c.csv", f"text\n{NEWS}\n")[0].text == NEWS
