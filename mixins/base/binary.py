"""Look-ups by ID and by address, as binary.ts has them."""

from __future__ import annotations

from osteon import model
from osteon.model import fields


class BinaryMixin(fields.Binary):
    def definition(self, definition_id: int, /) -> model.TypeDefinition | None:
        """The type definition with this ID, of whatever kind."""
        return self.type_definitions.get(definition_id)

    def code_address(self, address: int) -> str:
        """How this binary spells the address of code, as in `0x9000:Code_x86_64`."""
        return f"{address:#x}:Code_{self.architecture}"

    def data_address(self, address: int) -> str:
        """How this binary spells the address of data, as in `0x4010:Generic64`."""
        return f"{address:#x}:Generic{self.pointer_size * 8}"

    def function_at(self, address: int) -> model.Function | None:
        """The function that starts at this address."""
        found = self.functions.get(self.code_address(address))
        if found is None and self.architecture == model.Architecture.arm:
            return self.functions.get(f"{address:#x}:Code_arm_thumb")
        return found

    def global_at(self, address: int) -> model.GlobalVariable | None:
        """The variable that starts at this address."""
        return self.global_variables.get(self.data_address(address))

    def segment_at(self, address: int) -> model.Segment | None:
        """The segment that holds this address."""
        for segment in self.segments:
            if 0 <= address - int(segment.start_address.partition(":")[0], 16) < segment.virtual_size:
                return segment
        return None
