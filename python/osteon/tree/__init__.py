"""What every generated model stands on. It works from a descriptor, and knows no schema itself."""

from osteon.tree.declarations import (
    Enum,
    Keyed,
    KeyedOf,
    Listed,
    ListedOf,
    Narrowed,
    field,
    load_mixin,
    package_of,
)
from osteon.tree.diffs import Change, Conflict, Diff, Merge, Problem
from osteon.tree.keyed_list import KeyedList
from osteon.tree.lists import List
from osteon.tree.node import Node
from osteon.tree.root import Root
from osteon.tree.schema import Schema

__all__ = [
    "Change",
    "Conflict",
    "Diff",
    "Enum",
    "Keyed",
    "KeyedList",
    "KeyedOf",
    "List",
    "Listed",
    "ListedOf",
    "Merge",
    "Narrowed",
    "Node",
    "Problem",
    "Root",
    "Schema",
    "field",
    "load_mixin",
    "package_of",
]
