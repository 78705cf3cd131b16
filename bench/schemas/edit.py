"""Loads a circuit board, reads every part, edits it and saves it, and prints what each of those cost."""

import importlib
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


def cpu_seconds() -> float:
    """Of this process and of its running children, which is where Osteon's engine is."""
    children = [
        pid for task in Path("/proc/self/task").iterdir() for pid in (task / "children").read_text().split()
    ]
    stats = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in children]
    return time.process_time() + sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf(
        "SC_CLK_TCK"
    )


costs: dict[str, dict[str, float]] = {}


def timed(phase: str, work: Callable[[], Any]) -> Any:
    cpu, wall = cpu_seconds(), time.perf_counter()
    result = work()
    costs[phase] = {"cpu": cpu_seconds() - cpu, "wall": time.perf_counter() - wall}
    return result


def read(board: Any) -> float:
    return sum(board.prices[part.number] + part.position.x for part in board.parts)


def edit(board: Any) -> None:
    """Moves every tenth part, and changes a price, the notes and every hundredth net."""
    for part in board.parts[::10]:
        part.position.x += 1
    board.prices["PN1"] = 2
    board.notes = {"reviewed": True}
    for net in board.nets[::100]:
        net.route.reverse()


library, source, destination = sys.argv[1:]
board_class = importlib.import_module("boards" if library == "osteon" else "pydantic_boards").Board
loaded = timed("load", lambda: board_class.load(source))
timed("read", lambda: read(loaded))
timed("edit", lambda: edit(loaded))
timed("save", lambda: loaded.save(destination))
print(json.dumps(costs))
