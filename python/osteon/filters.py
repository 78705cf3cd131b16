"""Filters for `code.find_regions`. They mean what those of src/support/region-filters.ts do."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from osteon.code import Block, Region, Value

__all__ = ["RegionFilter"]


@dataclass(frozen=True, kw_only=True)
class RegionFilter:
    """A property of regions. Each test is optional, and a filter with none matches every region."""

    selection: Literal["all", "maximal", "minimal"] = "all"
    """All matches; those inside no other match; or those that hold no other."""
    quantifier: Literal["some", "every"] = "some"
    """Whether `instruction` and `block` must hold of some of a region's contents, or of all."""
    instruction: Callable[[Value], object] | None = None
    block: Callable[[Block], object] | None = None
    region: Callable[[Region, bool, Callable[[Region], bool]], object] | None = None
    """Has the last word. It gets the answer of the two tests above, and this filter's for regions inside."""

    def __post_init__(self) -> None:
        if self.selection not in ("all", "maximal", "minimal") or self.quantifier not in ("some", "every"):
            raise ValueError("a selection is all, maximal or minimal, and a quantifier some or every")

    def select(self, regions: Sequence[Region]) -> list[Region]:
        """`regions` are a whole tree, each before its children."""
        matched = dict.fromkeys(self._matches(regions))
        shadowed: set[Region | None] = set()
        if self.selection == "maximal":
            for each in regions:
                if each.parent in matched or each.parent in shadowed:
                    shadowed.add(each)
        elif self.selection == "minimal":
            for each in reversed(regions):
                if each in matched or each in shadowed:
                    shadowed.add(each.parent)
        return [each for each in matched if each not in shadowed]

    def _matches(self, regions: Sequence[Region]) -> list[Region]:
        # A witness passes a `some` filter or fails an `every` one, and so settles each region around it.
        witness = self.quantifier == "some"
        settled: set[Region | None] = set()
        matched: dict[Region, None] = {}
        for region in reversed(regions):
            if region in settled or any(self._holds_witness(each, witness) for each in region.own_blocks):
                settled.update((region, region.parent))
            contents = not (self.block or self.instruction) or (region in settled) == witness
            if self.region(region, contents, matched.__contains__) if self.region else contents:
                matched[region] = None
        return list(matched)

    def _holds_witness(self, block: Block, witness: bool) -> bool:
        if self.block and bool(self.block(block)) == witness:
            return True
        test = self.instruction
        return test is not None and any(bool(test(value)) == witness for value in block.values)
