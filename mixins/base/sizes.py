"""Sizes of types, and looking through typedefs, as sizes.ts has them. Both end on a cyclic model."""

from __future__ import annotations

from typing import TypeAlias, cast

from osteon import model
from osteon.tree import Node

Resolved: TypeAlias = """
    model.PrimitiveType | model.PointerType | model.ArrayType | model.StructDefinition
    | model.UnionDefinition | model.EnumDefinition | model.CABIFunctionDefinition
"""


def _resolve(node: Node | None) -> Resolved | None:
    seen: set[int] = set()
    while isinstance(node, model.DefinedType | model.TypedefDefinition):
        if id(node) in seen:
            return None
        seen.add(id(node))
        node = node.definition if isinstance(node, model.DefinedType) else node.underlying_type
    return cast("Resolved | None", node)


def _sized_parts(resolved: Resolved) -> list[Resolved | None]:
    """The types that are part of a value, as opposed to pointed at by it."""
    match resolved:
        case model.ArrayType():
            return [_resolve(resolved.element_type)]
        case model.EnumDefinition():
            return [_resolve(resolved.underlying_type)]
        case model.UnionDefinition():
            # A stated size counts for the bit-fields, whose types a packed union need not have room for.
            return [
                _resolve(field.type) for field in resolved.fields if not (field.bit_size and resolved.size)
            ]
        case _:
            return []


def _size_from_parts(resolved: Resolved, parts: list[int]) -> int:
    match resolved:
        case model.PrimitiveType() | model.StructDefinition():
            return resolved.size
        case model.PointerType():
            return resolved.pointer_size
        case model.ArrayType():
            return resolved.element_count * parts[0]
        case model.EnumDefinition():
            return parts[0]
        case model.UnionDefinition():
            return max([resolved.size, *parts])
        case model.CABIFunctionDefinition():
            return 0


class SizeMixin(Node):
    def byte_size(self) -> int:
        """The size in bytes; 0 for `void`, prototypes, incomplete types and flexible arrays."""
        root = _resolve(self)
        # By `id`. A type that is still being sized counts as 0, which only an invalid model can observe.
        sizes = {id(None): 0}
        pending: list[tuple[Resolved | None, list[Resolved | None] | None]] = [(root, None)]
        while pending:
            resolved, parts = pending.pop()
            if resolved is not None and parts is not None:
                sizes[id(resolved)] = _size_from_parts(resolved, [sizes[id(part)] for part in parts])
            elif resolved is not None and id(resolved) not in sizes:
                sizes[id(resolved)] = 0
                parts = _sized_parts(resolved)
                pending += [(resolved, parts), *((part, None) for part in parts)]
        return sizes[id(root)]

    def resolved(self) -> Resolved | None:
        """What this stands for, looking through references and typedefs; None if a reference dangles."""
        return _resolve(self)
