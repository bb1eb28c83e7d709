"""The figures of Liar's Bar."""

from collections.abc import Iterator

from liarsarena.analysis.report.cells import Cell, Column, Table, estimates, plain, with_interval, written
from liarsarena.analysis.report.figures import Figure, Figures


class LiarsBarFigures(Figures):
    def of_the_game(self) -> Iterator[Figure]:
        yield from (self._duels(), self._bluffing())

    def _duels(self) -> Figure:
        wins = self.run.liars_bar.head_to_head().astype(float).loc[self.charted, self.charted]
        leads = ((wins - wins.T) / (wins + wins.T)).fillna(0)
        columns = [
            Column(loser, [
                Cell("") if winner == loser else Cell(written(wins[loser][winner], ",.0f"), shade=leads[loser][winner])
                for winner in self.charted
            ])
            for loser in self.charted
        ]  # fmt: skip
        caption = "Won by the row's player against the column's, as the challenger or as the one challenged."
        return Figure("Challenges won", Table(self.charted, columns, "matrix"), caption, "half")

    def _bluffing(self) -> Figure:
        rows = self.run.liars_bar.players().reindex(self.players)
        columns = [
            estimates("Plays that were lies", with_interval(rows, "lie_rate"), ".0%", (0, 1)),
            estimates("Challenges that were right", with_interval(rows, "accuracy"), ".0%", (0, 1)),
            plain("Plays", rows["plays"]),
            plain("Challenges", rows["challenges"]),
            plain("Shots", rows["shots"]),
            plain("Survival points", rows["survival_points"]),
        ]
        caption = "Over the moves that a player chose itself, with 95% intervals. A survival point is a rival outlived."
        return Figure("Lies and challenges", Table(self.players, columns), caption)
