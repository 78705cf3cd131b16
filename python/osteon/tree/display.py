"""Short descriptions of nodes, for `repr` and for messages."""

from __future__ import annotations

import difflib
import reprlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from osteon.tree.node import Node

_MOST_FIELDS = 5
_DEEPEST = 2

_short = reprlib.Repr()
_short.maxstring = _short.maxlong = _short.maxother = 48


def describe(node: Node, depth: int = 0) -> str:
    """The first fields that are set, with lists as counts. It asks the engine for nothing."""
    fields = [field for field in node._struct.fields if field.is_shown(node)]
    room = _MOST_FIELDS if depth <= _DEEPEST else 0
    parts = [f"{field.attribute}={field.show(node, depth)}" for field in fields[:room]]
    return f"{type(node).__name__}({', '.join([*parts, '...'] if len(fields) > room else parts)})"


def show_scalar(value: object) -> str:
    return _short.repr(value)


def suggestion(typed: str, choices: Iterable[str]) -> str:
    """The end of a message about a mistyped name."""
    return "".join(
        f"; did you mean {close!r}?" for close in difflib.get_close_matches(typed, list(choices), 1)
    )


class MissingName(KeyError):
    """The search for a close name is slow, so it waits until the message is wanted."""

    def __init__(self, name: str, place: str, names: Iterable[str]) -> None:
        super().__init__(name)
        self._name, self._place, self._names = name, place, names

    def __str__(self) -> str:
        return f"nothing in {self._place} is named {self._name!r}{suggestion(self._name, self._names)}"

    def __reduce__(self) -> tuple[object, ...]:
        return KeyError, (str(self),)
