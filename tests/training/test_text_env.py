import copy
import gc
import pickle
import threading

import numpy as np
import pytest

import liarsarena as la
from liarsarena.baselines.llm import LLMAgent
from liarsarena.baselines.poker import AlwaysFold
from liarsarena.llm.client import Model
from liarsarena.llm.replies import read_call
from liarsarena.llm.settings import AgentSettings
from liarsarena.wrappers.text import TextEnv
from tests.llm.server import plays

SHORT = {"poker": {"max_hands": 3}, "liars_bar": {"max_rounds": 4}, "magic": {"max_turns": 2}}


def answer(prompt):
    return plays(prompt | {"model": "learner"}, whims=0.3)


class Listening(Model):
    """Stands in for the server of the arena's agent."""

    def __init__(self, **settings):
        super().__init__(AgentSettings(model="learner", base_url="http://127.0.0.1", **settings))
        self.heard = []

    def ask(self, request, occasion=None, seconds=0):
        self.heard.append(request)
        return read_call(answer(request), self.settings) | {"seconds": 0}


@pytest.mark.parametrize("mode", ["tools", "json"])
@pytest.mark.parametrize("game", la.games())
def test_the_prompts_and_the_reward_are_those_of_a_model_at_the_same_table(game, mode):
    if game == "magic":
        pytest.importorskip("phase")
    settings = {"num_players": 2, **SHORT.get(game, {})}
    model = Listening(mode=mode)
    outcome = la.play(la.wrappers.Memory(la.make(game, **settings)), ["random", LLMAgent(client=model)], seed=4)

    env, prompts, rewards = TextEnv(game, seat=1, player={"mode": mode}, **settings), [], []
    prompt, _ = env.reset(seed=4)
    while prompt is not None:
        prompts.append(prompt)
        prompt, reward, terminated, truncated, info = env.step(answer(prompt)["choices"][0]["message"])
        rewards.append(reward)
    assert prompts == model.heard
    assert rewards == [0] * (len(rewards) - 1) + [outcome.rewards[1]]
    assert (terminated, truncated, info["place"]) == (not outcome.truncated, outcome.truncated, outcome.places[1])


def one_hand(**more):
    env = TextEnv(la.poker_v0(num_players=2, max_hands=1), "calling", **more)
    return env, env.reset(seed=0, options={"button": 0, "deals": [{"hands": ["7c2d", "AsAh"]}]})[0]


def test_a_bare_call_makes_a_move_and_the_prompt_hides_the_opponents_cards():
    env, prompt = one_hand()
    assert "7c" in str(prompt)
    assert "Ah" not in str(prompt)
    assert env.step({"name": "act", "arguments": {"move": "fold"}}) == (
        None,
        -5,
        True,
        False,
        {"place": 2, "defaults": 0},
    )
    with pytest.raises(RuntimeError, match="call reset"):
        env.step("again")


def test_prose_is_sent_back_and_then_defaults():
    env, prompt = one_hand(player={"retries": 1})
    prompt["messages"].clear()
    prompt, *_ = env.step("I raise to 100.")
    assert [message["role"] for message in prompt["messages"]] == ["system", "user", "assistant", "user"]
    assert "text is never read as an answer" in prompt["messages"][-1]["content"]
    assert env.step({"name": "act", "arguments": '{"move": "dance"}'})[1:] == (
        -5,
        True,
        False,
        {"place": 2, "defaults": 1},
    )


def test_bad_input_is_named_and_loses_nothing():
    with pytest.raises(ValueError, match="did you mean 'retries'"):
        TextEnv("poker", player={"retry": 1})
    env, _ = one_hand()
    for reply in (3, {"move": "fold"}, {"choices": [{"message": {"content": "fold"}}]}):
        with pytest.raises(ValueError, match="a reply is an assistant message"):
            env.step(reply)
    assert env.step({"name": "act", "arguments": {"move": "fold"}})[1] == -5
    with pytest.raises(ValueError, match="seed"):
        env.reset(seed=-1)


def test_an_amount_may_be_a_numpy_integer():
    env, _ = one_hand()
    assert "Pot: 80," in str(env.step({"name": "act", "arguments": {"move": "raise", "amount": np.int64(40)}})[0])


def test_an_episode_that_asks_nothing_is_counted():
    env = TextEnv(la.poker_v0(num_players=2, max_hands=1), AlwaysFold())
    walks = env.reset(seed=0, options={"button": 1})[1]["passed_over"]
    assert walks >= 1
    assert env.step({"name": "act", "arguments": {"move": "fold"}})[1] == 5 * walks - 5


def test_a_copy_made_between_episodes_gives_the_same_prompts():
    env = TextEnv("poker", ["tight"], max_hands=2)
    prompt, _ = env.reset(seed=0)
    with pytest.raises(TypeError, match="cannot be copied in play"):
        pickle.dumps(env)
    while prompt:
        prompt, *_ = env.step(answer(prompt)["choices"][0]["message"])
    first, *twins = (one.reset() for one in (pickle.loads(pickle.dumps(env)), copy.deepcopy(env), copy.copy(env), env))
    assert twins == [first] * 3
    with pytest.raises(TypeError, match="would lose the Memory"):
        pickle.dumps(TextEnv(la.wrappers.Memory(la.poker_v0())))


def test_no_thread_outlives_its_episode():
    before = set(threading.enumerate())
    env, _ = one_hand()
    env.reset(seed=1, options={"button": 0})
    (thread,) = set(threading.enumerate()) - before
    del env
    gc.collect()
    thread.join()
    assert set(threading.enumerate()) <= before
