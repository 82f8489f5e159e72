"""Neutral values, for ranking by habit alone until the reward learner is wired in."""

from collections.abc import Sequence

from msgspec import Struct

from pds_stream.dtm.state import State


class Appraisal(Struct):
    value: float
    tilt: float
    next_state: str
    reason: str | None


class LearnerState(Struct):
    warm: int = 0
    cold: int = 0
    failed: int = 0
    iterations: int = 0


class RewardLearner:
    def __init__(self, *_: object) -> None:
        self.solves = LearnerState()

    def step(self, *_: object) -> None: ...
    def close(self, *_: object) -> None: ...
    def drop(self, *_: object) -> None: ...
    def erase(self, *_: object) -> None: ...

    def promising(self, *_: object) -> tuple[str, ...]:
        return ()

    def appraise(self, _: str | None, __: State, actions: Sequence[str]) -> list[Appraisal]:
        return [Appraisal(0.0, 0.0, f"after {action}", None) for action in actions]

    def snapshot(self) -> LearnerState:
        return self.solves

    @classmethod
    def restore(cls, *_: object) -> "RewardLearner":
        return cls()
