"""sb3-contrib's MaskablePPO learns one seat of hold'em against two scripted players."""

import gymnasium
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

import liarsarena  # noqa: F401  (registers the envs)

STACK = 200


def make():
    env = gymnasium.make("liarsarena/poker-v0", opponents=["calling", "tight"], stacks=STACK, strict=True)
    return gymnasium.wrappers.TransformReward(env, lambda chips: chips / STACK)


model = MaskablePPO("MultiInputPolicy", make_vec_env(make, n_envs=8, seed=0), n_steps=64, batch_size=256, seed=0)
model.learn(4096)

returns = [episode["r"] for episode in model.ep_info_buffer]
busts = sum(stacks < -0.999 for stacks in returns)
print(f"Last {len(returns)} sessions: {sum(returns) / len(returns):+.2f} stacks each, {busts} bust-outs")
assert busts
