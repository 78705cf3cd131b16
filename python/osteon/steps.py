"""Steps and their schedule. The engine checks and runs the schedule, so its rules are TypeScript's."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from osteon import _engine, _scheduling
from osteon.errors import ScheduleError, VerificationError

__all__ = [
    "ScheduleError",
    "Step",
    "StepManager",
    "StepProgress",
    "StepReport",
    "VerificationError",
]

Model = TypeVar("Model")
Input = TypeVar("Input", contravariant=True)


class Step(ABC, Generic[Input]):
    """One unit of work on a model."""

    name: str
    """The step's kind. Several instances of one kind may be in a schedule."""
    dependencies: Sequence[str] = ()
    """Kinds that must have run, and not been invalidated since, when this step runs."""
    invalidates: Sequence[str] = ()
    """Kinds whose results no longer hold after this step."""
    after: str | None = None
    """For `osteon analyze --step`: the step that this one follows. By default it comes last."""

    @abstractmethod
    def run(self, model: Input) -> bool:
        """Returns whether the model changed."""

    def __repr__(self) -> str:
        return f"<step {getattr(self, 'name', '')!r}>"


class StepProgress(NamedTuple):
    name: str
    position: int
    """The step's place in the schedule, from 0."""
    total: int


class StepReport(NamedTuple):
    name: str
    position: int
    total: int
    changed: bool
    milliseconds: float


class StepManager(Generic[Model]):
    """An ordered schedule, checked as steps are added. Nothing is ever reordered or rerun automatically."""

    def __init__(self, steps: Iterable[Step[Model]] = ()) -> None:
        self._schedule: list[Step[Model]] = []
        for step in steps:
            self.add_step(step)

    @property
    def steps(self) -> Sequence[Step[Model]]:
        return tuple(self._schedule)

    def add_step(self, step: Step[Model]) -> "StepManager[Model]":
        """Appends a step, or raises a `ScheduleError` that says why it cannot run here."""
        described = [_scheduling.describe(each) for each in (*self._schedule, step)]
        _engine.current().call("checkSchedule", steps=described)
        self._schedule.append(step)
        return self

    def reset(self) -> None:
        self._schedule.clear()

    def run(
        self,
        model: Model,
        *,
        progress: Callable[[StepProgress], object] | None = None,
        dump: Callable[[Model, StepReport], object] | None = None,
        verify: bool = False,
    ) -> list[StepReport]:
        """Runs every step once, in order. What a step raises ends the run and passes through unchanged.

        `progress` is called before each step, and `dump` after it. With `verify`, a problem in the model
        after a step is a `VerificationError` that names the step.
        """
        steps = self.steps

        def on_event(event: str, details: _scheduling.Details) -> bool:
            if event == "run":
                position: int = details[1]
                return bool(steps[position].run(model))
            if event == "progress" and progress:
                progress(StepProgress(*details))
            elif event == "dump" and dump:
                dump(model, StepReport(*details))
            return False

        return [StepReport(*report) for report in _scheduling.run(steps, model, on_event, verify=verify)]
