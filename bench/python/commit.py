"""Times a one-name edit and commit against writing the file: `commit.py PROJECT`. Prints JSON, in seconds."""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable

from osteon.project import Project

ROUNDS = 5


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def edit_and_commit() -> None:
    project.model.functions[0].name += "x"
    project.commit()


def write() -> None:
    project.model.save(os.path.join(sys.argv[1], "copy.yml"))


project = Project.open(sys.argv[1])
write()
fetch = timed(lambda: project.model.functions)
first = timed(edit_and_commit)
writes, commits = zip(*((timed(write), timed(edit_and_commit)) for _ in range(ROUNDS)), strict=True)
print(
    json.dumps(
        {
            "write": statistics.median(writes),
            "fetch": fetch,
            "first": first,
            "later": statistics.median(commits),
        }
    )
)
