// A function's regions and structured order, as the plain data of schema/code.yml.
import type { RegionInit } from "../../generated/typescript/code.ts";
import type { Block } from "../ir/block.ts";
import { IRContext } from "../ir/context.ts";
import type { IRFunction } from "../ir/function.ts";
import { regionShapeOf } from "../ir/regions/shape.ts";
import { present } from "../support/errors.ts";

export const REGION_KINDS = {
  function: "Function",
  if: "If",
  switch: "Switch",
  loop: "Loop",
  unstructured: "Unstructured",
} as const;

export interface StructureData {
  readonly regions: readonly RegionInit[];
  readonly structuredOrder: readonly number[];
}

export function describeStructure(fn: IRFunction, indexOf: (block: Block) => number): StructureData {
  const context = new IRContext(fn);
  const indices = new Map(context.regions.root.subtree().map((region, index) => [region, index]));
  return {
    regions: Array.from(indices, ([region, index]) => ({
      index,
      kind: REGION_KINDS[regionShapeOf(region).kind],
      entryIndex: indexOf(region.entry),
      exitIndex: region.exit ? indexOf(region.exit) : undefined,
      parentIndex: region.parent ? indices.get(region.parent) : undefined,
      childIndices: region.children.map((child) => present(indices.get(child))),
      ownBlockIndices: region.ownBlocks.map(indexOf),
    })),
    structuredOrder: context.structuredOrder.map(indexOf),
  };
}
