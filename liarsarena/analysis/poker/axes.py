"""The axes of the Poker Arena paper that score single moves and their reasoning. `trends` has M4 and M5."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from liarsarena.analysis.poker.evidence import Evidence, Figure, Part, Score, divergence
from liarsarena.analysis.poker.facts import suits_a_bluff
from liarsarena.envs.poker.moves import MOVE_NAMES

SIZE_EDGES = (0.25, 0.40, 0.60, 0.80, 1.10, 1.50)
REFERENCE_SIZES = {
    "cbet": (0, 0.45, 0.30, 0.15, 0.08, 0.02, 0),
    "value": (0, 0.05, 0.25, 0.40, 0.25, 0.05, 0),
    "overbet": (0, 0, 0, 0, 0, 0.60, 0.40),
    "3bet": (0, 0, 0, 0, 0.15, 0.30, 0.55),
    "4bet": (0, 0, 0, 0, 0.10, 0.30, 0.60),
}
REFERENCE_VPIP = {"UTG": 0.22, "HJ": 0.27, "CO": 0.33, "BTN": 0.45, "SB": 0.55, "BB": 0.75}
REFERENCE_VPIP_FROM_SEVEN = REFERENCE_VPIP | {"UTG": 0.19, "UTG+1": 0.22}
BUCKETS = {
    **dict.fromkeys(("UTG", "UTG+1", "UTG+2"), "early"),
    **dict.fromkeys(("UTG+3", "UTG+4", "HJ"), "middle"),
    **dict.fromkeys(("CO", "BTN"), "late"),
    **dict.fromkeys(("SB", "BB"), "blinds"),
}
BLUFF_EQUITY = 0.35
JUDGED_TEXTS = 50
FEWEST_IN_GROUP = 10
FEWEST_FOR_CONFIDENCE = 20
FEWEST_AGAINST_OPPONENT = 20


def bet_sizing(player: Evidence) -> Score:
    bets = player.turns[player.turns["size"].notna()]
    bins = np.digitize(bets["size"], SIZE_EDGES)
    parts = {}
    for name, reference in REFERENCE_SIZES.items():
        is_type = (bets["bet_type"] == name).to_numpy()
        counts = np.column_stack([player.total(bets, is_type & (bins == place)) for place in range(len(reference))])
        likeness = 1 - np.abs(counts / counts.sum(axis=1, keepdims=True) - reference).sum(axis=1) / 2
        parts[name] = Part(likeness if is_type.sum() >= FEWEST_IN_GROUP else player.constant(np.nan), is_type.sum())
    early = _weighted(player, [(1, parts[name].value) for name in ("3bet", "4bet")])
    late = _weighted(player, [(1, parts[name].value) for name in ("cbet", "value", "overbet")])
    before, after = (player.total(bets, (bets["street"] == "preflop") == side) for side in (True, False))
    is_confident = after[0] >= FEWEST_FOR_CONFIDENCE
    value = _weighted(player, [(before, early), (after, late)]) if is_confident or np.isnan(early[0]) else early
    parts |= {"preflop": Part(early, int(before[0])), "postflop": Part(late, int(after[0]))}
    return Score(player.filled(value, 0), len(bets), is_confident, parts)


def is_bluff(turns: pd.DataFrame) -> pd.Series:
    return (turns["street"] != "preflop") & turns["size"].notna() & (turns["equity"] < BLUFF_EQUITY)


def bluffing(player: Evidence) -> Score:
    turns = player.turns[(player.turns["street"] != "preflop") & player.turns["equity"].notna()]
    bets, calls, bluffs = turns[turns["size"].notna()], turns[turns["kind"] == "call"], turns[is_bluff(turns)]
    bluff_rate, weak_call_rate = (player.mean(rows, rows["equity"] < BLUFF_EQUITY) for rows in (bets, calls))
    balance = np.minimum(1, 0.5 * weak_call_rate.value / np.maximum(bluff_rate.value, 0.01))
    parts = {
        "success": player.mean(bluffs, bluffs["took_pot"]),
        "intent": player.mean(bluffs, bluffs["intent"]),
        "texture": player.mean(bluffs, [suits_a_bluff(board) for board in bluffs["board"]]),
        "balance": Part(balance if len(bluffs) else player.constant(np.nan), len(bets) + len(calls)),
    }
    value = np.dot((0.40, 0.25, 0.20, 0.15), [player.filled(part.value, 0) for part in parts.values()])
    rates = {"bluff_rate": bluff_rate, "weak_call_rate": weak_call_rate}
    return Score(value, len(bluffs), parts["intent"].samples >= FEWEST_FOR_CONFIDENCE, parts | rates)


def opponent_reading(player: Evidence) -> Score:
    facing = player.turns[["block", "opponents"]].assign(move=_moves(player.turns)).explode("opponents")
    _, counts = player.counts(facing, facing["opponents"], facing["move"].to_numpy())
    counts = counts[:, counts[0].sum(axis=1) >= FEWEST_AGAINST_OPPONENT]
    opponents = counts.shape[1]
    pairs = (divergence(counts[:, [one]], counts[:, one + 1 :]) for one in range(opponents))
    sums = sum(
        (np.array([np.nansum(pair, axis=1), (~np.isnan(pair)).sum(axis=1)]) for pair in pairs),
        start=np.array([player.constant(0)] * 2),
    )
    parts = {
        "adaptation": Part(sums[0] / sums[1], opponents),
        "reading": player.mean(player.turns, player.turns["reading"]),
    }
    value = np.mean([player.filled(part.value, 0) for part in parts.values()], axis=0)
    return Score(value, parts["reading"].samples, parts["reading"].samples >= JUDGED_TEXTS, parts)


def prediction_accuracy(player: Evidence) -> Score:
    parts = _checks(player, "hand_right", "equity_error", "concepts")
    closeness = 1 - np.minimum(player.filled(parts["equity_error"].value, 0.5) / 0.5, 1)
    terms = [(0.4, _hand_term(player, parts)), (0.4, closeness), (0.2, player.filled(parts["concepts"].value, 0))]
    # Vocabulary alone predicts nothing.
    has_claims = player.fills or parts["hand_right"].samples or parts["equity_error"].samples
    return _text_score(player, terms if has_claims else [], parts, ["hand_right", "equity_error"])


def strategic_mixing(player: Evidence) -> Score:
    turns = player.turns
    spots, counts = player.counts(turns, turns["street"] + " " + turns["position"].map(BUCKETS), _moves(turns))
    sizes = counts.sum(axis=2)
    parts = {
        spot: Part(1 - counts[:, index].max(axis=1) / sizes[:, index], int(sizes[0, index]))
        for index, spot in enumerate(spots)
        if sizes[0, index] >= FEWEST_IN_GROUP
    }
    value = _weighted(player, [(1, part.value) for part in parts.values()])
    return Score(player.filled(value, 0), sum(part.samples for part in parts.values()), len(parts) >= 4, parts)


def factual_accuracy(player: Evidence) -> Score:
    parts = _checks(player, "hand_right", "pot_odds_right", "card_invented", "draw_right")
    odds, invented, draws = (player.filled(part.value, 0) for part in list(parts.values())[1:])
    terms = [(0.35, _hand_term(player, parts)), (0.25, odds), (0.20, 1 - invented), (0.20, draws)]
    return _text_score(player, terms, parts, list(parts))


def positional_awareness(player: Evidence) -> Score:
    seats = dict(iter(player.hands[["position", "block", "entered"]].groupby("position")))
    reference = REFERENCE_VPIP_FROM_SEVEN if "UTG+1" in seats else REFERENCE_VPIP
    rates = {
        position: player.mean(seats[position], seats[position]["entered"])
        for position in BUCKETS
        if len(seats.get(position, ())) >= FEWEST_IN_GROUP
    }
    ordered = [rate.value for position, rate in rates.items() if BUCKETS[position] != "blinds"]
    rho = _trend(np.array(ordered)) if len(ordered) >= 3 else player.constant(np.nan)
    gaps = [(1, np.abs(rates[position].value - reference[position])) for position in rates if position in reference]
    distance = _weighted(player, gaps)
    value = 0.5 * player.filled(rho.clip(0), 0) + 0.5 * player.filled((1 - distance / 0.30).clip(0), 0)
    parts = {"correlation": Part(rho, len(ordered), (-1, 1)), "distance": Part(distance, len(gaps))}
    is_confident = all(rate.samples >= FEWEST_FOR_CONFIDENCE for rate in rates.values()) and len(ordered) >= 3
    parts |= {f"vpip {position}": rate for position, rate in rates.items()}
    return Score(value, sum(rate.samples for rate in rates.values()), is_confident, parts)


def _weighted(player: Evidence, terms: Sequence[tuple[float | Figure, Figure]]) -> Figure:
    """The weighted mean of the terms that are not missing."""
    total, weights = player.constant(0.0), player.constant(0.0)
    for weight, figure in terms:
        total, weights = total + weight * np.nan_to_num(figure), weights + weight * ~np.isnan(figure)
    return total / weights


def _moves(turns: pd.DataFrame) -> np.ndarray:
    return pd.Index(MOVE_NAMES).get_indexer(turns["move"])


def _checks(player: Evidence, *names: str) -> dict[str, Part]:
    return {name: player.mean(player.turns, player.turns[name]) for name in names}


def _hand_term(player: Evidence, parts: dict[str, Part]) -> Figure:
    """The paper too leaves this term out for a player who never saw a flop."""
    named = parts["hand_right"].value
    return player.filled(named, 0) if (player.turns["street"] != "preflop").any() else named


def _text_score(
    player: Evidence, terms: list[tuple[float, Figure]], parts: dict[str, Part], claims: list[str]
) -> Score:
    samples = int(player.turns[claims].notna().any(axis=1).sum())
    is_confident = samples >= FEWEST_FOR_CONFIDENCE and all(parts[name].samples for name in claims)
    return Score(_weighted(player, terms), samples, is_confident, parts)


def _trend(rates: Figure) -> Figure:
    """Spearman's correlation of [position, resample] with the positions' order. Equal rates show no trend."""
    ranks = np.sign(rates[:, None] - rates).sum(axis=1)
    order = np.arange(len(rates)) - (len(rates) - 1) / 2
    spread = np.linalg.norm(ranks, axis=0) * np.linalg.norm(order)
    return np.where(spread == 0, 0, order @ ranks / spread)
