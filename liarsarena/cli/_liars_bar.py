"""The tables of Liar's Bar, for the terminal."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd
from rich import box
from rich.table import Column, Table
from rich.text import Text

from liarsarena.analysis.liars_bar import LiarsBarTables
from liarsarena.core.narration import quoted
from liarsarena.core.text import counted, printable


def summary(tables: LiarsBarTables) -> Iterator[Table]:
    players, duels, endgames = tables.players(), tables.head_to_head(), tables.given_up()
    yield _by_player(
        "Totals, with 95% intervals",
        ("Games", "Wins", "Shots", "Survival", "Lie rate", "Challenges right"),
        {
            row.Index: (
                *(f"{count:,}" for count in (row.games, row.wins, row.shots, row.survival_points)),
                *(_rate(row, "lie_rate", 0), _rate(row, "accuracy", 0)),
            )
            for row in players.itertuples()
        },
    )
    yield _by_player(
        "Challenges won, on either side, against",
        list(duels.columns),
        {name: ["" if pd.isna(wins) else f"{wins:,}" for wins in row] for name, row in duels.iterrows()},
    )
    if len(endgames):
        yield _by_player(
            "Chance of winning given up in each decision with two players left",
            ("Decisions", "Off the path", "Given up on it", "Given up off it"),
            {
                row.Index: (
                    *(f"{row.decisions:,}", f"{row.off_path:.0%}"),
                    *(_rate(row, "given_up", 2), _rate(row, "given_up_off_path", 2)),
                )
                for row in endgames.itertuples()
            },
        )


def blunders(endgames: pd.DataFrame, most: int, origins: Sequence[str]) -> Iterator[str]:
    for row in endgames.query("source == 'agent' and given_up > 0.0005").nlargest(most, "given_up").itertuples():
        held = f"{row.player} holds {' '.join(row.hand)} with target {row.target}"
        cost = f"chooses to {row.move}, and gives up {row.given_up:.1%}"
        best = row.best.replace("_true_", " true and ").replace("_", " ")
        yield printable(f"{origins[row.episode]}, round {row.round}: {held}, {cost}. Best was to {best}.")


def challenges(rows: pd.DataFrame, players: Sequence[str], origins: Sequence[str]) -> Iterator[str]:
    for row in rows.itertuples():
        play = f"{row.player} plays {' '.join(row.cards)} as {row.target}, keeping {' '.join(row.left) or 'nothing'}"
        yield printable(f"{origins[row.episode]}, round {row.round}: {play}.")
        for who, verb, words in (
            (row.player, "thinks", row.reasoning),
            (row.player, "says", row.talk),
            (row.answerer, "thinks", row.answer_reasoning),
        ):
            if words:
                yield printable(f"  {who} {verb}: {quoted(words)}")
        fate = "is out" if row.hit else "survives"
        yield printable(f"  {row.answerer} challenges {'a lie' if row.lie else 'the truth'}. {row.loser} {fate}.")
        yield ""
    score = ", ".join(f"{name} won {(rows['winner'] == name).sum():,}" for name in players)
    yield printable(f"{counted(len(rows), 'challenge')}: {score}.")


def _by_player(title: str, headings: Sequence[str], rows: Mapping[str, Sequence[str]]) -> Table:
    figures = (Column(Text(printable(heading)), justify="right", overflow="fold") for heading in headings)
    table = Table(Column("Player", overflow="fold"), *figures, title=title, title_justify="left")
    table.box, table.pad_edge, table.show_edge, table.collapse_padding = box.SIMPLE_HEAD, False, False, True
    for name, cells in rows.items():
        table.add_row(Text(printable(name)), *cells)
    return table


def _rate(row: Any, name: str, decimals: int) -> str:
    mean, low, high = (100 * getattr(row, name + part) for part in ("", "_low", "_high"))
    interval = "" if math.isnan(low) else f" ({low:.{decimals}f} to {high:.{decimals}f})"
    return "" if math.isnan(mean) else f"{mean:.{decimals}f}%{interval}"
