"""Did episodes go as the values said they would, before the values had seen them?"""

from math import inf, sqrt

from msgspec import Struct, structs

MIN_EPISODES = 30
PROVEN, REFUTED = 0.5, 0.1  # Shares of a forecast gain that came true.


class TrackRecord(Struct):
    """Running sums for a regression of what episodes gained on what was forecast."""

    episodes: float = 0.0
    forecast: float = 0.0
    gained: float = 0.0
    forecast_squares: float = 0.0
    gained_squares: float = 0.0
    products: float = 0.0

    def add(self, forecast: float, gained: float) -> None:
        self.episodes += 1
        self.forecast += forecast
        self.gained += gained
        self.forecast_squares += forecast**2
        self.gained_squares += gained**2
        self.products += forecast * gained

    def faded(self) -> TrackRecord:
        """At half weight: older values are only a guide to how good the new ones are."""
        return TrackRecord(*(total / 2 for total in structs.astuple(self)))

    @property
    def proven(self) -> bool:
        share, error = self._share_that_came_true()
        return share - 2 * error > PROVEN

    @property
    def refuted(self) -> bool:
        share, error = self._share_that_came_true()
        return share + 2 * error < REFUTED

    def _share_that_came_true(self) -> tuple[float, float]:
        """The regression's slope, and its standard error."""
        if self.episodes < MIN_EPISODES:
            return 0.0, inf
        spread = self.forecast_squares - self.forecast**2 / self.episodes
        if spread < 1e-9:
            return 0.0, inf
        slope = (self.products - self.forecast * self.gained / self.episodes) / spread
        missed = self.gained_squares - self.gained**2 / self.episodes - slope**2 * spread
        return slope, sqrt(max(0.0, missed) / self.episodes / spread)
