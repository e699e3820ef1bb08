"""The program inside the sandbox, where only the standard library exists. Messages are lines of JSON."""

import ast
import io
import json
import linecache
import os
import resource
import sys
import traceback
from collections.abc import Callable
from typing import Any

FILE_NAME = "<code>"


class Pipe:
    def __init__(self) -> None:
        # Copies, since the code may close the standard streams.
        self._in = os.fdopen(os.dup(0), "rb")
        self._out = os.fdopen(os.dup(1), "wb")

    def send(self, *message: str | None) -> None:
        self._out.write(json.dumps(message).encode() + b"\n")
        self._out.flush()

    def receive(self) -> Any:
        return json.loads(self._in.readline())


class Output(io.TextIOBase):
    """Sends text as it is printed, so that it outlives a kill."""

    def __init__(self, pipe: Pipe, room: int) -> None:
        self._pipe = pipe
        self._room = room

    def write(self, text: str) -> int:
        if kept := text[: self._room]:
            self._pipe.send("print", kept)
            self._room -= len(kept)
        return len(text)


def function(pipe: Pipe, name: str) -> Callable[..., Any]:
    def call(**arguments: Any) -> Any:
        pipe.send("call", name, json.dumps(arguments, ensure_ascii=False))
        return pipe.receive()

    call.__name__ = call.__qualname__ = name
    return call


def run(code: str, namespace: dict[str, Any]) -> None:
    """As in a notebook, the value of a last expression is printed."""
    linecache.cache[FILE_NAME] = (len(code), None, code.splitlines(keepends=True), FILE_NAME)
    statements = ast.parse(code, FILE_NAME).body
    shown = [statements.pop()] if statements and isinstance(statements[-1], ast.Expr) else []
    exec(compile(ast.Module(statements, []), FILE_NAME, "exec"), namespace)
    if shown:
        exec(compile(ast.Interactive(shown), FILE_NAME, "single"), namespace)


def explain(error: BaseException) -> str:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == FILE_NAME]
    return "".join([*traceback.format_list(frames[-5:]), *traceback.format_exception_only(error)]).strip()


def main() -> None:
    pipe = Pipe()
    job = pipe.receive()
    for limit, most in (
        (resource.RLIMIT_AS, job["megabytes"] * 2**20),
        (resource.RLIMIT_CPU, job["seconds"] + 1),
        (resource.RLIMIT_NOFILE, 32),
        (resource.RLIMIT_CORE, 0),
    ):
        resource.setrlimit(limit, (most, most))
    room = job["output_characters"] + 1
    sys.stdin = io.StringIO()
    sys.stdout = sys.stderr = Output(pipe, room)
    namespace: dict[str, Any] = {"__name__": "__main__", "exit": sys.exit, "quit": sys.exit}
    namespace |= {name: function(pipe, name) for name in job["names"]}
    problem = None
    try:
        run(job["code"], namespace)
    except MemoryError:
        namespace.clear()
        problem = f"MemoryError: the code may use {job['megabytes']} MB."
    except BaseException as error:
        if not (isinstance(error, SystemExit) and not error.code):
            problem = explain(error)[:room]
    pipe.send("end", problem)


if __name__ == "__main__":
    main()
