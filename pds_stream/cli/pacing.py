"""Playing a timeline against the clock."""

import time
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from pds_stream.records.events import EPOCH


def paced[Timed](
    items: Iterable[Timed], speed: float | None, time_of: Callable[[Timed], datetime]
) -> Iterator[Timed]:
    """Hold each item until its time comes, at `speed` times real time. Delays do not add up."""
    if speed is None:
        yield from items
        return
    start: tuple[datetime, float] | None = None
    for item in items:
        moment = time_of(item)
        if start is not None:
            due = start[1] + (moment - start[0]).total_seconds() / speed
            time.sleep(max(0.0, due - time.monotonic()))
        elif moment != EPOCH:  # Items before the first real time have none to wait for.
            start = moment, time.monotonic()
        yield item
