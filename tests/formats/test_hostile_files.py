"""Each file is refused by name, by a process that may not grow past a cap."""

import gzip
import io
import resource
import zipfile
import zlib

import docx
import openpyxl
import pytest

CAP_BYTES = 700_000_000
MEGABYTE = 1_000_000
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))


def gzip_bomb(start, filler):
    return gzip.compress(start) + gzip.compress(filler * (10 * MEGABYTE // len(filler))) * 200


def repacked(office, part, pieces, method=zipfile.ZIP_DEFLATED):
    clean, changed = io.BytesIO(), io.BytesIO()
    office.save(clean)
    with (
        zipfile.ZipFile(clean) as old,
        zipfile.ZipFile(changed, "w", method, compresslevel=1) as new,
    ):
        for name in old.namelist():
            with new.open(name, "w") as file:
                file.writelines(pieces if name == part else [old.read(name)])
    return changed.getvalue()


def test_hostile_files_are_refused_and_the_run_goes_on(cli, tmp_path, pdf_of):
    (secret := tmp_path / ".secret").write_text("private words")
    laughs = f'<!DOCTYPE x [<!ENTITY e0 "ha">{LAUGHS}]>'
    leak = f'<!DOCTYPE x [<!ENTITY e9 SYSTEM "{secret.as_uri()}">]>'
    feed = "<rss><item><title>&e9;</title></item></rss>"
    sheet, text, spaces = "xl/worksheets/sheet1.xml", "word/document.xml", [b" " * MEGABYTE] * 150
    deflate = zlib.compressobj(1)
    deflated = b"".join(map(deflate.compress, spaces * 5)) + deflate.flush()
    wide_row = [b"<worksheet><sheetData><row>", *[b"<c/>" * 250_000] * 20]
    files = {
        "laughs.xml": (laughs + feed, "entities"),
        "leak.xml": (leak + feed, "entities"),
        "wide.xml": ((laughs + feed).encode("utf-16"), "entities"),
        "laughs.xes": (f'{laughs}<log><string key="k" value="&e9;"/></log>', "entities"),
        "laughs.docx": (repacked(docx.Document(), text, [laughs.encode()]), "entities"),
        "laughs.xlsx": (repacked(openpyxl.Workbook(), sheet, [laughs.encode()]), "entities"),
        "bomb.docx": (repacked(docx.Document(), text, spaces), "archive bomb"),
        "bomb.xlsx": (repacked(openpyxl.Workbook(), sheet, spaces), "archive bomb"),
        "row.xlsx": (repacked(openpyxl.Workbook(), sheet, wide_row, zipfile.ZIP_STORED), "limit"),
        "bomb.csv.gz": (gzip_bomb(b"case,activity\n", b"a"), "limit"),
        "bomb.jsonl.gz": (gzip_bomb(b"", b" " * 99 + b"\n"), "archive bomb"),
        "bomb.xes.gz": (gzip_bomb(b"<log>", b" "), "limit"),
        "bomb.txt.gz": (gzip_bomb(b"", b"a"), "limit"),
        "bomb.pdf": (pdf_of(deflated=deflated), "limit"),
        "deep.xes": ("<log>" + "<list>" * 10_000, "limit"),
        "deep.xml": ("<rss>" + "<a>" * 10_000, "depth"),
        "deep.html": ("<div>" * 10_000 + "Lost words.", "limit"),
        "tags.xml": ("<rss>" + "<a/>" * 2 * MEGABYTE, "limit"),
        "long.txt": ("word " * 2 * MEGABYTE, "limit"),
        "long.csv": ("case,activity\n" + "a" * 9 * MEGABYTE, "limit"),
        "long.jsonl": ('{"text":"' + "a" * 20 * MEGABYTE, "limit"),
        "long.md": ("*a* " * MEGABYTE, "limit"),
    }
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    (tmp_path / "sound.txt").write_text("The road is open.")

    done = cli("convert", tmp_path, preexec_fn=capped)

    assert done.returncode == 0, done.stderr
    assert len(done.stdout.splitlines()) == 1 and "The road is open." in done.stdout
    for name, (_, words) in files.items():
        [line] = (line for line in done.stderr.splitlines() if f"/{name}" in line)
        assert words in line
    assert "private words" not in done.stderr


@pytest.mark.parametrize("corner", ["XFD1", "XFD1048576"])
def test_a_far_cell_does_not_fill_the_sheet(cli, tmp_path, corner):
    book = openpyxl.Workbook()
    book.active.append(["case", "activity"])
    book.active.append(["1", "survey"])
    book.active[corner] = "stray"
    book.save(tmp_path / "log.xlsx")
    assert "survey" in cli("convert", tmp_path / "log.xlsx", preexec_fn=capped).stdout
