"""Local best response for heads-up hold'em (Lisý and Bowling, 2017).

It follows the policy's range by Bayes' rule, and takes the move that would be best if the hand were then checked down.
It sees no hidden card, so what it wins is a lower bound on the policy's exploitability.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any, cast

import numpy as np

from liarsarena.baselines.matches import Estimate
from liarsarena.baselines.poker import GIVE_UP, STAY_IN, RandomPlayer, ScriptedPlayer, intents
from liarsarena.baselines.rl.network import NetworkPolicy
from liarsarena.cards import CARD_NAMES, equity_batch, parse_cards
from liarsarena.core.agent import Decision
from liarsarena.core.checks import unknown, whole_number
from liarsarena.core.kernel_state import Array
from liarsarena.core.loop import checked_agent
from liarsarena.core.moves import Move
from liarsarena.core.seeds import checked_seed, derive_seed
from liarsarena.envs.poker.env import PokerEnv
from liarsarena.envs.poker.observation import HOLE_CARDS
from liarsarena.envs.poker.state import CHECK_OR_CALL, FOLD, LEAST_RAISE, STREETS
from liarsarena.envs.poker.view import PokerView
from liarsarena.wrappers.single_seat_vector import suits

HOLDINGS = np.array(list(combinations(range(52), 2)), np.uint8)
TABLE: dict[str, Any] = {"stacks": 1000, "blinds": (5, 10)}
TRIALS = 64
"""Run-outs against each holding."""
POLLED = 64
"""Holdings, drawn from the range, that are asked whether they would fold to a raise."""
DOUBT = 0.01
"""The weight left to a holding with which a scripted player, asked only once, would have moved otherwise."""

Reader = Callable[[Decision, Array], Array]
"""From a decision and some holdings, to the probability of each action with each."""


def local_best_response(
    policy: Any, hands: int = 10_000, seed: int | None = 0, first_street: str = "preflop", **table: Any
) -> Estimate:
    """Milli-big-blinds a hand won from `policy`: a name, a checkpoint, or an agent with `probabilities(decision)`.

    Each deal is played from both seats. Before `first_street` the responder only checks or calls, which often wins
    more, since it is too short-sighted for the early streets. `table` changes the game, which is 100 big blinds deep.
    """
    if first_street not in STREETS:
        raise ValueError(unknown("street", first_street, STREETS))
    if fixed := table.keys() & {"num_players", "max_hands"}:
        raise ValueError(f"local best response plays single hands, heads-up, so it takes no {min(fixed)}")
    agent, env = checked_agent(policy, "poker"), PokerEnv(**TABLE | table, num_players=2, max_hands=1)
    if not suits(agent, env.settings):
        raise ValueError("the policy was trained with other bet_sizes: pass those")
    responder, seed = _Responder(env, agent, STREETS.index(first_street)), checked_seed(seed)
    deals = whole_number("hands", hands, 4, 10**9) // 2
    won = [[responder.play(derive_seed(seed, "deal", deal), seat) for seat in (0, 1)] for deal in range(deals)]
    return Estimate.of(np.sum(won, axis=1) * 1000 / env.settings.levels[0][1], np.full(deals, 2))


class _Responder:
    def __init__(self, env: PokerEnv, agent: Any, first_street: int) -> None:
        self._env, self._agent, self._first_street, self._read = env, agent, first_street, _reader_of(agent)

    def play(self, seed: int, seat: int) -> float:
        """The chips that it wins in one hand, less the luck of the board, which has a mean of 0."""
        env, me = self._env, f"player_{seat}"
        env.reset(seed=seed)
        self._random = np.random.default_rng(derive_seed(seed, "responder", seat))
        self._range, self._equities = np.ones(len(HOLDINGS)), dict[int, Array]()
        own, theirs = (parse_cards(cast(PokerView, env.view(f"player_{s}")).hole_cards) for s in (seat, 1 - seat))
        board, luck = parse_cards(()), 0.0
        self._rule_out(own)
        while not env.is_over:
            decision = env.decision(int(self._random.integers(2**63)))
            view = cast(PokerView, decision.view)
            if len(view.board) > len(board):
                before, board = self._score(own, theirs, board), parse_cards(view.board)
                self._rule_out(board)
                luck += view.pot * (self._score(own, theirs, board) - before)
            if env.agent_selection == me:
                move = env.resolve(self._best_action(decision, own, board))
            else:
                move = env.resolve(self._agent.act(decision))
                self._learn_from(decision, move)
            env.step(move)
            if env.is_over and move.name != "fold":
                matched = min(move.amount or 0, view.current_bet)
                starts = zip(env.settings.seat_stacks, view.seats, strict=True)
                stakes = [start - one.stack - one.bet + matched for start, one in starts]
                return self._score(own, theirs, board) * sum(stakes) - stakes[seat] - luck
        return env.outcome().rewards[seat] - luck

    def _rule_out(self, cards: tuple[int, ...]) -> None:
        self._range[np.isin(HOLDINGS, cards).any(1)] = 0

    def _learn_from(self, decision: Decision, move: Move) -> None:
        if move.name != "fold":
            offered = np.flatnonzero(decision.observation["action_mask"]).tolist()
            nearest = min(offered, key=lambda action: _distance(self._env.resolve(action), move))
            possible = np.flatnonzero(self._range)
            self._range[possible] *= self._read(decision, HOLDINGS[possible])[:, nearest] + 1e-12
            self._range /= self._range.sum()

    def _poll(self) -> Array:
        return self._random.choice(len(HOLDINGS), POLLED, p=self._range / self._range.sum())

    def _score(self, own: tuple[int, ...], theirs: tuple[int, ...], board: tuple[int, ...]) -> float:
        """The share of the pot to count in the result: against the range where that is exact, for less noise."""
        is_exact = type(self._agent) in (NetworkPolicy, RandomPlayer)  # A subclass may not act as its `batch` says.
        holdings = HOLDINGS[self._poll()] if is_exact else np.array([theirs], np.uint8)
        return float(self._shares(own, holdings, board, TRIALS * POLLED // len(holdings)).mean())

    def _best_action(self, decision: Decision, own: tuple[int, ...], board: tuple[int, ...]) -> int:
        view, mask = cast(PokerView, decision.view), decision.observation["action_mask"]
        if STREETS.index(view.street) < self._first_street:
            return CHECK_OR_CALL
        if len(board) not in self._equities:
            equities, possible = np.zeros(len(HOLDINGS)), np.flatnonzero(self._range)
            equities[possible] = self._shares(own, HOLDINGS[possible], board, TRIALS)
            self._equities[len(board)] = equities
        equities, weights = self._equities[len(board)], self._range / self._range.sum()
        equity = weights @ equities
        mine, theirs = view.seats[view.seat], view.seats[1 - view.seat]
        reach = min(mine.bet + mine.stack, theirs.bet + theirs.stack)
        pot = view.pot - max(theirs.bet - reach, 0)

        def showdown(total: int, share: Any) -> Any:
            """The gain over folding now, if both bets come to `total` and are checked down."""
            added, matched = min(total, reach) - mine.bet, max(min(total, reach) - theirs.bet, 0)
            return share * (pot + added + matched) - added

        worth = {CHECK_OR_CALL: showdown(view.current_bet, equity)} | ({FOLD: 0.0} if mask[FOLD] else {})
        polled = self._poll()
        for action, total, after in self._raises(mask):
            folds = np.zeros(POLLED) if after is None else self._read(after, HOLDINGS[polled])[:, FOLD]
            # The poll decides only what folding adds, so that its noise does not pass for a reason to raise.
            worth[action] = showdown(total, equity) + np.mean(folds * (pot - showdown(total, equities[polled])))
        return max(worth, key=worth.__getitem__)

    def _raises(self, mask: Array) -> Iterator[tuple[int, int, Decision | None]]:
        """Each legal raise, its total, and the decision that it would put to the policy."""
        for action in (LEAST_RAISE + np.flatnonzero(mask[LEAST_RAISE:])).tolist():
            twin = self._env.clone()
            total = twin.resolve(action).amount or 0
            twin.step(action)
            yield action, total, None if twin.is_over else twin.decision(int(self._random.integers(2**63)))

    def _shares(self, own: tuple[int, ...], holdings: Array, board: tuple[int, ...], trials: int) -> Array:
        hands = np.stack([np.broadcast_to(np.array(own, np.uint8), holdings.shape), holdings], 1)
        boards, seed = np.tile(np.array(board, np.uint8), (len(hands), 1)), int(self._random.integers(2**63))
        return equity_batch(hands, boards, trials=1 if len(board) == 5 else trials, seed=seed, threads=1)[0][:, 0]


def _distance(one: Move, other: Move) -> tuple[bool, int]:
    return one.name != other.name, abs((one.amount or 0) - (other.amount or 0))


def _reader_of(agent: Any) -> Reader:
    if isinstance(agent, ScriptedPlayer):
        return partial(_read_script, agent.style)
    if hasattr(agent, "batch"):
        return lambda decision, holdings: agent.batch(*_with_holdings(decision, holdings))
    if hasattr(agent, "probabilities"):
        return lambda decision, holdings: np.array([agent.probabilities(one) for one in _decisions(decision, holdings)])
    raise ValueError(f"{agent!r:.80} does not state its probabilities: pass an agent with probabilities(decision)")


def _with_holdings(decision: Decision, holdings: Array) -> tuple[Array, Array]:
    """The decision's observation and mask, with each holding in place of the true cards."""
    observations = np.tile(decision.observation["observation"], (len(holdings), 1))
    observations[:, HOLE_CARDS : HOLE_CARDS + 52] = 0
    np.put_along_axis(observations, HOLE_CARDS + holdings.astype(int), 1, axis=1)
    return observations, np.tile(decision.observation["action_mask"], (len(holdings), 1))


def _decisions(decision: Decision, holdings: Array) -> Iterator[Decision]:
    view = cast(PokerView, decision.view)
    for holding, seen, mask in zip(holdings.tolist(), *_with_holdings(decision, holdings), strict=True):
        cards = tuple(CARD_NAMES[card] for card in holding)
        seats = tuple(one._replace(cards=cards) if index == view.seat else one for index, one in enumerate(view.seats))
        history = tuple(
            event._replace(data={"cards": list(cards)}) if event.kind == "hole_cards" else event
            for event in view.history
        )
        imagined = replace(view, seats=seats, history=history)
        yield replace(decision, view=imagined, observation={"observation": seen, "action_mask": mask})


def _read_script(style: int, decision: Decision, holdings: Array) -> Array:
    """Whether the style folds, calls or raises, at any size."""
    observations, masks = _with_holdings(decision, holdings)
    wanted = np.empty(len(holdings))
    intents(style, observations, derive_seed(decision.seed, "reading") // 2, wanted)
    folds, raises = (wanted == GIVE_UP) & (masks[:, FOLD] > 0), (wanted > STAY_IN) & (masks[:, -1] > 0)
    chances = np.full(masks.shape, DOUBT)
    chances[:, FOLD], chances[~folds & ~raises, CHECK_OR_CALL], chances[raises, LEAST_RAISE:] = folds, 1, 1
    return chances
