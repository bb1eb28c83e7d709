"""How to reach a model, and how it plays."""

import json
import os
import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_validator, model_validator

from liarsarena.core.checks import unknown
from liarsarena.core.settings import Settings, Whole

Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Seconds = Annotated[float, Field(gt=0, le=10**6)]

OPERATIONAL = frozenset({"api_key_env", "timeout", "patience", "max_requests"})
"""Settings that change no game. They stay out of the records, and may differ when a run resumes."""
_OURS = frozenset({"model", "messages", "tools", "response_format", "stream"})


class ModelSettings(Settings):
    """All that the client needs."""

    model: Annotated[str, Field(min_length=1)]
    base_url: str
    api_key_env: str | None = None
    """The variable that holds the key. Without it no key is sent, whatever the environment holds."""
    family: str | None = None
    """The model's maker or line, for analyses that must keep relatives apart."""
    mode: str = "tools"
    temperature: Amount | None = None
    max_tokens: Annotated[Whole, Field(ge=1)] | None = None
    extra: dict[str, JsonValue] = {}  # noqa: RUF012
    """More fields for each request."""
    input_price: Amount | None = None
    """For a million tokens, as are the next two."""
    output_price: Amount | None = None
    cached_price: Amount | None = None
    retries: Annotated[Whole, Field(ge=0, le=20)] = 2
    """How often a bad reply is sent back."""
    shot_clock: Seconds | None = None
    timeout: Seconds = 600
    patience: Amount = 300
    """Seconds to keep trying through an outage."""
    max_requests: Annotated[Whole, Field(ge=1, le=1024)] = 64
    """At once, to this server. Where its players differ, the least holds."""

    @field_validator("mode")
    @classmethod
    def _known_mode(cls, mode: str) -> str:
        if mode not in ("tools", "json"):
            raise ValueError(unknown("mode", mode, ("tools", "json")))
        return mode

    @field_validator("base_url")
    @classmethod
    def _plain_url(cls, url: str) -> str:
        parts = urlsplit(url.strip())
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError("the address goes on record, so it may hold no password or query: use api_key_env")
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("expected an address such as http://127.0.0.1:8000/v1")
        return url.strip().rstrip("/").removesuffix("/chat/completions")

    @field_validator("api_key_env")
    @classmethod
    def _variable_name(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Za-z_]\w*", name):
            raise ValueError("give the name of an environment variable, not the key itself")
        return name

    @field_validator("extra")
    @classmethod
    def _only_extras(cls, extra: dict[str, Any]) -> dict[str, Any]:
        for name in sorted(_OURS & extra.keys()):
            raise ValueError(f"the harness sets {name!r} itself")
        if re.search(r'(api.?key|authorization)[^"]*(?<!\\)": ', json.dumps(extra), re.IGNORECASE):  # At any depth.
            raise ValueError("extra fields go on record, so they may hold no key: use api_key_env")
        return extra

    @model_validator(mode="after")
    def _both_prices(self) -> Self:
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("give both input_price and output_price, or neither")
        if self.cached_price is not None and self.input_price is None:
            raise ValueError("cached_price counts only with input_price and output_price")
        return self

    @property
    def server(self) -> str:
        return urlsplit(self.base_url).netloc.lower()

    def api_key(self) -> str | None:
        if self.api_key_env is None:
            return None
        # A name in mixed case may be a key that was pasted in its place, so it is not repeated.
        variable = self.api_key_env if self.api_key_env.isupper() else "that it names"
        key = os.environ.get(self.api_key_env, "").strip()
        if not key:
            raise ValueError(f"api_key_env: the environment variable {variable} is not set")
        if not (key.isascii() and key.isprintable()):
            raise ValueError(f"api_key_env: the environment variable {variable} holds characters that no key has")
        return key

    def cost(self, input_tokens: int | None, output_tokens: int | None, cached_tokens: int) -> float | None:
        if self.input_price is None or self.output_price is None:
            return None
        if input_tokens is None or output_tokens is None:
            return None if self.input_price or self.output_price else 0.0
        saving = 0 if self.cached_price is None else cached_tokens * (self.input_price - self.cached_price)
        return (input_tokens * self.input_price - saving + output_tokens * self.output_price) / 1e6


class AgentSettings(ModelSettings):
    """A model as a player."""

    tools: tuple[str, ...] | Literal["all"] = "all"
    """The look-ups that it is offered."""
    max_tool_calls: Annotated[Whole, Field(ge=0, le=100)] = 4
    """For each decision."""
    reasoning_limit: Annotated[Whole, Field(ge=1)] = 1000
    """Characters that it is asked to keep its reasoning to."""
    prompts: str | None = None
    """A folder of templates that replace ours."""

    @field_validator("tools", mode="before")
    @classmethod
    def _all_or_none(cls, tools: Any) -> Any:
        if isinstance(tools, bool):
            return "all" if tools else ()
        if tools != "all" and not (isinstance(tools, list | tuple) and all(isinstance(name, str) for name in tools)):
            raise ValueError(f'expected a list such as ["rules", "preview"], or false, not {tools!r:.60}')
        return tools
