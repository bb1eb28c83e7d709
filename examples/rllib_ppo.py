"""RLlib's PPO learns three-seat hold'em by self-play, through the PettingZoo env. Ray stays on this machine."""

import os
from unittest.mock import patch

os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # On any system, or Ray swaps 127.0.0.1 for a public address.
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"

import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune.registry import register_env

import liarsarena as la

STACK = 200


class Table(PettingZooEnv):
    busts = 0

    def step(self, action):
        seen, chips, terminated, truncated, info = super().step(action)
        if terminated["__all__"]:
            self.busts += self.env.outcome().rewards.count(-STACK)
        return seen, {seat: won / STACK for seat, won in chips.items()}, terminated, truncated, info


class Masked(TorchRLModule, ValueFunctionAPI):
    def setup(self):
        width = self.observation_space["observation"].shape[0]
        self.trunk = torch.nn.Sequential(torch.nn.Linear(width, 64), torch.nn.Tanh())
        self.logits, self.value = torch.nn.Linear(64, self.action_space.n), torch.nn.Linear(64, 1)

    def _forward(self, batch, **kwargs):
        seen = batch[Columns.OBS]
        logits = self.logits(self.trunk(seen["observation"]))
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(seen["action_mask"] == 0, -1e9)}

    def compute_values(self, batch, embeddings=None):
        return self.value(self.trunk(batch[Columns.OBS]["observation"])).squeeze(-1)


# With the dashboard and the statistics off, the dashboard's process would still start and ask cloud metadata services.
with patch("ray._private.node.Node.start_api_server"), patch("ray._private.node.Node.start_monitor"):
    ray.init("local", _node_ip_address="127.0.0.1", num_cpus=1, include_dashboard=False, object_store_memory=10**8)
register_env("poker", lambda _: Table(la.poker_v0(num_players=3, stacks=STACK)))
algorithm = (
    PPOConfig()
    .environment("poker", disable_env_checking=True)  # Its check plays masked actions.
    .env_runners(num_env_runners=0, batch_mode="complete_episodes")
    .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
    .rl_module(rl_module_spec=RLModuleSpec(Masked))
    .training(gamma=1.0, lr=1e-3, train_batch_size_per_learner=512, minibatch_size=128, num_epochs=2)
    .debugging(seed=0)
    .build_algo()
)
for _ in range(3):
    result = algorithm.train()
busts = algorithm.env_runner.env.envs[0].unwrapped.busts
algorithm.stop()
ray.shutdown()

print(f"{result['num_env_steps_sampled_lifetime']:.0f} decisions, {busts} bust-outs")
assert busts
