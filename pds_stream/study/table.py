"""A titled table of plain strings, ready for a terminal or a page."""

from msgspec import Struct


class Table(Struct, frozen=True):
    """`columns` that start with ">" hold figures. With no rows, the `notes` say why."""

    title: str
    columns: list[str] = []
    rows: list[list[str]] = []
    notes: list[str] = []
