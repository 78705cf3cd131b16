"""The base of every generated class.

A node keeps its struct's plain data, and wraps a nested value only when it is first read. Plain data is
never changed in place, so nodes and their clones share it freely.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias, cast, dataclass_transform

from osteon.tree.display import describe, suggestion

if TYPE_CHECKING:
    from osteon.tree.fields import Field
    from osteon.tree.root import Root
    from osteon.tree.schema import Schema, Struct

PlainData: TypeAlias = "bool | int | float | str | list[PlainData] | dict[str, PlainData] | None"
Data = dict[str, Any]
Place = tuple["Node", "Field"]


class _Storage:
    """Apart from `Node`, so that type checkers do not take these for constructor arguments."""

    __slots__ = ("_data", "_place")

    _data: Data
    _place: Place | None
    """The owner, and its field that holds this node."""
    _home: Root | None = None
    """The model that a clone or a removed node came from, in which its references still resolve."""
    _former_path: str | None = None
    """Where it last was in a map, since it has no key of its own for references to spell."""


# Wrapping is the hottest path, and these go round `Node.__setattr__`.
_new = object.__new__
_set_data = vars(_Storage)["_data"].__set__
_set_place = vars(_Storage)["_place"].__set__


@dataclass_transform(kw_only_default=True, eq_default=False)
class _Fields(_Storage):
    __slots__ = ()


class Node(_Fields):
    """A struct of a model. Nodes are equal when their data is, and hash by their key."""

    _schema: ClassVar[Schema]
    _struct: ClassVar[Struct]

    def __init__(self, /, **values: object) -> None:
        struct = self._struct
        if struct.is_abstract:
            raise TypeError(f"{type(self).__name__} is abstract; make one of {', '.join(struct.concrete)}")
        self._data = dict(struct.required)
        self._place = None
        for name, value in values.items():
            if name not in struct.by_attribute:
                raise TypeError(self._no_such_field(name))
            struct.by_attribute[name].assign(self, value)

    @classmethod
    def _wrap(cls, data: Data, place: Place | None = None) -> Self:
        node = _new(cls)
        _set_data(node, {**data})
        _set_place(node, place)
        return node

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            # A misspelt field would otherwise be an edit that is silently lost.
            if not name.startswith("_") and not hasattr(type(self), name):
                raise AttributeError(self._no_such_field(name))
            object.__setattr__(self, name, value)

    def clone(self) -> Self:
        """A deep copy that belongs to no model yet."""
        copy = self._wrap(self._export())
        copy._home = self._model()
        return copy

    def to_data(self) -> dict[str, PlainData]:
        """Its plain data, which has the shape of its file and survives JSON exactly."""
        return cast("Data", json.loads(json.dumps(self._export())))

    def model_path(self) -> str:
        """Where this node is in its model, as in `/Functions/0x9000:Code_x86_64`."""
        steps: list[str] = []
        node = self
        while node._place:
            owner, field = node._place
            steps.append(field.path_to(owner, node))
            node = owner
        return "".join(reversed(steps)) or "/"

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if not isinstance(other, Node):
            return NotImplemented
        return (
            self._struct is other._struct
            and self._identity() == other._identity()
            and self._content() == other._content()
        )

    def __hash__(self) -> int:
        if not self._struct.key:
            raise TypeError(f"unhashable type: {type(self).__name__!r}, which has no key")
        return hash(self._identity())

    def __repr__(self) -> str:
        return describe(self)

    def __copy__(self) -> Self:
        return self.clone()

    def __deepcopy__(self, memo: object) -> Self:
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        # An open project cannot travel, so a project's node arrives as a base one.
        return _unpickle, (self._schema.base.classes[self._struct.name], self._export())

    def _identity(self) -> Any:
        """What a keyed list finds this node by."""
        return self._struct.identity_of(self._data)

    def _top(self) -> Node:
        node = self
        while node._place:
            node = node._place[0]
        return node

    def _model(self) -> Root | None:
        """The model in which this node's references resolve."""
        top = self._top()
        model = top._as_model()
        return top._home if model is None else model

    def _as_model(self) -> Root | None:
        return None

    def _is_placed_by_keys(self) -> bool:
        node = self
        while node._place:
            node, field = node._place
            if field.is_positional:
                return False
        return True

    def _export(self) -> Data:
        """The canonical plain data. It shares structure with this node, and so must not be changed."""
        exported: Data = {}
        for field in self._struct.fields:
            if field.wire in self._data and (data := field.export(self)) is not None:
                exported[field.wire] = data
        return exported

    def _content(self) -> Data:
        """What counts in a comparison."""
        return {wire: data for wire, data in self._export().items() if wire not in self._struct.bookkeeping}

    def _refresh(self, data: Data) -> None:
        """Takes on the engine's data, and keeps alive each nested object that still has a counterpart."""
        for field in self._struct.fields:
            field.refresh(self, data.get(field.wire))

    def _wrapped(self, *, read_all: bool = False) -> Iterator[Node]:
        """This node, and those under it that have been read."""
        pending: list[Node] = [self]
        while pending:
            node = pending.pop()
            yield node
            for field in node._struct.fields:
                if read_all and field.owns_nodes and field.wire in node._data:
                    field.read(node)
                pending.extend(field.wrapped_nodes(node))

    def _touch(self, field: Field, element: Node | None = None) -> None:
        """Reports an edit of `field`, or of just that element of it."""
        node = self
        while node._place:
            element = node
            node, field = node._place
        node._note_edit(field, element)

    def _note_edit(self, field: Field, element: Node | None) -> None:
        """Only a root keeps track."""

    def _note_removal(self, field: Field, element: Node) -> None:
        """Called while `element` is still in this node's keyed list, under its old key."""
        self._touch(field)

    def _adopt(self, child: Node, field: Field) -> Node:
        """Makes `child` part of this node, or a copy of it if it is already part of something."""
        if child._is_in_use() or child is self._top():
            child = child.clone()
        if child._schema is not self._schema:
            for node in child._wrapped():
                node.__class__ = self._schema.classes[node._struct.name]
        child._place = (self, field)
        if (model := self._top()._as_model()) is not None:
            model._targets.has_paths = True
        return child

    def _is_in_use(self) -> bool:
        return self._place is not None

    def _release(self) -> None:
        """Takes this node out of its owner. It stays usable."""
        self._home = self._model()
        if self._home is not None:
            self._home._targets.forget(self)
            self._former_path = self.model_path() if self._place and self._place[1].is_hidden else None
        self._place = None

    def _no_such_field(self, name: str) -> str:
        return f"{type(self).__name__} has no field {name!r}{suggestion(name, self._struct.by_attribute)}"


def _unpickle(generated: type[Node], data: Data) -> Node:
    return generated._wrap(data)
