"""One model on one server: requests, outages and refusals."""

import hashlib
import logging
import math
import os
import random
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Semaphore
from typing import Any

from pydantic_core import to_json

from liarsarena.core.text import printable
from liarsarena.llm.errors import Outage, Refused
from liarsarena.llm.ledger import Call, Ledger
from liarsarena.llm.replies import complaint, parse_json, read_call
from liarsarena.llm.settings import ModelSettings

FIRST_WAIT, LONGEST_WAIT = 0.5, 60.0
_ADVICE = {
    401: "check api_key_env",
    402: "check the account's credit",
    403: "check api_key_env",
    404: "check model and base_url",
}
_NO_TOOLS = re.compile("tool_choice|support tool")
_log = logging.getLogger("liarsarena")


class _PassingError(Exception):
    """A failure that may pass."""

    def __init__(self, message: str, wait: float = 0.0) -> None:
        super().__init__(message)
        self.wait = wait


class _BadRequest(Refused):
    stops_all = False  # It may be this prompt alone, for example its length.


class Model:
    """Safe for threads. Models that share a `ledger` share a budget, and those that share `slots` share a limit."""

    def __init__(
        self, settings: ModelSettings, name: str = "", ledger: Ledger | None = None, slots: Semaphore | None = None
    ) -> None:
        self.settings, self.name = settings, name or settings.model
        self.ledger = ledger or Ledger()
        self._slots = slots or Semaphore(settings.max_requests)
        try:
            self._key = settings.api_key()
        except ValueError as error:
            raise ValueError(f"{self.name}: {error}") from None
        self._idle: list[Any] = []
        self._takes_tool_choice: bool | None = None
        self._last_reply = -math.inf
        self._last_warning = ""

    def ask(self, request: dict[str, Any], occasion: str | None = None, seconds: float = math.inf) -> Call:
        """The reply to `request`, which holds the messages and the tools or the response format.

        The ledger answers a request that was made before on the same `occasion`. If `seconds` run out, the call's
        `reply` is None. Raises Stopped if no reply can be had.
        """
        given = {"temperature": self.settings.temperature, "max_tokens": self.settings.max_tokens}
        body = {"model": self.settings.model, **request, **{name: v for name, v in given.items() if v is not None}}
        body |= self.settings.extra
        key = None
        if occasion is not None:
            key = hashlib.blake2b(to_json([occasion, self.settings.base_url, body]), digest_size=16).hexdigest()
            if call := self.ledger.find(key):
                return call
        began, used, failures = time.monotonic(), 0.0, list[str]()
        while True:
            # Time in our own queue counts against neither the model's clock nor our patience.
            with self._slots, self.ledger.admit(self.name):
                start, timeout = time.monotonic(), min(self.settings.timeout, max(seconds - used, 0.001))
                try:
                    call = self._attempt(body, timeout)
                except _PassingError as error:
                    failures.append(str(error))
                    call, wait = None, error.wait
                latency = time.monotonic() - start
                used += latency
                if call is None and used >= seconds:
                    call = self._unanswered()
                elif call is None and latency >= timeout:  # A reply that comes too late is still billed.
                    self.ledger.add(None, self.name, self._unanswered())
                if call is not None:
                    call |= {"latency": round(latency, 4), "seconds": round(used, 4), "outages": failures}
                    self.ledger.add(key, self.name, call)
                    return call
            url, patience = self.settings.base_url, self.settings.patience
            if used >= patience:
                outage = Outage(f"{self.name}: {url} keeps failing: {failures[-1]}")
                outage.stops_all = self._last_reply < began
                raise outage
            self._warn(f"{self.name}: {failures[-1]}. Trying {url} again, for up to {patience:g} s.")
            backoff = min(FIRST_WAIT * 2 ** min(len(failures) - 1, 10), LONGEST_WAIT) * random.Random().uniform(0.5, 1)
            wait = min(max(wait, backoff), patience - used, seconds - used)
            self.ledger.sleep(wait)
            used += wait

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _attempt(self, body: dict[str, Any], timeout: float) -> Call:
        if "tools" not in body or "tool_choice" in body or self._takes_tool_choice is False:
            return self._post(body, timeout)
        try:
            call = self._post(body | {"tool_choice": "required"}, timeout)
            self._takes_tool_choice = True
        except _BadRequest:
            call = self._post(body, timeout)
            # One stray refusal, from a server that has taken it before, must not weaken all later requests.
            self._takes_tool_choice = bool(self._takes_tool_choice)
        return call

    def _post(self, body: dict[str, Any], timeout: float) -> Call:
        import openai

        try:
            with self._client() as client:
                # `chat.completions.create` would spend milliseconds on types, and misreads what lax servers send.
                raw = client.post("/chat/completions", body=body, cast_to=bytes, options={"timeout": timeout})
        except openai.APIStatusError as error:
            return self._failed(error.status_code, self._masked(error.response.content), error.response.headers)
        except (openai.APIConnectionError, TimeoutError) as error:
            if isinstance(error, openai.APITimeoutError | TimeoutError) or isinstance(error.__cause__, TimeoutError):
                raise _PassingError(f"no reply within {timeout:.3g} s") from None
            cause = self._masked(str(error.__cause__ or error).encode(errors="replace"))
            raise _PassingError(f"the connection failed: {cause}") from None
        try:
            call = read_call(_body(self._masked(raw)), self.settings)
        except ValueError as error:
            raise _PassingError(str(error)) from None
        self._last_reply = time.monotonic()
        return call

    def _failed(self, status: int, text: str, headers: Any) -> Call:
        words = f'the server answered {status}: "{complaint(_body(text))}"'
        if status in (408, 409, 429) or status >= 500:
            wait = headers.get("retry-after", "")
            raise _PassingError(words, float(wait) if wait.isdecimal() else 0.0) from None
        if status == 400 and "tool_use_failed" in text:  # The server's check of a bad reply, and so the model's fault.
            return self._unanswered() | {
                "reply": {"content": complaint(_body(text))},
                "cost": self.settings.cost(0, 0, 0),
            }
        if 300 <= status < 400:
            target = self._masked(headers.get("location", "").encode())
            raise Refused(f"{self.name}: the server redirects to {target!r:.200}; check base_url") from None
        if status in _ADVICE and not (status == 404 and _NO_TOOLS.search(text)):  # Routers say 404 for that too.
            raise Refused(f"{self.name}: {words}; {_ADVICE[status]}") from None
        advice = '; if it cannot call tools, set mode = "json"' if "tool" in text.lower() else ""
        raise _BadRequest(f"{self.name}: {words}{advice}") from None

    def _unanswered(self) -> Call:
        blank = dict.fromkeys(("reply", "finish_reason", "input_tokens", "output_tokens"))
        return {"model": self.settings.model, **blank, "cost": self.settings.cost(None, None, 0)}

    def _masked(self, raw: bytes) -> str:
        """A server's text, less the key, which some repeat. A key of a few letters is a placeholder, and no secret."""
        text = raw.decode("utf-8-sig", "replace")
        if self._key and len(self._key) >= 8:
            return text.replace(self._key, "[key]").replace(self._key.replace("/", "\\/"), "[key]")
        return text

    def _warn(self, message: str) -> None:
        if message != self._last_warning:
            self._last_warning = message
            _log.warning("%s", printable(message))

    @contextmanager
    def _client(self) -> Iterator[Any]:
        """A client for each request under way: the work of one shared pool grows with the square of its size."""
        try:
            client = self._idle.pop()
        except IndexError:
            client = _connect(self.settings, self._key)
        try:
            yield client
        finally:
            self._idle.append(client)


def _body(text: str) -> Any:
    try:
        return parse_json(text)
    except ValueError:
        return text


def _set_deadline(request: Any) -> None:
    request.extensions["deadline"] = time.monotonic() + request.extensions["timeout"]["read"]


def _keep_deadline(response: Any) -> None:
    """The client times each read alone, so a server that sends blanks while it waits would never time out."""
    chunks, deadline = response.iter_raw, response.request.extensions["deadline"]

    def in_time(*arguments: Any) -> Iterator[bytes]:
        for chunk in chunks(*arguments):
            if time.monotonic() > deadline:
                raise TimeoutError("the reply did not end in time")
            yield chunk

    response.iter_raw = in_time


def _connect(settings: ModelSettings, key: str | None) -> Any:
    import openai

    # The client adds an account and headers from OPENAI_* variables, which are meant for OpenAI alone.
    ambient = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")]
    foreign = [] if settings.server == "api.openai.com" else ["OpenAI-Organization", "OpenAI-Project", *ambient]

    def sign(request: Any) -> None:
        for name in filter(None, foreign):
            request.headers.pop(name, None)
        request.headers["Authorization"] = f"Bearer {key or 'none'}"

    hooks: dict[str, list[Any]] = {"request": [sign, _set_deadline], "response": [_keep_deadline]}
    # Certificates take milliseconds to load, and plain HTTP that follows no redirect has no use for them.
    is_secure = settings.base_url.lower().startswith("https:")
    http = openai.DefaultHttpxClient(verify=is_secure, follow_redirects=False, event_hooks=hooks)
    return openai.OpenAI(api_key=key or "none", base_url=settings.base_url, max_retries=0, http_client=http)
