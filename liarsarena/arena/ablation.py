"""Playing every condition of a configuration on the same deals."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import closing
from os import PathLike
from pathlib import Path

from liarsarena.analysis.ablation import PLAN
from liarsarena.arena.conditions import baselines
from liarsarena.arena.config import ArenaConfig
from liarsarena.arena.folder import LEDGER, claimed, seed_for
from liarsarena.arena.runner import Tournament
from liarsarena.core.files import expanded
from liarsarena.llm.ledger import Ledger
from liarsarena.records.whole_files import replace_file


class Ablation:
    """A tournament for each condition, in a folder of its name. Making one checks them all, and sends nothing."""

    def __init__(self, config: ArenaConfig, out: str | PathLike[str] | None = None, *, ray: str | None = None) -> None:
        if out is None:
            drafts = _tournaments(config, Path(), seed_for([]) if config.seed is None else config.seed).values()
            manifests = json.dumps([draft.manifest | {"seed": config.seed} for draft in drafts])
            digest = hashlib.blake2b(manifests.encode(), digest_size=4).hexdigest()
            out = Path("runs", f"ablation-{digest}")
        self.folder = expanded(out)
        seed = seed_for(self.folder / one.name for one in config.conditions) if config.seed is None else config.seed
        self.tournaments = _tournaments(config, self.folder, seed, ray)

    def in_turn(self) -> Iterator[tuple[str, Tournament]]:
        """Each condition, ready to play on what the others have left of the budget."""
        for entry in self.folder.glob("[!.]*"):
            if entry.name not in self.tournaments and (entry.is_dir() or entry.name.startswith("episode-")):
                raise FileExistsError(f"{self.folder} holds {entry.name}, which is no condition: choose a new folder")
        spent = {name: _spent(tournament) for name, tournament in self.tournaments.items()}
        self.folder.mkdir(parents=True, exist_ok=True)
        plan = {name: len(tournament.fixtures) for name, tournament in self.tournaments.items()}
        replace_file(self.folder / PLAN, json.dumps(plan, indent=1).encode())
        for name, tournament in self.tournaments.items():
            tournament.spent_elsewhere = sum(cost for other, cost in spent.items() if other != name)
            yield name, tournament
            spent[name] = tournament.ledger.spent - tournament.spent_elsewhere

    def play(self) -> None:
        for _, tournament in self.in_turn():
            tournament.play()


def _tournaments(config: ArenaConfig, folder: Path, seed: int, ray: str | None = None) -> dict[str, Tournament]:
    tournaments, values = {}, config.model_dump() | {"seed": seed}
    for condition, (name, baseline) in zip(config.conditions, baselines(config.conditions).items(), strict=True):
        try:
            changed, tags = condition.applied(values, config.names), {"condition": name, "baseline": baseline}
            tournaments[name] = Tournament(changed, folder / name, ray=ray, tags=tags)
        except ValueError as error:
            raise ValueError(f"condition {name}: {error}") from None
    return tournaments


def _spent(tournament: Tournament) -> float:
    if not (tournament.folder / LEDGER).exists():
        return 0.0
    with claimed(tournament.folder, tournament.manifest), closing(Ledger(tournament.folder / LEDGER)) as ledger:
        return ledger.spent
