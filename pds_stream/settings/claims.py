"""Which claims are looked for."""

from pds_stream.settings.section import Section


class ClaimSettings(Section, frozen=True):
    pass
