"""The lists of a model. They hold nodes, or scalars as plain data, and check and report every change."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, MutableSequence, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast, overload

from osteon.tree import references
from osteon.tree.node import Node
from osteon.tree.scalars import Scalar

if TYPE_CHECKING:
    from osteon.tree.fields import ListField

T = TypeVar("T")

_SHOWN_ITEMS = 3
_NOTHING: Iterator[Any] = iter(())


class ListBase(Generic[T]):
    def __init__(self, owner: Node, field: ListField, data: Iterable[Any]) -> None:
        self._owner = owner
        self._field = field
        self._element = field.element
        self._items: list[Any] = self._wrap(data) if data else []

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[T]:
        """Goes over the elements as they are now, so the loop may change the list."""
        items = self._in_order()
        if not items:
            return _NOTHING
        load = self._field.load_element
        return iter(items[:]) if load is None else map(load, items[:])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ListBase | list | tuple):
            return NotImplemented
        return list(self) == list(cast("Iterable[object]", other))

    def __repr__(self) -> str:
        shown = [repr(self._value(item)) for item in self._in_order()[:_SHOWN_ITEMS]]
        rest = len(self) - len(shown)
        return f"[{', '.join([*shown, f'... {rest} more'] if rest else shown)}]"

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)

    def _at(self, index: int | slice) -> Any:
        found = self._in_order()[index]
        return [self._value(item) for item in found] if isinstance(index, slice) else self._value(found)

    def _in_order(self) -> list[Any]:
        return self._items

    def _wrap(self, data: Iterable[Any]) -> list[Any]:
        element = self._element
        if isinstance(element, Scalar):
            return list(data)
        schema, place = self._owner._schema, (self._owner, self._field)
        if element.is_abstract:
            return [element.class_of(item, schema)._wrap(item, place) for item in data]
        wrap = schema.classes[element.name]._wrap
        return [wrap(item, place) for item in data]

    def _value(self, item: Any) -> T:
        value: T = self._element.load(item) if isinstance(self._element, Scalar) else item
        return value

    def _check(self, value: object) -> Any:
        return self._field.check(self._owner, self._element, value)

    def _adopt(self, item: Any) -> Any:
        return self._owner._adopt(item, self._field) if isinstance(item, Node) else item

    def _set_items(self, items: list[Any]) -> None:
        """Replaces everything by checked items. Those that are here already stay the same objects."""
        if isinstance(self._element, Scalar):
            self._items = items
        else:
            leaving = {id(item): item for item in self._items}
            adopted = [leaving.pop(id(item), None) or self._adopt(item) for item in items]
            for item in leaving.values():
                item._release()
            self._items = adopted
        self._owner._touch(self._field)

    def _replace(self, values: Iterable[object]) -> None:
        self._set_items([self._check(value) for value in values])

    def _export(self) -> list[Any]:
        items = self._in_order()
        return items[:] if isinstance(self._element, Scalar) else [item._export() for item in items]

    def _refresh(self, data: Sequence[Any]) -> None:
        raise NotImplementedError

    def _renewed(self, held: Any, fresh: Any) -> Any:
        """`held` with the data of `fresh` if it can take it, and otherwise `fresh`."""
        if isinstance(held, Node):
            if fresh is not None and held._struct is fresh._struct:
                held._refresh(fresh._data)
                return held
            held._release()
        return fresh

    def _at_step(self, step: str) -> T | None:
        """The element that the last step of a canonical path names."""
        return self._at(int(step)) if step.isdecimal() and int(step) < len(self) else None

    def _step_of(self, item: Node) -> str:
        """The last step of an element's path."""
        return str(next((index for index, held in enumerate(self._items) if held is item), len(self)))


class List(ListBase[T], MutableSequence[T]):
    """A positional list. It acts as a `list` does."""

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        found: T | list[T] = self._at(index)
        return found

    @overload
    def __setitem__(self, index: int, value: T) -> None: ...
    @overload
    def __setitem__(self, index: slice, value: Iterable[T]) -> None: ...
    def __setitem__(self, index: int | slice, value: Any) -> None:
        if isinstance(index, slice):
            items = self._items[:]
            items[index] = [self._check(each) for each in value]
            self._set_items(items)
        elif (held := self._items[index]) is not value:
            item = self._adopt(self._check(value))
            self._renewed(held, None)
            self._items[index] = item
            self._owner._touch(self._field)

    def __delitem__(self, index: int | slice) -> None:
        self._prepare_shift()
        for item in self._items[index] if isinstance(index, slice) else [self._items[index]]:
            self._renewed(item, None)
        del self._items[index]
        self._owner._touch(self._field)

    def insert(self, index: int, value: T) -> None:
        item = self._check(value)
        if index < len(self):
            self._prepare_shift()
        self._items.insert(index, self._adopt(item))
        self._owner._touch(self._field)

    def reverse(self) -> None:
        self._set_items(self._items[::-1])

    def sort(self, *, key: Callable[[T], Any] | None = None, reverse: bool = False) -> None:
        self._replace(sorted(cast("Iterable[Any]", self), key=key, reverse=reverse))

    def _prepare_shift(self) -> None:
        """References to elements are paths with their positions."""
        if self._items and not isinstance(self._element, Scalar):
            references.prepare_move(self._owner, self._element)

    def _set_items(self, items: list[Any]) -> None:
        self._prepare_shift()
        super()._set_items(items)

    def _refresh(self, data: Sequence[Any]) -> None:
        fresh = self._wrap(data)
        for index, held in enumerate(self._items):
            if index < len(fresh):
                fresh[index] = self._renewed(held, fresh[index])
            else:
                self._renewed(held, None)
        self._items = fresh
