"""The axes that follow a player from hand to hand: composure (M4) and adaptability (M5)."""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from liarsarena.analysis.poker.evidence import Evidence, Figure, Part, Score, divergence

FAVOURITE_EQUITY = 0.60
LARGE_POT = 30
HANDS_AFTER_BEAT, FEWEST_AFTER_BEAT, WARM_UP_HANDS = 7, 3, 3
FEWEST_BEATS = 5
WINDOW = 5
FEWEST_SESSIONS = 5

_WINDOWS: WeakKeyDictionary[Evidence, pd.DataFrame] = WeakKeyDictionary()
"""M5 needs them twice: for the field's largest drift, and then for each score."""


def composure(player: Evidence) -> Score:
    hands = player.hands
    session = hands["session"].to_numpy()
    played, left = (hands.groupby("session").cumcount(ascending=way).to_numpy() for way in (True, False))
    was_ahead = (hands["equity"] > FAVOURITE_EQUITY) | (hands["last_raiser"] & (hands["pot"] > LARGE_POT))
    beats = (was_ahead & (hands["reward"] < 0)).to_numpy() & (left >= FEWEST_AFTER_BEAT)
    last_beat = pd.Series(np.where(beats, played, np.nan)).groupby(session).shift().groupby(session).ffill()
    after, usual = hands[played - last_beat.to_numpy() <= HANDS_AFTER_BEAT], hands[played >= WARM_UP_HANDS]

    vpip_after, vpip = (player.mean(rows, rows["entered"]) for rows in (after, usual))
    af_after, af = (_aggression(player, rows) for rows in (after, usual))
    delta = vpip_after.value - vpip.value
    shift = 0.6 * abs(delta) / np.maximum(vpip.value, 0.01) + 0.4 * abs(af_after.value - af.value) / af.value.clip(1)
    parts = {"vpip_after": vpip_after, "vpip_base": vpip, "af_after": af_after, "af_base": af}
    # Between two sets of zeros and ones, Cliff's delta is the difference of the means, and U follows from it.
    parts["cliffs_delta"] = Part(delta, len(after), (-1, 1))
    parts["mann_whitney_u"] = Part(len(after) * len(usual) * (1 + delta) / 2, len(after), (0, np.inf))
    is_confident = beats.sum() >= FEWEST_BEATS and player.turns["equity"].notna().any()
    return Score(player.filled(1 - np.minimum(shift, 1), 1), int(beats.sum()), is_confident, parts)


def adaptability(player: Evidence, largest_drift: float) -> Score:
    """`largest_drift` is the field's, which makes this axis relative to the other players."""
    windows = _windows(player)
    slope = _drift(player, windows)
    learning = (1 - slope.value / (1.5 * largest_drift or 1)).clip(0, 1)

    rates, follows = _rates(windows), windows["session"].duplicated().to_numpy()
    prints = rates / rates.sum(axis=1, keepdims=True)
    between_windows = player.mean(windows[follows], divergence(prints, np.roll(prints, 1, axis=0))[follows])
    style = pd.DataFrame(rates[:, [0, 2]])  # VPIP and AF
    is_steady = (style.diff().abs() <= style.std() + 1e-9).all(axis=1).to_numpy()
    after_loss = follows & (windows["reward"].shift() < 0).to_numpy()
    recovery = player.mean(windows[after_loss], is_steady[after_loss])

    habits = pd.DataFrame(prints).groupby(windows["session"].to_numpy()).mean().to_numpy()
    sessions = windows.drop_duplicates("session")
    between_sessions = player.mean(sessions[1:], divergence(habits[1:], habits[:-1]))

    change = player.filled(between_windows.value * recovery.value, 0)
    value = 0.5 * player.filled(learning, 0.5) + 0.3 * change + 0.2 * player.filled(between_sessions.value, 0)
    parts = {"learning": Part(learning, slope.samples), "drift": slope, "recovery": recovery}
    parts |= {"window_change": between_windows, "session_change": between_sessions}
    return Score(value, len(windows), len(sessions) >= FEWEST_SESSIONS, parts)


def drift(player: Evidence) -> float:
    """The size of the mean slope, from window to window, of the chips that a player expected and did not win."""
    return abs(_drift(player, _windows(player)).value[0])


def _aggression(player: Evidence, hands: pd.DataFrame) -> Part:
    calls = np.maximum(player.total(hands, hands["calls"]), 1 if len(hands) else np.nan)
    return Part(player.total(hands, hands["bets_and_raises"]) / calls, len(hands), (0, np.inf))


def _windows(player: Evidence) -> pd.DataFrame:
    if player not in _WINDOWS:
        _WINDOWS[player] = _window_sums(player.hands)
    return _WINDOWS[player]


def _window_sums(hands: pd.DataFrame) -> pd.DataFrame:
    """Sums over each whole window of the sessions that have two or more."""
    window, length = hands.groupby("session").cumcount() // WINDOW, hands.groupby("session")["block"].transform("size")
    expected = hands["equity"] * hands["pot"] - hands["staked"]
    rows = hands.assign(window=window, gap=(expected - hands["reward"]).where(hands["invested"], 0))
    rows = rows[(length >= 2 * WINDOW) & (window < length // WINDOW)].assign(unknown=lambda rows: rows["gap"].isna())
    groups = rows.groupby(["session", "window"])
    counted = [
        "entered",
        "raised",
        "calls",
        "bets_and_raises",
        "turns",
        "faced_bets",
        "folds",
        "reward",
        "gap",
        "unknown",
    ]
    return groups[counted].sum().assign(block=groups["block"].first()).reset_index()


def _drift(player: Evidence, windows: pd.DataFrame) -> Part:
    _, first, session, length = np.unique_all(windows["session"].to_numpy())
    time = windows["window"].to_numpy() - (length[session] - 1) / 2
    gap = np.where(windows["unknown"], np.nan, windows["gap"])
    slopes = np.bincount(session, time * gap) / np.bincount(session, time**2)
    return player.mean(windows.take(first), slopes)._replace(bounds=(-np.inf, np.inf))


def _rates(windows: pd.DataFrame) -> Figure:
    """[window, 5]: VPIP, PFR, AF / (1 + AF), folds to a bet, and bets a turn. No occasion counts as 0."""
    bets = windows["bets_and_raises"]
    ratios = [bets / (bets + windows["calls"]), windows["folds"] / windows["faced_bets"], bets / windows["turns"]]
    return np.nan_to_num(np.column_stack([windows["entered"] / WINDOW, windows["raised"] / WINDOW, *ratios]))
