"""The figures of Liar's Bar."""

from collections.abc import Iterator

from liarsarena.analysis.report.cells import Cell, Table, estimates, matrix, plain, with_interval
from liarsarena.analysis.report.figures import Figure, Figures


class LiarsBarFigures(Figures):
    def of_the_game(self) -> Iterator[Figure]:
        yield from (self._duels(), self._bluffing())

    def _duels(self) -> Figure:
        wins = self.run.liars_bar.head_to_head()

        def cell(one: str, other: str) -> Cell:
            won, lost = int(wins.at[one, other]), int(wins.at[other, one])
            return Cell(f"{won:,}", shade=(won - lost) / max(won + lost, 1))

        caption = "Won by the row's player against the column's, as the challenger or as the one challenged."
        return Figure("Challenges won", matrix(self.charted, cell), caption, "half")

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
