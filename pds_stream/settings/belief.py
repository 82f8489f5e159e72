"""How claims are weighed."""

from pds_stream.settings.section import Section


class BeliefSettings(Section, frozen=True):
    pass
