"""What every generated model stands on. It works from a descriptor, and knows no schema itself."""

from osteon.tree.declarations import (
    Bytes,
    Enum,
    Keyed,
    KeyedOf,
    Listed,
    ListedOf,
    Many,
    Narrowed,
    Pairs,
    field,
    load_mixin,
    package_of,
)
from osteon.tree.diffs import Change, Conflict, Diff, Merge, Problem
from osteon.tree.entries import Map, MapOf
from osteon.tree.extension import Extension
from osteon.tree.free_form import FreeForm
from osteon.tree.keyed_list import KeyedList
from osteon.tree.lists import List
from osteon.tree.node import Node, PlainData
from osteon.tree.root import Root
from osteon.tree.schema import Schema

__all__ = [
    "Bytes",
    "Change",
    "Conflict",
    "Diff",
    "Enum",
    "Extension",
    "FreeForm",
    "Keyed",
    "KeyedList",
    "KeyedOf",
    "List",
    "Listed",
    "ListedOf",
    "Many",
    "Map",
    "MapOf",
    "Merge",
    "Narrowed",
    "Node",
    "Pairs",
    "PlainData",
    "Problem",
    "Root",
    "Schema",
    "field",
    "load_mixin",
    "package_of",
]
