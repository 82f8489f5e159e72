"""The examples in the README and the pages under docs/."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LIVE = {"act", "check", "feed", "model", "record", "rejects", "run", "serve", "subscribe"}


def blocks(language):
    fence = re.compile(rf"^```{language}\n(.*?)^```", re.S | re.M)
    return [
        pytest.param(block, id=page.stem)
        for page in PAGES
        for block in fence.findall(page.read_text())
    ]


def commands(page):
    """The page's command lines, in order, as arguments and the file that they print to."""
    lines = re.findall(r"^ *(?:\.venv/bin/)?pds-stream ([a-z]+ .*|[a-z]+)$", page.read_text(), re.M)
    words = [shlex.split(line, comments=True) for line in lines]
    return [(each[:-2], each[-1]) if ">" in each else (each, None) for each in words]


def is_live(arguments):
    return arguments[0] in LIVE or "--bootstrap" in arguments
