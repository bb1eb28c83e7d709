"""Field names in any letter case, for formats in which an optional field would otherwise go unread."""

from collections.abc import Container
from typing import Any

from pydantic import BaseModel, model_validator


def lowered(fields: Any, names: Container[str]) -> Any:
    """`fields`, with each key that is one of `names` in lower case."""
    if not isinstance(fields, dict) or "".join(fields).islower():
        return fields
    tidy = {key.lower() if key.lower() in names else key: value for key, value in fields.items()}
    if len(tidy) < len(fields):
        raise ValueError("a field is given twice, in different letter case")
    return tidy


class AnyCase(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _lower_names(cls, fields: Any) -> Any:
        return lowered(fields, cls.__pydantic_fields__)
