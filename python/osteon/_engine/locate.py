"""Finds Node and the npm package, for a Python that does not run inside them."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from osteon.errors import EngineError

_ENGINE = Path("dist", "engine.js")
_PACKAGE = Path(__file__).resolve().parent.parent


def engine_command() -> list[str]:
    node = shutil.which("node")
    if node is None:
        raise EngineError("Osteon's engine needs Node 20 or later, and `node` is not on the PATH")
    if chosen := os.getenv("OSTEON_HOME"):
        if not (Path(chosen) / _ENGINE).is_file():
            raise EngineError(f"OSTEON_HOME is {chosen}, which has no {_ENGINE}")
        return [node, str(Path(chosen).resolve() / _ENGINE)]
    for folder in _installations():
        if (folder / _ENGINE).is_file():
            return [node, str(folder / _ENGINE)]
    raise EngineError(
        "cannot find Osteon's engine: give its tarball or git URL to `npm install --global`, "
        "or set OSTEON_HOME to the folder of that npm package"
    )


def _installations() -> Iterator[Path]:
    """The working directory is not searched: it may hold anyone's files, and the engine is code."""
    if _PACKAGE.parent.name == "python":
        yield _PACKAGE.parent.parent
    # A virtual environment in a project finds that project's npm packages.
    for folder in _PACKAGE.parents:
        yield folder / "node_modules" / "osteon"
    if command := shutil.which("osteon"):
        yield Path(command).resolve().parent.parent
        yield Path(command).parent / "node_modules" / "osteon"
