"""Errors that are the user's to fix."""


class PdsError(Exception):
    """Its message names the cause and the remedy; commands print it with no traceback."""


class InvalidEvent(PdsError):
    """An input is not an event. The message names the field."""


class Damaged(PdsError):
    """Stored bytes are not what was written."""
