"""Turns the indices and paths of schema/code.yml into objects."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from osteon._answers import Placed, entity_at, function_at, owner_of
from osteon.code import fields as plain

if TYPE_CHECKING:
    from osteon.code import Block, FunctionCode, Value
    from osteon.model.project import (
        DynamicFunction,
        Function,
        GlobalVariable,
        ImportedVariable,
        StructField,
        TypeDefinition,
        UnionField,
    )

    Linked = Function | DynamicFunction | GlobalVariable | ImportedVariable


def _code_of(part: plain.Block | plain.Value) -> FunctionCode:
    return cast("FunctionCode", owner_of(part))


class FunctionCodeMixin(plain.FunctionCode):
    @property
    def function(self) -> Function:
        return cast("Function", function_at(self, self.entry))

    @property
    def parameters(self) -> list[Value]:
        """The values that the function is called with."""
        return [value for value in self.values if value.opcode == "param"]


class BlockMixin(Placed, plain.Block):
    @property
    def values(self) -> list[Value]:
        """Its instructions, in order."""
        return [_code_of(self).values[index] for index in self.value_indices]

    @property
    def predecessors(self) -> list[Block]:
        return [_code_of(self).blocks[index] for index in self.predecessor_indices]

    @property
    def successors(self) -> list[Block]:
        return [_code_of(self).blocks[index] for index in self.successor_indices]

    def _where(self) -> tuple[int, int]:
        return _code_of(self).entry, self.index


class SwitchCaseMixin(plain.SwitchCase):
    @property
    def block(self) -> Block:
        return _code_of(owner_of(self)).blocks[self.block_index]


class ValueMixin(Placed, plain.Value):
    @property
    def function(self) -> Function:
        return _code_of(self).function

    @property
    def block(self) -> Block | None:
        return None if self.block_index is None else _code_of(self).blocks[self.block_index]

    @property
    def operands(self) -> list[Value]:
        return [_code_of(self).values[index] for index in self.operand_indices]

    @property
    def users(self) -> list[Value]:
        return [_code_of(self).values[index] for index in self.user_indices]

    @property
    def arguments(self) -> list[Value | None]:
        """A call's arguments, in C's order. One that the code does not set is None."""
        return [None if index < 0 else _code_of(self).values[index] for index in self.argument_indices]

    @property
    def entity(self) -> Linked | None:
        """The function, import or variable that it calls or points into."""
        return cast(
            "Linked | None",
            entity_at(self, self.entity_path),
        )

    @property
    def definition(self) -> TypeDefinition | None:
        """The definition that its type is, or points to."""
        return cast("TypeDefinition | None", entity_at(self, self.definition_path))

    @property
    def field(self) -> StructField | UnionField | None:
        """The first of `fields`."""
        return next(iter(self.fields), None)

    @property
    def fields(self) -> list[StructField | UnionField]:
        """The fields that it reads, writes or passes the address of, and after them those around these."""
        return [field for path in self.field_paths if (field := entity_at(self, path)) is not None]

    def _where(self) -> tuple[int, int]:
        return _code_of(self).entry, self.index
