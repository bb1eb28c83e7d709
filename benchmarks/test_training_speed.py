"""Decisions trained on each second, on one thread, with two hidden layers of 128."""

import gymnasium
import pettingzoo
import pytest

import liarsarena  # noqa: F401  (registers the envs)

torch = pytest.importorskip("torch")
HIDDEN = [128, 128]


class PettingZooSelfPlay(gymnasium.Env):
    """Every seat's decision is a step, which is the quickest way to put PettingZoo's hold'em before MaskablePPO."""

    def __init__(self):
        self.table = pettingzoo.make("aec", "classic/texas_holdem_no_limit-v6")
        self.observation_space = self.table.observation_space("player_0")["observation"]
        self.action_space = self.table.action_space("player_0")

    def reset(self, *, seed=None, options=None):
        self.table.reset(seed=seed)
        self.seen = self.table.last()[0]
        return self.seen["observation"], {}

    def step(self, action):
        mover = self.table.agent_selection
        self.table.step(action)
        self.seen, _, terminated, truncated, _ = self.table.last()
        return self.seen["observation"], self.table.rewards[mover], terminated, truncated, {}

    def action_masks(self):
        return self.seen["action_mask"]


@pytest.mark.parametrize("tuned", [False, True])
def test_ppo(race, tuned):
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.env_util import make_vec_env

    from liarsarena.baselines.rl.ppo import PPO, PPOSettings

    torch.set_num_threads(1)
    ppo = PPO("poker", {"num_players": 2}, PPOSettings(hidden=HIDDEN))
    # Tuned, it makes one pass in large batches as we do, over enough tables to spread the cost of a call to torch.
    schedule = {"n_steps": 32, "batch_size": 2048, "n_epochs": 1} if tuned else {}
    tables = make_vec_env(PettingZooSelfPlay, n_envs=64 if tuned else 1, seed=0)
    peer = MaskablePPO("MlpPolicy", tables, policy_kwargs={"net_arch": HIDDEN}, seed=0, **schedule)

    def ours():
        before = ppo.decisions
        for _ in range(8):
            ppo.improve(0.5)
        return ppo.decisions - before

    def theirs():
        return peer.learn(2048, reset_num_timesteps=False) and 2048

    work = "PPO on heads-up hold'em" + ", the peer on our schedule" * tuned
    race(work, ours, theirs, peer="MaskablePPO on PettingZoo", target=20, unit="decisions", rounds=2)


@pytest.mark.parametrize(("game", "opponents"), [("poker", "equity"), ("liars_bar", "counter")])
def test_one_seat(race, game, opponents):
    def stepper(count, mode):
        envs = gymnasium.make_vec(f"liarsarena/{game}-v0", count, mode, opponents=opponents)
        seen = envs.reset(seed=0)[0]

        def step():
            nonlocal seen
            seen = envs.step(seen["action_mask"].argmax(1))[0]
            return count

        return step

    native, in_turn = stepper(1024, "vector_entry_point"), stepper(16, "sync")
    race(f"One seat of {game} against `{opponents}`", native, in_turn, peer="SyncVectorEnv", target=None, unit="steps")
