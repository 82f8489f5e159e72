"""How rewards are learned."""

from pds_stream.settings.section import Section


class RewardSettings(Section, frozen=True):
    pass
