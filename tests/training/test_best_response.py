from functools import partial

import numpy as np
import pytest

import liarsarena as la
from liarsarena.baselines.best_response import _Responder, local_best_response
from liarsarena.baselines.poker import AlwaysFold, RandomPlayer
from liarsarena.core.registry import make_agent


class Telling:
    """Raises all in with an ace, and otherwise gives up, which it reads from its view."""

    def probabilities(self, decision):
        mask, has_ace = decision.observation["action_mask"], any("A" in card for card in decision.view.hole_cards)
        return np.eye(len(mask))[self.action(has_ace, mask)]

    def act(self, decision):
        return int(self.probabilities(decision).argmax())

    @staticmethod
    def action(has_ace, mask):
        return np.where(has_ace, np.where(mask[..., -1], mask.shape[-1] - 1, 1), 1 - mask[..., 0])


class TellingInBatches(Telling):
    def batch(self, observations, masks):
        return np.eye(masks.shape[1])[self.action(observations[:, 48:52].any(1), masks)]


def test_it_wins_both_blinds_from_a_player_who_always_folds():
    assert local_best_response(AlwaysFold(), hands=60) == (750, 0, 60)


def test_it_wins_nothing_where_the_blinds_are_all_in():
    assert local_best_response("calling", hands=20, stacks=5).mean == 0


def test_taking_out_the_luck_leaves_the_mean_of_the_chips_really_won():
    for name in ("random", "loose"):
        env, gaps = la.poker_v0(num_players=2, stacks=60, max_hands=1), []
        responder = _Responder(env, make_agent(name, "poker"), first_street=4)
        for seed in range(200):
            gaps.append(responder.play(seed, seed % 2) - env.outcome().rewards[seed % 2])
        assert 0 < abs(np.mean(gaps)) < 3 * np.std(gaps) / 200**0.5


def test_a_subclass_that_acts_otherwise_than_its_batch_says_is_scored_by_its_real_cards():
    class Picky(RandomPlayer):
        def act(self, decision):
            return Telling().act(decision)

    env = la.poker_v0(num_players=2, max_hands=1)
    responder, aces = _Responder(env, Picky(), first_street=4), {"button": 1, "deals": [{"hands": ["7c2d", "AsAh"]}]}
    env.reset = partial(env.reset, options=aces)
    # All in, 72 takes 12.6% of the pot from aces, and 34.6% from a random hand.
    assert responder.play(0, 0) == pytest.approx(2000 * 0.126 - 1000, abs=50)


def test_it_beats_a_calling_station_by_a_wide_margin():
    assert local_best_response("calling", hands=300, first_street="river").low > 10_000


def test_it_reads_a_range_alike_from_decisions_and_from_batches():
    assert local_best_response(Telling(), hands=12) == local_best_response(TellingInBatches(), hands=12)


def test_it_reads_a_tell():
    # Stealing wins the blinds 85% of the time. Calling the shoves as if they were random hands would lose far more.
    assert local_best_response(TellingInBatches(), hands=600).low > 0


@pytest.mark.parametrize(
    ("policy", "settings", "message"),
    [
        (type("Mute", (), {"act": lambda self, decision: 1})(), {}, "does not state its probabilities"),
        ("tight", {"first_street": "tern"}, "did you mean 'turn'"),
        ("tight", {"num_players": 3}, "takes no num_players"),
        ("tight", {"hands": 1}, "hands must be"),
    ],
)
def test_bad_input_is_named(policy, settings, message):
    with pytest.raises(ValueError, match=message):
        local_best_response(policy, **settings)
