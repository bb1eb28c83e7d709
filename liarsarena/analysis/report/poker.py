"""The figures of poker."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from liarsarena.analysis.poker.profile import AXES
from liarsarena.analysis.report import charts
from liarsarena.analysis.report.cells import Column, Table, estimates, plain, with_interval, written
from liarsarena.analysis.report.figures import HALF_WIDTH, Figure, Figures
from liarsarena.core.events import ROUND_END


class PokerFigures(Figures):
    def means(self) -> list[Column]:
        raw, adjusted = self.board[["mean", "low", "high"]], with_interval(self.board, "adjusted")
        return _side_by_side({"Mean chips": raw, "Luck-adjusted": adjusted})

    def progress(self) -> Iterator[Figure]:
        hands = [
            dict(zip(episode.header.players, event.data["rewards"], strict=True))
            for episode in self.run.episodes
            if episode.outcome
            for event in episode.events
            if event.kind == ROUND_END
        ]
        yield self.cumulative(pd.DataFrame(hands, columns=self.charted, dtype=float), "Hands", "Chips")

    def of_the_game(self) -> Iterator[Figure]:
        yield from (*self._styles(), self._per_hand(), self._profile())

    def _styles(self) -> Iterator[Figure]:
        points = self.board.loc[self.charted, ["vpip", "af"]].dropna()
        caption = (
            "VPIP is the share of hands entered by choice. AF is bets and raises for each call, "
            "so a player that never called has no dot."
        )
        if len(points):
            chart = charts.scatter(
                points, self.colours, "VPIP, tight to loose", "AF, passive to aggressive", HALF_WIDTH
            )
            yield Figure("Playing style", chart, caption, "half")

    def _per_hand(self) -> Figure:
        board = self.board
        raw, adjusted = with_interval(board, "bb_per_100"), with_interval(board, "adjusted_bb_per_100")
        columns = [
            *_side_by_side({"Big blinds per 100 hands": raw, "Luck-adjusted": adjusted}),
            plain("Hands", board["hands"]),
            plain("Won", board["hands_won"]),
            plain("VPIP", board["vpip"], ".0%"),
            plain("PFR", board["pfr"], ".0%"),
            plain("AF", board["af"], ".2f"),
        ]
        caption = (
            "The adjustment takes out the luck of the hole cards and the board, and needs every card to be known. "
            "PFR is the share of hands raised before the flop."
        )
        return Figure("By the hand", Table(self.players, columns), caption)

    def _profile(self) -> Figure:
        chosen = None if len(self.players) == self.everybody else self.players
        profile, columns = self.run.poker.profile(players=chosen), []
        for axis, name in AXES.items():
            rows = profile.axes.xs(axis, level="axis").reindex(self.players)
            cells = estimates(axis, rows[["score", "low", "high"]], ".2f", (0, 1)).cells
            marked = [
                cell._replace(hint=f"{cell.detail or 'No interval'}; {samples:,} samples", style=f"confidence-{trust}")
                for cell, samples, trust in zip(cells, rows["samples"], rows["confidence"], strict=True)
            ]
            columns.append(Column(axis, marked, name))
        summary, shared = profile.summary.reindex(self.players), profile.summary["axes"].max()
        mean = estimates("Mean", summary[["mean", "low", "high"]], ".2f", (0, 1))
        columns.append(Column("Mean", [cell._replace(hint=cell.detail) for cell in mean.cells], f"of {shared} axes"))
        caption = (
            "Scores from 0 to 1, with 95% intervals. Faint scores rest on few samples. A dash is an axis that these "
            "records cannot measure: M6 and M8 need reasoning, and M2 and M3 also need judges. The mean is over the "
            "axes that every player has."
        )
        rho, p, _ = self.run.profile_against_chips(players=chosen)
        if not np.isnan(rho):
            caption += f" Its rank correlation with chips is {written(rho, 'z.2f')} (Spearman, p = {p:.2g})."
        return Figure("Profile", Table(self.players, columns, "scores"), caption)


def _side_by_side(measures: dict[str, pd.DataFrame]) -> list[Column]:
    """On one scale. A measure that nobody has is left out."""
    known = pd.concat([rows.stack() for rows in measures.values()]).dropna()
    scale = (known.min(), known.max()) if len(known) else ()
    return [estimates(label, rows, scale=scale) for label, rows in measures.items() if rows.notna().any(axis=None)]
