"""The TypeScript engine that this process uses."""

from osteon._engine.calls import Engine, Exchange, lock

__all__ = ["Engine", "current", "lock", "use_direct_calls"]

_current: Engine | None = None


def current() -> Engine:
    """The engine, which starts on first use, and again after it has died or the process has forked."""
    global _current
    with lock:
        if _current is None or not _current.is_alive:
            from osteon._engine.child import ChildEngine

            _current = ChildEngine()
        return _current


def use_direct_calls(exchange: Exchange) -> None:
    """Uses the engine of the Node process that hosts this interpreter."""
    global _current
    _current = Engine(exchange)
