"""The manual's examples work. Those that need a broker or a server are in their own tests."""

import doctest
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from openpyxl import Workbook

from pds_stream.cli.app import main
from pds_stream.records.validation import validate
from pds_stream.settings.configuration import load_configuration

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LIVE = {"act", "check", "feed", "model", "record", "rejects", "run", "serve", "subscribe"}
REPORT = "Police said 40 people were killed in Palo. Damage is severe in Ormoc."


def blocks(language):
    fence = re.compile(rf"^```{language}\n(.*?)^```", re.S | re.M)
    return [
        pytest.param(block, id=page.stem)
        for page in PAGES
        for block in fence.findall(page.read_text())
    ]


def commands():
    """Each page's command lines, in order, as arguments and the file that they print to."""
    for page in PAGES:
        lines = re.findall(
            r"^ *(?:\.venv/bin/)?pds-stream ([a-z]+ .*|[a-z]+)$", page.read_text(), re.M
        )
        words = [shlex.split(line, comments=True) for line in lines]
        parsed = [(each[:-2], each[-1]) if ">" in each else (each, None) for each in words]
        if parsed:
            yield pytest.param(parsed, id=page.stem)


@pytest.fixture
def users_files(tmp_path, monkeypatch):
    """The files that the examples name."""
    monkeypatch.chdir(tmp_path)
    rows = [["case", "activity", "timestamp", "actor"]] + [
        [f"c{case}", step, f"2013-11-{10 + case} 0{hour}:00", f"person {case % 3}"]
        for case in range(12)
        for hour, step in enumerate(["survey", ["airlift", "sealift"][case % 2], "hand_over"])
    ]
    for name in ("log.csv", "tickets.csv", "decisions.csv"):
        Path(name).write_text("\n".join(map(",".join, rows)))
    staff = [["commander", "years"], *([f"person {n}", n * n] for n in range(3))]
    for name, table in (("log.xlsx", rows), ("decisions.xlsx", rows), ("staff.xlsx", staff)):
        book = Workbook()
        for row in table:
            book.active.append(row)
        book.save(name)
    event = f'{{"type":"document","time":"2013-11-10","incident":"haiyan","text":"{REPORT}"}}'
    for name in ("reports.jsonl", "reports/a.jsonl", "alerts/a.jsonl"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(event)
    assert CliRunner().invoke(main, ["convert", "log.csv", "--out", "log.xes"]).exit_code == 0
    Path("sitrep.txt").write_text(REPORT)
    figure = Figure()
    figure.text(0, 0.5, REPORT)
    figure.savefig("sitrep.pdf")


@pytest.mark.parametrize("lines", list(commands()))
def test_commands_run(lines, users_files):
    for arguments, output in lines:
        if arguments[0] in LIVE or "--bootstrap" in arguments:
            main.get_command(None, arguments[0]).make_context(arguments[0], arguments[1:])
            continue
        result = CliRunner().invoke(main, arguments)
        assert result.exit_code == 0, (arguments, result.output[-500:], result.exception)
        if output:
            Path(output).write_bytes(result.stdout_bytes)


@pytest.mark.parametrize("code", blocks("python"))
def test_python_runs(code, users_files):
    if code.startswith(">>>"):
        session = doctest.DocTestParser().get_doctest(code, {}, "the manual", None, 0)
        assert doctest.DocTestRunner().run(session).failed == 0
    else:
        exec(compile(code, "the manual", "exec"), {})


@pytest.mark.parametrize("text", blocks("toml"))
def test_settings_load(text, tmp_path):
    (tmp_path / "pds.toml").write_text(text)
    assert load_configuration(tmp_path / "pds.toml") != load_configuration(None)


@pytest.mark.parametrize("lines", blocks("json"))
def test_events_are_valid(lines):
    assert all(validate(line).type for line in lines.splitlines())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in {re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings}
