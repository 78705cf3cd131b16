"""Python's part in a schedule that the engine runs. protocol/schedule-methods.ts is the other end."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, cast

from osteon import _engine
from osteon.errors import ScheduleError
from osteon.tree import Root

Details = list[Any]
"""The fields of a `StepProgress` or a `StepReport`."""

Listener = Callable[[str, Details], bool]

# Runs nest when a step runs a schedule of its own, and the engine's events are for the innermost.
_listeners: list[Listener] = []


def returns_early(run: object) -> bool:
    """Whether a function would return before it has done its work."""
    tests = (inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction)
    return any(test(run) for test in tests)


def describe(step: object) -> dict[str, object]:
    """A step as the engine checks it. Values of a wrong type go as they are, for it to refuse."""
    if isinstance(step, type):
        raise TypeError(f"expected a step, not a class: write {step.__name__}()")
    if not callable(run := getattr(step, "run", None)):
        raise TypeError(f"expected a step, which has a name and a method run, not {type(step).__name__}")
    if returns_early(run):
        raise ScheduleError(
            f'cannot add step "{getattr(step, "name", "")}": its run is async or a generator, '
            "and nothing waits for a step"
        )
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
                return cast(
                    "list[Details]", _engine.current().call("runSchedule", steps=described, verify=False)
                )
            return cast("list[Details]", link.call("runSchedule", steps=described, verify=verify))
        finally:
            _listeners.pop()


def step_event(event: str, details: Details) -> bool:
    """Called by the engine."""
    return _listeners[-1](event, details)
