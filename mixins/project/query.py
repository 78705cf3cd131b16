"""Turns the indices and paths of schema/query.yml into objects."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from osteon._answers import Placed, ask, entity_at, owner_of, required_at
from osteon.query import fields

if TYPE_CHECKING:
    from osteon.code import FunctionCode, Value
    from osteon.model.project import DynamicFunction, Function, GlobalVariable
    from osteon.query import Call, CallValue


class CallMixin(Placed, fields.Call):
    @property
    def caller(self) -> Function:
        return cast("Function", required_at(self, self.caller_path))

    @property
    def callee(self) -> Function | DynamicFunction | None:
        """For an indirect call, the function that `calls_to` was asked about, if any."""
        return cast("Function | DynamicFunction | None", entity_at(self, self.callee_path))

    def targets(self) -> list[Function | DynamicFunction]:
        """All that it is known to reach."""
        paths = (
            ask(self, "targets", self.caller_path, hex(self.address))
            if self.is_indirect
            else [self.callee_path]
        )
        return [required_at(self, path) for path in paths]

    @property
    def value(self) -> Value:
        """The same call in its function's `code()`."""
        answer: object = owner_of(self)
        kept = vars(answer)
        if self.caller_path not in kept:
            kept[self.caller_path] = self.caller.code()
        values = cast("FunctionCode", kept[self.caller_path]).values
        return next(value for value in values if value.opcode == "call" and value.address == self.address)

    def _where(self) -> tuple[str, int]:
        return self.caller_path, self.address


class CallValueMixin(Placed, fields.CallValue):
    @property
    def call(self) -> Call:
        return cast("Call", owner_of(self))

    @property
    def function(self) -> Function:
        return self.call.caller

    @property
    def address(self) -> int:
        """That of the call."""
        return self.call.address

    @property
    def value(self) -> Value | None:
        """The same in the function's `code()`, with its type and operands; None if it is not set."""
        call = self.call.value
        return call if self.position < 0 else call.arguments[self.position]

    def _where(self) -> tuple[Call, int]:
        return self.call, self.position


class ReferenceMixin(fields.Reference):
    @property
    def function(self) -> Function | None:
        """The function whose code makes it; None for a pointer in data."""
        return cast(
            "Function | None", None if self.kind.name == "Pointer" else entity_at(self, self.holder_path)
        )

    @property
    def variable(self) -> GlobalVariable | None:
        """For a pointer in data, the variable that holds it."""
        return cast(
            "GlobalVariable | None",
            entity_at(self, self.holder_path) if self.kind.name == "Pointer" else None,
        )


class FlowMixin(fields.Flow):
    @property
    def source(self) -> CallValue | Value:
        """One of those that were given."""
        return cast("CallValue | Value", owner_of(self)._sources[self.source_index])

    @property
    def sink(self) -> CallValue | Value:
        return cast("CallValue | Value", owner_of(self)._sinks[self.sink_index])


class FlowStepMixin(fields.FlowStep):
    @property
    def function(self) -> Function:
        return cast("Function", required_at(self, self.function_path))


class LimitMixin(fields.Limit):
    @property
    def function(self) -> Function:
        return cast("Function", required_at(self, self.function_path))
