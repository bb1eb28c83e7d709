"""A training run in a folder: its budget, its curves, its checkpoints, and resuming it."""

import csv
import json
import os
import time
from collections.abc import Callable, Iterator
from typing import Annotated, Any

import numpy as np
from filelock import FileLock, Timeout
from pydantic import Field

from liarsarena.baselines.liars_bar.exact import exploitability
from liarsarena.baselines.matches import measure
from liarsarena.baselines.rl.curves import draw_curves
from liarsarena.baselines.rl.network import read_arrays, write_arrays
from liarsarena.baselines.rl.ppo import PPO, PPOSettings
from liarsarena.core.files import expanded
from liarsarena.core.registry import game_type
from liarsarena.core.seeds import derive_seed
from liarsarena.core.settings import Settings, Whole


class Plan(Settings):
    """All that decides a run. It resumes only under the same plan."""

    game: str
    table: dict[str, Any] = {}  # noqa: RUF012
    ppo: PPOSettings = PPOSettings()
    decisions: Annotated[Whole, Field(ge=1)] = 30_000_000
    minutes: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    """If given, the budget in place of `decisions`."""
    seed: Annotated[Whole, Field(ge=0)] = 0
    checkpoints: Annotated[Whole, Field(ge=1, le=10_000)] = 10
    episodes: Annotated[Whole, Field(ge=0, le=10**7)] = 500
    """Played against each yardstick at each checkpoint."""


class Training:
    """`for point in Training(folder, game="poker"):` trains, and gives a point of the curves at each checkpoint."""

    def __init__(self, folder: str | os.PathLike[str], **plan: Any) -> None:
        self.folder, given = expanded(folder), Plan.parse(plan)
        table = game_type(given.game).settings_type.parse(given.table).model_dump(mode="json")
        self.plan = given.model_copy(update={"table": table})
        self.ppo = PPO(given.game, table, given.ppo, given.seed)
        self.points: list[dict[str, float]] = []
        self.seconds = 0.0
        self.on_batch: Callable[[float], object] = lambda progress: None
        self._state_path = self.folder / "training.npz"
        if self._state_path.exists():
            self._resume()
        elif self.folder.exists() and any(path.suffix in (".npz", ".csv", ".svg") for path in self.folder.iterdir()):
            raise ValueError(f"{self.folder} holds other files, and no run to resume: choose another folder")

    @property
    def progress(self) -> float:
        plan = self.plan
        return min(1, self.seconds / (60 * plan.minutes) if plan.minutes else self.ppo.decisions / plan.decisions)

    def __iter__(self) -> Iterator[dict[str, float]]:
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / ".lock").acquire(blocking=False)
        except Timeout:
            raise ValueError(f"another process is training in {self.folder}") from None
        with lock:
            if self.points:
                self._save()  # The last run may have stopped between one file and the next.
            while self.progress < 1:
                yield self._to_next_checkpoint()

    def _to_next_checkpoint(self) -> dict[str, float]:
        goal = min(1, (int(self.progress * self.plan.checkpoints + 1e-9) + 1) / self.plan.checkpoints)
        figures: list[dict[str, float]] = []
        started = time.perf_counter() - self.seconds
        while self.progress < goal or np.isnan(figures[-1]["entropy"]):  # NaN: no result was in yet.
            figures.append(self.ppo.improve(self.progress))
            self.seconds = time.perf_counter() - started
            self.on_batch(self.progress)
        means = {name: float(np.nanmean([one[name] for one in figures])) for name in figures[0]}
        results = self._results()
        self.seconds = time.perf_counter() - started
        self.points.append({"decisions": self.ppo.decisions, "seconds": self.seconds, **results, **means})
        self._save()
        return self.points[-1]

    def _results(self) -> dict[str, float]:
        """The mean reward of an episode against each yardstick."""
        plan, policy, results = self.plan, self.ppo.policy(), {}
        if plan.game == "liars_bar" and plan.table["num_players"] == 2:
            results["exploitability"] = exploitability(policy, plan.table["last_must_challenge"])
        for name in self.ppo.recipe.yardsticks if plan.episodes else ():
            seed = derive_seed(plan.seed, "yardstick")
            result = measure(policy, plan.game, name, max(plan.episodes, 2), seed, **plan.table)
            results |= {f"vs_{name}": result.mean, f"vs_{name}_margin": result.margin}
        return results

    def _save(self) -> None:
        story = {"plan": self.plan.model_dump(mode="json"), "seconds": self.seconds, "points": self.points}
        write_arrays(self._state_path, self.ppo.state() | {"story": json.dumps(story)})
        policy = self.ppo.policy()
        for name in ("agent.npz", f"agent_{self.ppo.decisions:012}.npz"):
            policy.save(self.folder / name, plan=self.plan.model_dump_json())
        with (self.folder / "curves.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, self.points[0])
            writer.writeheader()
            writer.writerows(self.points)
        (self.folder / "curves.svg").write_text(draw_curves(self.points), "utf-8")

    def _resume(self) -> None:
        arrays = read_arrays(self._state_path)
        if "story" not in arrays:
            raise ValueError(f"{self._state_path} is not a training run")
        story = json.loads(str(arrays["story"]))
        before, now = _flat(story["plan"]), _flat(self.plan.model_dump(mode="json"))
        for name, value in now.items():
            if before.get(name) != value:
                raise ValueError(
                    f"the run in {self.folder} has {name} = {before.get(name)}, not {value}: "
                    "give the same settings to resume it, or choose another folder"
                )
        try:
            self.ppo.restore(arrays)
        except ValueError as error:
            raise ValueError(f"{self._state_path} is not a whole checkpoint: {error}") from None
        self.seconds, self.points = story["seconds"], story["points"]


def _flat(plan: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in plan.items() if not isinstance(value, dict)} | plan["table"] | plan["ppo"]
