"""Checked settings, with errors in plain words."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from liarsarena.core.checks import unknown


def _refuse_bool(value: Any) -> Any:
    if isinstance(value, bool | np.bool_):
        raise ValueError(f"expected a number, not {value}")
    return value


Whole = Annotated[int, BeforeValidator(_refuse_bool)]


class Settings(BaseModel):
    """Immutable settings that refuse an unknown name."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_names(cls, values: Any) -> Any:
        for name in values if isinstance(values, Mapping) else ():
            if name not in cls.model_fields:
                raise ValueError(unknown("setting", name, cls.model_fields))
        return values

    @classmethod
    def parse(cls, values: Any) -> Self:
        """Build the settings, or raise a ValueError that names each mistake."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise ValueError(explain(error)) from None


class GameSettings(Settings):
    """A game's keyword arguments."""

    num_players: int = 2


def explain(error: Exception) -> str:
    """The error's message, or Pydantic's findings, each as `where: what`."""
    if not isinstance(error, ValidationError):
        return str(error)
    findings = []
    for finding in error.errors()[:5]:
        where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in finding["loc"]).lstrip(".")
        what = finding["msg"].removeprefix("Value error, ")
        if finding["type"] not in ("value_error", "missing", "json_invalid"):
            what = f"{what[0].lower()}{what[1:]} (got {finding['input']!r:.60})"
        findings.append(f"{where}: {what}" if where else what)
    return "; ".join(findings)
