import type { Entity } from "../../src/tree/index.ts";
import { engineOf } from "./engine.ts";

export function transactionMixin() {
  return {
    /** Verifies the model and stores it. */
    commit(): void {
      engineOf(this).commit();
    },
    /** Drops every change since the last commit. */
    revert(): void {
      engineOf(this).revert();
    },
  } satisfies ThisType<Entity>;
}
