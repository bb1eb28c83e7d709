"""TorchRL's PPO learns three-seat hold'em by self-play, through the PettingZoo env."""

import torch
from tensordict.nn import TensorDictModule
from torch.nn import Linear, Sequential, Tanh
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value.functional import generalized_advantage_estimate

import liarsarena as la

STACK = 200
torch.manual_seed(0)
game = la.poker_v0(num_players=3, stacks=STACK)
env = PettingZooWrapper(
    game, use_mask=True, categorical_actions=True, group_map={"seats": game.possible_agents}, seed=0
)


def network(outputs, key):
    layers = Sequential(Linear(game.observation_width, 64), Tanh(), Linear(64, outputs))
    return TensorDictModule(layers, [("observation", "observation")], [key])


actor = ProbabilisticActor(
    network(game.num_actions, "logits"),
    in_keys={"logits": "logits", "mask": "action_mask"},
    distribution_class=MaskedCategorical,
    return_log_prob=True,
)
critic = network(1, "state_value")
ppo = ClipPPOLoss(actor, critic)
optimizer = torch.optim.Adam(ppo.parameters(), lr=1e-3)


def policy(tensordict):
    """Every seat is asked at every step, and only the one to act is heard."""
    seats = tensordict["seats"]
    seats["action_mask"] = seats["action_mask"] | ~seats["mask"][:, None]
    actor(seats)
    return tensordict


busts = 0
for _ in range(4):
    with torch.no_grad():
        steps = env.rollout(256, policy, break_when_any_done=False)
        now, after = (critic(seats).transpose(0, 1) for seats in (steps["seats"], steps["next", "seats"]))
        now["advantage"], now["value_target"] = generalized_advantage_estimate(
            1.0, 0.95, now["state_value"], after["state_value"], after["reward"] / STACK, after["done"]
        )
    decisions = now[now["mask"]]
    for _ in range(4):
        losses = ppo(decisions)
        optimizer.zero_grad()
        (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
        optimizer.step()
    stacks = after["observation", "observation"][..., game.observation_layout["seat_0.stack"]]
    busts += int((after["done"] & (stacks == 0)).sum())

print(f"Critic's loss: {losses['loss_critic'].item():.3f}, {busts} bust-outs")
assert busts
