"""The TypeScript engine that this process uses."""

import os
from collections.abc import Callable

from osteon._engine.calls import Engine, Exchange, lock

__all__ = ["Engine", "current", "lock", "path_for", "use_direct_calls"]

_current: Engine | None = None
_host_path: Callable[[str], str] = str


def current() -> Engine:
    """The engine, which starts on first use, and again after it has died or the process has forked."""
    global _current
    with lock:
        if _current is None or not _current.is_alive:
            from osteon._engine.child import ChildEngine

            _current = ChildEngine()
        return _current


def path_for(path: "str | os.PathLike[str]") -> str:
    """A file's path as the engine takes it. The engine has a working folder of its own."""
    return _host_path(os.path.abspath(path))


def use_direct_calls(exchange: Exchange, host_path: Callable[[str], str]) -> None:
    """Uses the engine of the Node process that hosts this interpreter."""
    global _current, _host_path
    _current, _host_path = Engine(exchange), host_path
