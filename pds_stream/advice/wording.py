"""Changes of belief in words."""

from collections.abc import Sequence

from pds_stream.records.findings import Belief, Change

_CHANGES_TOLD = 3


def headline(change: Change) -> str:
    before, after = change.before, change.after
    if after is None:
        return f"No longer supported: {before.text}" if before else ""
    if before is None or figure(before) == figure(after):
        return after.text
    if before.estimate is None or after.estimate is None:
        return f"{after.text} Before: {figure(before)}."
    direction = "Up" if after.estimate > before.estimate else "Down"
    return f"{direction} from {_as_stated(before)}: {after.text}"


def headlines(changes: Sequence[Change]) -> str:
    """The first few changes in full, and a count of the rest."""
    rest = len(changes) - _CHANGES_TOLD
    told = " ".join(map(headline, changes[:_CHANGES_TOLD]))
    return f"{told} And {rest} more change{'s' * (rest > 1)}." if rest > 0 else told


def _as_stated(belief: Belief) -> str:
    """A word such as "thousands" is stored as the least that it can mean, which nobody said."""
    word = belief.label.partition(f" {belief.measure.replace('_', ' ')}")[0]
    vague = belief.estimate and word and not any(map(str.isdigit, word))
    stated = word if vague else figure(belief)
    return f"an unconfirmed {stated}" if belief.unconfirmed and not vague else stated


def figure(belief: Belief | None) -> str:
    if belief is None:
        return "unknown"
    return (belief.level or "unknown") if belief.estimate is None else f"{belief.estimate:,.0f}"
