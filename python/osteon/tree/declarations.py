"""The words in which generated modules declare their classes."""

import hashlib
import importlib.util
import os
import sys
from collections.abc import Iterable, Mapping
from enum import StrEnum
from types import ModuleType
from typing import TYPE_CHECKING, Generic, NamedTuple, Self, TypeVar, cast

from osteon.tree.keyed_list import KeyedList
from osteon.tree.lists import List

T = TypeVar("T")
Read = TypeVar("Read")
Written = TypeVar("Written")


member_values: dict[type, dict[int, str]] = {}
"""For each enum that has values, the names of its members by those."""


class Enum(StrEnum):
    """A member equals its name as files spell it. `int(member)` and `Enum(value)` go by its value."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}.{self.name}"

    def __int__(self) -> int:
        """The value that the schema gives it."""
        for value, name in member_values.get(type(self), {}).items():
            if self == name:
                return value
        raise TypeError(f"{self!r} has no value in its schema")

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        name = member_values.get(cls, {}).get(value) if type(value) is int else None
        return None if name is None else cls(name)


class Declared(NamedTuple):
    """Stands in a class body until `Schema` puts the working field there."""

    wire: str


def field(wire: str, /) -> T:  # type: ignore[type-var]  # pyright: ignore[reportInvalidTypeVarUse]
    """Declares a field by the name that files give it. Its type is that of the annotation."""
    return cast("T", Declared(wire))


class Narrowed(Generic[Read, Written]):
    """For type checkers: a field that accepts more than it gives."""

    if TYPE_CHECKING:

        def __get__(self, node: object, owner: object = None, /) -> Read: ...
        def __set__(self, node: object, value: Written, /) -> None: ...


# Under names that no struct or field of a schema can hide.
Bytes = bytes
Many = Iterable
Pairs = Mapping

Keyed = Narrowed[KeyedList[T], Iterable[T]]
Listed = Narrowed[List[T], Iterable[T]]
KeyedOf = Narrowed[KeyedList[Read], Iterable[Written]]
ListedOf = Narrowed[List[Read], Iterable[Written]]


def package_of(module: str) -> ModuleType:
    """A generated module's package, under whatever name that was imported."""
    return sys.modules[module.rpartition(".")[0]]


def load_mixin(generated_file: str, path: str, export: str) -> type:
    """A class from the file at `path`, which is relative to the generated file. Each file runs once."""
    file = os.path.normpath(os.path.join(os.path.dirname(os.path.realpath(generated_file)), path))
    # A mixin extends its package's classes, so each package that names the file has a module of it.
    name = "_osteon_mixin_" + hashlib.sha256(os.fsencode(f"{generated_file}\0{file}")).hexdigest()[:16]
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, file)
        if spec is None or spec.loader is None or not os.path.isfile(file):
            raise ImportError(f"{generated_file} needs the mixin file {file}, which is not there")
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    mixin = getattr(sys.modules[name], export, None)
    if not isinstance(mixin, type):
        raise ImportError(f"the mixin file {file} has no class named {export}")
    return mixin
