"""All that can be said of a set of poker episodes."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from liarsarena.analysis.ablation import condition_of
from liarsarena.analysis.poker.profile import Profile, own_turns, profile
from liarsarena.analysis.poker.questions import RUBRICS, keyed
from liarsarena.analysis.poker.tables import hand_rows, hands_with_luck, joined, turn_rows
from liarsarena.analysis.poker.verdicts import Verdicts
from liarsarena.analysis.sessions import sessions, units
from liarsarena.core.checks import unknown
from liarsarena.core.forms import as_call
from liarsarena.records.episode import Episode

if TYPE_CHECKING:
    from liarsarena.analysis.poker.panel import Judge
    from liarsarena.llm.ledger import Ledger


class PokerTables:
    """Unfinished episodes count as far as they go. `episode` indexes `episodes`."""

    def __init__(self, episodes: Sequence[Episode]) -> None:
        self._episodes = episodes
        self._poker = [(number, episode) for number, episode in enumerate(episodes) if episode.header.game == "poker"]
        if episodes and not self._poker:
            raise ValueError(f"this is for poker, and these records are of {episodes[0].header.game}")
        self._profiles: dict[Any, Profile] = {}

    @cached_property
    def hands(self) -> pd.DataFrame:
        """A row for each finished hand and each seat dealt in, with its luck."""
        return joined(self._poker, hands_with_luck)[0]

    @property
    def turns(self) -> pd.DataFrame:
        """A row for each decision, with the equity that the player could know."""
        return self._play[1]

    @property
    def verdicts(self) -> pd.DataFrame:
        """A row for each judge and text that it was asked about."""
        texts = pd.concat([keyed(own_turns(self.turns), question) for question in RUBRICS])
        return texts[["episode", "round", "turn", "key"]].merge(self._verdicts.table(), on="key").drop(columns="key")

    def profile(self, fill: str | None = None, players: Sequence[str] | None = None) -> Profile:
        chosen = None if players is None else (players,) if isinstance(players, str) else tuple(players)
        if (fill, chosen) not in self._profiles:
            session, unit = sessions(self._episodes), units(self._episodes)
            hands, turns = (table.assign(unit=unit[table["episode"]]) for table in self._play)
            scores, own = (
                self._verdicts.table().groupby("key")["score"].mean(),
                own_turns(turns[turns["reasoning"] != ""]),
            )
            judged = {question: keyed(own, question)["key"].map(scores).astype(float) for question in RUBRICS}
            hands = hands.assign(session=session[hands["episode"]])
            self._profiles[fill, chosen] = profile(hands, turns.assign(**judged), fill, chosen)
        return self._profiles[fill, chosen]

    def judge(self, judges: Sequence["Judge"], ledger: "Ledger", families: Mapping[str, str] = {}) -> None:
        """Ask for the verdicts that are missing. `families` adds to those that the records give."""
        from liarsarena.analysis.poker.judges import ask_judges

        headers = [episode.header for _, episode in self._poker]
        players: dict[str, Any] = {name: {} for header in headers for name in header.players}
        players |= {entrant["name"]: entrant for header in headers for entrant in header.tags.get("entrants", ())}
        for name, family in families.items():
            if name not in players:
                raise ValueError(f"families: {unknown('player', name, players)}")
            players[name] = players[name] | {"family": family}
        for name, model in self._models().items():
            players[name] = {"model": model} | players[name]
        self._profiles.clear()
        conditions = {number: condition_of(episode) for number, episode in self._poker}
        turns = own_turns(self.turns.assign(condition=self.turns["episode"].map(conditions)))
        ask_judges(turns, judges, players, self._verdicts, ledger)

    def _models(self) -> dict[str, str]:
        """By player, from the traces, since records made outside the arena list no entrants."""
        return {
            episode.header.players[seat]: call["model"]
            for _, episode in self._poker
            for _, _, seat, data, _ in episode.events
            for call in map(as_call, data.get("trace", ()))
            if seat is not None and "model" in call
        }

    @cached_property
    def _play(self) -> list[pd.DataFrame]:
        """The hands without their luck, which is slow and which no axis needs, and the turns."""
        return joined(self._poker, lambda batch, _: hand_rows(batch), turn_rows)

    @cached_property
    def _verdicts(self) -> Verdicts:
        return Verdicts(self._episodes)
