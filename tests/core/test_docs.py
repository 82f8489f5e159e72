"""The manual's examples work on files. `test_docs_live` runs those that need a broker or serve."""

import doctest
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from pds_stream.cli.app import main
from pds_stream.records.validation import validate
from pds_stream.settings.configuration import load_configuration
from tests.core.manual import PAGES, blocks, commands, is_live


@pytest.mark.parametrize(
    "lines", [pytest.param(commands(p), id=p.stem) for p in PAGES if commands(p)]
)
def test_commands_run(lines, users_files):
    for arguments, output in lines:
        if is_live(arguments):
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
