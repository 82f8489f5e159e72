"""The files in `schemas/`, generated from the records: `python -m pds_stream.records.schemas`."""

import json
from pathlib import Path
from typing import Any

import msgspec

from pds_stream.records.events import Event
from pds_stream.records.messages import Message

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_TOPICS = {
    "documents": ("receive", "event", "Document", "Live reports, with any key or none."),
    "actions": ("receive", "event", None, "Events of any type, keyed by team. Order is kept."),
    "recommendations": ("send", "message", None, "Recommendations and answers, keyed by team."),
    "rejected": ("send", "message", "Rejected", "Inputs that were not valid events."),
}


def schema_files() -> dict[str, str]:
    """Each file's name and text."""
    documents = {
        "event.schema.json": _json_schema("Event", Event),
        "message.schema.json": _json_schema("Message", Message),
        "asyncapi.json": _async_api(),
    }
    return {name: json.dumps(body, indent=2) + "\n" for name, body in documents.items()}


def _json_schema(title: str, union: Any) -> dict[str, Any]:
    schema = msgspec.json.schema(union)
    del schema["discriminator"]  # OpenAPI's keyword, which strict validators refuse.
    return {"$schema": _DIALECT, "title": f"pds-stream {title}", **schema}


def _async_api() -> dict[str, Any]:
    channels, operations = {}, {}
    for topic, (action, family, record, description) in _TOPICS.items():
        payload = f"./{family}.schema.json" + (f"#/$defs/{record}" if record else "")
        channels[topic] = {
            "address": f"{{prefix}}.{topic}",
            "description": description,
            "parameters": {"prefix": {"default": "pds"}},
            "messages": {family: {"payload": {"$ref": payload}}},
        }
        operations[topic] = {"action": action, "channel": {"$ref": f"#/channels/{topic}"}}
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "pds-stream",
            "version": "1",
            "description": "The daemon's public topics. Subscribe with read_committed isolation.",
        },
        "defaultContentType": "application/json",
        "servers": {"local": {"host": "127.0.0.1:9092", "protocol": "kafka"}},
        "channels": channels,
        "operations": operations,
    }


if __name__ == "__main__":
    for file_name, text in schema_files().items():
        Path("schemas", file_name).write_text(text, encoding="utf-8")
