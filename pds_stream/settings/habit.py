"""How habits are learned and steps ranked."""

from pds_stream.settings.section import Section


class HabitSettings(Section, frozen=True):
    pass
