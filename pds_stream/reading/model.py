"""The spaCy model: the configured one, else an installed one, else a copy fetched once."""

import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from pds_stream.errors import PdsError
from pds_stream.reading.cache import cached

if TYPE_CHECKING:
    from spacy.language import Language

MODEL = "en_core_web_sm"
VERSION = "3.8.0"
_NEEDED = ("tagger", "parser", "lemmatizer")
_SUPPLY = (
    f"Supply it yourself: install the {MODEL} {VERSION} package (`python -m spacy download "
    f"{MODEL}`), or copy its folder here and name that in PDS_SPACY_MODEL or `reading.model`."
)


def locate_model(configured: str | None = None) -> str:
    """The package name or folder for `spacy.load`. This does not import spaCy."""
    if chosen := configured or os.environ.get("PDS_SPACY_MODEL"):
        return chosen
    return MODEL if find_spec(MODEL) else str(cached(f"{MODEL}-{VERSION}", _fetch))


def load_model(configured: str | None = None) -> Language:
    """The tagger, parser and lemmatizer, shared by the whole process."""
    return _load(locate_model(configured))


@cache
def _load(location: str) -> Language:
    import spacy

    try:
        nlp = spacy.load(location, exclude=["ner", "senter"])
    except (OSError, ValueError) as error:
        raise PdsError(f"The spaCy model {location} cannot be loaded: {error} {_SUPPLY}") from None
    if missing := [name for name in _NEEDED if name not in nlp.pipe_names]:
        raise PdsError(f"The spaCy model {location} has no {' or '.join(missing)}. {_SUPPLY}")
    return nlp


def _fetch(scratch: Path) -> Path:
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    try:
        # A thread of its own, because the caller may already be inside an event loop.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _download(scratch)).result()
    except Exception as error:  # rattler's errors share no narrower base.
        raise PdsError(f"The spaCy model could not be fetched ({error}). {_SUPPLY}") from None
    return scratch / "package" / "site-packages" / MODEL / f"{MODEL}-{VERSION}"


async def _download(scratch: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    found = await Gateway(cache_dir=scratch / "index").query(
        ["conda-forge"], ["noarch"], [f"spacy-model-{MODEL} =={VERSION}"], recursive=False
    )
    record = next(record for records in found for record in records)
    await download_and_extract(Client(), record.url, scratch / "package", record.sha256)
