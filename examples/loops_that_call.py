"""Finds the innermost loops that call a function: a filter over the tree of regions.

osteon run examples/loops_that_call.py PROJECT_OR_BINARY CALLEE
"""

import sys

from osteon.filters import RegionFilter
from osteon.project import Project

if len(sys.argv) != 3:
    sys.exit(__doc__)
_, target, callee = sys.argv
innermost = RegionFilter(
    selection="minimal",
    instruction=lambda value: value.opcode == "call" and value.name == callee,
    region=lambda region, calls, _: calls and region.kind == "Loop",
)
for function in dict.fromkeys(call.caller for call in Project.open(target).model.calls_to(callee)):
    code = function.code()
    [loops] = code.find_regions(innermost)
    for loop in loops:
        print(f"{code.name}: the loop at {loop.entry.address:#x} calls {callee}")
