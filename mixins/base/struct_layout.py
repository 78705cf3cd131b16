"""Where a struct's members and gaps lie, as struct.ts has it."""

from __future__ import annotations

from osteon.members import Hole, Member
from osteon.model import fields


class StructMixin(fields.StructDefinition):
    def members(self) -> list[Member]:
        """Fields and bit-fields together, in memory order."""
        members = [
            *(
                Member(field, field.offset * 8, field.type.byte_size() * 8 if field.type else 0)
                for field in self.fields
            ),
            *(Member(field, field.bit_offset, field.bit_size) for field in self.bit_fields),
        ]
        return sorted(members, key=lambda member: member.bit_offset)

    def holes(self) -> list[Hole]:
        """The gaps between members, and the one after the last."""
        holes: list[Hole] = []
        covered = 0
        for start, size in [
            *((each.bit_offset, each.bit_size) for each in self.members()),
            (self.size * 8, 0),
        ]:
            if start // 8 > covered:
                holes.append(Hole(covered, start // 8 - covered))
            covered = max(covered, (start + size + 7) // 8)
        return holes
