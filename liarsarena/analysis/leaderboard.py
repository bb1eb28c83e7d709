"""Standings with their uncertainty."""

import pandas as pd
from scipy.special import stdtrit

CONFIDENCE = 0.95


def leaderboard(results: pd.DataFrame) -> pd.DataFrame:
    """Each player's total and mean reward, and a t interval on the mean, which a single episode leaves missing."""
    board = (
        results.assign(first=results["place"] == 1)
        .groupby("player")
        .agg(
            episodes=("reward", "size"),
            reward=("reward", "sum"),
            mean=("reward", "mean"),
            spread=("reward", "std"),
            firsts=("first", "sum"),
            mean_place=("place", "mean"),
        )
    )
    margin = stdtrit(board["episodes"] - 1, (1 + CONFIDENCE) / 2) * board["spread"] / board["episodes"] ** 0.5
    board = board.assign(low=board["mean"] - margin, high=board["mean"] + margin)
    columns = ["episodes", "reward", "mean", "low", "high", "spread", "firsts", "mean_place"]
    return board[columns].sort_values("mean", ascending=False, kind="stable")
