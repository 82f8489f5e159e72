"""The user's cache: things that are fetched or built once and then only read."""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path


def cached(name: str, make: Callable[[Path], Path]) -> Path:
    """The path of `name` in the cache. If it is missing, `make` creates it in a scratch folder.

    It appears by one rename, so neither a crash nor a second process can leave half of it.
    """
    folder = Path(os.environ.get("PDS_CACHE") or user_cache_path("pds-stream"))
    target = folder / name
    if not target.exists():
        from filelock import FileLock

        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / f"{name}.lock"):
            if not target.exists():
                _clear_abandoned(folder, name)
                with tempfile.TemporaryDirectory(prefix=f"{name}.part", dir=folder) as scratch:
                    make(Path(scratch)).rename(target)
    return target


def _clear_abandoned(folder: Path, name: str) -> None:
    for scratch in folder.glob(f"{name}.part*"):
        shutil.rmtree(scratch, ignore_errors=True)
