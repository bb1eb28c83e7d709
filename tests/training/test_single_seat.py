import pickle
import random
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import liarsarena as la
from liarsarena.baselines.matches import measure
from liarsarena.baselines.poker import AlwaysFold, CallingStation, Tight
from liarsarena.core.registry import make_agent
from liarsarena.wrappers.single_seat import SingleSeat
from liarsarena.wrappers.single_seat_driver import style_of
from liarsarena.wrappers.single_seat_vector import SingleSeatVector
from tests.support import scaled

SHORT = {"stacks": [12, 30, 7], "blinds": (5, 10), "max_hands": 6}


def make(game, **settings):
    if game == "magic":
        pytest.importorskip("phase")
    return gymnasium.make(f"liarsarena/{game}-v0", **settings)


def make_vec(game, num_envs, **settings):
    return gymnasium.make_vec(f"liarsarena/{game}-v0", num_envs, **settings)


def any_legal(mask, rng):
    return int(rng.choice(mask.nonzero()[0]))


@pytest.mark.filterwarnings("ignore:a masked action")
@pytest.mark.parametrize("game", la.games())
def test_gymnasiums_checker_passes(game):
    check_env(make(game).unwrapped)


@pytest.mark.parametrize("game", la.games())
def test_an_episode_is_the_one_that_play_gives_and_pays_the_seats_own_reward(game):
    for seat in (0, 1):
        settings = {"max_turns": 4} if game == "magic" else {}
        env, agent = make(game, seat=seat, strict=True, **settings).unwrapped, make_agent("random", game)
        env.reset(seed=seat)
        total, done = 0, False
        while not done:
            decision = env.decision()
            assert decision.view.seat == seat
            assert env.action_masks().tolist() == decision.observation["action_mask"].tolist()
            _, reward, terminated, truncated, _ = env.step(agent.act(decision))
            total, done = total + reward, terminated or truncated
        table = la.make(game, **settings)
        assert total == pytest.approx(la.play(table, ["random"] * len(table.possible_agents), seat).rewards[seat])


@pytest.mark.parametrize(
    ("game", "rivals"), [("poker", ["loose", "tight", "equity"]), ("liars_bar", ["bluffer", "counter", "nash"])]
)
def test_scripted_opponents_move_as_they_do_in_play(game, rivals):
    env, agent = make(game, opponents=rivals).unwrapped, make_agent("random", game)
    env.reset(seed=3)
    while not env.step(agent.act(env.decision()))[2]:
        pass
    table = la.make(game, num_players=4)
    la.play(table, [agent, *rivals], 3)
    assert env.env.events("player_0") == table.events("player_0")


def test_a_pot_won_by_a_fold_and_a_hand_without_a_decision_both_count():
    env = make("poker", opponents=[AlwaysFold()], blinds=(5, 10), max_hands=3)
    env.reset(seed=0, options={"button": 1})
    # The small blind is folded to us, we take the big blind with a raise, and the small blind is folded again.
    assert env.step(la.Move("raise", amount=20))[1:3] == (5 + 10 + 5, True)


def test_an_episode_without_a_decision_is_carried_into_the_next():
    env = make("poker", opponents=[AlwaysFold()], blinds=(5, 10), max_hands=1).unwrapped
    twin, walks = la.poker_v0(num_players=2, max_hands=1), 1
    twin.reset(seed=3, options={"button": 1})
    while twin.reset() or twin.agent_selection != "player_0":
        walks += 1
    env.reset(seed=3, options={"button": 1})
    assert env.step(la.Move("fold"))[1] == 5 * walks - 5


def test_a_seat_that_can_never_act_is_refused():
    settings = {"opponents": "calling", "stacks": [1, 50, 50], "ante": 1, "max_hands": 1}
    for env in (make("poker", **settings), make_vec("poker", 2, **settings)):
        with pytest.raises(ValueError, match="without a decision for this seat"):
            env.reset(seed=0)


def test_a_masked_action_warns_and_makes_the_default_move_unless_strict():
    for build, action in ((make, 1), (lambda game, **more: make_vec(game, 1, **more), [1])):
        lenient, strict = (build("liars_bar", num_players=2, strict=strict) for strict in (False, True))
        seed = next(seed for seed in range(50) if not lenient.reset(seed=seed)[0]["action_mask"][..., 1].any())
        default = strict.reset(seed=seed)[0]["action_mask"].argmax(-1)
        with pytest.raises(la.IllegalMove):
            strict.step(action)
        with pytest.raises(la.IllegalMove):
            lenient.step(np.add(action, 98))
        with pytest.warns(UserWarning, match="masked action"):
            *result, info = lenient.step(action)
        assert np.all(info["illegal"])
        assert data_equivalence(result, list(strict.step(default)[:4]))


def test_rendering_shows_the_learners_cards_alone(capsys):
    env = make("poker", num_players=2, seat=1, render_mode="human")
    env.reset(seed=0, options={"button": 0, "deals": [{"hands": ["AsAh", "7c2d"]}]})
    shown = capsys.readouterr().out
    assert "7c" in shown
    assert "As" not in shown


def test_a_copy_plays_on_alike_even_from_inside_a_memory():
    env = SingleSeat(la.wrappers.Memory(la.poker_v0(num_players=3)), "loose")
    env.reset(seed=0)
    twin = pickle.loads(pickle.dumps(env))
    assert all(data_equivalence(env.step(1), twin.step(1), exact=True) for _ in range(5))


def test_a_name_in_place_of_an_env_and_an_unknown_render_mode_are_refused():
    with pytest.raises(ValueError, match="expected a game's env"):
        SingleSeat("poker")
    with pytest.raises(ValueError, match="unknown render_mode"):
        SingleSeat(la.poker_v0(), render_mode="rgb_array")


def test_a_recorded_episode_is_whole(tmp_path):
    env = SingleSeat(la.wrappers.Recorder(la.wrappers.Memory(la.liars_bar_v0(num_players=2)), tmp_path), "honest")
    seen, _ = env.reset(seed=1)
    while not (step := env.step(seen["action_mask"].argmax()))[2]:
        seen = step[0]
    results = la.load(tmp_path).results
    assert dict(zip(results.player, results.reward, strict=True)) == {"learner": step[1], "honest": -step[1]}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"opponents": "tihgt"}, "did you mean 'tight'"),
        ({"opponents": ["tight"], "num_players": 3}, "1 opponents for the 2 other seats"),
        ({"seat": 7}, "seat must be a whole number from 0 to 6"),
        ({"opponents": Tight}, "an agent is a name or an object"),
    ],
)
def test_bad_settings_are_named(settings, message):
    for build in (make, lambda game, **more: make_vec(game, 2, **more)):
        with pytest.raises(ValueError, match=message):
            build("poker", **settings)


class BatchCaller:
    def batch(self, observations, masks):
        return np.eye(masks.shape[1])[[1] * len(masks)]

    def act(self, decision):
        return 1


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("poker", {"opponents": "calling", **SHORT}),
        ("poker", {"opponents": ["calling", BatchCaller()], "seat": 2, **SHORT}),
        ("poker", {"opponents": BatchCaller(), "stacks": [10, 30], "blinds": (5, 10), "max_hands": 1}),
        ("liars_bar", {"opponents": "honest", "seat": 1}),
        ("liars_bar", {"opponents": "honest", "num_players": 2, "max_rounds": 3}),
    ],
)
@pytest.mark.parametrize("mode", [AutoresetMode.SAME_STEP, AutoresetMode.NEXT_STEP])
def test_the_vector_env_plays_step_for_step_as_single_envs_do(game, settings, mode):
    native = make_vec(game, 5, autoreset_mode=mode, strict=True, **settings)
    singles = SyncVectorEnv([lambda: make(game, **settings)] * 5, autoreset_mode=mode)
    rng, seeds = random.Random(0), [11, 12, 13, 14, 15]
    assert isinstance(native, SingleSeatVector)
    assert (native.observation_space, native.action_space) == (singles.observation_space, singles.action_space)
    seen, ends = native.reset(seed=seeds)[0], 0
    assert data_equivalence(seen, singles.reset(seed=seeds)[0], exact=True)
    for _ in range(scaled(120, 3000)):
        actions = np.array([any_legal(mask, rng) if mask.any() else 0 for mask in seen["action_mask"]])
        (*ours, info), (*theirs, their_info) = native.step(actions), singles.step(actions)
        assert data_equivalence(ours, theirs)
        assert info["passed_over"].tolist() == their_info["passed_over"].tolist()
        assert (native.action_masks() == ours[0]["action_mask"]).all()
        for row in np.flatnonzero(ours[2] | ours[3]):
            ends += 1
            if mode == AutoresetMode.SAME_STEP:
                assert data_equivalence(info["final_obs"][row], their_info["final_obs"][row], exact=True)
        seen = ours[0]
    assert ends > 10
    assert data_equivalence(native.reset(seed=seeds)[0], singles.reset(seed=seeds)[0], exact=True)


def test_gymnasiums_observation_wrappers_take_the_next_step_mode():
    envs = gymnasium.wrappers.vector.FlattenObservation(make_vec("liars_bar", 3, autoreset_mode="NextStep"))
    envs.reset(seed=0)
    assert all(envs.step(envs.unwrapped.sample_actions())[0] in envs.observation_space for _ in range(50))
    with pytest.raises(ValueError, match="did you mean 'NextStep'"):
        make_vec("poker", 2, autoreset_mode="next_step")


def test_envs_stepped_in_turn_have_masks_and_seeded_samples_too():
    def play():
        envs = make_vec("poker", 3, opponents="ppo", num_players=2, bet_sizes=[1], strict=True)
        assert isinstance(envs, SyncVectorEnv)
        assert (envs.reset(seed=1)[0]["action_mask"] == envs.action_masks()).all()
        return [envs.step(envs.sample_actions())[:4] for _ in range(10)]

    assert data_equivalence(play(), play(), exact=True)
    with pytest.raises(ValueError, match="num_envs must be"):
        make_vec("poker", 0, opponents="ppo", bet_sizes=[1])


def test_one_call_answers_for_all_the_seats_that_an_agent_holds():
    class Counting(BatchCaller):
        calls = 0

        def batch(self, observations, masks):
            self.calls += 1
            return super().batch(observations, masks)

    agent = Counting()
    make_vec("poker", 200, opponents=agent).reset(seed=0)
    assert agent.calls == 6  # The big blind waits for six others.
    assert len(make_vec("poker", 2, opponents="ppo")._asked) == 1


@pytest.mark.parametrize(("answer", "message"), [(lambda masks: masks, "add up to 1"), (lambda masks: [1], "shape")])
def test_a_batch_that_gives_no_probabilities_is_refused(answer, message):
    agent = BatchCaller()
    agent.batch = lambda observations, masks: answer(masks)
    for policy, rival in ((agent, "calling"), ("random", agent)):
        with pytest.raises(la.IllegalMove, match=message):
            measure(policy, "poker", rival, 40)


@pytest.mark.parametrize("name", ["tight", "loose", "equity"])
def test_a_style_makes_the_same_move_in_the_kernel_as_in_python(name):
    import numba

    from liarsarena.baselines.poker import choose
    from tests.support import walk

    inside = numba.njit(lambda tables, states, style, seen, seed: choose(tables[0], states[0], style, seen, seed))
    agent, env = make_agent(name, "poker"), la.poker_v0(stacks=[40, 300, 1000, 90])
    for seed in range(10):
        for turn, _ in enumerate(walk(env, seed)):
            if not env.is_over:
                decision = env.decision(turn)
                move = env.resolve(agent.act(decision))
                action, total = inside(env.table, env._state, agent.style, decision.observation["observation"], turn)
                assert total == move.amount if move.name in ("bet", "raise", "all_in") else action == move.id


def test_scripted_opponents_run_in_the_kernel_and_a_subclass_with_its_own_act_does_not():
    class Stubborn(CallingStation):
        def act(self, decision):
            return 1

    for game, names in [("poker", "random calling tight loose equity"), ("liars_bar", "random honest bluffer counter")]:
        for name in names.split():
            assert not make_vec(game, 2, opponents=name)._asked
    assert style_of(Stubborn()) is None
    assert isinstance(make_vec("poker", 2, opponents=Stubborn()), SyncVectorEnv)


def test_results_depend_on_neither_threads_nor_pickling():
    def play(threads):
        env = make_vec("poker", 2048, opponents=["loose", "random"], threads=threads)
        env.reset(seed=5)
        env = pickle.loads(pickle.dumps(env)) if threads > 1 else env
        return [env.step(env.sample_actions())[:4] for _ in range(5)]

    assert data_equivalence(play(1), play(2), exact=True)


def test_a_measure_counts_the_hands_in_which_the_seat_never_acted():
    # A caller wins the small blind when it is folded, and otherwise checks down for nothing.
    result = measure(BatchCaller(), "poker", [AlwaysFold()], 20_000, max_hands=1)
    assert abs(result.mean - 2.5) < 2 * result.margin < 0.3


def test_a_measure_goes_by_act_where_there_is_no_batch_or_a_subclass_acts_otherwise():
    class Folder(BatchCaller):
        def act(self, decision):
            return 1 - decision.observation["action_mask"][0]

    # Each folds its small blind once in two hands. A caller would go to showdowns.
    for policy in (AlwaysFold(), Folder()):
        assert measure(policy, "poker", [AlwaysFold()], 5, max_hands=2) == (0, 0, 5)


@pytest.mark.parametrize("rival", ["random", "bluffer", "counter", "nash"])
def test_a_measure_agrees_with_the_exact_chance_of_winning(rival):
    from liarsarena.baselines.liars_bar.exact import win_chance

    with warnings.catch_warnings(action="error"):
        result = measure("honest", "liars_bar", rival, 20_000, num_players=2)
    assert result.margin < 0.015
    assert abs(result.mean - (2 * win_chance("honest", rival) - 1)) < 1.7 * result.margin
