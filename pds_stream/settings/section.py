"""The base of every group of settings."""

from msgspec import Struct


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """Unknown names are refused, so a misspelt setting cannot pass unnoticed."""
