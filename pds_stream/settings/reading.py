"""How reports are read."""

from pds_stream.settings.section import Section


class ReadingSettings(Section, frozen=True):
    pass
