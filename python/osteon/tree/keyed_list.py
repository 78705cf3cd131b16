"""A list of unique elements in key order."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, cast, overload

from osteon.tree import references
from osteon.tree.display import MissingName
from osteon.tree.lists import ListBase
from osteon.tree.node import Data, Node
from osteon.tree.scalars import Scalar

if TYPE_CHECKING:
    from osteon.tree.fields import ScalarField
    from osteon.tree.schema import Struct

T = TypeVar("T")


def _name_of(item: Any) -> str | None:
    """Scalars have none, and nor have the structs without that field."""
    name = getattr(item, "name", None) if isinstance(item, Node) else None
    return name if isinstance(name, str) else None


def _automatic_names(item: Any) -> list[str]:
    return item.automatic_names() if callable(getattr(item, "automatic_names", None)) else []


class KeyedList(ListBase[T], Sequence[T]):
    """Iterates in key order, and finds an element by its key in constant time, even after a key is edited.

    `items[0]` is always a position. `items.get(0)` is always a key, and so is `items["text"]`.
    """

    # Most lists are only ever iterated, so the index waits for the first look-up. From then on it is the
    # truth, and `_items` follows it whenever an order is asked for.
    _index: dict[Any, Any] | None = None
    _is_sorted = True
    _by_name: dict[str, Any] | None = None
    _highest_guid: int | None = None

    def __len__(self) -> int:
        return len(self._items if self._index is None else self._index)

    @overload
    def __getitem__(self, index: int | str | tuple[object, ...]) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | str | tuple[object, ...] | slice) -> T | list[T]:
        try:
            if not isinstance(index, str | tuple):
                placed: T | list[T] = self._at(index)
                return placed
            found = self.get(*index) if isinstance(index, tuple) else self.get(index)
        except IndexError:
            raise IndexError(f"{self._label()} has no position {index}; for a key, use get()") from None
        except (TypeError, ValueError) as error:
            if isinstance(index, str):
                error.add_note(f"For a name, use named({index!r}).")
            raise
        if found is None:
            raise KeyError(index)
        return found

    def __contains__(self, value: object) -> bool:
        """Whether an equal element is here, or one with this key."""
        if isinstance(value, Node):
            return self._lookup().get(value._identity()) == value
        try:
            return self._identity_from((value,)) in self._lookup()
        except (TypeError, ValueError):
            return False

    def get(self, *key: object) -> T | None:
        """The element with this key, given in field order. An ID alone will do where there is one."""
        item = self._lookup().get(self._identity_from(key))
        return None if item is None else self._value(item)

    def named(self, name: str) -> T:
        """An element whose `name` this is: the first, unless names were edited. Raises `KeyError` if none.

        Failing that, a mixin's `automatic_names` count too: first those of an element with no name.
        """
        found = self._by_name.get(name) if self._by_name else None
        if (
            found is None
            or (_name_of(found) != name and name not in _automatic_names(found))
            or self._lookup().get(found._identity()) is not found
        ):
            items = self._in_order()[::-1]
            unnamed_last = sorted(items, key=lambda item: not _name_of(item))
            self._by_name = {each: item for item in unnamed_last for each in _automatic_names(item)}
            self._by_name.update((own, item) for item in items if (own := _name_of(item)) is not None)
            found = self._by_name.get(name)
        if found is None:
            raise MissingName(name, self._label(), self._by_name or ())
        return cast("T", found)

    def add(self, value: T) -> T:
        """Adds an element, and gives what was stored: a copy, if `value` was part of something else.

        A second element with one key is a `ValueError`; a scalar that is here already is left alone. An ID
        that was left at its default, and is taken, becomes the next free one.
        """
        item = self._check(value)
        index = self._lookup()
        identity = self._identity_of(item)
        if not isinstance(item, Node):
            if identity not in index:
                self._put(item)
                self._owner._touch(self._field)
            return self._value(item)
        guid = item._struct.guid
        if identity in index and not item._struct.is_unnumbered(item._data):
            raise self._taken(item._data)
        item = self._adopt(item)
        if guid is not None and identity in index:
            item._data[guid.wire] = self._free_guid(guid)
        self._put(item)
        self._owner._touch(self._field, item)
        return cast("T", item)

    def delete(self, *key: object) -> bool:
        """Removes the element with this key, and says whether there was one."""
        return self._drop(self._identity_from(key))

    def remove(self, value: T) -> None:
        """Removes an element. Raises `ValueError` if it is not here."""
        item = self._check(value)
        if value not in self or not self._drop(self._identity_of(item)):
            raise ValueError(f"{value!r} is not in {self._label()}")

    def clear(self) -> None:
        self._replace(())

    def _label(self) -> str:
        return self._field.label(self._owner)

    def _taken(self, data: Data) -> ValueError:
        assert not isinstance(self._element, Scalar)
        return ValueError(
            f"{self._label()} already has an element with the key {self._element.key_text(data)}"
        )

    def _identity_of(self, item: Any) -> Any:
        return item._identity() if isinstance(item, Node) else item

    def _identity_from(self, key: tuple[object, ...]) -> Any:
        """What the index has under a user's key, or something that it does not have."""
        element = self._element
        if isinstance(element, Scalar):
            (value,) = key
            return self._field.check(self._owner, element.unconstrained(), value)
        fields = [element.guid] if element.guid and len(key) == 1 else element.key
        if len(key) != len(fields):
            raise TypeError(f"the key of {self._label()} is {', '.join(field.attribute for field in fields)}")
        data = {
            field.wire: self._field.check(self._owner, field.scalar.unconstrained(), part)
            for field, part in zip(fields, key, strict=True)
        }
        return None if self._with_key(element, data) is None else element.identity_of(data)

    def _free_guid(self, guid: ScalarField) -> object:
        """The number after the highest or, if there is none, the lowest that is free."""
        index = self._lookup()
        if self._highest_guid is None:
            self._highest_guid = max(map(int, index))
        try:
            return guid.scalar.dump(self._highest_guid + 1)
        except ValueError:
            return next(data for data in map(guid.scalar.dump, itertools.count()) if data not in index)

    def _lookup(self) -> dict[Any, Any]:
        if self._index is None:
            self._index = {self._identity_of(item): item for item in self._items}
        return self._index

    def _in_order(self) -> list[Any]:
        if not self._is_sorted:
            self._items = sorted(self._lookup().values(), key=self._element.order)
            # Kept in order too, the index makes the next sort a single pass.
            self._index = {self._identity_of(item): item for item in self._items}
            self._is_sorted = True
        return self._items

    def _put(self, item: Any) -> None:
        identity = self._identity_of(item)
        self._lookup()[identity] = item
        order = self._element.order
        if self._is_sorted and (not self._items or order(self._items[-1]) < order(item)):
            self._items.append(item)
        else:
            self._is_sorted = False
        if self._highest_guid is not None:
            self._highest_guid = max(self._highest_guid, int(identity))

    def _take_out(self, identity: Any) -> Any:
        self._is_sorted = False
        if self._highest_guid is not None and int(identity) == self._highest_guid:
            self._highest_guid = None
        return self._lookup().pop(identity)

    def _drop(self, identity: Any) -> bool:
        item = self._lookup().get(identity)
        if isinstance(item, Node):
            self._owner._note_removal(self._field, item)
            item._release()
        elif item is None:
            return False
        self._take_out(identity)
        # A root has been told just which node left.
        if self._owner._place or not isinstance(item, Node):
            self._owner._touch(self._field)
        return True

    def _change_key(self, item: Node, wire: str, data: object) -> None:
        changed = {**item._data, wire: data}
        if self._lookup().get(item._struct.identity_of(changed), item) is not item:
            raise self._taken(changed)
        references.prepare_move(self._owner, item._struct)
        self._owner._note_removal(self._field, item)
        self._take_out(item._identity())
        item._data[wire] = data
        self._put(item)
        self._owner._touch(self._field, item)

    def _replace(self, values: Iterable[object]) -> None:
        index: dict[Any, Any] = {}
        unnumbered: list[Any] = []
        for item in map(self._check, values):
            identity = self._identity_of(item)
            if identity not in index:
                index[identity] = item
            elif isinstance(item, Node):
                if not item._struct.is_unnumbered(item._data):
                    raise self._taken(item._data)
                unnumbered.append(item)
        self._in_order()
        self._set_items(sorted(index.values(), key=self._element.order))
        self._index = self._highest_guid = None
        for item in unnumbered:
            self.add(item)

    def _refresh(self, data: Sequence[Any]) -> None:
        held = self._lookup()
        fresh = self._wrap(data)
        self._items = [self._renewed(held.pop(self._identity_of(item), None), item) for item in fresh]
        for item in held.values():
            self._renewed(item, None)
        self._index = self._highest_guid = None
        self._is_sorted = True

    def _refresh_some(self, changed: Sequence[Data], removed: Sequence[str]) -> None:
        """Takes on the engine's changes to single elements. `removed` are steps of paths."""
        for step in removed:
            if isinstance(gone := self._at_step(step), Node):
                gone._release()
                self._take_out(gone._identity())
        for fresh in self._wrap(changed):
            held = self._lookup().get(fresh._identity())
            if self._renewed(held, fresh) is fresh:
                if held is not None:
                    self._take_out(fresh._identity())
                self._put(fresh)

    def _at_step(self, step: str) -> T | None:
        element = self._element
        try:
            if isinstance(element, Scalar):
                return self.get(element.parse(references.key_parts(step, 1)[0]))
            data = element.key_data(step)
        except ValueError:
            return None
        return cast("T | None", self._with_key(element, data))

    def _with_key(self, struct: Struct, key: Data) -> Any:
        found = self._lookup().get(struct.identity_of(key))
        return found if found is not None and key.items() <= found._data.items() else None

    def _step_of(self, item: Node) -> str:
        return item._struct.key_text(item._data)
