"""Filters for `code.find_regions`. Their tests run here, and the engine chooses the regions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Literal

from osteon import _engine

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
        parents = [region.parent_index for region in regions]

        def ask(**question: object) -> list[int]:
            indices: list[int] = _engine.current().call("filterRegions", parents=parents, **question)
            return indices

        has_tests = self.block or self.instruction
        answers = [self._test(region.own_blocks) for region in regions] if has_tests else None
        if self.region is None:
            chosen = ask(answers=answers, quantifier=self.quantifier, selection=self.selection)
            return [regions[index] for index in chosen]
        by_contents = set(ask(answers=answers, quantifier=self.quantifier))
        matched: set[Region] = set()
        for region in reversed(regions):
            if self.region(region, region.index in by_contents, matched.__contains__):
                matched.add(region)
        chosen = ask(matched=[region in matched for region in regions], selection=self.selection)
        return [regions[index] for index in chosen]

    def _test(self, blocks: Sequence[Block]) -> bool:
        answers = chain(
            map(self.block, blocks) if self.block else (),
            (self.instruction(value) for block in blocks for value in block.values)
            if self.instruction
            else (),
        )
        return any(answers) if self.quantifier == "some" else all(answers)
