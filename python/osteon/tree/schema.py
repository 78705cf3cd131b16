"""Turns a descriptor and the classes generated with it into working classes."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Container, Sequence
from enum import StrEnum
from operator import itemgetter
from typing import Any

from osteon.tree import scalars
from osteon.tree.declarations import Declared, member_values
from osteon.tree.entries import MapField, ReferenceListField
from osteon.tree.fields import (
    Field,
    KeyedField,
    KindField,
    ListField,
    ReferenceField,
    ScalarField,
    StructField,
)
from osteon.tree.free_form import FreeFormType
from osteon.tree.node import Data, Node
from osteon.tree.references import key_parts, key_step
from osteon.tree.scalars import Scalar

_KIND = "Kind"

loaded: list[Schema] = []
"""The base layer of every generated package that has been imported."""


class Struct:
    """What the descriptor says of one struct. A schema's layers share it."""

    def __init__(self, description: Data, parent: Struct | None) -> None:
        self.name: str = description["name"]
        self.is_abstract = "abstract" in description
        self.parent = parent
        self.bookkeeping = {field["name"] for field in description["fields"] if "bookkeeping" in field}
        """The fields that comparisons leave out."""
        self.concrete: dict[str, Struct] = {}
        """The structs that a value of this type can be."""
        self.fields: list[Field] = []
        self.by_attribute: dict[str, Field] = {}
        self.by_wire: dict[str, Field] = {}
        self.references: list[ReferenceField] = []
        self.key_names: Sequence[str] = description.get("key", ())
        self.key: list[ScalarField] = []
        self.guid: ScalarField | None = None
        self.required: Data = {}
        """The data of a new node: its key, its kind and its required parts."""
        self.deprecations: dict[str, str] = {
            **(parent.deprecations if parent else {}),
            **{
                field["name"]: field["deprecated"] for field in description["fields"] if "deprecated" in field
            },
        }
        self.identity_of: Callable[[Data], Any] = lambda data: None
        self.holds_targets = False
        """Whether a reference can lead to or through a value of this struct."""

    def class_of(self, data: Data, schema: Schema) -> type[Node]:
        return schema.classes[data[_KIND] if self.is_abstract else self.name]

    def order(self, node: Node) -> list[Any]:
        return [field.scalar.order(node._data[field.wire]) for field in self.key]

    def is_unnumbered(self, data: Data) -> bool:
        """Whether its ID is at the default, which a list may replace with a free one."""
        return self.guid is not None and data[self.guid.wire] == self.guid.default

    def key_text(self, data: Data) -> str:
        return key_step([field.scalar.text(data[field.wire]) for field in self.key] or [""])

    def key_data(self, text: str) -> Data:
        """The reverse of `key_text`. Raises `ValueError` if the text spells no key."""
        parts = key_parts(text, len(self.key))
        return {
            field.wire: field.scalar.unconstrained().dump(field.scalar.parse(part))
            for field, part in zip(self.key, parts, strict=True)
        }

    def list_for(self, struct: Struct) -> Field | None:
        """The first of its keyed lists that can hold that struct."""
        return next(
            (
                field
                for field in self.fields
                if isinstance(field, KeyedField) and struct.name in _owned_by(field)
            ),
            None,
        )

    def _finish(self, description: Data, own_fields: list[Field]) -> None:
        self.fields = [*(self.parent.fields if self.parent else ()), *own_fields]
        self.by_attribute = {field.attribute: field for field in self.fields}
        self.by_wire = {field.wire: field for field in self.fields}
        self.references = [field for field in self.fields if isinstance(field, ReferenceField)]
        if self.parent and self.parent.key:
            self.key, self.guid = self.parent.key, self.parent.guid
        else:
            guids = [field["name"] for field in description["fields"] if "guid" in field]
            self.key = [
                field
                for field in self.fields
                if isinstance(field, ScalarField) and field.wire in self.key_names
            ]
            self.guid = next((field for field in self.key if field.wire in guids), None)
        for field in self.key:
            field.is_key = True
            self.required[field.wire] = field.default
        for part in self.fields:
            if isinstance(part, StructField) and part.is_required and part._absent is not None:
                self.required[part.wire] = part._absent
        if self.parent:
            self.required[_KIND] = self.name
        if self.key:
            self.identity_of = itemgetter(*(field.wire for field in ([self.guid] if self.guid else self.key)))


class Schema:
    """One layer of a generated package. The classes come in the descriptor's order."""

    def __init__(
        self, descriptor: Data, *, enums: Sequence[type[StrEnum]], structs: Sequence[type[Node]]
    ) -> None:
        self.descriptor = descriptor
        self.base = self
        self._structs: dict[str, Struct] = {}
        for described in self.descriptor["structs"]:
            struct = Struct(described, self._structs.get(described.get("parent")))
            self._structs[struct.name] = struct
            ancestor = None if struct.is_abstract else struct
            while ancestor:
                ancestor.concrete[struct.name] = struct
                ancestor = ancestor.parent
        self._scalars: dict[str, Scalar] = {
            described["name"]: scalars.Address() if described.get("format") == "address" else Scalar()
            for described in self.descriptor["scalars"]
        }
        for described, enum in zip(self.descriptor["enums"], enums, strict=True):
            self._scalars[described["name"]] = scalars.Choice(enum)
            member_values[enum] = dict(
                zip(described.get("values", ()), described["members"][1:], strict=False)
            )
        for described, generated in zip(self.descriptor["structs"], structs, strict=True):
            self._define_fields(self._structs[described["name"]], described, generated)
        self._mark_targets()
        self._own(structs)
        self.root = self._structs[self.descriptor["root"]]
        loaded.append(self)

    def name(self) -> Data:
        """How a request tells the engine which schema it means."""
        module = self.base.classes[self.root.name].__module__
        file = getattr(sys.modules.get(module), "__file__", None)
        return {"module": module, "file": file and os.path.realpath(file), "descriptor": self.descriptor}

    def extend(self, structs: Sequence[type[Node]]) -> None:
        """Adds a layer: a subclass of each class, whose nested values are of that layer too."""
        layer = object.__new__(Schema)
        vars(layer).update(vars(self))
        layer._own(structs)

    def _own(self, structs: Sequence[type[Node]]) -> None:
        entries = [type("Entry", (Node,), {}) for _ in range(len(self._structs) - len(structs))]
        self.classes: dict[str, type[Node]] = dict(zip(self._structs, [*structs, *entries], strict=True))
        for name, generated in self.classes.items():
            generated._schema = self
            generated._struct = self._structs[name]
            for field in generated._struct.fields:
                setattr(
                    generated,
                    field.attribute,
                    field.attribute_for(generated._struct.deprecations.get(field.wire)),
                )

    def _define_fields(self, struct: Struct, described: Data, generated: type[Node]) -> None:
        attributes = {
            value.wire: attribute
            for ancestor in generated.__mro__
            for attribute, value in vars(ancestor).items()
            if isinstance(value, Declared)
        }
        fields = [self._field(struct, field, attributes[field["name"]]) for field in described["fields"]]
        struct._finish(described, fields)

    def _entry_struct(self, fields: list[Data]) -> Struct:
        """The hidden struct of a map or of a list of references, under a name that no schema can have."""
        described = {"name": f"entry {len(self._structs)}", "key": ["Key"], "fields": fields}
        struct = self._structs[f"entry {len(self._structs)}"] = Struct(described, None)
        struct.concrete[struct.name] = struct
        struct._finish(described, [self._field(struct, field, field["property"]) for field in fields])
        struct.fields[-1].is_hidden = True
        return struct

    def _held_by(self, described: Data) -> Scalar | Struct:
        if "entry" in described:
            return self._entry_struct(described["entry"])
        name = described["type"]
        if name in self._structs:
            return self._structs[name]
        scalar = self._scalars.get(name) or (FreeFormType() if name == "any" else scalars.built_in(name))
        is_constrained = not described.keys().isdisjoint(("minimum", "maximum", "regex"))
        return scalars.Constrained(scalar, described) if is_constrained else scalar

    def _field(self, owner: Struct, described: Data, attribute: str) -> Field:
        field = self._shaped_field(owner, described, attribute)
        field.is_required = "required" in described
        return field

    def _shaped_field(self, owner: Struct, described: Data, attribute: str) -> Field:
        wire, is_const, held = described["name"], "const" in described, self._held_by(described)
        match described.get("shape"), held:
            case shape, _ if "entry" in described:
                listing = MapField if shape == "keyed" else ReferenceListField
                return listing(wire, attribute, held, is_const=is_const)
            case "keyed", _:
                return KeyedField(wire, attribute, held, is_const=is_const)
            case "positional", _:
                return ListField(wire, attribute, held, is_const=is_const)
            case "reference", Struct():
                return ReferenceField(wire, attribute, held, is_const=is_const)
            case _, Struct():
                is_optional = held.is_abstract or "optional" in described
                return StructField(wire, attribute, held, is_const=is_const, is_optional=is_optional)
            case _ if wire == _KIND and owner.is_abstract:
                return KindField(wire, attribute, held, held.zero, is_const=True)
            case _:
                is_required = "required" in described
                may_be_unset = (is_required or "optional" in described) and wire not in owner.key_names
                default = None if may_be_unset else described.get("default", held.zero)
                return ScalarField(wire, attribute, held, default, is_const=is_const, is_required=is_required)

    def _mark_targets(self) -> None:
        structs = self._structs.values()
        pending = [
            target
            for struct in structs
            for field in struct.fields
            if isinstance(field, ReferenceField)
            for target in field.struct.concrete.values()
        ]
        while pending:
            target = pending.pop()
            if not target.holds_targets:
                target.holds_targets = True
                pending.extend(
                    struct
                    for struct in structs
                    if any(target.name in _owned_by(field) for field in struct.fields)
                )


def _owned_by(field: Field) -> Container[str]:
    if isinstance(field, StructField):
        return field.struct.concrete
    return (
        field.element.concrete if isinstance(field, ListField) and isinstance(field.element, Struct) else ()
    )
