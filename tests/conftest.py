import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real data, which the project may not carry."""
    if "PDS_DATA" not in os.environ:
        pytest.skip("set PDS_DATA to the folder of real data")
    return Path(os.environ["PDS_DATA"])


@pytest.fixture(scope="session")
def cli():
    """Run `pds-stream` as a process, the way users do."""

    def run(*arguments, **options):
        return subprocess.run(
            [sys.executable, "-m", "pds_stream", *map(str, arguments)],
            capture_output=True,
            text=True,
            **{"cwd": ROOT, "timeout": 600, **options},
        )

    return run


def pytest_sessionfinish(session):
    """In CI a skipped test is a failed one: it means that something was not set up."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, which CI does not allow.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
