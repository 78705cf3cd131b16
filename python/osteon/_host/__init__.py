"""What python/host/ calls inside pyodide. Nothing here runs in CPython."""

import contextlib
import gc
import importlib
import json
import sys
from typing import cast

from osteon import _engine
from osteon._host import process, script

# Compiling a module in WebAssembly is slow, so the snapshot holds those that scripts mostly import.
_PRELOADED = """
    argparse bisect collections csv dataclasses functools hashlib heapq itertools pathlib pickle pprint
    random re shutil struct tempfile textwrap traceback _colorize
    osteon.project osteon.project.model osteon.cfg osteon.regions osteon.evidence osteon.layout
    osteon.tree.display osteon._engine.warnings
"""
# A model is many small objects that stay alive, which the default has the collector visit over and over.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000


def preload() -> None:
    """Imports what the snapshot should hold."""
    for name in _PRELOADED.split():
        importlib.import_module(name)
    gc.collect()
    gc.freeze()


def start(host: process.Host) -> None:
    """Joins a new or a restored interpreter to the process that it is now in."""
    process.join(host)
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    _engine.use_direct_calls(host.engine, host.host_path)


def run(command_line: str) -> int:
    """Runs `python` on a JSON list of arguments, and gives the exit code."""
    return script.main(cast("list[str]", json.loads(command_line)))


def answer(request: str) -> str:
    """Answers the engine, which may write to the same streams next."""
    reply = _engine.current().answer(request)
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError, ValueError):
            stream.flush()
    return reply
