"""Self-play PPO over `make_vec`. One network plays every seat.

Plain self-play cycles where information is hidden: it overfolds, so it overbluffs, so it overcalls. Two KL penalties
stop that, after magnetic mirror descent. A strong one pulls towards the magnet, a slow copy of the network, which damps
the cycles without moving the equilibrium. A weak and fading one pulls towards a fixed prior, which keeps every move in
use.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
import torch
from pydantic import Field, model_validator
from torch import Tensor

from liarsarena.baselines.rl.network import NetworkPolicy
from liarsarena.baselines.rl.recipes import Turn, recipe_for
from liarsarena.baselines.rl.soap import Soap
from liarsarena.core.jit import kernel
from liarsarena.core.kernel_state import Array
from liarsarena.core.registry import make_agent
from liarsarena.core.seeds import derive_seed
from liarsarena.core.settings import Settings, Whole
from liarsarena.core.vector import make_vec
from liarsarena.wrappers.single_seat_vector import draw_actions, suits

MASKED = -1e9
MAX_BATCH = 2**21
RECENCY = 6
"""The agent's weights are an average over about the last 1 / RECENCY of training."""
# Where a decision's `successor` is not the row of the same seat's next one.
PENDING, FINAL = -1, -2


class PPOSettings(Settings):
    hidden: Annotated[tuple[Annotated[Whole, Field(ge=1, le=4096)], ...], Field(max_length=16)] = (128, 128)
    """The width of each layer. The policy and the value share them."""
    num_envs: Annotated[Whole, Field(ge=1, le=2**16)] = 1024
    steps: Annotated[Whole, Field(ge=1, le=1024)] = 8
    """Decisions at each table between updates."""
    minibatch: Annotated[Whole, Field(ge=1)] = 4096
    epochs: Annotated[Whole, Field(ge=1, le=100)] = 1
    """Fresh decisions cost less than a second pass over old ones."""
    learning_rate: Annotated[float, Field(gt=0, le=1)] = 6e-3
    """It falls in a straight line, to half."""
    temperatures: tuple[Annotated[float, Field(gt=0, le=100)], Annotated[float, Field(gt=0, le=100)]] | None = None
    """The weight of the pull towards the prior, first and last. By default, the game's own."""
    magnet_weight: Annotated[float, Field(ge=0, le=100)] | None = None
    """By default, the game's own."""
    magnet_pace: Annotated[float, Field(gt=0, le=1)] = 0.005
    """The share of the way to the network that the magnet moves at each gradient step."""
    gae_lambda: Annotated[float, Field(ge=0, le=1)] = 0.9
    clip: Annotated[float, Field(gt=0, le=1)] = 0.2
    value_weight: Annotated[float, Field(gt=0, le=100)] = 0.5
    sparring: tuple[str, ...] = ()
    """Agents with `batch`. Each takes all seats but one at a share of the tables, and one share stays self-play."""

    @model_validator(mode="after")
    def _fit_in_memory(self) -> Self:
        if self.num_envs * self.steps > MAX_BATCH:
            raise ValueError(f"num_envs times steps is {self.num_envs * self.steps:,}, and the most is {MAX_BATCH:,}")
        return self


class Decisions(NamedTuple):
    """Columns with a row for each decision, oldest first."""

    features: Array
    masks: Array
    stakes: Array
    actions: Array
    log_chances: Array
    values: Array
    earned: Array
    """What the seat was paid between this decision and its next."""
    successors: Array
    is_own: Array
    """False where a sparring partner moved."""


@kernel
def credit(
    latest: Array, first_row: int, seats: Array, rewards: Array, settled: Array, earned: Array, successors: Array
) -> None:
    """Enter one step of every table. Each seat's reward goes to that seat's `latest` decision, whoever just moved."""
    for table in range(len(seats)):
        row, before = first_row + table, latest[table, seats[table]]
        if before >= 0:
            successors[before] = row
        latest[table, seats[table]], earned[row], successors[row] = row, 0, PENDING
        for seat in range(latest.shape[1]):
            own = latest[table, seat]
            if own >= 0:
                earned[own] += rewards[table, seat]
                if settled[table]:
                    successors[own], latest[table, seat] = FINAL, PENDING


@kernel
def estimate_advantages(
    earned: Array, values: Array, successors: Array, carried: int, gae_lambda: float, advantages: Array
) -> None:
    """GAE along each seat's own decisions, with no discount. NaN marks those whose result is not in yet.

    The first `carried` rows are from earlier batches, and bootstrap from the seat's first decision in this one.
    Bootstrapping from its last decision in a batch would be biased, since who moves next depends on who won.
    """
    for row in range(len(earned) - 1, -1, -1):
        after = successors[row]
        if after < 0:
            future = 0.0 if after == FINAL else np.nan
        else:
            future = values[after] + (0 if row < carried <= after else gae_lambda * advantages[after])
        advantages[row] = earned[row] + future - values[row]


def forward(layers: Iterable[Tensor], features: Array, prior: Tensor) -> tuple[Tensor, Tensor]:
    """The log-probability of each action, and the value in stakes."""
    *trunk, last_weights, last_biases = layers
    signal = torch.from_numpy(features)
    for weights, biases in zip(trunk[::2], trunk[1::2], strict=True):
        signal = torch.addmm(biases, signal, weights).relu_()
    outputs = torch.addmm(last_biases[:, None], last_weights.T, signal.T)
    return (outputs[:-1] + prior).log_softmax(0), outputs[-1]


def _turn(seen: Mapping[str, Array], info: Mapping[str, Array]) -> Turn:
    return Turn(info["seat"], seen["observation"], seen["action_mask"])


class PPO:
    """Call `improve` over and over, with the share of training that is done, then take `policy()`."""

    def __init__(
        self, game: str, table: Mapping[str, Any] | None = None, settings: PPOSettings | None = None, seed: int = 0
    ) -> None:
        self.game, self.recipe, self.seed = game, recipe_for(game), seed
        given, own = settings or PPOSettings(), ("temperatures", "magnet_weight")
        defaults = {name: getattr(self.recipe, name) for name in own if getattr(given, name) is None}
        self.settings: Any = (settings := given.model_copy(update=defaults))
        self.envs = make_vec(game, settings.num_envs, threads=1, **{**(table or {}), **self.recipe.overrides})
        self._partners: list[Any] = [make_agent(name, game) for name in settings.sparring]
        for name, partner in zip(settings.sparring, self._partners, strict=True):
            if not (hasattr(partner, "batch") and suits(partner, self.envs.settings)):
                raise ValueError(f"{name} cannot spar: it has no batch(observations, masks) for this table")
        self.decisions = 0
        self._deal()
        width, num_actions = self._rows.features.shape[1], self._rows.masks.shape[1]
        self._prior = torch.from_numpy(self.recipe.prior(num_actions))
        self.layers: list[Tensor] = []
        for inputs, outputs in pairwise([width, *settings.hidden, num_actions + 1]):
            gain = 0.01 if len(self.layers) == 2 * len(settings.hidden) else 1
            weights = self._random.normal(0, gain / inputs**0.5, (inputs, outputs))
            self.layers += [torch.tensor(weights).float().requires_grad_(), torch.zeros(outputs).requires_grad_()]
        self.magnet = [layer.detach().clone() for layer in self.layers]
        self.average = [layer.detach().clone() for layer in self.layers]
        self.optimizer = Soap(self.layers)

    def improve(self, progress: float) -> dict[str, float]:
        """Play a batch of decisions and learn from it. `progress` runs from 0 to 1, and sets both schedules."""
        first, last = self.settings.temperatures
        temperature = first * (last / first) ** progress
        rate = self.settings.learning_rate * (1 - progress / 2)
        rows = self._play()
        advantages = np.empty_like(rows.values)
        estimate_advantages(
            rows.earned, rows.values, rows.successors, self._carried, self.settings.gae_lambda, advantages
        )
        waiting = np.isnan(advantages)
        ready = np.flatnonzero(rows.is_own & ~waiting)
        figures = [self._learn(rows, advantages, chosen, temperature, rate) for chosen in self._minibatches(ready)]
        self._carry_over(rows, waiting)
        batches = self.decisions / (self.settings.num_envs * self.settings.steps)
        for mean, layer in zip(self.average, self.layers, strict=True):
            mean.lerp_(layer.detach(), RECENCY / (RECENCY + batches - 1))
        means = np.mean(figures, axis=0).tolist() if figures else [np.nan] * 3
        return dict(zip(("value_loss", "entropy", "clipped"), means, strict=True)) | {"temperature": temperature}

    def policy(self) -> NetworkPolicy:
        """The agent: an average of the network over late training, which cancels noise and what cycling is left."""
        *trunk, weights, biases = (layer.numpy().copy() for layer in self.average)
        layers = [*trunk, weights[:, :-1], biases[:-1] + self._prior.numpy()]
        return NetworkPolicy(self.game, layers, getattr(self.envs.settings, "bet_sizes", ()))

    def state(self) -> dict[str, Array]:
        """What `restore` needs, as plain arrays."""
        arrays = {name: tensor.numpy().copy() for name, tensor in self._tensors().items()}
        return arrays | {"decisions": np.array(self.decisions)}

    def restore(self, arrays: Mapping[str, Array]) -> None:
        """Go on from a `state`, on fresh deals."""
        for name, array in self.state().items():
            if name not in arrays or (arrays[name].shape, arrays[name].dtype) != (array.shape, array.dtype):
                raise ValueError(f"{name} is missing, or of another network")
        for name, tensor in self._tensors().items():
            tensor.copy_(torch.from_numpy(arrays[name]))
        self.decisions = int(arrays["decisions"])
        self._deal()

    def _tensors(self) -> dict[str, Tensor]:
        parts = zip(self.layers, self.magnet, self.average, self.optimizer.state, strict=True)
        return {
            f"{name}_{index}": tensor.detach()
            for index, (layer, magnet, average, state) in enumerate(parts)
            for name, tensor in {"weights": layer, "magnet": magnet, "average": average, **state}.items()
        }

    def _deal(self) -> None:
        seed = derive_seed(self.seed, "training", self.decisions)
        self._random = np.random.default_rng(derive_seed(seed, "choices"))
        self._turn = _turn(*self.envs.reset(seed=seed))
        self._latest = np.full((self.envs.num_envs, self.envs.num_players), PENDING)
        self._carried, count = 0, (self.envs.num_envs + self._latest.size) * self.settings.steps
        examples = self.recipe.describe(self._turn.observations)[0], self._turn.masks
        kinds = np.float32, np.int64, np.float32, np.float32, np.float32, np.int64, np.bool_
        self._rows = Decisions(
            *(np.empty((count, example.shape[1]), np.float32) for example in examples),
            *(np.empty(count, kind) for kind in kinds),
        )

    def _prior_logits(self, masks: Array) -> Tensor:
        """A column for each decision, here and below, because torch is slow along a short last axis."""
        return (self._prior + MASKED * (1 - torch.from_numpy(masks))).T.contiguous()

    @torch.no_grad()
    def _play(self) -> Decisions:
        rows, count = self._rows, self.envs.num_envs
        end = self._carried + count * self.settings.steps
        for start in range(self._carried, end, count):
            now, before = slice(start, start + count), self._turn
            rows.features[now], rows.stakes[now] = self.recipe.describe(self._turn.observations)
            rows.masks[now] = self._turn.masks
            log_policy, values = forward(self.layers, rows.features[now], self._prior_logits(rows.masks[now]))
            actions = draw_actions(log_policy.exp().numpy().T, self._random.random(count))
            rows.is_own[now] = self._spar(before, actions)
            rows.actions[now] = actions
            rows.log_chances[now] = log_policy.numpy()[actions, np.arange(count)]
            rows.values[now] = values.numpy() * rows.stakes[now]
            seen, rewards, terminated, truncated, info = self.envs.step(actions)
            self._turn = _turn(seen, info)
            paid, settled = self.recipe.settle(self.envs.settings, before, self._turn, rewards, terminated | truncated)
            credit(self._latest, start, before.seats, paid, settled, rows.earned, rows.successors)
        self.decisions += end - self._carried
        return Decisions(*(column[:end] for column in rows))

    def _spar(self, turn: Turn, actions: Array) -> Array:
        """Put the partners' moves into `actions`, and say which are still the network's."""
        partner_at = np.arange(len(actions)) % (len(self._partners) + 1) * (turn.seats > 0)
        for number, partner in enumerate(self._partners, 1):
            if len(rows := np.flatnonzero(partner_at == number)):
                chances = partner.batch(turn.observations[rows], turn.masks[rows])
                actions[rows] = draw_actions(chances, self._random.random(len(rows)))
        return partner_at == 0

    def _minibatches(self, ready: Array) -> Iterator[Array]:
        for _ in range(self.settings.epochs if len(ready) else 0):
            yield from np.array_split(
                self._random.permutation(ready), max(1, round(len(ready) / self.settings.minibatch))
            )

    def _learn(self, rows: Decisions, advantages: Array, chosen: Array, temperature: float, rate: float) -> list[float]:
        # Measured in stakes, a few huge pots do not drown out the many small ones.
        advantage = torch.from_numpy(advantages[chosen] / rows.stakes[chosen])
        target = advantage + torch.from_numpy(rows.values[chosen] / rows.stakes[chosen])
        features, prior = rows.features.take(chosen, 0), self._prior_logits(rows.masks.take(chosen, 0))
        log_policy, values = forward(self.layers, features, prior)
        log_magnet, _ = forward(self.magnet, features, prior)
        log_chance = log_policy.gather(0, torch.from_numpy(rows.actions[chosen])[None])[0]
        ratio = (log_chance - torch.from_numpy(rows.log_chances[chosen])).exp()
        clipped = ratio.clamp(1 - self.settings.clip, 1 + self.settings.clip)
        gain = torch.minimum(ratio * advantage, clipped * advantage).mean()
        # KL from each attractor to the policy, less a constant. The other way round, it cannot revive a dead move.
        attractors = self.settings.magnet_weight * log_magnet.exp() + temperature * prior.softmax(0)
        penalty = -(attractors * log_policy).sum(0).mean()
        value_loss = (values - target).square().mean()

        loss = penalty - gain + self.settings.value_weight * value_loss
        self.optimizer.step(torch.autograd.grad(loss, self.layers), rate)
        with torch.no_grad():
            for slow, layer in zip(self.magnet, self.layers, strict=True):
                slow.lerp_(layer, self.settings.magnet_pace)
            entropy = -(log_policy.exp() * log_policy).sum(0).mean()
            return [value_loss.item(), entropy.item(), (ratio != clipped).float().mean().item()]

    def _carry_over(self, rows: Decisions, waiting: Array) -> None:
        """Move the decisions that wait for their results to the front."""
        new_row, self._carried = waiting.cumsum() - 1, int(waiting.sum())
        for column in rows:
            column[: self._carried] = column[waiting]
        for links in (rows.successors[: self._carried], self._latest):
            links[links >= 0] = new_row[links[links >= 0]]
