"""Times one kind of work on a project that has just been opened, and prints it as JSON."""

import json
import os
import statistics
import sys
import time

from osteon.project import Project

folder, work = sys.argv[1:]
model = Project.open(folder, jobs=int(os.environ.get("JOBS", os.cpu_count() or 1))).model
functions = list(model.functions)
started = time.perf_counter()
if work == "decompile":
    found = len(model.decompile().text)
elif work == "constants":
    found = sum(argument.constant is not None for call in model.calls() for argument in call.arguments)
elif work == "flows":
    sources = [call.result for call in model.calls_to("getenv")]
    found = len(model.flows(sources, [call.arguments[2] for call in model.calls_to("memcpy")]))
else:
    times: list[float] = []
    for function in functions[::20]:
        before = time.perf_counter()
        function.code()
        times.append(time.perf_counter() - before)
    found, started = len(times), time.perf_counter() - statistics.median(times)
print(json.dumps({"milliseconds": (time.perf_counter() - started) * 1000, "found": found}))
