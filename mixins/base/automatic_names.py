"""What C calls a thing that has no name, as automatic-names.ts has it."""

from __future__ import annotations

from osteon.model import fields

_TYPE_WORDS = {"StructDefinition": "struct", "UnionDefinition": "union", "EnumDefinition": "enum"}
_FEWEST_DIGITS = 4


def _digits(meta_address: str) -> str:
    return meta_address.partition(":")[0].removeprefix("0x")


class FunctionNames(fields.Function):
    def automatic_names(self) -> list[str]:
        return [f"sub_{_digits(self.entry)}"]


class VariableNames(fields.GlobalVariable):
    def automatic_names(self) -> list[str]:
        return [f"data_{_digits(self.address)}"]


class DefinitionNames(fields.TypeDefinition):
    def automatic_names(self) -> list[str]:
        word, digits = _TYPE_WORDS.get(self.kind, "type"), f"{self.id:08x}"
        return [f"{word}_{digits[-count:]}" for count in range(_FEWEST_DIGITS, len(digits) + 1)]


class FieldNames(fields.StructField):
    def automatic_names(self) -> list[str]:
        return [f"field_{self.offset:x}"]


class BitFieldNames(fields.BitField):
    def automatic_names(self) -> list[str]:
        return [f"bits_{self.bit_offset // 8:x}_{self.bit_offset % 8}"]


class UnionFieldNames(fields.UnionField):
    def automatic_names(self) -> list[str]:
        return [f"member_{self.index}"]


class ArgumentNames(fields.Argument):
    def automatic_names(self) -> list[str]:
        return [f"a{self.index + 1}"]
