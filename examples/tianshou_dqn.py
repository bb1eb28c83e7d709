"""Tianshou's DQN learns one seat of hold'em against two scripted players.

Its multi-agent algorithms credit a seat only with what it is paid on its own step, which misses a pot won by a fold.
"""

import gymnasium
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.utils.net.common import Net
from tianshou.utils.torch_utils import policy_within_training_step

import liarsarena  # noqa: F401  (registers the envs)

STACK = 200


def make():
    env = gymnasium.make("liarsarena/poker-v0", opponents=["calling", "tight"], stacks=STACK, strict=True)
    env = gymnasium.wrappers.TransformReward(env, lambda chips: chips / STACK)
    return gymnasium.wrappers.TransformObservation(
        env, lambda seen: {"obs": seen["observation"], "mask": seen["action_mask"] > 0}, None
    )


env, envs = make(), DummyVectorEnv([make] * 8)
envs.seed(0)
network = Net(
    state_shape=env.observation_space["observation"].shape, action_shape=env.action_space.n, hidden_sizes=[64]
)
policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.1)
dqn = DQN(policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=1, target_update_freq=50)
collector = Collector(dqn, envs, VectorReplayBuffer(20_000, len(envs)), exploration_noise=True)
collector.reset()

returns = []
with policy_within_training_step(policy):
    for _ in range(100):
        returns += collector.collect(n_step=40).returns.tolist()
        dqn.update(collector.buffer, sample_size=128)

busts = sum(stacks < -0.999 for stacks in returns)
print(f"{len(returns)} sessions: {sum(returns) / len(returns):+.2f} stacks each, {busts} bust-outs")
assert busts
