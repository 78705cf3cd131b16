"""Turns the paths of schema/disassembly.yml into objects."""

from __future__ import annotations

from typing import TYPE_CHECKING

from osteon._answers import entity_at
from osteon.disassembly import fields

if TYPE_CHECKING:
    from osteon.model.project import DynamicFunction, Function, GlobalVariable, ImportedVariable


class InstructionMixin(fields.Instruction):
    @property
    def entities(self) -> list[Function | DynamicFunction | GlobalVariable | ImportedVariable]:
        """The functions, imports and variables that it calls or refers to."""
        return [entity for path in self.entity_paths if (entity := entity_at(self, path)) is not None]
