"""Python's part in a schedule that the engine runs. protocol/schedule-methods.ts is the other end."""

from collections.abc import Callable, Sequence
from typing import Any

from osteon import _engine
from osteon.tree import Root

Details = list[Any]
"""The fields of a `StepProgress` or a `StepReport`."""

Listener = Callable[[str, Details], bool]

# Runs nest when a step runs a schedule of its own, and the engine's events are for the innermost.
_listeners: list[Listener] = []


def describe(step: object) -> dict[str, object]:
    """A step as the engine checks it. Values of a wrong type go as they are, for it to refuse."""
    if isinstance(step, type):
        raise TypeError(f"expected a step, not a class: write {step.__name__}()")
    if not hasattr(step, "run"):
        raise TypeError(f"expected a step, which has a name and a method run, not {type(step).__name__}")
    described = {name: getattr(step, name, None) for name in ("name", "after")}
    for name in ("dependencies", "invalidates"):
        kinds: Any = getattr(step, name, ())
        described[name] = sorted(kinds) if isinstance(kinds, set | frozenset) else kinds  # pyright: ignore[reportUnknownArgumentType]
    return {name: value for name, value in described.items() if value is not None}


def run(steps: Sequence[object], model: object, listener: Listener, *, verify: bool) -> list[Details]:
    """Runs a schedule, and gives its reports. The model need not be a generated one."""
    link = model._linked() if isinstance(model, Root) else None

    def in_step_with_engine(event: str, details: Details) -> bool:
        if link is None:
            return listener(event, details)
        link.pull()
        try:
            return listener(event, details)
        finally:
            link.push()

    with _engine.lock:
        described = [describe(step) for step in steps]
        _listeners.append(in_step_with_engine)
        try:
            if link is None:
                return _engine.current().call("runSchedule", steps=described, verify=False)
            return link.call("runSchedule", steps=described, verify=verify)
        finally:
            _listeners.pop()


def step_event(event: str, details: Details) -> bool:
    """Called by the engine."""
    return _listeners[-1](event, details)
