"""Prints the seconds of calls in one open project as JSON: edit_loop.py PROJECT FUNCTION STRUCT_ID."""

import json
import statistics
import sys
import time

from osteon.model import StructDefinition
from osteon.project import Project

started = time.perf_counter()
project = Project.open(sys.argv[1])
opened = time.perf_counter() - started

function = project.model.function_at(int(sys.argv[2], 16))
struct = project.model.definition(int(sys.argv[3]))
assert function is not None and isinstance(struct, StructDefinition)
function.decompile()

rounds: list[float] = []
for _ in range(5):
    started = time.perf_counter()
    name = struct.fields[0].name = f"renamed_{time.time_ns()}"
    project.commit()
    assert name in function.decompile().text
    rounds.append(time.perf_counter() - started)
print(json.dumps([opened, statistics.median(rounds)]))
