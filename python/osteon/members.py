"""What a struct's `members` and `holes` give. A mixin's file has no name to import or pickle them by."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from osteon.model import BitField, StructField


class Member(NamedTuple):
    """A field or a bit-field, with the bits that it covers."""

    field: StructField | BitField
    bit_offset: int
    bit_size: int


class Hole(NamedTuple):
    """Whole bytes of a struct that no member covers."""

    offset: int
    size: int
