"""The daemon's log: one line for each record, as JSON or as text."""

import json
import logging
import sys
from datetime import UTC, datetime

from pds_stream.settings.daemon import DaemonSettings

_BUILT_IN = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        line = {"time": time, "level": record.levelname.lower(), "message": record.getMessage()}
        details = {k: v for k, v in vars(record).items() if k not in _BUILT_IN and v != ""}
        if record.exc_info:
            details["trace"] = self.formatException(record.exc_info)
        if self._as_json:
            return json.dumps(line | details, default=str)
        # As JSON, a value can neither break the line nor reach the terminal as an escape.
        pairs = (f"{name}={json.dumps(value, default=str)}" for name, value in details.items())
        return " ".join([*line.values(), *pairs])


def start_logging(daemon: DaemonSettings) -> None:
    """Only our own records: kafka-python's may hold passwords and users' text."""
    as_json = daemon.log_format == "json" or (
        daemon.log_format == "auto" and not sys.stderr.isatty()
    )
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(as_json))
    logger = logging.getLogger("pds_stream")
    logger.addHandler(handler)
    logger.setLevel(daemon.log_level.upper())
