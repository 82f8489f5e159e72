"""Decisions that wait to correct the weights together, which costs far less than one by one."""

import numpy as np
from msgspec import Struct

from pds_stream.dtm.delay import BATCH_RATE
from pds_stream.dtm.junctions import Junctions
from pds_stream.dtm.levels import LOCAL
from pds_stream.dtm.mixture import Mixture, chances
from pds_stream.dtm.table import Table
from pds_stream.dtm.telltales import Trust

MOST_WAITING = 64
MOST_MISSES = 12  # So that a change of habit is not kept waiting.
EXPERIENCE = 64  # One lesson may wait for each so many decisions of the team's.


class Lesson(Struct, array_like=True, gc=False):
    """A decision's `column`, and what the advice before it rested on, as the bytes of arrays.

    `recent` is the mix of the last few decisions after the `last` action, if episodes overlap.
    """

    last: str
    rows: bytes
    prior: bytes
    lifts: bytes
    recent: bytes
    column: int
    weight: float
    pace: float


class Lessons(Struct):
    waiting: list[Lesson] = []
    misses: int = 0

    def add(self, lesson: Lesson, hit: bool, decisions: int) -> bool:
        """Whether they are now due to be taught."""
        self.waiting.append(lesson)
        self.misses += not hit
        count = len(self.waiting)
        return (
            count >= MOST_WAITING or self.misses >= MOST_MISSES or count * EXPERIENCE >= decisions
        )


def teach(
    lessons: list[Lesson], table: Table, mixture: Mixture, trust: Trust, junctions: Junctions
) -> None:
    """The table's rows and columns must still mean what they did when the lessons were noted."""
    activity = mixture.activate(table, [lesson.rows for lesson in lessons])
    scores, width = activity.scores, table.width
    told = [at for at, lesson in enumerate(lessons) if lesson.lifts]
    if told:
        lifts = _stacked([lessons[at].lifts for at in told]).reshape(len(told), -1, width)
        scores[told] += trust.scores(lifts)
    # A batch under way explains part of a decision, and must not be blamed on context.
    batched = [at for at, lesson in enumerate(lessons) if lesson.recent]
    if batched:
        dials = [junctions.at[lessons[at].last].queue.batching for at in batched]
        local = activity.rows[activity.members.indices[activity.members.indptr[batched] + LOCAL]]
        counts = table.counts(table.cells[local])
        recent = _stacked([lessons[at].recent for at in batched])[:, :width]
        batches = np.log((recent + 0.01) / (counts / (counts[:, :1] + 1e-9) + 0.01))
        scores[batched] += np.array([[dial.value] for dial in dials], np.float32) * batches
    errors = chances(scores, _stacked([lesson.prior for lesson in lessons]))
    errors[np.arange(len(lessons)), [lesson.column for lesson in lessons]] -= 1
    if batched:
        for dial, slope in zip(dials, np.vecdot(errors[batched], batches).tolist(), strict=True):
            dial.turn(slope, BATCH_RATE)
    if told:
        trust.correct(lifts, errors[told], [lessons[at].weight for at in told])
    weights = np.array([lesson.weight * lesson.pace for lesson in lessons], np.float32)
    mixture.correct(table, activity, errors, weights)


def _stacked(arrays: list[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(arrays), np.float32).reshape(len(arrays), -1)
