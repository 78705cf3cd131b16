"""The regions of schema/code.yml as objects, and filters over them."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from osteon._answers import Placed, owner_of
from osteon.code import fields as plain

if TYPE_CHECKING:
    from osteon.code import Block, FunctionCode, Region
    from osteon.filters import RegionFilter


def _code_of(region: plain.Region) -> FunctionCode:
    return cast("FunctionCode", owner_of(region))


class StructureMixin(plain.FunctionCode):
    @property
    def structured_blocks(self) -> list[Block]:
        """The blocks in `structured_order`."""
        return [self.blocks[index] for index in self.structured_order]

    def find_regions(self, *filters: RegionFilter) -> list[list[Region]]:
        """For each filter, the regions that it selects, each after those inside it."""
        return [each.select(self.regions) for each in filters]


class RegionMixin(Placed, plain.Region):
    @property
    def entry(self) -> Block:
        return _code_of(self).blocks[self.entry_index]

    @property
    def exit(self) -> Block | None:
        return None if self.exit_index is None else _code_of(self).blocks[self.exit_index]

    @property
    def parent(self) -> Region | None:
        return None if self.parent_index is None else _code_of(self).regions[self.parent_index]

    @property
    def children(self) -> list[Region]:
        return [_code_of(self).regions[index] for index in self.child_indices]

    @property
    def own_blocks(self) -> list[Block]:
        return [_code_of(self).blocks[index] for index in self.own_block_indices]

    @property
    def blocks(self) -> list[Block]:
        """Its blocks, those of its children included."""
        regions = [cast("Region", self)]
        for region in regions:
            regions.extend(region.children)
        return [block for region in regions for block in region.own_blocks]

    def _where(self) -> tuple[int, int]:
        return _code_of(self).entry, self.index
