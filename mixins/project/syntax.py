"""Turns the indices and paths of schema/syntax.yml into objects."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from osteon._answers import Placed, entity_at, function_at, owner_of
from osteon.syntax import fields

if TYPE_CHECKING:
    from osteon.code import FunctionCode, Value
    from osteon.model.project import (
        BitField,
        DynamicFunction,
        Function,
        GlobalVariable,
        ImportedVariable,
        LocalVariable,
        StructField,
        UnionField,
    )
    from osteon.syntax import FunctionSyntax, SyntaxNode

    Variable = GlobalVariable | ImportedVariable | LocalVariable
    Named = Function | DynamicFunction | Variable | StructField | BitField | UnionField


def _tree_of(node: fields.SyntaxNode) -> FunctionSyntax:
    return cast("FunctionSyntax", owner_of(node))


class FunctionSyntaxMixin(fields.FunctionSyntax):
    @property
    def function(self) -> Function:
        return cast("Function", function_at(self, self.entry))

    @property
    def root(self) -> SyntaxNode | None:
        """The node of the whole function; None if it has a `failure`."""
        return self.nodes[0] if self.nodes else None


class SyntaxNodeMixin(Placed, fields.SyntaxNode):
    @property
    def function(self) -> Function:
        return _tree_of(self).function

    @property
    def parent(self) -> SyntaxNode | None:
        return None if self.parent_index is None else _tree_of(self).nodes[self.parent_index]

    @property
    def children(self) -> list[SyntaxNode]:
        return [_tree_of(self).nodes[index] for index in self.child_indices]

    @property
    def descendants(self) -> list[SyntaxNode]:
        """All the nodes inside it, each before its children."""
        nodes, last = _tree_of(self).nodes, self.index
        while nodes[last].child_indices:
            last = nodes[last].child_indices[-1]
        return list(nodes[self.index + 1 : last + 1])

    @property
    def entity(self) -> Named | None:
        """What it names or calls. A local has an entity only once the model says something of it."""
        return cast("Named | None", entity_at(self, self.entity_path))

    @property
    def value(self) -> Value | None:
        """The value of the function's `code()` that it spells."""
        if self.value_index is None:
            return None
        kept = vars(_tree_of(self))
        code: FunctionCode = kept.get("_code") or kept.setdefault("_code", self.function.code())
        return code.values[self.value_index]

    def _where(self) -> tuple[int, int]:
        return _tree_of(self).entry, self.index
