"""Typed fields that one schema adds to the structs of another. src/tree/extension.ts explains how."""

from __future__ import annotations

from typing import Any

from osteon.errors import InputError
from osteon.tree.fields import Field
from osteon.tree.node import Node
from osteon.tree.root import Root

# Which extension added each member, so that one that is loaded twice is no rival of itself.
_adders: dict[tuple[type[Node], str], str] = {}


class Extension:
    """Each field of the root holds the fields that are added to the struct of its name."""

    def __init__(self, name: str, root: type[Root], top_layer: type[Root]) -> None:
        """`top_layer` is the extended schema's last root class. Its layer's members hide any others."""
        self._top_classes = top_layer._schema.classes
        self._name = name
        self._root = root

    def add_fields(self, target: type[Node], struct: str, holder: type[Node]) -> None:
        for field in holder._struct.fields:
            self._add(target, field.attribute, self._property(struct, field))

    def add_mixin(self, target: type[Node], mixin: type) -> None:
        """Copies the members of the mixin, and of those of its bases that are not generated."""
        written = [each for each in mixin.__mro__[:-1] if each.__module__ == mixin.__module__]
        for each in reversed(written):
            for name, member in vars(each).items():
                if not (name.startswith("__") and name.endswith("__")):
                    self._add(target, name, member)

    def _add(self, target: type[Node], name: str, member: object) -> None:
        tops = [self._top_classes[concrete] for concrete in target._struct.concrete]
        if any(hasattr(top, name) for top in tops) and _adders.get((target, name)) != self._name:
            raise InputError(
                f"the extension {self._name} cannot add {name} to {target.__name__}, which has one"
            )
        _adders[target, name] = self._name
        setattr(target, name, member)

    def _property(self, struct: str, field: Field) -> property:
        key = f"{self._name}.{field.wire}"

        def holder_of(owner: Any) -> Node:
            stored = owner.metadata.get(key)
            views: dict[str, tuple[Node, object]] = owner.__dict__
            known = views.get(key)
            if known is not None and known[1] == stored:
                return known[0]
            root = self._load(struct, field, stored, f"{owner.model_path()}: {key}")
            holder: Node = root._struct.by_wire[struct].read(root)

            def store(*_: object) -> None:
                if (data := holder._export().get(field.wire)) is None:
                    owner.metadata.pop(key, None)
                else:
                    owner.metadata[key] = data
                views[key] = (holder, owner.metadata.get(key))

            vars(root)["_note_edit"] = store
            views[key] = (holder, stored)
            return holder

        return property(
            lambda owner: field.read(holder_of(owner)),
            lambda owner, value: field.write(holder_of(owner), value),
        )

    def _load(self, struct: str, field: Field, stored: object, place: str) -> Root:
        """The engine checks the data. The result has no twin there."""
        if stored is None:
            return self._root()
        try:
            return self._root._wrap(self._root.from_data({struct: {field.wire: stored}})._export())
        except InputError as error:
            reason = str(error).partition(": ")[2]
            raise InputError(f"{place} does not fit the extension's schema: {reason}") from None
