"""A build backend that turns gensim's source release into a wheel for this Python.

gensim 4.4.0 has wheels only up to Python 3.13, and the C files in its source release use
internals that later versions removed. They are generated again here with today's Cython.
"""

import contextlib
import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import platformdirs

VERSION = "4.4.0"
SHA256 = "a3f5b626da5518e79a479140361c663089fe7998df8ba52d56e1ded71ac5bdf5"

_RECIPE = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:12]
_BUILT = platformdirs.user_cache_path("pds-stream").joinpath(
    "gensim", f"{sysconfig.get_config_var('SOABI')}-{_RECIPE}"
)


def get_requires_for_build_wheel(config_settings: object = None) -> list[str]:
    return [] if _BUILT.exists() else ["Cython>=3.1.3", "numpy>=2", "pip", "setuptools"]


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    if not _BUILT.exists():
        _BUILT.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_BUILT.parent) as scratch:
            wheels = _compile(_download(Path(scratch)))
            with contextlib.suppress(OSError):  # Another install finished first.
                wheels.rename(_BUILT)
    [wheel] = _BUILT.iterdir()
    shutil.copy(wheel, wheel_directory)
    return wheel.name


def _download(folder: Path) -> Path:
    pin = folder / "pin.txt"
    pin.write_text(f"gensim=={VERSION} --hash=sha256:{SHA256}")
    source_only = ["--no-deps", "--no-binary", "gensim", "--no-build-isolation"]
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "download", *source_only, "-r", pin, "-d", folder], check=True)
    shutil.unpack_archive(folder / f"gensim-{VERSION}.tar.gz", folder, filter="data")
    return folder / f"gensim-{VERSION}"


def _compile(source: Path) -> Path:
    from setuptools import build_meta

    for cython in source.rglob("*.pyx"):
        for suffix in (".c", ".cpp"):
            cython.with_suffix(suffix).unlink(missing_ok=True)
    # The release lacks the Cython source of the edit-distance index, which LDA does not use.
    _drop_lines(source / "setup.py", "fastss")
    _drop_lines(source / "gensim/similarities/__init__.py", "levenshtein")
    (source / "setup.cfg").write_text(f"[build_ext]\nparallel = {os.process_cpu_count()}\n")
    with contextlib.chdir(source):
        build_meta.build_wheel("wheels")
    return source / "wheels"


def _drop_lines(file: Path, word: str) -> None:
    lines = file.read_text("utf-8").splitlines(keepends=True)
    file.write_text("".join(line for line in lines if word not in line), "utf-8")
