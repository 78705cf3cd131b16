"""Python steps in a schedule of TypeScript's. src/project/protocol/lent-steps.ts is the other end."""

import contextlib
import inspect
import itertools
import os
import sys
from collections.abc import Generator, Iterable
from types import ModuleType
from typing import Any

from osteon import _engine, _scheduling
from osteon.errors import InputError
from osteon.steps import Step
from osteon.tree import Root
from osteon.tree.node import Data
from osteon.tree.packages import root_class

_steps: dict[int, Step[Any]] = {}
_numbers = itertools.count()
# The last model of each schema stays linked, so that what one step holds is still valid in the next.
_models: dict[type[Root], tuple[int, Root]] = {}


@contextlib.contextmanager
def lending(steps: Iterable[Step[Any]]) -> Generator[list[Data]]:
    """Lets the engine run these steps for a while, and gives their descriptions."""
    with _engine.lock:
        described = _lend(steps)
        try:
            yield described
        finally:
            _models.clear()
            for each in described:
                del _steps[each["id"]]


def load_steps(file: str, source: str) -> list[Data]:
    """Called by the engine. A file's steps are its list `steps`, or one of each of its `Step` classes."""
    from osteon._host.script import import_from

    module = ModuleType(f"_osteon_steps_{next(_numbers)}")
    module.__file__ = file
    sys.modules[module.__name__] = module
    import_from(os.path.dirname(file))
    exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    listed: Any = vars(module).get("steps")
    is_listed = hasattr(listed, "__iter__")
    described = _lend(listed if is_listed else [each() for each in _step_classes(module)])
    if not described:
        raise InputError("it defines no subclass of osteon.steps.Step")
    return described


def run_lent_step(step: int, structs: list[str], identity: int, has_engine: bool, opened: Data) -> bool:
    """Called by the engine, with a new handle on a model whose schema has these structs."""
    from osteon.model.project import Binary
    from osteon.project.session import Session

    root, engine = Binary if has_engine else root_class(structs), _engine.current()
    known, model = _models.get(root, (None, None))
    if model is not None and known == identity:
        engine.release(opened["handle"])
        model._linked().pull()
    else:
        model = root._opened(engine, opened)
        if has_engine:
            Session(model)
        _models[root] = (identity, model)
    changed = bool(_steps[step].run(model))
    model._linked().push()
    return changed


def _lend(steps: Iterable[Step[Any]]) -> list[Data]:
    numbered = {next(_numbers): step for step in steps}
    described = [{**_scheduling.describe(step), "id": number} for number, step in numbered.items()]
    _steps.update(numbered)
    return described


def _step_classes(module: ModuleType) -> list[type[Step[Any]]]:
    defined: list[Any] = [each for each in vars(module).values() if isinstance(each, type)]
    own = dict.fromkeys(each for each in defined if each.__module__ == module.__name__)
    # An unfinished class that others extend is their helper, not a step.
    return [
        each
        for each in own
        if Step in each.__mro__
        and not ((inspect.isabstract(each) or not hasattr(each, "name")) and each.__subclasses__())
    ]
