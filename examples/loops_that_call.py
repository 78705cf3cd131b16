"""Finds the innermost loops that call a function: a filter over the tree of regions.

osteon run examples/loops_that_call.py PROJECT_OR_BINARY CALLEE
"""

import sys

from osteon.project import Project
from osteon.regions import FunctionRegions, Region, RegionKind


def innermost_loops(function: FunctionRegions, callee: str) -> list[Region]:
    calling = {
        block.index
        for block in function.blocks
        if any(instruction.callee == callee for instruction in block.instructions)
    }
    loops: dict[int, Region] = {}
    for region in function.regions:
        around = region if calling.intersection(region.own_blocks) else None
        while around is not None and around.kind != RegionKind.Loop:
            around = function.regions[around.parent] if around.parent >= 0 else None
        if around is not None:
            loops[around.index] = around
    return list(loops.values())


def main(target: str, callee: str) -> None:
    for function in Project.open(target).model.regions().model.functions:
        for loop in innermost_loops(function, callee):
            address = function.blocks[loop.entry_block].address.partition(":")[0]
            print(f"{function.name}: the loop at {address} calls {callee}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2])
