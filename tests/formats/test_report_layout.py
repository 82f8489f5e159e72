"""Reports as offices make them: a figure keeps its column, its day and its author."""

import io
from datetime import UTC, datetime
from email.message import EmailMessage
from zoneinfo import ZoneInfo

import docx
import pytest
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from pds_stream import extract
from pds_stream.errors import PdsError

SAVED = datetime(2026, 3, 20, 9, tzinfo=UTC)
DAY, EVENING = datetime(2026, 3, 14, tzinfo=UTC), datetime(2026, 3, 14, 18, tzinfo=UTC)
ROWS = ["Town | Dead | Injured | Missing", "Beira | 31 | 190 | 12", "Dondo | 14 | - | 3"]


def pdf(*pages):
    """Each page lists words with their place in points, and perhaps how they are set."""
    file = io.BytesIO()
    with rc_context({"pdf.fonttype": 42}), PdfPages(file) as book:
        for page in pages:
            figure = Figure(figsize=(8, 11))
            for x, y, words, *style in page:
                figure.text(x / 576, y / 792, words, **(style[0] if style else {}))
            book.savefig(figure)
    return file.getvalue()


def saved(word):
    word.core_properties.modified, file = SAVED, io.BytesIO()
    word.save(file)
    return file.getvalue()


def word_of(*paragraphs):
    word = docx.Document()
    for paragraph in paragraphs:
        word.add_paragraph(paragraph)
    return saved(word)


def mail(subject, body, date="Sun, 15 Mar 2026 10:40:00 +0200", sender="Desk <desk@example.org>"):
    message = EmailMessage()
    message["From"], message["Subject"], message["Date"] = sender, subject, date
    message.set_content(body)
    return message


@pytest.mark.parametrize("shift", [0, 85], ids=["under their titles", "set to the right"])
def test_an_empty_cell_in_a_pdf_shifts_no_figure(read, shift):
    page = [(50, 620, "Impact"), (50, 600, "Town"), (150, 600, "Dead"), (250, 600, "Injured")]
    page += [(350, 600, "People"), (350, 588, "missing")]
    style = {"ha": "right" if shift else "left"}
    for y, (town, *figures) in [(570, ("Beira", 31, 190, 12)), (550, ("Dondo", 14, "", 3))]:
        page += [(50, y, town)]
        page += [(150 + shift + 100 * at, y, str(n), style) for at, n in enumerate(figures)]
    [report] = read("a.pdf", pdf(page))
    assert report.text.split("\n\n") == ["Impact", ROWS[0].replace("M", "People m"), *ROWS[1:]]
    claims = {(c.place, c.measure): c.value for c in extract(report.text).claims}
    assert claims["Dondo", "missing"] == 3 and ("Dondo", "injured") not in claims


def test_a_sentence_crosses_a_page_and_its_running_heads(read):
    def page(number, words):
        return [(50, 760, "Flash update"), (50, 400, words), (280, 30, str(number))]

    [report] = read("a.pdf", pdf(page(1, "At least 12 died in"), page(2, "Beira on Friday.")))
    assert report.text == "Flash update\n\nAt least 12 died in Beira on Friday."


def test_a_long_title_is_not_the_start_of_a_sentence(read):
    title, news = "Mozambique: Cyclone Tavira in Sofala", "12 people died in Beira."
    [report] = read("a.pdf", pdf([(50, 620, title, {"size": 18}), (50, 600, news)]))
    assert report.text.split("\n\n") == [title, news]


def test_sideways_text_is_no_table(read):
    [report] = read("a.pdf", pdf([(100, 200, "Beira counts 31 dead.", {"rotation": 90})]))
    assert report.text == "Beira counts 31 dead."


def test_merged_cells_in_word_keep_their_places_and_hidden_words_go(read):
    word = docx.Document()
    table = word.add_table(3, 4)
    table.cell(2, 1).merge(table.cell(2, 2))
    for row, line in zip(table.rows, ROWS, strict=True):
        for cell, text in zip(row.cells, line.split(" | "), strict=True):
            if text != "-":
                cell.text = text
    last = word.add_paragraph("Ends.")
    last.add_run(" 900 died.").font.hidden = True
    last.add_run(" 800 died.").font.double_strike = True
    assert read("a.docx", saved(word))[0].text.split("\n\n") == [*ROWS, "Ends."]


def test_a_word_table_that_frames_the_text_keeps_its_paragraphs(read):
    word = docx.Document()
    frame = word.add_table(1, 1).cell(0, 0)
    frame.text = "Beira"
    frame.add_paragraph("12 died.")
    assert read("a.docx", saved(word))[0].text == "Beira\n\n12 died."


def test_a_mails_table_and_strikes_come_from_its_html(read):
    message = mail("Tolls", "Town\nDead\n90 40 died")
    message.add_alternative(
        "<table><tr><td><p>Town</p><td><p>Dead</p><td>Injured<td>Missing"
        "<tr><td>Beira<td>31<td rowspan=2>190<td>12<tr><td>Dondo<td>14<td>3"
        "<tr><td colspan=3>Buzi<td>7</table>"
        '<p><span style="text-decoration: line-through">90</span> 40 died</p>',
        subtype="html",
    )
    [report] = read("a.eml", message.as_bytes())
    assert report.text.split("\n\n") == ["Tolls", *ROWS, "Buzi | - | - | 7", "40 died"]


@pytest.mark.parametrize(
    "headers",
    [
        "From: Red Cross <rc@example.org>\nSent: Saturday, March 14, 2026 8:00 PM\nTo: Desk\n"
        "Subject: Buzi",
        "---------- Forwarded message ---------\nFrom: Red Cross <rc@example.org>\n"
        "Date: Sat, Mar 14, 2026 at 8:00\u202fPM\nSubject: Buzi\nTo: <desk@example.org>",
        "Begin forwarded message:\n\n> From: Red Cross <rc@example.org>\n> Subject: Buzi\n"
        "> Date: 14 March 2026 at 18:00:00 GMT\n> To: Desk",
    ],
    ids=["Outlook", "Gmail", "Apple"],
)
def test_forwarded_news_is_its_authors_and_no_newer_than_it_was(read, headers):
    message = mail("Fwd: Buzi", f"Now 9.\n\n{headers}\n\n6 died.\n")
    old, new = read("a.eml", message.as_bytes())
    assert (old.text, old.source, old.time) == ("Buzi\n\n6 died.", "Red Cross", EVENING)
    assert (new.text, new.source, new.time.day) == ("Now 9.", "Desk", 15)


def test_an_enclosed_mail_is_a_report_and_its_attachment_comes_once(read):
    inner = mail("Buzi", "6 died.", "Sat, 14 Mar 2026 18:00:00 +0000", "Clinic <c@example.org>")
    inner.add_attachment("4 are hurt.", filename="list.txt")
    outer = mail("See this", "")
    outer.add_attachment(inner)
    found = [(report.text, report.source) for report in read("a.eml", outer.as_bytes())]
    assert found == [("Buzi\n\n6 died.", "Clinic"), ("4 are hurt.", "Clinic"), ("See this", "Desk")]


@pytest.mark.parametrize(("zone", "hour"), [("", 18), (" -0000", 20)])
def test_a_mail_with_no_zone_is_in_the_configured_one(read, zone, hour):
    message = f"From: a@example.org\nDate: Sat, 14 Mar 2026 20:00:00{zone}\n\n6 died.\n"
    assert read("a.eml", message, zone=ZoneInfo("Africa/Maputo"))[0].time.hour == hour


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r", b" \n"])
def test_a_mails_line_ends_lose_no_words(read, line_end):
    message = mail("Búzi", "")
    message.set_content("Twelve died in Búzi. " * 9, cte="quoted-printable")
    content = message.as_bytes()
    assert read("a.eml", content.replace(b"\n", line_end)) == read("a.eml", content)


def test_a_mailbox_gives_back_a_line_that_it_escaped(read):
    box = b"From a@example.org Sat Mar 14 18:00:00 2026\nSubject: Re: x\n\n>From Buzi: 6 died.\n"
    assert read("a.mbox", box)[0].text == "From Buzi: 6 died."


@pytest.mark.parametrize(
    ("line", "time"),
    [
        ("As of 14 March 2026, 18:00 hrs", EVENING),
        ("Update No. 2 (as at 2000 hrs CAT, 14th March 2026)", EVENING),
        ("Issued on Saturday, March 14, 2026 at 6 pm", EVENING),
        ("Date/time: 142000B MAR 26", EVENING),
        ("14 March 2026", DAY),
        ("20 March 2026", SAVED),
        ("Earthquake of 14 March 2026", SAVED),
        ("As of 14 March 2026, 12 had died.", SAVED),
        ("03/04/2026", SAVED),
    ],
)
def test_a_reports_own_date_outranks_its_last_save(read, line, time):
    assert read("a.docx", word_of("Sitrep", line, "12 died."))[0].time == time


@pytest.mark.parametrize("name", ["sitrep_20260314", "Sitrep 14 March 2026", "log_14_03_2026"])
def test_a_date_in_the_name(read, name):
    [report] = read(f"{name}.txt", "12 died.")
    assert (report.time, report.note) == (DAY, f"{name}.txt")


def test_a_title_dates_only_what_nothing_else_does(read):
    title = "Radio log, 14/03/2026"
    assert read("a.txt", f"{title}\n12 died.")[0].time == DAY
    assert read("a.docx", word_of(title, "12 died."))[0].time == SAVED


def test_a_stated_date_that_reads_two_ways_is_asked_about(read):
    with pytest.raises(PdsError, match="--date-order"):
        read("a.txt", "As of 03/04/2026\n12 died.")


def test_the_issuer_is_the_source(read):
    [report] = read("a.txt", "Sitrep\nIssued by: Civil Defence\n\n12 died.", source="Inbox")
    assert report.source == "Civil Defence"
    assert read("b.txt", "From: 12 March\nFrom | To\n\n12 died.")[0].source is None
