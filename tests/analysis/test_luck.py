import random

import numpy as np
import pytest

import liarsarena as la
from liarsarena.analysis.poker import luck
from liarsarena.analysis.poker.hands import batches
from liarsarena.analysis.poker.run import PokerTables
from liarsarena.analysis.poker.statistics import episode_totals, statistics
from liarsarena.baselines.poker import LOOSE, TIGHT, intent
from liarsarena.cards import parse_cards
from liarsarena.core.registry import make_agent
from liarsarena.envs.poker import habits
from liarsarena.records.episode import Episode, Header
from tests.analysis.playing import DEMO, hand, sessions
from tests.support import scaled


def picky(seen):
    """Plays on only with an ace or a heart, and on boards that pair it, so that its folds tell of the deck."""
    hole, board = seen[:52].reshape(13, 4), seen[52:104].reshape(13, 4)
    return hole.any(axis=1) @ board.any(axis=1) if board.any() else hole[12].any() or hole[:, 2].any()


def quick_sessions(count):
    """A picky, a loose and a tight player, on stacks that make side pots, without the cost of views."""
    env = la.poker_v0(stacks=[60, 200, 1000], blinds=(5, 10), ante=2, cash=True, max_hands=100, bet_sizes=[1])
    news, rng = env.follow(), random.Random(0)
    for number in range(count):
        players = rng.sample(["picky", "loose", "tight"], 3)
        env.reset(seed=number)
        while not env.is_over:
            seen, name = env.observe(env.agent_selection), players[int(env.agent_selection[-1])]
            if name == "picky":
                wish = 1 if picky(seen["observation"]) else -1
            else:
                wish = intent(LOOSE if name == "loose" else TIGHT, seen["observation"], rng.getrandbits(60))
            wanted = (3, 4, 1) if wish > 0 else (0, 1) if wish < 0 else (1,)
            env.step(next(action for action in wanted if seen["action_mask"][action]))
        yield Episode(Header(game="poker", players=players), list(news()), env.outcome(), "")


def test_luck_has_no_bias_whatever_the_strategies():
    sums = np.zeros((3, 3))
    for number, batch in enumerate(batches(enumerate(quick_sessions(scaled(100, 10_000))))):
        chips = luck.luck(batch, number)
        assert np.abs(chips.sum(axis=1)).max() < 1e-6
        chips = np.take_along_axis(chips, np.argsort([hand.players for hand in batch.hands]), axis=1)
        sums += [(chips**power).sum(axis=0) for power in range(3)]
    hands, total, squares = sums
    print(hands, total / hands, np.sqrt(squares) / hands)
    assert np.abs(total / np.sqrt(squares)).max() < 3


def test_over_every_river_luck_adds_up_to_nothing():
    holes, turn = ["AhKh", "QsQd", "2h3h", "JcTc"], "Qh9h4c8d"
    moves = ["fold", "call", "call", "check", *["check"] * 3, "bet 100", "call", "call", "check", "check"]
    rivers = sorted(set(range(52)) - set(parse_cards([*holes, turn])))
    deals = [hand(moves, holes, [*parse_cards(turn), river], stacks=[1000, 1000, 1000, 110]) for river in rivers]
    (batch,) = batches(enumerate(deals))
    live, staked = np.array([[True, True, False, True]] * 40), batch.by_seat([hand.stakes for hand in batch.hands])
    pot = luck._pot_luck(batch.holes, batch.boards, 4, live, staked, np.zeros(40))
    assert np.abs(pot.mean(axis=0)).max() < 1e-9 < pot.std()
    behind, rng = (batch.stacks - staked) * live, np.random.default_rng(0)
    bets = [luck._betting_luck(batch.holes, batch.boards, 4, behind, staked.sum(axis=1), 2, rng) for _ in range(100)]
    assert np.abs(np.mean(bets, axis=(0, 1))).max() < 0.02 * np.std(bets)


def test_all_in_the_board_changes_nothing_that_is_left_side_pots_included(monkeypatch):
    monkeypatch.setattr(luck, "_hole_luck", lambda holes, stacks, *_: 0 * stacks)
    holes, stacks = ["AsAh", "KsKh", "QsQh"], [100, 300, 500]
    main, side = la.equity(holes, trials=None), la.equity(holes[1:], dead=holes[0], trials=None)
    expected = 300 * np.array(main) + 400 * np.array([0, *side]) - [100, 300, 300]
    for board in ("2c7d9h3sJc", "Qd7d9h3sJc", "2c7d9hKdJc"):
        hands = PokerTables([hand(["all_in", "call", "call"], holes, board, stacks=stacks)]).hands
        assert hands["adjusted"].tolist() == pytest.approx(expected)


def test_luck_is_missing_for_scripted_deals_and_unknown_cards():
    fair, hidden, scripted = (hand(["fold"], ["AsAh", "2c3d"], scripted=number == 2) for number in range(3))
    next(event for event in hidden.events if event.kind == "hole_cards").data["cards"][1] = "??"
    assert PokerTables([fair, hidden, scripted]).hands["luck"].isna().tolist() == [False] * 2 + [True] * 4
    totals = episode_totals(enumerate([fair, fair, hidden]))
    board = statistics(totals.assign(unit=totals["episode"]))
    assert board.filter(like="adjusted").isna().all(axis=None)
    assert board["bb_per_100"].tolist() == [50, -50]


def test_luck_more_than_halves_the_variance_of_the_pluribus_hands(data):
    hands = PokerTables(la.load(data("phh/pluribus")).episodes).hands
    assert hands["reward"].var() / hands["adjusted"].var() > 2.4


def test_luck_and_duplicate_dealing_save_hands_on_the_demos_field():
    variances = {}
    for duplicate, replays in (False, 1), (True, len(DEMO)):
        totals = episode_totals(enumerate(sessions(DEMO, scaled(70, 2100), seed=5, duplicate=duplicate)))
        units = totals.groupby(["player", totals["episode"] // replays])[["reward", "adjusted"]].mean()
        variances[duplicate] = replays * units.groupby("player").var()
    savings = {duplicate: variances[False]["reward"].sum() / table.sum() for duplicate, table in variances.items()}
    print(savings, variances[False]["reward"] / variances[True]["adjusted"])
    assert min(saving["adjusted"] for saving in savings.values()) > scaled(1.5, 2.4)


def test_the_tables_agree_with_the_events_and_the_views():
    views = []

    class Watched:
        def __init__(self, name):
            self.agent = make_agent(name, "poker")

        def act(self, decision):
            views.append(decision.view)
            return self.agent.act(decision)

    episodes = list(sessions({name: Watched(agent) for name, agent in DEMO.items()}, 7, ante=3))
    tables = PokerTables(episodes)
    seen = [(v.position, "".join(v.hole_cards), "".join(v.board), v.pot, v.to_call, v.pot_odds) for v in views]
    columns = ["position", "cards", "board", "pot", "to_call", "pot_odds"]
    assert list(tables.turns[columns].itertuples(index=False, name=None)) == seen
    for turn in tables.turns[::40].itertuples():
        share = la.equity([turn.cards, *["random"] * len(turn.opponents)], turn.board, trials=20_000)[0]
        assert turn.equity == pytest.approx(share, abs=0.07)
    for row in tables.hands.itertuples():
        counts = habits.count([event for event in episodes[row.episode].events if event.round == row.round])[row.seat]
        expected = [counts[name] for name in ("entered", "raised_preflop", "calls", "bets_and_raises", "hands_won")]
        assert [row.entered, row.raised, row.calls, row.bets_and_raises, row.won] == expected
    rewards = tables.hands.groupby(["episode", "seat"])["reward"].sum()
    assert rewards.tolist() == [reward for episode in episodes for reward in episode.outcome.rewards]


def test_bet_types_in_their_order():
    preflop = ["raise 30", "raise 90", "raise 200", "raise 400", "call", "call"]
    moves = [*preflop, "check", "check", "bet 100", "raise 300", "fold", "raise 3000", "fold"]
    turns = PokerTables([hand(moves, ["KsKh", "7c2d", "3c4d"], "Kd8c9h", stacks=5000)]).turns
    assert turns.dropna(subset="size")["bet_type"].tolist() == ["", "3bet", "4bet", "", "cbet", "value", "overbet"]
    assert turns["took_pot"].tolist() == [False] * 11 + [True, False]
