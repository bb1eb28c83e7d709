"""Games of Liar's Bar as tables."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from liarsarena.analysis.rates import rates
from liarsarena.baselines.liars_bar.nash import equilibrium
from liarsarena.core.checks import unknown
from liarsarena.core.events import decided
from liarsarena.core.narration import thinking
from liarsarena.envs.liars_bar.audit import faults_of
from liarsarena.envs.liars_bar.cards import false_cards
from liarsarena.envs.liars_bar.env import LiarsBarEnv
from liarsarena.envs.liars_bar.moves import ACTION_NAMES
from liarsarena.envs.liars_bar.rounds import Play, Round, Step, replay, rounds_of
from liarsarena.records.episode import Episode, RecordError

_ROUNDS = "episode round player target hand shots bullet opinions started shot hit"
_PLAYS = (
    "episode round player target cards left lie source talk reasoning thinking "
    "answerer challenged answer_source answer_reasoning answer_thinking shooter hit"
)
_ENDGAMES = "episode round player target hand move best given_up off_path given_up_off_path source reasoning"


class LiarsBarTables:
    """`episode` is an index into the run's episodes. Rates count only the moves that an agent chose itself."""

    def __init__(self, episodes: Sequence[Episode]) -> None:
        self._games = [
            (number, episode, rounds_of(episode.events, episode.origin))
            for number, episode in enumerate(episodes)
            if episode.header.game == "liars_bar"
        ]
        if not self._games:
            raise ValueError("these records hold no game of Liar's Bar")
        self._names = list(dict.fromkeys(name for _, episode, _ in self._games for name in episode.header.players))

    @cached_property
    def rounds(self) -> pd.DataFrame:
        """A row for each round and living player: its snapshot as the round began, and whether it then shot."""
        rows = [
            (
                *(number, round.number, names[seat], round.target, tuple(hand), round.shots[seat], round.bullets[seat]),
                {names[subject]: text for (holder, subject), text in round.opinions.items() if holder == seat},
                *(seat == round.starter, seat == round.shooter, seat == round.shooter and round.hit),
            )
            for number, names, round in self._each_round()
            for seat, hand in round.hands.items()
        ]
        return pd.DataFrame(rows, columns=_ROUNDS.split())

    @cached_property
    def plays(self) -> pd.DataFrame:
        """A row for each play, with its answer and, if it was turned over, the shot."""
        rows = [
            (number, round.number, *_play_row(round, play, names))
            for number, names, round in self._each_round()
            for play in round.plays
        ]
        return pd.DataFrame(rows, columns=_PLAYS.split()).astype({"lie": bool, "challenged": bool, "hit": bool})

    def players(self) -> pd.DataFrame:
        """A row for each player, most wins first. Games, wins and survival points count finished games only."""
        results = [
            (name, 1, int(reward > 0), sum(other > place for other in outcome.places))
            for _, episode, _ in self._games
            if (outcome := episode.outcome)
            for name, reward, place in zip(episode.header.players, outcome.rewards, outcome.places, strict=True)
        ]
        totals = pd.DataFrame(results, columns=["player", "games", "wins", "survival_points"]).groupby("player").sum()
        table = pd.concat([totals, self.rounds.groupby("player")["shot"].sum().rename("shots")], axis=1)
        table = table.reindex(self._names)[["games", "wins", "shots", "survival_points"]].astype(float)
        table = table.fillna(0).astype(int).rename_axis("player")
        plays, challenges = self.plays.query("source == 'agent'"), self.challenges().query("answer_source == 'agent'")
        table = _with_rate(table, rates(plays, "player", "lie"), "plays", "lie_rate")
        table = _with_rate(table, rates(challenges, "answerer", "lie"), "challenges", "accuracy")
        return table.sort_values(["wins", "survival_points"], ascending=False, kind="stable")

    def head_to_head(self) -> pd.DataFrame:
        """Challenges won by the row's player against the column's, as challenger or as the one challenged."""
        challenges, order = self.challenges(), self.players().index
        wins = pd.crosstab(challenges["winner"], challenges["loser"])
        wins = wins.reindex(index=order.rename("winner"), columns=order.rename("loser"), fill_value=0)
        return wins.astype("Int64").mask(np.eye(len(order), dtype=bool))

    def challenges(self, *players: str) -> pd.DataFrame:
        """The challenged plays, with `winner` and `loser`: all of them, one player's, or those between two."""
        rows = self.plays[self.plays["challenged"]]
        for name in players:
            if name not in self._names:
                raise ValueError(unknown("player", name, self._names))
            rows = rows[(rows["player"] == name) | (rows["answerer"] == name)]
        player, answerer, lie = rows["player"], rows["answerer"], rows["lie"]
        return rows.assign(winner=answerer.where(lie, player), loser=player.where(lie, answerer))

    @cached_property
    def endgames(self) -> pd.DataFrame:
        """A row for each decision with two players left, with the chance of winning that it gave up.

        That is against our equilibrium. After moves that it does not make, the decision is `off_path`, and the figure
        stands in `given_up_off_path` instead, since it rests on a choice of beliefs. Damaged rounds are left out.
        """
        rows = [(number, *row) for number, episode, rounds in self._games for row in _endgame_rows(episode, rounds)]
        types = {"given_up": float, "off_path": bool, "given_up_off_path": float}
        return pd.DataFrame(rows, columns=_ENDGAMES.split()).astype(types)

    def given_up(self) -> pd.DataFrame:
        """A row for each player: its endgame decisions, the share off the path, and the mean given up on and off it."""
        chosen = self.endgames.query("source == 'agent'")
        table = chosen.groupby("player").agg(decisions=("off_path", "size"), off_path=("off_path", "mean"))
        for side in ("", "_off_path"):
            table = _with_rate(table, rates(chosen, "player", f"given_up{side}"), f"measured{side}", f"given_up{side}")
        return table.sort_values("given_up", kind="stable")

    def _each_round(self) -> Iterator[tuple[int, list[str], Round]]:
        return ((number, episode.header.players, round) for number, episode, rounds in self._games for round in rounds)


def _with_rate(table: pd.DataFrame, rate: pd.DataFrame, count: str, name: str) -> pd.DataFrame:
    columns = {"count": count, "mean": name, "low": f"{name}_low", "high": f"{name}_high"}
    return table.join(rate.rename(columns=columns)).fillna({count: 0}).astype({count: int})


def _play_row(round: Round, play: Play, names: Sequence[str]) -> tuple[Any, ...]:
    choice, answer, revealed = play.choice, play.answer, play.lie is not None
    return (
        *(names[play.seat], round.target, tuple(play.cards), tuple(play.left)),
        false_cards(play.cards, round.target) > 0,
        *((choice.source, choice.talk, choice.reasoning) if choice else ("agent", "", "")),
        thinking(choice),
        *(None if play.answerer is None else names[play.answerer], play.challenged),
        *((answer.source, answer.reasoning) if answer else (None if play.answerer is None else "agent", "")),
        thinking(answer),
        *(names[round.shooter] if revealed and round.shooter is not None else None, revealed and round.hit),
    )


def _endgame_rows(episode: Episode, rounds: list[Round]) -> Iterator[tuple[Any, ...]]:
    names, variant = episode.header.players, bool(episode.header.settings.get("last_must_challenge"))
    env, solution = LiarsBarEnv(num_players=len(names), last_must_challenge=variant), equilibrium(variant)
    damaged = faults_of(rounds, names, variant) if episode.faults else {}
    steps: list[tuple[Round, Step]] = []
    for round in rounds:
        if sum(round.alive) == 2 and round.number not in damaged:
            try:
                steps += [(round, step) for step in replay(env, round, names)]
            except ValueError as error:
                raise RecordError(f"{episode.origin}, round {round.number}: {error}") from None
    if not steps:
        return
    spots = solution.locate(np.array([step.observation for _, step in steps]))
    for (round, step), losses, off_path in zip(steps, solution.given_up[spots], solution.off_path[spots], strict=True):
        choice, loss = decided(step.decision), float(losses[step.move.id])
        yield (
            *(round.number, names[step.decision.seat or 0], round.target, step.hand, step.move.label),
            ACTION_NAMES[np.nanargmin(losses)],
            *((np.nan, True, loss) if off_path else (loss, False, np.nan)),
            *(choice.source, choice.reasoning),
        )
