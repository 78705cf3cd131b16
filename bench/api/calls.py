"""The twin of calls.ts."""

import json
import sys
import time
from collections.abc import Callable
from typing import TypeVar

from osteon.model import Binary
from osteon.project import Project

Result = TypeVar("Result")

binary, folder, fn, struct, field = sys.argv[1:]
times: dict[str, float] = {}


def timed(label: str, call: Callable[[], Result]) -> Result:
    started = time.perf_counter()
    result = call()
    times[label] = (time.perf_counter() - started) * 1000
    return result


def edit_loop() -> str:
    project.rename(field, "renamed")
    project.commit()
    return project.get_artifact("decompile", [fn]).text


timed("Analyse", lambda: Project.analyze(binary, output=folder, debug_info=False))
project = timed("Open", lambda: Project.open(folder))
model = project.model
timed("Read every function's name", lambda: [function.name for function in model.functions])
timed("C of one function", lambda: project.get_artifact("decompile", [fn]).text)
timed("C of all functions", lambda: project.get_artifact("decompile").text)
timed("Header", lambda: project.get_artifact("header").text)
timed("`cfg` of one function, as a model", lambda: project.get_artifact("cfg", [fn]).model)
yaml = timed("To YAML", model.to_yaml)
copy = timed("From YAML", lambda: Binary.from_yaml(yaml))
timed("Verify", model.verify)
timed("Rename", lambda: project.rename(fn, "probed"))
timed("Comment", lambda: project.comment(fn, "A comment."))
timed("Diff", lambda: copy.diff(model))
timed("Commit", project.commit)
timed("Rename a field, commit, C of a function", edit_loop)
timed("Declare", lambda: project.declare("struct point { int x, y; };"))
twin = timed("Split", lambda: project.split("probed.a1"))
timed("Merge", lambda: project.merge(struct, twin))
timed("Retype", lambda: project.retype("probed.a1", "struct point *"))
timed("Remove and define", lambda: (project.remove(fn), project.define(fn)))
timed("Revert", project.revert)
timed("Analyse again", project.analyze)
print(json.dumps(times))
