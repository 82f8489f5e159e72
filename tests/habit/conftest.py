from datetime import UTC, datetime, timedelta

import pytest

from pds_stream.advice.advisor import Advisor, AdvisorState
from pds_stream.dtm.state import NO_CUES
from pds_stream.records.events import Action, Observation, Outcome
from pds_stream.records.packing import pack, unpack
from pds_stream.settings.engine import Settings
from pds_stream.settings.habit import HabitSettings

OPENING = datetime(2020, 1, 1, tzinfo=UTC)


class Unrewarded:
    """Keeps the solver out of tests that are about habit alone."""

    def __init__(self, rewards):
        self._rewards = rewards

    def step(self, *_):
        pass

    def close(self, *_, **__):
        pass

    def __getattr__(self, name):
        return getattr(self._rewards, name)


class Office:
    """An advisor, with short ways to tell it things."""

    def __init__(self, rewards=False, **habit):
        self.settings = Settings(habit=HabitSettings(**habit))
        self._rewards = rewards
        self._install(Advisor(self.settings))

    def _install(self, advisor):
        self.advisor = advisor
        if not self._rewards:
            advisor.rewards = Unrewarded(advisor.rewards)

    def act(self, episode, action, by="ops", cues=NO_CUES, day=0, weight=1.0, **fields):
        time = OPENING + timedelta(days=day)
        event = Action(commander=by, episode=str(episode), action=action, time=time, **fields)
        self.advisor.act(event, cues, cues, weight)
        return self.plan(episode, by, cues)

    def run(self, episode, *actions, by="ops", **fields):
        for action in actions:
            self.act(episode, action, by, **fields)
        self.close(episode, by)

    def observe(self, episode, by="ops", **context):
        event = Observation(commander=by, episode=str(episode), context=context)
        self.advisor.observe(event, NO_CUES)
        return self.plan(episode, by)

    def close(self, episode, by="ops"):
        self.advisor.close(Outcome(commander=by, episode=str(episode)))

    def plan(self, episode, by="ops", cues=NO_CUES, limit=None):
        return self.advisor.advise(by, str(episode), cues, limit)

    def saved(self):
        return pack(self.advisor.snapshot())

    def restart(self):
        self._install(Advisor.restore(unpack(self.saved(), AdvisorState), self.settings))


@pytest.fixture
def office():
    return Office()


@pytest.fixture
def open_office():
    return Office
