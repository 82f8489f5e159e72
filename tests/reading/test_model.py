from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy

from pds_stream.errors import PdsError
from pds_stream.reading import model
from pds_stream.reading.cache import cached


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PDS_CACHE", str(tmp_path))
    monkeypatch.delenv("PDS_SPACY_MODEL", raising=False)


def test_rivals_make_a_thing_once():
    made = []

    def make(scratch):
        made.append(scratch / "thing")
        made[-1].write_text("whole")
        return made[-1]

    with ThreadPoolExecutor(4) as threads:
        texts = list(threads.map(lambda _: cached("thing", make).read_text(), range(8)))

    assert (texts, len(made)) == (["whole"] * 8, 1)


def test_the_setting_comes_before_the_environment(monkeypatch):
    monkeypatch.setenv("PDS_SPACY_MODEL", "theirs")

    assert (model.locate_model("ours"), model.locate_model()) == ("ours", "theirs")


def test_offline_the_error_says_how_to_supply_the_model(tmp_path, monkeypatch):
    async def offline(scratch):
        (scratch / "half").touch()
        raise ConnectionError("no route")

    monkeypatch.setattr(model, "_download", offline)
    monkeypatch.setattr(model, "find_spec", lambda _: None)

    with pytest.raises(PdsError, match=r"no route.*PDS_SPACY_MODEL"):
        model.locate_model()
    assert [path for path in tmp_path.iterdir() if path.suffix != ".lock"] == []


def test_a_model_that_lacks_a_needed_part_is_refused(tmp_path):
    spacy.blank("en").to_disk(tmp_path / "blank")

    with pytest.raises(PdsError, match="has no tagger or parser or lemmatizer"):
        model.load_model(str(tmp_path / "blank"))
