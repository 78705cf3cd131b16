"""Lists the calls to `printf` and its kin whose format is not a constant string.

osteon run examples/variable_formats.py PROJECT_OR_BINARY
"""

import sys

from osteon.code import Value
from osteon.project import Project


def is_constant(value: Value | None, depth: int = 8) -> bool:
    """A choice between constant strings counts, and so does the translation of one."""
    if value is None or depth == 0:
        return False
    if value.opcode in ("phi", "select"):
        return all(is_constant(each, depth - 1) for each in value.operands[value.opcode == "select" :])
    if value.opcode == "call" and value.name.endswith("gettext"):
        return is_constant(value.arguments[value.name.startswith("d")], depth - 1)
    return value.string is not None


model = Project.open(sys.argv[1]).model
for callee in model.imported_dynamic_functions:
    for call in model.calls_to(callee) if callee.format.style == "Printf" else []:
        format = call.arguments[callee.format.argument]
        if format.string is None and not is_constant(format.value):
            print(
                f"{call.address:#x} in {call.caller.name or call.caller.automatic_names()[0]}: {callee.name}"
            )
