"""Maps and lists of references.

Both are stored as lists of hidden nodes, whose field `Value` is an ordinary one. So edits, ownership and
references need know nothing of them. Scripts see the views here, and plain data has no entries either.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, cast, overload

from osteon.tree import references
from osteon.tree.fields import Field, KeyedField, ListField, StructField
from osteon.tree.keyed_list import KeyedList
from osteon.tree.lists import List
from osteon.tree.node import Node
from osteon.tree.scalars import wrong_type

if TYPE_CHECKING:
    from osteon.tree.schema import Struct

K = TypeVar("K")
V = TypeVar("V")
Written = TypeVar("Written")

_SHOWN_ENTRIES = 3


def _value_field(entry: Node) -> Field:
    return entry._struct.fields[-1]


def _shown(entry: Node) -> Any:
    return _value_field(entry).get(entry)


def _exported(entry: Node) -> Any:
    field = _value_field(entry)
    data = field.export(entry) if field.wire in entry._data else None
    return field.empty if data is None else data


def _new_entry(owner: Node, field: ListField, data: dict[str, Any], value: object) -> Node:
    """An entry that no list holds yet. It knows its place, so that a refusal has its path."""
    entry = owner._schema.classes[cast("Struct", field.element).name]._wrap(data, (owner, field))
    _value_field(entry).write(entry, value)
    return entry


class _MapEntries(KeyedList[Node]):
    def _wrap(self, data: Any) -> list[Any]:
        struct = cast("Struct", self._element)
        wrap, place = self._owner._schema.classes[struct.name]._wrap, (self._owner, self._field)
        scalar = struct.key[0].scalar
        entries = [
            wrap({"Key": scalar.key_data(key), **({} if value is None else {"Value": value})}, place)
            for key, value in dict(data).items()
        ]
        return sorted(entries, key=struct.order)

    def _export(self) -> Any:
        text = cast("Struct", self._element).key[0].scalar.text
        return {text(entry._data["Key"]): _exported(entry) for entry in self._in_order()}


class MapField(KeyedField):
    wrapper: Any = _MapEntries
    is_sent_by_element = False

    @property
    def empty(self) -> Any:
        return {}

    def get(self, node: Node) -> Map[Any, Any]:
        return Map(self.read(node))

    def assign(self, node: Node, value: object) -> None:
        self.validate(node, value, self)
        pairs = dict(cast("Mapping[object, object]", value))
        view = self.get(node)
        for key in [key for key in view if key not in pairs]:
            del view[key]
        view.update(pairs)

    def validate(self, node: Node, value: object, place: Field) -> None:
        if not isinstance(value, Mapping):
            raise TypeError(f"{place.label(node)}: {wrong_type('a mapping', value)}")
        key_field, value_field = cast("Struct", self.element).fields
        for key, each in cast("Mapping[object, object]", value).items():
            key_field.validate(node, key, place)
            value_field.validate(node, each, place)

    def export(self, node: Node) -> Any:
        held = node._data[self.wire]
        return (held if held.__class__ is dict else held._export()) or None


class Map(MutableMapping[K, V]):
    """A field's `map`. It acts as a `dict` does, but comes in key order, and a loop may edit it."""

    __slots__ = ("_entries",)

    def __init__(self, entries: KeyedList[Node]) -> None:
        self._entries = entries

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[K]:
        key_field = cast("Struct", self._entries._element).fields[0]
        return map(key_field.read, self._entries)

    def __contains__(self, key: object) -> bool:
        return self._entry(key) is not None

    def __getitem__(self, key: K) -> V:
        if (entry := self._entry(key)) is None:
            raise KeyError(key)
        return cast("V", _shown(entry))

    def __setitem__(self, key: K, value: V) -> None:
        entries = self._entries
        owner, field = entries._owner, entries._field
        key_field, value_field = cast("Struct", field.element).fields
        key_data = key_field.validate(owner, key, field)
        if (entry := entries._lookup().get(key_data)) is not None:
            value_field.write(entry, value)
        else:
            entries._put(_new_entry(owner, field, {"Key": key_data}, value))
            owner._touch(field)

    def __delitem__(self, key: K) -> None:
        if (entry := self._entry(key)) is None:
            raise KeyError(key)
        field = _value_field(entry)
        if isinstance(field, StructField):
            # It is then free, so that storing it under another key moves it, and references follow.
            references.prepare_move(entry, field.struct)
            field.read(entry)._release()
            del entry._data[field.wire]
        self._entries._drop(entry._identity())

    def setdefault(self, key: K, default: Any = None) -> V:
        """Gives what is stored, which may be a copy of `default`."""
        if key not in self:
            self[key] = default
        return self[key]

    def clear(self) -> None:
        for key in self:
            del self[key]

    def copy(self) -> dict[K, V]:
        """A plain `dict` of the same values."""
        return dict(self)

    def __reversed__(self) -> Iterator[K]:
        return reversed(list(self))

    def __or__(self, other: Mapping[K, V]) -> dict[K, V]:
        return {**self, **other}

    def __ror__(self, other: Mapping[K, V]) -> dict[K, V]:
        return {**other, **self}

    def __ior__(self, other: Mapping[K, V]) -> Self:
        self.update(other)
        return self

    def __repr__(self) -> str:
        shown = [f"{key!r}: {self[key]!r}" for key, _ in zip(self, range(_SHOWN_ENTRIES), strict=False)]
        rest = len(self) - len(shown)
        return f"{{{', '.join([*shown, f'... {rest} more'] if rest else shown)}}}"

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def _entry(self, key: object) -> Node | None:
        try:
            data = cast("Struct", self._entries._element).key[0].scalar.dump(key)
        except (TypeError, ValueError):
            return None
        return self._entries._lookup().get(data)

    def _at_step(self, step: str) -> Any:
        entry = self._entries._at_step(step)
        return None if entry is None else _shown(entry)


class MapOf(Map[K, V], Generic[K, V, Written]):
    """For type checkers: a map that takes other values than it gives, such as any iterable for a list."""

    if TYPE_CHECKING:

        def __setitem__(self, key: K, value: V | Written) -> None: ...


class _ReferenceEntries(List[Node]):
    def _wrap(self, data: Iterable[Any]) -> list[Any]:
        wrap = self._owner._schema.classes[cast("Struct", self._element).name]._wrap
        return [wrap({"Value": path}, (self._owner, self._field)) for path in data]

    def _export(self) -> list[Any]:
        return [_exported(entry) for entry in self._items]


class ReferenceListField(ListField):
    wrapper = _ReferenceEntries

    def get(self, node: Node) -> ReferenceList:
        return ReferenceList(self.read(node))

    def assign(self, node: Node, value: object) -> None:
        targets = self.listed(node, value, self)
        self.read(node)._set_items([self.entry_for(node, target) for target in targets])

    def validate(self, node: Node, value: object, place: Field) -> None:
        for target in () if isinstance(value, Iterator) else self.listed(node, value, place):
            cast("Struct", self.element).fields[0].validate(node, target, place)

    def entry_for(self, node: Node, target: object) -> Node:
        struct = cast("Struct", self.element)
        struct.fields[0].validate(node, target, self)
        return node._schema.classes[struct.name]._wrap({"Value": target})


class ReferenceList(List[Any]):
    """A positional list of references. One whose target is not in the model reads as None."""

    def __init__(self, entries: List[Node]) -> None:  # pyright: ignore[reportMissingSuperCall]
        self._entries = entries

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Any]:
        return map(_shown, self._entries)

    @overload
    def __setitem__(self, index: int, value: Any) -> None: ...
    @overload
    def __setitem__(self, index: slice, value: Iterable[Any]) -> None: ...
    def __setitem__(self, index: int | slice, value: Any) -> None:
        if isinstance(index, slice):
            self._entries[index] = [self._entry_for(target) for target in value]
        else:
            self._entries[index] = self._entry_for(value)

    def __delitem__(self, index: int | slice) -> None:
        del self._entries[index]

    def insert(self, index: int, value: Any) -> None:
        self._entries.insert(index, self._entry_for(value))

    def reverse(self) -> None:
        self._entries.reverse()

    def sort(self, *, key: Callable[[Any], Any] | None = None, reverse: bool = False) -> None:
        self._entries.sort(key=lambda entry: key(_shown(entry)) if key else _shown(entry), reverse=reverse)

    def _entry_for(self, target: object) -> Node:
        return cast("ReferenceListField", self._entries._field).entry_for(self._entries._owner, target)

    def _in_order(self) -> list[Any]:
        return self._entries._items

    def _value(self, item: Any) -> Any:
        return _shown(item)
