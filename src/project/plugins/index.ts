export type { RegionFilter } from "../../../mixins/project/regions.ts";
export type { UserStep } from "../analysis/options.ts";
export type { Product } from "../artifacts/producer.ts";
export { loadPlugins } from "./load.ts";
export type { Plugin, Producer } from "./plugin.ts";
export type { Pass, Rewriter } from "./rewriter.ts";
