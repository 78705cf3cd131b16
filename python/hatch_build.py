"""Gathers into a distribution what a checkout keeps apart: the generated modules and their mixins."""

import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# How a generated module reaches the mixins in a checkout and in the wheel: as a path, then as an import.
_MOVED = {'"../../../../mixins/': '"../_mixins/', "from .....mixins.": "from .._mixins."}


class GatherPackage(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, dict[str, str]]) -> None:
        # A source distribution has been gathered already.
        if version == "editable" or Path(self.root, "PKG-INFO").exists():
            return
        repository = Path(self.root).parent
        generated, mixins = repository / "generated" / "python", repository / "mixins"
        included = build_data["force_include"]
        self._staging = tempfile.TemporaryDirectory()
        for number, file in enumerate(sorted(generated.rglob("*.py"))):
            text = file.read_text(encoding="utf-8")
            for old, new in _MOVED.items():
                text = text.replace(old, new)
            staged = Path(self._staging.name, str(number))
            staged.write_text(text, encoding="utf-8")
            included[str(staged)] = file.relative_to(generated).as_posix()
        for file in sorted(mixins.rglob("*.py")):
            included[str(file)] = f"osteon/_mixins/{file.relative_to(mixins).as_posix()}"
        # With this file the package is no longer a namespace, which a folder of the user's could join.
        marker = Path(self._staging.name, "marker")
        marker.write_text('"""Osteon from Python. Start at `osteon.project.Project`."""\n')
        included[str(marker)] = "osteon/__init__.py"
        included[str(repository / "LICENSE")] = "osteon/LICENSE"
