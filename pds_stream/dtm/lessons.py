"""Decisions that wait to correct the weights together, which costs far less than one by one."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct, structs

from pds_stream.dtm.delay import BATCH_RATE, batch_scores
from pds_stream.dtm.junctions import Junctions
from pds_stream.dtm.levels import LOCAL
from pds_stream.dtm.mixture import Mixture, chances
from pds_stream.dtm.table import Table
from pds_stream.dtm.telltales import Trust

MOST_WAITING = 64
MOST_MISSES = 12
ALARM, SURPRISE_KEEP = 2.5, 0.9  # This much surprise is a change of habit, which must not wait.
EXPERIENCE = 64  # One lesson may wait for each so many decisions of the team's.
# In a batch, the decisions just made explain the next, and context would never be learned. So it
# is blamed for this share regardless while a junction is YOUNG. Later, that makes weights swing.
REGARDLESS, YOUNG = 0.2, 500


class Lesson(Struct, array_like=True, gc=False):
    """A decision's `column`, and what the advice before it rested on, as the bytes of arrays.

    `recent` is that of the `last` action's queue if episodes overlap there, and otherwise 0.
    """

    last: str
    rows: bytes
    prior: bytes
    lifts: bytes
    recent: int
    column: int
    weight: float
    pace: float


class Lessons(Struct):
    """`surprise` is a fading count of the misses beyond those that the advice had allowed for."""

    waiting: list[Lesson] = []
    misses: int = 0
    surprise: float = 0.0

    def add(self, lesson: Lesson, hit: bool, confidence: float, decisions: int) -> bool:
        """Whether they are now due to be taught."""
        self.waiting.append(lesson)
        self.misses += not hit
        if not lesson.recent:  # Where episodes overlap, a batch of misses is no news.
            self.surprise = SURPRISE_KEEP * self.surprise + confidence - hit
        return (
            len(self.waiting) >= min(MOST_WAITING, decisions / EXPERIENCE)
            or self.misses >= MOST_MISSES
            or self.surprise >= ALARM
        )

    def take(self) -> list[Lesson]:
        taken, self.waiting, self.misses = self.waiting, [], 0
        return taken


def teach(
    lessons: list[Lesson], table: Table, mixture: Mixture, trust: Trust, junctions: Junctions
) -> None:
    """The table's rows and columns must still mean what they did when the lessons were noted."""
    lasts, rows, priors, lifts, recents, columns, weights, paces = zip(
        *map(structs.astuple, lessons), strict=True
    )
    activity = mixture.activate(table, rows)
    scores, prior = activity.scores, _stacked(priors)
    if told := [at for at, lift in enumerate(lifts) if lift]:
        telling = _stacked([lifts[at] for at in told]).reshape(len(told), -1, table.width)
        scores[told] += trust.scores(telling)
    forecasts = chances(scores, prior)
    taken = np.eye(table.width, dtype=np.float32)[list(columns)]
    errors = forecasts - taken
    if any(recents):
        # A batch under way explains part of a decision, and must not be blamed on context.
        queues = [junctions.at[last].queue for last in lasts]
        dials = [queue.batching for queue in queues]
        batches = batch_scores(recents, table.counts(activity.cells[activity.places(LOCAL)]))
        scores += np.array([[dial.value] for dial in dials], np.float32) * batches
        unexplained = chances(scores, prior) - taken
        for dial, slope in zip(dials, np.vecdot(unexplained, batches).tolist(), strict=True):
            dial.turn(slope, BATCH_RATE)
        made = np.array([[queue.decisions] for queue in queues], np.float32)
        errors = unexplained + REGARDLESS / (1 + (made / YOUNG) ** 2) * (errors - unexplained)
    if told:
        trust.correct(telling, errors[told], [weights[at] for at in told])
    mixture.correct(table, activity, errors, np.multiply(weights, paces, dtype=np.float32))


def _stacked(arrays: Sequence[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(arrays), np.float32).reshape(len(arrays), -1)
