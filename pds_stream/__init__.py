"""Proactive decision support: reports and decisions in, recommendations out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pds_stream.engine import Engine
    from pds_stream.errors import PdsError
    from pds_stream.reading.extraction import extract
    from pds_stream.settings.engine import Settings

__all__ = ["Engine", "PdsError", "Settings", "extract"]

# Imported on first use, so that light commands start at once.
_HOMES = {
    "Engine": "engine",
    "PdsError": "errors",
    "Settings": "settings.engine",
    "extract": "reading.extraction",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
