"""What questions about a program give, beside the generated classes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from osteon.query import Flow, Limit

InitialValue: TypeAlias = (
    "int | float | bool | str | bytes | list[InitialValue] | dict[str, InitialValue] | None"
)
"""What a variable starts as.

Text, and a `char *` that leads to it, is a `str`, and any other pointer an `int`.
It is None where another library supplies it.
"""


class Flows(list["Flow"]):
    def __init__(self, flows: Iterable[Flow], limits: Iterable[Limit]) -> None:
        super().__init__(flows)
        self.limits = list(limits)
        """The places past which the data was not followed. If there are any, flows may be missing."""
