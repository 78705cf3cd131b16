"""Finds the generated class for a model that the engine hands over."""

import importlib.util
import os
import sys
from typing import cast

from osteon.errors import InputError
from osteon.tree import schema
from osteon.tree.root import Root


def root_class(structs: list[str], layer: str = "base") -> type[Root]:
    """The root of the schema with these structs: of a package that is imported, or of one of Osteon's."""
    for name in (None, *_own_packages()):
        if name:
            importlib.import_module(f"osteon.{name}")
        for candidate in schema.loaded:
            if [struct["name"] for struct in candidate.descriptor["structs"]] == structs:
                return _in_layer(cast("type[Root]", candidate.classes[candidate.root.name]), layer)
    raise InputError(f"import the package that was generated for {', '.join(structs[:3])} and the rest")


def _in_layer(root: type[Root], layer: str) -> type[Root]:
    """A package that was generated without the manifest has the base layer alone."""
    module = f"{root.__module__}.{layer}"
    if layer == "base" or importlib.util.find_spec(module) is None:
        return root
    return cast("type[Root]", getattr(importlib.import_module(module), root.__name__))


def _own_packages() -> list[str]:
    return [
        name
        for folder in sys.modules["osteon"].__path__
        for name in sorted(os.listdir(folder))
        if os.path.isfile(os.path.join(folder, name, "descriptor.py"))
    ]
