"""When to speak, and what to put forward for reading."""

from pds_stream.settings.section import Section


class AttentionSettings(Section, frozen=True):
    pass
