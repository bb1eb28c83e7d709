"""Who may judge whom."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field

from liarsarena.core.settings import Settings
from liarsarena.llm.settings import Amount, ModelSettings


class Judge(ModelSettings):
    family: Annotated[str, Field(pattern=r"\S")]

    def may_score(self, player: Mapping[str, Any]) -> bool:
        is_relative = (player.get("family") or "").strip().casefold() == self.family.strip().casefold()
        return not is_relative and player.get("model") != self.model


class Panel(Settings):
    judges: Annotated[tuple[Judge, ...], Field(min_length=1)]
    families: dict[str, str]
    budget: Amount | None


def check_panel(judges: Sequence[Judge], players: Mapping[str, Mapping[str, Any]], has_budget: bool) -> None:
    """Refuse a panel that could not keep the family rule or the budget. `players` have a `model` and a `family`."""
    for name, player in players.items():
        if judges and player.get("model") and not (player.get("family") or "").strip():
            raise ValueError(f"a judge never scores its own family, so the player {name} needs a family")
    models = [judge.model for judge in judges]
    for judge in judges:
        if models.count(judge.model) > 1:
            raise ValueError(f"{judge.model} is a judge twice")
        if has_budget and judge.input_price is None:
            raise ValueError(
                f"a budget needs the input_price and output_price of the judge {judge.model}; they may be 0"
            )
