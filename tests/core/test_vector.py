import copy
import multiprocessing
import pickle

import numpy as np
import pytest

import liarsarena as la
from tests.support import scaled, tables

every_table = pytest.mark.parametrize(("game", "settings"), tables(compiled_only=True), ids=str)
every_game = pytest.mark.parametrize("game", sorted({game for game, _ in tables(compiled_only=True)}))


def assert_equal_step_for_step(game, settings, steps):
    seeds = [11, 0, 2**62, 5]
    vec, envs = la.make_vec(game, len(seeds), **settings), [la.make(game, **settings) for _ in seeds]
    owed = np.zeros((len(seeds), vec.num_players))

    def reset(index, seed=None):
        envs[index].reset(seed=seed)
        while envs[index].is_over:
            owed[index] += list(envs[index].rewards.values())
            envs[index].reset()

    seen, info = vec.reset(seed=seeds)
    for index, seed in enumerate(seeds):
        reset(index, seed)
    for _ in range(steps):
        assert vec.observation_space.contains(seen)
        for index, env in enumerate(envs):
            assert env.agent_selection == f"player_{info['seat'][index]}"
            np.testing.assert_equal(env.last()[0], {name: rows[index] for name, rows in seen.items()})
        actions = vec.sample_actions()
        seen, rewards, terminated, truncated, info = vec.step(actions)
        for index, env in enumerate(envs):
            env.step(actions[index])
            np.testing.assert_allclose(rewards[index], owed[index] + list(env.rewards.values()))
            owed[index] = 0
            assert (terminated[index], truncated[index]) == env.last()[2:4]
            if env.is_over:
                reset(index)


@every_table
def test_it_equals_the_aec_env_step_for_step(game, settings):
    assert_equal_step_for_step(game, settings, scaled(300, 20_000))


@pytest.mark.parametrize("max_hands", [1, 3])
@pytest.mark.parametrize("cash", [False, True])
def test_hands_with_no_decision_still_pay(max_hands, cash):
    # The forced bets put both short stacks all-in, so the deep one has a decision only on the button.
    settings = {"stacks": [3, 4, 30], "blinds": (2, 4), "ante": 3, "max_hands": max_hands, "cash": cash}
    assert_equal_step_for_step("poker", settings, 200)


def test_a_table_with_no_decisions_is_refused():
    with pytest.raises(ValueError, match="without a decision"):
        la.make_vec("poker", 2, stacks=[1, 1], blinds=(1, 2)).reset(seed=0)


def trajectory(vec, steps=20):
    return [vec.reset(seed=0), *(vec.step(vec.sample_actions()) for _ in range(steps))]


@every_game
def test_threads_change_nothing(game):
    np.testing.assert_equal(*(trajectory(la.make_vec(game, 3100, threads=threads), 6) for threads in (1, 3)))


@every_game
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_it_works_in_a_forked_child(game):
    vec = la.make_vec(game, 2048, threads=2)
    expected = trajectory(vec, 3)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: np.testing.assert_equal(trajectory(vec, 3), expected), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


@every_game
def test_one_bad_action_refuses_the_whole_batch(game):
    vec = la.make_vec(game, 64)
    seen, _ = vec.reset(seed=0)
    actions = vec.sample_actions()
    twin = pickle.loads(pickle.dumps(vec))
    row, masked = np.argwhere(seen["action_mask"] == 0)[-1]
    seen["action_mask"][:] = 1  # The env must not trust what it handed out.
    for bad in (masked, -1, 64, 2**40):
        with pytest.raises(la.IllegalMove, match=f"action {bad} is not legal in env {row}"):
            vec.step(np.where(np.arange(64) == row, bad, actions))
    for bad in (actions[:-1], actions.astype(float), actions[:, None]):
        with pytest.raises(la.IllegalMove, match="expected 64 integer actions"):
            vec.step(bad)
    np.testing.assert_equal(vec.step(actions.tolist()), twin.step(actions.astype(np.uint8)))


@every_game
def test_what_it_returned_is_never_overwritten(game):
    vec = la.make_vec(game, 8)
    vec.reset(seed=0)
    first = vec.step(vec.sample_actions())
    then = copy.deepcopy(first)
    trajectory(vec)
    np.testing.assert_equal(first, then)


def test_neighbouring_seeds_share_no_tables():
    def deals(seed):
        vec = la.make_vec("poker", 64, num_players=2)
        vec.reset(seed=seed)
        return {cards.tobytes() for cards in vec._states["cards"]}

    assert len(deals(0) | deals(1)) == 128


def test_sampled_actions_are_uniform():
    vec = la.make_vec("poker", 20_000, num_players=2)
    mask = vec.reset(seed=0)[0]["action_mask"][0]
    shares = np.bincount(vec.sample_actions(), minlength=len(mask)) / 20_000
    np.testing.assert_allclose(shares, mask / mask.sum(), atol=0.01)


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="did you mean 'poker'"):
        la.make_vec("pokr", 2)
    with pytest.raises(ValueError, match="num_envs must be"):
        la.make_vec("poker", 0)
    with pytest.raises(RuntimeError, match="reset"):
        la.make_vec("poker", 2).step([1, 1])
