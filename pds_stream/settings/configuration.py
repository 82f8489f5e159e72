"""The configuration file."""

import tomllib
from pathlib import Path

import msgspec

from pds_stream.errors import PdsError
from pds_stream.settings.engine import Settings


def load_settings(path: Path | None) -> Settings:
    """The core's settings from a TOML file, or the defaults."""
    if path is None:
        return Settings()
    try:
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), Settings)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise PdsError(f"{path}: {error}") from None
