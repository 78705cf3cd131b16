"""A project's edits. Each changes the model at once, and none commits."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from osteon import _engine
from osteon.errors import InputError
from osteon.model import DefinedType, Type
from osteon.model.project import Binary, Function, StructDefinition
from osteon.project.session import Entity, Session
from osteon.tree import Node
from osteon.tree.root import Path
from osteon.tree.scalars import require


class Declared(NamedTuple):
    """How many of each a header added or changed."""

    types: int
    functions: int
    variables: int


class Edits:
    """A target is an entity, its name, address or path, or a part of one: `node.next`, `main.argc`."""

    model: Binary
    _session: Session

    def declare(self, text: str, file: Path = "declarations.h") -> Declared:
        """Reads C declarations into the model. `file` is for messages, and for `#include "…"`."""
        counts = self._session.call("declare", text=require(str, text), file=_engine.path_for(file))
        return Declared(*(counts[name] for name in Declared._fields))

    def rename(self, target: Entity, name: str) -> None:
        self._edit("rename", target, name=name)

    def retype(self, target: Entity, type: Type | str) -> None:
        """`type` may be a C type name. `main.return` is a result, and `node.0x18` makes a field there."""
        self._edit("retype", target, type=type if isinstance(type, str) else self._type_data(type))

    def comment(self, target: Entity, text: str) -> None:
        """An address inside a function stands for the statement there."""
        self._edit("comment", target, text=text)

    def define(self, address: int | str, name: str | None = None) -> Function:
        """Adds a function. The next `analyze` finds its code."""
        return self.model.get(self._edit("define", address, name=name), Function)

    def remove(self, target: Entity) -> None:
        self._edit("remove", target)

    def merge(self, kept: Entity, other: Entity) -> StructDefinition:
        """Makes two structs one, and gives it."""
        return self.model.get(
            self._edit("mergeStructs", kept, other=self._session.spell(other)), StructDefinition
        )

    def show(self, target: Entity, number: int, style: str) -> None:
        """Shows a number in a function, or in the statement at an address, as `hex`, `char` or an enum."""
        self._edit("show", target, number=str(int(number)), style=style)

    def split(self, target: Entity) -> StructDefinition:
        """Gives a parameter, or any other pointer, its own copy of the struct that it points to."""
        return self.model.get(self._edit("split", target), StructDefinition)

    def batch(self, operations: str | Iterable[Iterable[Entity]]) -> list[Node | None]:
        """Makes many edits, or none if one is refused, and gives what each returned.

        They are lines as `osteon edit` takes them, or lists such as `("rename", "sub_1450", "usage")`.
        """
        spell = self._session.spell
        given = operations if isinstance(operations, str) else [list(map(spell, each)) for each in operations]
        paths = self._session.call("batch", operations=given)
        return [self.model.get(path, Node) if path else None for path in paths]

    def _edit(self, method: str, target: Entity, **arguments: object) -> Any:
        return self._session.call(method, target=self._session.spell(target), **arguments)

    def _type_data(self, type: Type) -> object:
        for part in type._wrapped():
            if isinstance(part, DefinedType) and (
                part.definition is None or part.definition._model() is None
            ):
                raise InputError("the type refers to a definition that is not in the model; add that first")
        return type.to_data()
