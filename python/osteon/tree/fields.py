"""What is behind a node's attributes: one class for each shape of field.

Reading is the hottest path. So each field reads through a closure, and that tests for a key before it
subscripts: in pyodide, the call of `dict.get` costs more than the rest of a read.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, cast

from osteon.tree import references
from osteon.tree.display import describe, show_scalar
from osteon.tree.keyed_list import KeyedList
from osteon.tree.lists import List, ListBase
from osteon.tree.node import Data, Node
from osteon.tree.scalars import Scalar, wrong_type

if TYPE_CHECKING:
    from osteon.tree.root import Root
    from osteon.tree.schema import Struct

Reader = Callable[[Node], Any]


class Unfetched(int):
    """Stands, with its length, for a list of the root's that is still in the engine."""


class Field:
    owns_nodes = False
    is_positional = False
    is_sent_by_element = False
    """Whether, on a root, its elements cross to and from the engine one by one."""
    is_required = False
    is_hidden = False
    """Whether it is the value of an entry, which paths pass over."""

    def __init__(self, wire: str, attribute: str, read: Reader, *, is_const: bool) -> None:
        self.read = read
        self.wire = wire
        self.attribute = attribute
        self.is_const = is_const

    @property
    def empty(self) -> Any:
        """Its plain data where that cannot be left out."""
        return None

    def get(self, node: Node) -> Any:
        """What a script sees. For most fields that is `read`, which their attributes then call directly."""
        return self.read(node)

    def attribute_for(self, deprecation: str | None) -> property:
        get: Reader = self.read if type(self).get is Field.get else self.get
        if deprecation is None:
            return property(get, self.write, self.refuse_deletion)
        message = f"{self.attribute} is deprecated{deprecation and ': '}{deprecation}"

        def warn_and_get(node: Node) -> Any:
            warnings.warn(message, DeprecationWarning, stacklevel=2)
            return get(node)

        def warn_and_write(node: Node, value: object) -> None:
            warnings.warn(message, DeprecationWarning, stacklevel=3)
            self.write(node, value)

        return property(warn_and_get, warn_and_write, self.refuse_deletion)

    def validate(self, node: Node, value: object, place: Field) -> Any:
        """Checks a value that is yet to be stored, somewhere in the field `place` of `node`."""
        raise NotImplementedError

    def write(self, node: Node, value: object) -> None:
        if self.is_const:
            raise AttributeError(f"{self.label(node)} cannot be changed")
        if value is None and self.is_required:
            raise TypeError(f"{self.label(node)}: it is required")
        self.assign(node, value)

    def refuse_deletion(self, node: Node) -> None:
        raise AttributeError(f"{self.label(node)} cannot be deleted; assign its default")

    def assign(self, node: Node, value: object) -> None:
        """Checks the value and stores it. A refusal changes nothing."""
        raise NotImplementedError

    def export(self, node: Node) -> Any:
        """The plain data of a field that is in `node._data`, or None to leave it out."""
        return node._data[self.wire]

    def refresh(self, node: Node, data: Any) -> None:
        """Takes on the engine's data, which is None if the field is at its default."""
        self._store(node, data)

    def wrapped_nodes(self, node: Node) -> Iterable[Node]:
        return ()

    def path_to(self, owner: Node, child: Node) -> str:
        return self._step()

    def is_shown(self, node: Node) -> bool:
        return self.wire in node._data

    def show(self, node: Node, depth: int) -> str:
        return show_scalar(self.read(node))

    def label(self, node: Node) -> str:
        """For a message: the field's path or, outside a model, its path from the struct that is on top."""
        top = node._top()
        start = top._struct.name if top._as_model() is None else ""
        return f"{start}{node.model_path().rstrip('/')}{self._step()}"

    def check(self, node: Node, expected: Scalar | Struct, value: object) -> Any:
        """A scalar's plain data, or the node itself."""
        try:
            if isinstance(expected, Scalar):
                return expected.dump(value)
            if isinstance(value, Node) and expected.concrete.get(value._struct.name) is value._struct:
                return value
            raise wrong_type(expected.name, value)
        except (TypeError, ValueError) as error:
            raise type(error)(f"{self.label(node)}: {error}") from None

    def _step(self) -> str:
        return "" if self.is_hidden else f"/{self.wire}"

    def _store(self, node: Node, value: object) -> None:
        if value is None:
            node._data.pop(self.wire, None)
        else:
            node._data[self.wire] = value


class ScalarField(Field):
    def __init__(
        self,
        wire: str,
        attribute: str,
        scalar: Scalar,
        default: Any,
        *,
        is_const: bool,
        is_required: bool = False,
    ) -> None:
        """With no default, the field may be unset. It then reads as None or, if it is required, as zero."""
        load = scalar.load
        shown = scalar.zero if is_required else default
        unset = None if shown is None else load(shown)

        def read(node: Node) -> Any:
            data = node._data
            return data[wire] if wire in data else unset

        def read_and_load(node: Node) -> Any:
            data = node._data
            return load(data[wire]) if wire in data else unset

        super().__init__(wire, attribute, read if scalar.is_plain else read_and_load, is_const=is_const)
        self.scalar = scalar
        self.default = default
        self.is_key = False

    def validate(self, node: Node, value: object, place: Field) -> Any:
        return place.check(node, self.scalar, value)

    def assign(self, node: Node, value: object) -> None:
        data = None if value is None and self.default is None else self.check(node, self.scalar, value)
        # In free-form data, 1 and True differ.
        if data == node._data.get(self.wire, self.default) and self.scalar.zero is not None:
            return
        if self.is_key and node._place and isinstance(held := node._place[1], KeyedField):
            held.read(node._place[0])._change_key(node, self.wire, data)
        else:
            self._store(node, None if data == self.default and not self.is_key else data)
            node._touch(self)


class KindField(ScalarField):
    """Names the concrete struct, and so follows the class."""

    def assign(self, node: Node, value: object) -> None:
        if value != node._struct.name:
            raise ValueError(f"{self.label(node)} is always {node._struct.name}")

    def is_shown(self, node: Node) -> bool:
        return False


class StructField(Field):
    """An embedded struct, which is always there, or a polymorphic or optional one, which may be None."""

    owns_nodes = True

    def __init__(
        self, wire: str, attribute: str, struct: Struct, *, is_const: bool, is_optional: bool
    ) -> None:
        absent: Any = None if is_optional else struct.required

        def read(node: Node) -> Any:
            data = node._data
            held: Any = data[wire] if wire in data else absent
            if held.__class__ is dict:
                held = data[wire] = struct.class_of(held, node._schema)._wrap(held, (node, self))
            return held

        super().__init__(wire, attribute, read, is_const=is_const)
        self.struct = struct
        self._absent = absent

    def validate(self, node: Node, value: object, place: Field) -> Any:
        return place.check(node, self.struct, value)

    def assign(self, node: Node, value: object) -> None:
        held = node._data.get(self.wire)
        if value is not None or self._absent is not None:
            child = self.check(node, self.struct, value)
            if child is held:
                return
            value = node._adopt(child, self)
        if isinstance(held, Node):
            held._release()
        self._store(node, value)
        node._touch(self)

    def export(self, node: Node) -> Data | None:
        held = node._data[self.wire]
        data = held._export() if isinstance(held, Node) else held
        return None if data == self._absent and not self.is_required else data

    def refresh(self, node: Node, data: Any) -> None:
        held = node._data.get(self.wire)
        if isinstance(held, Node):
            current = self._absent if data is None else data
            if current is not None and self.struct.class_of(current, node._schema)._struct is held._struct:
                return held._refresh(current)
            held._release()
        self._store(node, data)

    def wrapped_nodes(self, node: Node) -> Iterable[Node]:
        held = node._data.get(self.wire)
        return (held,) if isinstance(held, Node) else ()

    def is_shown(self, node: Node) -> bool:
        return super().is_shown(node) and self.export(node) is not None

    def show(self, node: Node, depth: int) -> str:
        return describe(self.read(node), depth + 1)


class ReferenceField(Field):
    """Holds its target's path as it came from the engine, or the target itself once assigned."""

    def __init__(self, wire: str, attribute: str, struct: Struct, *, is_const: bool) -> None:
        def read(node: Node) -> Node | None:
            data = node._data
            return references.follow(node, self, data[wire]) if wire in data else None

        super().__init__(wire, attribute, read, is_const=is_const)
        self.struct = struct

    def validate(self, node: Node, value: object, place: Field) -> Any:
        return place.check(node, self.struct, value)

    def assign(self, node: Node, value: object) -> None:
        self._store(node, None if value is None else self.check(node, self.struct, value))
        node._touch(self)

    def export(self, node: Node) -> str:
        held = node._data[self.wire]
        return held if isinstance(held, str) else references.stored_path(node, self, held)

    def show(self, node: Node, depth: int) -> str:
        held = node._data[self.wire]
        return f"<{held if isinstance(held, str) else references.path_of(held)}>"


class ListField(Field):
    """A positional list."""

    is_positional = True
    wrapper: Any = List

    def __init__(self, wire: str, attribute: str, element: Scalar | Struct, *, is_const: bool) -> None:
        wrapper = self.wrapper

        def read(node: Node) -> Any:
            data = node._data
            held: Any = data[wire] if wire in data else ()
            if type(held) is not wrapper:
                items = cast("Root", node)._fetch(self) if type(held) is Unfetched else held
                held = data[wire] = wrapper(node, self, items)
            return held

        super().__init__(wire, attribute, read, is_const=is_const)
        self.element = element
        self.owns_nodes = not isinstance(element, Scalar)
        self.load_element = element.load if isinstance(element, Scalar) and not element.is_plain else None

    @property
    def empty(self) -> Any:
        return []

    def listed(self, node: Node, value: object, place: Field) -> Iterable[object]:
        if isinstance(value, str | bytes) or not isinstance(value, Iterable):
            raise TypeError(f"{place.label(node)}: {wrong_type('a list', value)}")
        return cast("Iterable[object]", value)

    def validate(self, node: Node, value: object, place: Field) -> None:
        # Looking at an iterator would use it up.
        if not isinstance(value, Iterator):
            for element in self.listed(node, value, place):
                place.check(node, self.element, element)

    def assign(self, node: Node, value: object) -> None:
        elements = self.listed(node, value, self)
        self.read(node)._replace(elements)

    def export(self, node: Node) -> Any:
        held = node._data[self.wire]
        return (held if held.__class__ is list else self.read(node)._export()) or None

    def refresh(self, node: Node, data: Any) -> None:
        held = node._data.get(self.wire)
        if isinstance(held, ListBase):
            held._refresh(data or ())
        else:
            self._store(node, data)

    def wrapped_nodes(self, node: Node) -> Iterable[Node]:
        held: Any = node._data.get(self.wire)
        return held._in_order() if isinstance(held, ListBase) and self.owns_nodes else ()

    def path_to(self, owner: Node, child: Node) -> str:
        return f"{self._step()}/{self.read(owner)._step_of(child)}"

    def is_shown(self, node: Node) -> bool:
        return bool(node._data.get(self.wire))

    def show(self, node: Node, depth: int) -> str:
        held = node._data[self.wire]
        return f"[{int(held) if isinstance(held, Unfetched) else len(held)}]"


class KeyedField(ListField):
    is_positional = False
    is_sent_by_element = True
    wrapper = KeyedList
