"""A team's commanders, and how often the advice foresaw their decisions."""

from itertools import islice
from typing import Literal

from msgspec import Struct, field

Standing = Literal["sole", "known", "new", "team"]


class Score(Struct, array_like=True, gc=False):
    """Of the `predictions` that a decision followed, `hits` had put it first."""

    decisions: int = 0
    predictions: int = 0
    hits: int = 0


class Roster(Struct):
    """Until the team's model is `shared` with a second person, it is the first one's own."""

    scores: dict[str, Score] = {}
    overall: Score = field(default_factory=Score)
    shared: bool = False

    def standing(self, commander: str | None) -> Standing:
        if commander in self.scores:
            return "known" if self.shared else "sole"
        return "team" if commander is None else "new"

    def record(self, commander: str, advice: str | None, action: str) -> None:
        # Kept in order of last decision.
        own = self.scores.pop(commander) if commander in self.scores else Score()
        self.scores[commander] = own
        for score in (own, self.overall):
            score.decisions += 1
            if advice is not None:
                score.predictions += 1
                score.hits += advice == action

    def retire(self) -> set[str]:
        """Drop the quarter who have been silent longest, and name them."""
        silent = list(islice(self.scores, len(self.scores) // 4))
        for commander in silent:
            del self.scores[commander]
        return set(silent)
