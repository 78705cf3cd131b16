"""Finds the generated class for a model that the engine hands over."""

import importlib
import os
import sys
from typing import cast

from osteon.errors import InputError
from osteon.tree import schema
from osteon.tree.root import Root


def root_class(structs: list[str]) -> type[Root]:
    """The root of the schema with these structs: of a package that is imported, or of one of Osteon's."""
    for name in (None, *_own_packages()):
        if name:
            importlib.import_module(f"osteon.{name}")
        for candidate in schema.loaded:
            if list(candidate.classes) == structs:
                return cast("type[Root]", candidate.classes[candidate.root.name])
    raise InputError(f"import the package that was generated for {', '.join(structs[:3])} and the rest")


def _own_packages() -> list[str]:
    return [
        name
        for folder in sys.modules["osteon"].__path__
        for name in sorted(os.listdir(folder))
        if os.path.isfile(os.path.join(folder, name, "descriptor.py"))
    ]
