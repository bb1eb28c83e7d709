"""How a tournament stands."""

from collections import Counter
from collections.abc import Sequence
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from liarsarena.core.agent import Notes
from liarsarena.core.env import Outcome

if TYPE_CHECKING:
    import pandas as pd

    from liarsarena.arena.schedule import Fixture


class Result(NamedTuple):
    """What a tournament keeps in hand of a finished episode."""

    outcome: Outcome
    notes: dict[str, Notes]
    """Each player's as the episode ended, if it has any memory."""


class Tally:
    """Safe for threads, so that a display can read it while episodes are in play."""

    def __init__(self, names: Sequence[str], fixtures: Sequence["Fixture"]) -> None:
        self.names, self._fixtures = names, fixtures
        self.total = len(fixtures)
        self.finished: dict[int, Result] = {}
        self.rewards = dict.fromkeys(names, 0.0)
        self.episodes: Counter[str] = Counter()
        self.decisions: Counter[str] = Counter()
        self.defaults: Counter[str] = Counter()
        self._lock = Lock()

    def decided(self, name: str, source: str) -> None:
        with self._lock:
            self.decisions[name] += source != "forced"
            self.defaults[name] += source == "default"

    def finish(self, episode: int, result: Result) -> None:
        with self._lock:
            self.finished[episode] = result
            for player, reward in zip(self._fixtures[episode].players, result.outcome.rewards, strict=True):
                self.rewards[self.names[player]] += reward
                self.episodes[self.names[player]] += 1

    def results(self) -> "pd.DataFrame":
        """The table that `run.results` would give, without reading the records, with each deal as a `unit`."""
        import pandas as pd

        rows = [
            (
                episode,
                self.names[player],
                seat,
                outcome.rewards[seat],
                outcome.places[seat],
                self._fixtures[episode].deal,
            )
            for episode, (outcome, _) in sorted(self.finished.items())
            for seat, player in enumerate(self._fixtures[episode].players)
        ]
        return pd.DataFrame(rows, columns=["episode", "player", "seat", "reward", "place", "unit"])
