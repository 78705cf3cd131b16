"""A pass that removes tests of `x * (x + 1) & 1`, which is always 0, with the code that they guard.

osteon decompile PROJECT_OR_BINARY --plugin examples/opaque_predicates.py
"""

from osteon.code import Value
from osteon.plugins import Pass, Rewriter


def is_neighbour(value: Value, other: Value) -> bool:
    return value.opcode == "add" and value.operands[0] == other and value.operands[1].constant in (1, -1)


class RemoveOpaquePredicates(Pass):
    name = "remove-opaque-predicates"

    def rewrite(self, rewriter: Rewriter) -> None:
        for value in rewriter.code.values:
            if value.opcode != "and" or value.operands[1].constant != 1:
                continue
            product = value.operands[0]
            if product.opcode == "mul":
                left, right = product.operands
                if is_neighbour(left, right) or is_neighbour(right, left):
                    rewriter.replace(value, 0)
