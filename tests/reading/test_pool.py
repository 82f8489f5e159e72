import os
import subprocess
import sys
import threading

import psutil
import pytest

from pds_stream.errors import PdsError
from pds_stream.reading import pool
from pds_stream.reading.parser import parse_documents
from pds_stream.reading.pool import parse_ahead
from pds_stream.records.events import Document
from pds_stream.settings.engine import Settings
from pds_stream.settings.reading import ReadingSettings

DOCUMENTS = [Document(text=f"At least {toll} people died in Palo.") for toll in range(60)]
UNGUARDED = """
import sys
from pds_stream.reading.pool import parse_ahead
from pds_stream.records.events import Document
from pds_stream.settings.engine import Settings
from pds_stream.settings.reading import ReadingSettings

lines = (Document(text=line.decode()) for line in sys.stdin.buffer)
for _, parse in parse_ahead(lines, Settings(reading=ReadingSettings(workers=1))):
    print(parse.spots[-1].key, flush=True)
    if parse.spots[-1].key == "guiuan":
        break
"""


def with_workers(workers, **more):
    return Settings(reading=ReadingSettings(workers=workers, **more))


def workers_of(process):
    return [child for child in process.children() if "pds_stream.reading.worker" in child.cmdline()]


@pytest.mark.parametrize("workers", [0, 2])
def test_workers_change_neither_order_nor_result(workers, monkeypatch):
    monkeypatch.setattr(pool, "_CHARACTERS_PER_WORKER", 100)
    monkeypatch.setattr(pool, "_BATCH_CHARACTERS", 100)
    items = [item for document in DOCUMENTS for item in ("action", document)]
    parses = [one for parse in parse_documents(DOCUMENTS, Settings()) for one in (None, parse)]

    assert list(parse_ahead(items, with_workers(workers))) == list(zip(items, parses, strict=True))
    assert workers_of(psutil.Process()) == []


def test_a_dead_worker_loses_nothing():
    killed = threading.Event()

    def source():
        yield DOCUMENTS[0]
        killed.wait(60)
        yield from DOCUMENTS[1:]

    results = parse_ahead(source(), with_workers(1))
    first = next(results)
    (worker,) = workers_of(psutil.Process())
    worker.kill()
    killed.set()

    assert [parse for _, parse in (first, *results)] == parse_documents(DOCUMENTS, Settings())


def test_an_error_in_the_source_comes_in_its_turn():
    def source():
        yield DOCUMENTS[0]
        raise PdsError("the file is cut short")

    results = parse_ahead(source(), with_workers(0))

    assert next(results)[0] is DOCUMENTS[0]
    with pytest.raises(PdsError, match="cut short"):
        next(results)


def test_the_look_ahead_is_bounded():
    numbers = iter(range(100 * pool.AHEAD_ITEMS))
    results = parse_ahead((number or DOCUMENTS[0] for number in numbers), with_workers(0))

    next(results)
    results.close()

    assert next(numbers) <= 2 * pool.AHEAD_ITEMS


def test_a_missing_model_is_explained_from_a_worker_too():
    with pytest.raises(PdsError, match="PDS_SPACY_MODEL"):
        list(parse_ahead(DOCUMENTS, with_workers(1, model="no/such/model")))


@pytest.mark.parametrize("killed", [True, False])
def test_a_script_on_an_open_pipe_is_answered_and_leaves_no_worker(tmp_path, killed):
    (script := tmp_path / "script.py").write_text(UNGUARDED)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, script]
    with psutil.Popen(command, text=True, bufsize=1, env=environment, **pipes) as process:
        process.stdin.write("Rain in Ormoc\n")
        assert process.stdout.readline() == "ormoc\n"
        (worker,) = workers_of(process)
        if killed:
            process.kill()
        else:
            process.stdin.write("Rain in Guiuan\n")
            assert process.wait(60) == 0

    _, left = psutil.wait_procs([worker], timeout=5)
    assert all(one.status() == psutil.STATUS_ZOMBIE for one in left)


def test_no_document_no_spacy():
    program = (
        "import sys; from pds_stream.reading import pool, reader;"
        "from pds_stream.settings.engine import Settings;"
        "list(pool.parse_ahead([1, 2], Settings())); reader.Reader(Settings()).find_places('Palo');"
        "print({'spacy', 'gensim'} & set(sys.modules))"
    )

    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
