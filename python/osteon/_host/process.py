"""Renews what a snapshot froze, and replaces what pyodide only imitates."""

import importlib
import json
import os
import signal
import sys
import time
from collections.abc import Callable
from typing import Protocol, TextIO, cast

# Python looks for signals only now and then, so a sleep wakes this often to let it.
_LONGEST_WAIT = 0.05


class Host(Protocol):
    """The object that python/host/interpreter.ts passes in."""

    environment: str
    import_paths: str
    python_path: Callable[[str], str] | None
    """On Windows: spells a path of the host as pyodide sees it."""

    def engine(self, request: str, /) -> str: ...
    def host_path(self, path: str, /) -> str: ...
    def system(self, command: str, directory: str, environment: str, /) -> int: ...
    def umask(self, mask: int, /) -> int: ...
    def wait(self, milliseconds: float, /) -> None: ...


def join(host: Host) -> None:
    os.environ.clear()
    os.environ.update(cast("dict[str, str]", json.loads(host.environment)))
    for name, descriptor in (("stdin", 0), ("stdout", 1), ("stderr", 2)):
        stream = _open_standard(descriptor)
        stream.buffer.raw.name = f"<{name}>"  # type: ignore[attr-defined]  # pyright: ignore
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)
    sys.executable = ""
    sys.excepthook = sys.__excepthook__
    sys.path[:] = filter(None, sys.path)
    if host.python_path:
        _accept_windows_paths(host.python_path)
    sys.path[:0] = [
        os.path.abspath(path) for path in cast("list[str]", json.loads(host.import_paths)) if path
    ]
    sys.dont_write_bytecode = bool(os.getenv("PYTHONDONTWRITEBYTECODE"))
    sys.path_importer_cache.clear()
    if "random" in sys.modules:
        importlib.import_module("random").seed()
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def sleep(seconds: float, /) -> None:
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            host.wait(min(left, _LONGEST_WAIT) * 1000)

    def system(command: str) -> int:
        return host.system(command, os.getcwd(), json.dumps(dict(os.environ)))

    time.sleep = sleep  # type: ignore[assignment]
    os.system = system  # type: ignore[assignment]
    os.umask = host.umask


def _accept_windows_paths(python_path: Callable[[str], str]) -> None:
    """Lets `os.path` take `C:\\work` and `..\\work`, as `open` does."""

    def accepting(function: Callable[..., object]) -> Callable[..., object]:
        def respelling(path: "str | bytes | os.PathLike[str]", **options: object) -> object:
            plain = os.fspath(path)
            return function(python_path(plain) if isinstance(plain, str) else plain, **options)

        return respelling

    for name in ("abspath", "realpath", "isabs", "split", "dirname", "basename"):
        setattr(os.path, name, accepting(cast("Callable[..., object]", getattr(os.path, name))))


def _open_standard(descriptor: int) -> TextIO:
    by_line = descriptor == 2 or os.isatty(descriptor) or bool(os.getenv("PYTHONUNBUFFERED"))
    return open(
        descriptor,
        "w" if descriptor else "r",
        buffering=1 if by_line else -1,
        encoding="utf-8",
        errors="backslashreplace" if descriptor == 2 else "surrogateescape",
        newline="\n",
        closefd=False,
    )
