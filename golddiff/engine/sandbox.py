"""Run a model's Python where it can reach nothing but the functions that it is given."""

import json
import subprocess
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import IO

from pydantic_core import to_json

from golddiff.engine.arguments import storable
from golddiff.engine.jail import jailed_python
from golddiff.errors import InputError
from golddiff.schemas.base import Json

# Takes a function's name, and its arguments as JSON text.
Answer = Callable[[str, str], Json]

# Room for the longest arguments that an episode reads, with every character escaped.
MAX_MESSAGE_BYTES = 2_000_000


@dataclass(frozen=True)
class Limits:
    seconds: int = 20
    megabytes: int = 512
    output_characters: int = 16_000


LIMITS = Limits()


class StopCode(Exception):
    """Raised by an `Answer` to end the code. Its message becomes the error."""


@cache
def require_sandbox() -> None:
    """Raises `InputError`, with the cause, unless code can be confined on this machine."""
    with jailed_python("pass", stderr=subprocess.PIPE) as process:
        _, complaint = process.communicate()
    if process.returncode:
        said = complaint.decode(errors="replace").strip() or f"exit status {process.returncode}"
        raise InputError(
            f"Code mode needs a sandbox, and bubblewrap cannot start one here: {said}\n"
            "It needs user namespaces, which most containers and some distributions turn off."
        )


def run_code(code: str, names: Iterable[str], answer: Answer, limits: Limits = LIMITS) -> Json:
    """Run code in a new process, where each of `names` is a function that `answer` serves.

    Gives `{"output": what it printed}`, with `"error"` too if it did not run to its end.
    """
    require_sandbox()
    offered = list(names)
    printed: list[str] = []
    guest = Path(__file__).with_name("sandbox_guest.py").read_text(encoding="utf-8")
    # Closing the pipe fails if the code ended with a result unread.
    with suppress(BrokenPipeError), jailed_python(guest, stderr=subprocess.DEVNULL) as process:
        assert process.stdin and process.stdout
        late = threading.Event()

        def time_out() -> None:
            late.set()
            process.kill()

        timer = threading.Timer(limits.seconds, time_out)
        timer.start()
        try:
            _send(process.stdin, {"code": storable(code), "names": offered} | asdict(limits))
            error = _serve(process.stdout, process.stdin, offered, answer, printed, limits)
        except StopCode as stop:
            error = str(stop)
        except (BrokenPipeError, EOFError):
            error = (
                f"The code was stopped after {limits.seconds} seconds."
                if late.is_set()
                else "The code's process ended abruptly."
            )
        finally:
            timer.cancel()
            process.kill()
    result = {"output": _cut("".join(printed), limits)}
    return result if error is None else result | {"error": _cut(error, limits)}


def _serve(
    requests: IO[bytes],
    replies: IO[bytes],
    names: list[str],
    answer: Answer,
    printed: list[str],
    limits: Limits,
) -> str | None:
    """Gives the code's error, if any. The code can write to the pipe itself, so no message is trusted."""
    room = limits.output_characters + 1
    while line := requests.readline(MAX_MESSAGE_BYTES):
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            message = None
        match message:
            case ["print", str(text)]:
                if text := text[:room]:
                    printed.append(text)
                    room -= len(text)
            case ["call", str(name), str(arguments)] if name in names:
                _send(replies, answer(name, arguments))
            case ["end", str() | None as error]:
                return error
            case _:
                return "The code made a call that is too long, or wrote to the sandbox's own pipe."
    raise EOFError


def _send(pipe: IO[bytes], message: Json) -> None:
    pipe.write(to_json(message) + b"\n")
    pipe.flush()


def _cut(text: str, limits: Limits) -> str:
    most = limits.output_characters
    return storable(text if len(text) <= most else f"{text[:most]}\n[cut at {most:,} characters]")
