import pytest

from tests.broker import broker, kafka, workers  # noqa: F401
from tests.console.server import Console


@pytest.fixture
def serve(tmp_path):
    """Starts `pds-stream serve` on this test's own data folder."""
    started = []

    def start(*arguments):
        started.append(Console(tmp_path / "data", *arguments))
        return started[-1]

    yield start
    for console in started:
        console.kill()


@pytest.fixture(scope="session")
def console(tmp_path_factory):
    """One for all the tests that keep to a team of their own."""
    shared = Console(tmp_path_factory.mktemp("console"))
    yield shared
    shared.kill()
