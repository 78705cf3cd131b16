"""Follows input from the network, files and the environment to commands and unbounded copies.

osteon run examples/dangerous_flows.py PROJECT_OR_BINARY
"""

import sys

from osteon.project import Project

model = Project.open(sys.argv[1]).model
sources = [call.result for call in model.calls_to("getenv")]
sources += [call.arguments[1] for name in ("recv", "read") for call in model.calls_to(name)]
dangers = {"system": 0, "memcpy": 2, "strcpy": 1}
sinks = [call.arguments[position] for name, position in dangers.items() for call in model.calls_to(name)]

for flow in model.flows(sources, sinks):
    print(f"{flow.steps[0].name} -> {flow.steps[-1].name}")
    for step in flow.steps:
        where = step.function.name or step.function.automatic_names()[0]
        print(f"  {step.address:#x} in {where}: {step.kind} {step.name}".rstrip())
