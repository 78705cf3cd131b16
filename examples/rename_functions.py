"""Names each function after the struct that its first parameter points to, and commits.

osteon run examples/rename_functions.py PROJECT
osteon analyze BINARY --step examples/rename_functions.py
"""

import sys

from osteon.model import Binary, CABIFunctionDefinition, Function, PointerType, StructDefinition
from osteon.project import Project
from osteon.steps import Step, StepManager


def receiver(function: Function) -> StructDefinition | None:
    """The struct that the first parameter points to, if there is one."""
    prototype = function.prototype and function.prototype.resolved()
    if not isinstance(prototype, CABIFunctionDefinition) or not prototype.arguments:
        return None
    first = prototype.arguments[0].type
    pointer = first and first.resolved()
    if not isinstance(pointer, PointerType) or pointer.pointee_type is None:
        return None
    pointee = pointer.pointee_type.resolved()
    return pointee if isinstance(pointee, StructDefinition) else None


class NameMethods(Step[Binary]):
    name = "name-methods"

    def run(self, model: Binary) -> bool:
        changed = False
        for function in model.functions:
            struct = receiver(function)
            if struct is None or not struct.name or function.name.startswith(f"{struct.name}::"):
                continue
            old = function.name or f"function_{function.address:x}"
            function.name = f"{struct.name}::{old.removeprefix(f'{struct.name}_')}"
            print(f"{old} is now {function.name}")
            changed = True
        return changed


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    project = Project.open(sys.argv[1])
    StepManager([NameMethods()]).run(project.model, verify=True)
    project.commit()
