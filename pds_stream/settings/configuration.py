"""One configuration: defaults, then the file, then the environment, then flags."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from pds_stream.errors import PdsError
from pds_stream.settings.daemon import DaemonSettings
from pds_stream.settings.engine import Settings
from pds_stream.settings.kafka import KafkaSettings, Secret
from pds_stream.settings.section import Section

Table = dict[str, Any]

_EDGES: dict[str, type[Section]] = {"kafka": KafkaSettings, "daemon": DaemonSettings}


@dataclass(frozen=True, slots=True)
class Configuration:
    """`names_kafka`: an address or a prefix was given, and is not just the default."""

    settings: Settings
    kafka: KafkaSettings
    daemon: DaemonSettings
    names_kafka: bool = False


def load_settings(path: Path | None) -> Settings:
    """The core's settings alone, for commands that need no Kafka."""
    return _core(_table(path), path)


def load_configuration(path: Path | None, **flags: Mapping[str, Any]) -> Configuration:
    """`flags` are by section, such as `kafka={"prefix": "drill"}`. None means not given."""
    table = _table(path)
    for section, values in flags.items():
        for name, value in values.items():
            if value is not None:
                _put(table, (section, name), value)
    return Configuration(
        _core(table, path),
        _convert(table.get("kafka", {}), KafkaSettings, path, "kafka"),
        _convert(table.get("daemon", {}), DaemonSettings, path, "daemon"),
        names_kafka=any(name in table.get("kafka", {}) for name in ("bootstrap", "prefix")),
    )


def changed_settings(settings: Settings) -> Table:
    """The values that differ from the defaults, nested as in the file."""
    return _differences(msgspec.to_builtins(settings), msgspec.to_builtins(Settings()))


def _differences(table: Table, defaults: Table) -> Table:
    return {
        name: _differences(value, defaults[name]) if _same_names(value, defaults[name]) else value
        for name, value in table.items()
        if value != defaults[name]
    }


def _same_names(one: object, other: object) -> bool:
    return isinstance(one, dict) and isinstance(other, dict) and one.keys() == other.keys()


def _table(path: Path | None) -> Table:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path else {}
    except (OSError, ValueError) as error:
        raise PdsError(f"{path}: {error}") from None
    for place, value in _environment():
        _put(table, place, value)
    return table


def _environment() -> Iterator[tuple[tuple[str, ...], str]]:
    """PDS_SECTION_NAME sets `name` in `[section]`; PDS_NAME sets a name outside any section."""
    fields = {field.name: field.type for field in msgspec.structs.fields(Settings)} | _EDGES
    sections = {
        name
        for name, kind in fields.items()
        if isinstance(kind, type) and issubclass(kind, Section)
    }
    for variable, value in os.environ.items():
        if variable.startswith("PDS_") and value:
            name = variable.removeprefix("PDS_").lower()
            section, _, inner = name.partition("_")
            if section in sections and inner:
                yield (section, inner), value
            elif name in fields.keys() - sections:
                yield (name,), value


def _put(table: Table, place: tuple[str, ...], value: object) -> None:
    inner = table.setdefault(place[0], {}) if len(place) > 1 else table
    if not isinstance(inner, dict):
        raise PdsError(f"`{place[0]}` is a section of settings: write [{place[0]}]")
    inner[place[-1]] = value


def _core(table: Table, path: Path | None) -> Settings:
    return _convert({k: v for k, v in table.items() if k not in _EDGES}, Settings, path, "")


def _convert[Kind: Section](
    table: object, kind: type[Kind], path: Path | None, section: str
) -> Kind:
    try:
        return msgspec.convert(table, kind, strict=False, dec_hook=_secret)
    except msgspec.ValidationError as error:
        problem, _, inner = str(error).partition(" - at `$.")
        name = ".".join(filter(None, [section, inner.rstrip("`")])) or "settings"
        sources = f"{path}, " if path else ""
        raise PdsError(f"{name}: {problem} (check {sources}PDS_ variables and flags)") from None


def _secret(_kind: type, value: object) -> Secret:
    if not isinstance(value, str):
        raise TypeError("Expected text in quotes")
    return Secret(value)
