"""Ask a model at an OpenAI-compatible endpoint, and tell the endpoint's failures from the model's."""

import os
import re
from typing import Protocol
from urllib.parse import urlsplit

import openai

from golddiff.errors import InputError
from golddiff.models.reply import Reply, read_reply
from golddiff.schemas.base import Json

DEFAULT_KEY_VARIABLE = "OPENAI_API_KEY"
OPENAI_URL = "https://api.openai.com/v1"
CONNECT_SECONDS = 10
MAX_MESSAGE = 300

# The wording of OpenAI, vLLM, SGLang, llama.cpp, TGI, Anthropic and Gemini. They share no error code.
_OVERFLOW = re.compile(
    r"context[ _](?:length|size|window)|max(?:imum)?[ _]model[ _]len|(?:prompt|input) is too long"
    r"|exceeds the maximum number of tokens|`inputs` tokens",
    re.IGNORECASE,
)


class EndpointError(Exception):
    """One request failed, retries included. That says nothing about the model."""

    def __init__(self, message: str, overflow: bool = False) -> None:
        super().__init__(message)
        self.overflow = overflow


class Chat(Protocol):
    """A `Client`, or something in front of one, such as a cache."""

    def complete(self, request: Json) -> Reply: ...


class Client:
    """Threads may share it. What no later request could get past, such as a wrong key, is an `InputError`."""

    def __init__(
        self,
        model: str,
        base_url: str | None = None,
        key_variable: str = DEFAULT_KEY_VARIABLE,
        *,
        timeout: float = 600,
        retries: int = 6,
    ) -> None:
        self.model = model
        self._key_variable = key_variable
        self._key = os.environ.get(key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{key_variable} holds a character that no key has. Copy the key again.")
        base_url = base_url or os.environ.get("OPENAI_BASE_URL")
        if not base_url and not self._key:
            raise InputError(
                f"There is no endpoint for {model or 'the model'}. Give its base URL, such as "
                f"http://127.0.0.1:8000/v1, or set {key_variable} to use OpenAI's."
            )
        base_url = (base_url or OPENAI_URL).strip()
        self.address = _address(base_url)
        self._has_answered = False
        self._api = openai.OpenAI(
            base_url=base_url,
            # The library insists on a key, and a local server needs none.
            api_key=self._key or "none",
            timeout=openai.Timeout(timeout, connect=CONNECT_SECONDS),
            max_retries=retries,
        )

    def reach(self) -> list[str]:
        """Fail at once if the endpoint is not there. Gives the models that it lists, if it lists any."""
        try:
            listing = self._api.with_options(max_retries=0, timeout=CONNECT_SECONDS).get(
                "/models", cast_to=object
            )
        except openai.APIConnectionError as error:
            raise InputError(
                f"{self.address} cannot be reached: {self._shown(error.__cause__ or error)}"
            ) from None
        except openai.AuthenticationError as error:
            raise self._wrong_key(error) from None
        except (openai.APIError, ValueError):
            return []
        match listing:
            case {"data": list(models)}:
                return [
                    self._shown(model["id"]) for model in models if isinstance(model, dict) and "id" in model
                ]
        return []

    def complete(self, request: Json) -> Reply:
        """`request` is the body of a chat completion, less its model."""
        try:
            # Taken as bytes, since the library's types assume a server that keeps to the format.
            body = self._api.post("/chat/completions", body={"model": self.model, **request}, cast_to=bytes)
        except openai.APIStatusError as error:
            raise self._refusal(error) from None
        except openai.APIError as error:
            raise EndpointError(self._shown(f"{error} {error.__cause__ or ''}")) from None
        self._has_answered = True
        try:
            return read_reply(body)
        except ValueError:
            text = body.decode(errors="replace")
            raise EndpointError(
                f"Not a chat completion: {self._shown(text)}", bool(_OVERFLOW.search(text))
            ) from None

    def _refusal(self, error: openai.APIStatusError) -> Exception:
        status = error.status_code
        # Once the endpoint has answered, a 403 or 404 is about one request, as when a filter blocks it.
        if status == 401 or (status == 403 and not self._has_answered):
            return self._wrong_key(error)
        if status == 404 and not self._has_answered:
            return InputError(
                f"{self.address} has no chat model {self.model!r}. Check the name, and the base URL, which "
                f"usually ends in /v1. It said: {self._said(error)}"
            )
        overflow = status == 413 or (status != 429 and bool(_OVERFLOW.search(str(error.body))))
        return EndpointError(self._said(error), overflow)

    def _wrong_key(self, error: openai.APIStatusError) -> InputError:
        # Its own words are left out, because some endpoints quote a part of the key.
        problem = (
            f"refused the key in {self._key_variable}"
            if self._key
            else f"needs a key: set {self._key_variable}"
        )
        return InputError(f"{self.address} {problem} (HTTP {error.status_code}).")

    def _said(self, error: openai.APIStatusError) -> str:
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        return f"HTTP {error.status_code}: {self._shown(said)}"

    def _shown(self, said: object) -> str:
        """One printable line, without the key."""
        text = str(said).replace(self._key, "[key]") if self._key else str(said)
        return " ".join("".join(mark if mark.isprintable() else " " for mark in text[:MAX_MESSAGE]).split())


def _address(base_url: str) -> str:
    """The URL as messages show it: a password or a query may hold a key."""
    try:
        parts = urlsplit(base_url)
        if (
            parts.scheme in ("http", "https")
            and parts.hostname
            and parts.port != 0
            and base_url.isprintable()
        ):
            return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    except ValueError:
        pass
    raise InputError("A base URL looks like http://127.0.0.1:8000/v1, and the one given does not.")
