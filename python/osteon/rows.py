"""The `data` of the artifacts that are lists. mixins/project/rows.ts explains each column."""

from typing import NotRequired, TypedDict


class FunctionRow(TypedDict):
    address: str
    size: int
    name: str
    prototype: str
    attributes: list[str]
    failure: str


class StringRow(TypedDict):
    address: str
    text: str
    functions: list[str]


class SearchRow(TypedDict):
    kind: str
    name: str
    address: str
    path: str


class EditRow(TypedDict):
    path: str
    action: str
    author: str
    was: str
    value: str


XrefRow = TypedDict(
    "XrefRow",
    {"address": str, "from": str, "kind": str, "to": str, "target": str, "through": NotRequired[str]},
)
