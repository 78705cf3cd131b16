"""What a user can add to Osteon. A plug-in is trusted code, and runs only when it is named."""

from __future__ import annotations

import inspect
import itertools
import os
import sys
import tokenize
from abc import ABC, abstractmethod
from collections.abc import Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Never, TypeAlias

from osteon._rewriter import Rewriter
from osteon.errors import InputError
from osteon.steps import Step

if TYPE_CHECKING:
    from osteon.model.project import Binary, DynamicFunction, Function, GlobalVariable, TypeDefinition

__all__ = ["Entity", "Pass", "Plugin", "Producer", "Product", "Rewriter", "Step", "load_plugins"]

Entity: TypeAlias = "Function | TypeDefinition | GlobalVariable | DynamicFunction"
Subject = Literal["Binary", "Function", "TypeDefinition", "GlobalVariable", "DynamicFunction"]


class Pass(ABC):
    """Changes the IR of functions, before their types are recovered and their C is printed."""

    name: str
    doc: str = ""
    """One line, for `osteon list passes`."""

    @abstractmethod
    def rewrite(self, rewriter: Rewriter) -> None:
        """Runs whenever a function's code is needed, which may be several times."""


class Product(NamedTuple):
    text: str
    data: object = None
    """Lists, dictionaries and scalars, for `--json` and for scripts."""


class Producer(ABC):
    """Makes an artifact. Its result is never cached."""

    name: str
    doc: str = ""
    """One line, for `osteon list artifacts`."""
    on: Sequence[Subject] = ("Binary",)
    """What it can be asked of."""
    format: Literal["c", "text", "yaml", "svg", "html"] = "text"

    @abstractmethod
    def produce(self, model: Binary, entities: Sequence[Entity]) -> str | Product:
        """`entities` are those that were asked for, and none for the whole binary."""


Plugin: TypeAlias = Step[Never] | Pass | Producer

_KINDS = (Step, Pass, Producer)
_numbers = itertools.count()


def load_plugins(file: str | os.PathLike[str]) -> list[Plugin]:
    """Runs a Python file, and gives its list `plugins` or `steps`, or else one of each such class in it."""
    with tokenize.open(file) as source:
        return _defined_in(os.path.abspath(file), source.read())


def _defined_in(file: str, source: str) -> list[Plugin]:
    module = ModuleType(f"_osteon_plugins_{next(_numbers)}")
    module.__file__ = file
    sys.modules[module.__name__] = module
    if os.path.dirname(file) not in sys.path:
        sys.path.insert(0, os.path.dirname(file))
    exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    lists: list[Any] = [vars(module).get(name) for name in ("plugins", "steps")]
    listed = next((each for each in lists if hasattr(each, "__iter__")), None)
    found: list[Plugin] = [each() for each in _classes_of(module)] if listed is None else list(listed)
    if not found:
        raise InputError("it defines no subclass of osteon.plugins.Step, Pass or Producer")
    return found


def _classes_of(module: ModuleType) -> list[Any]:
    defined: list[Any] = [each for each in vars(module).values() if isinstance(each, type)]
    own = dict.fromkeys(each for each in defined if each.__module__ == module.__name__)
    # An unfinished class that others extend is their helper.
    return [
        each
        for each in own
        if any(kind in each.__mro__ for kind in _KINDS)
        and not ((inspect.isabstract(each) or not hasattr(each, "name")) and each.__subclasses__())
    ]
