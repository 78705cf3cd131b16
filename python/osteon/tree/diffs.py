"""What verifying, comparing and merging give."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Generic, NamedTuple, TypeVar, cast

from osteon import _engine
from osteon.tree.node import Data, PlainData
from osteon.tree.scalars import Binary, float_data, integer_data, require

Model = TypeVar("Model", covariant=True)


class Problem(NamedTuple):
    """Something wrong at one place in a model."""

    path: str
    message: str

    def __str__(self) -> str:
        return f"{self.path}: {self.message}"


class Conflict(Problem):
    """A place that both sides of a merge changed, differently."""


class Merge(NamedTuple, Generic[Model]):
    model: Model
    conflicts: list[Conflict]


class Change(NamedTuple):
    """What leaves a path and what enters it, as plain data. None is nothing."""

    path: str
    remove: PlainData
    add: PlainData


class Diff:
    """Changes, in the order in which they apply. An empty diff is false."""

    def __init__(self, both_ways: list[Data], source: Data | None = None) -> None:
        """Use a model's `diff`, `from_yaml` or `from_data`."""
        self._forward, self._backward = both_ways
        # A diff that was read from text is applied as that text, so that a refusal can give its line.
        self._source = source or {"data": self._forward["data"]}

    @classmethod
    def from_yaml(cls, text: str, file: str | None = None) -> Diff:
        """Reads YAML text, which messages call `file`. Values are checked when the diff is applied."""
        require(str, text)
        return cls(_engine.current().call("readDiff", text=text, file=file), {"text": text, "file": file})

    @classmethod
    def from_data(cls, data: Mapping[str, object]) -> Diff:
        sent = exact(data)
        return cls(_engine.current().call("readDiff", data=sent), {"data": sent})

    @property
    def changes(self) -> list[Change]:
        changes = cast("list[Data]", self.to_data()["Changes"])
        return [Change(each["Path"], each.get("Remove"), each.get("Add")) for each in changes]

    def invert(self) -> Diff:
        """The diff that undoes this one."""
        return Diff([self._backward, self._forward])

    def to_yaml(self) -> str:
        return cast("str", self._forward["text"])

    def to_data(self) -> dict[str, PlainData]:
        return cast("Data", copy.deepcopy(self._forward["data"]))

    def __len__(self) -> int:
        return len(self._forward["data"]["Changes"])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Diff) and self.changes == other.changes

    def __repr__(self) -> str:
        return f"Diff(changes=[{len(self)}])"


def exact(data: object) -> object:
    """Plain data in which the numbers that JSON would spoil are `{"$exact": text}`, and bytes are base64."""
    if isinstance(data, Mapping):
        return {name: exact(value) for name, value in cast("Mapping[str, object]", data).items()}
    if isinstance(data, list | tuple):
        return [exact(item) for item in cast("list[object]", data)]
    if isinstance(data, bytes):
        return Binary().dump(data)
    if not isinstance(data, int | float):
        return data
    spelled = float_data(data) if isinstance(data, float) else integer_data(data)
    return {"$exact": spelled} if isinstance(spelled, str) else spelled
