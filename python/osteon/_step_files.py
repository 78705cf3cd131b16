"""Python steps in a schedule of TypeScript's. The engine calls these two functions."""

import inspect
import os
import sys
from types import ModuleType
from typing import Any

from osteon import _engine, _scheduling
from osteon._host.script import import_from
from osteon.errors import InputError
from osteon.steps import Step
from osteon.tree import Root
from osteon.tree.node import Data
from osteon.tree.packages import root_class

_steps: list[Step[Any]] = []
# The last model of each schema stays linked, so that what one step holds is still valid in the next.
_models: dict[type[Root], tuple[int, Root]] = {}


def load_steps(file: str, source: str) -> list[dict[str, object]]:
    """A file's steps: its list `steps`, or else one of each `Step` class that it defines."""
    module = ModuleType(f"_osteon_steps_{len(sys.modules)}")
    module.__file__ = file
    sys.modules[module.__name__] = module
    import_from(os.path.dirname(file))
    exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    found: list[Step[Any]] = list(vars(module).get("steps", ())) or [each() for each in _step_classes(module)]
    if not found:
        raise InputError("it defines no subclass of osteon.steps.Step")
    described = [{**_scheduling.describe(step), "id": len(_steps) + at} for at, step in enumerate(found)]
    _steps.extend(found)
    return described


def run_loaded_step(step: int, structs: list[str], opened: Data) -> bool:
    """Runs a step on a model of the engine's. The names of its structs identify its schema."""
    root = root_class(structs)
    handle, model = _models.get(root, (None, None))
    if model is None or handle != opened["handle"]:
        model = root._opened(_engine.current(), opened)
        _models[root] = (opened["handle"], model)
    link = model._linked()
    link.pull()
    changed = bool(_steps[step].run(model))
    link.push()
    return changed


def _step_classes(module: ModuleType) -> list[type[Step[Any]]]:
    defined: list[Any] = [each for each in vars(module).values() if isinstance(each, type)]
    own = dict.fromkeys(each for each in defined if each.__module__ == module.__name__)
    # A class with no name that others extend is their helper, not a step.
    return [
        each
        for each in own
        if Step in each.__mro__
        and not ((inspect.isabstract(each) or not hasattr(each, "name")) and each.__subclasses__())
    ]
