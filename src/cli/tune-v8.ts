import { setFlagsFromString } from "node:v8";

/**
 * V8's defaults suit a server. A command runs a great deal of code for a few seconds, and with them spends
 * more time in the optimising compiler than in its own work. These settings make that compiler cheaper,
 * and the heap smaller.
 * Call this once the code is loaded: any change of flags makes V8 reject the bytecode in Node's compile cache.
 */
export function tuneV8(): void {
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=150");
  // With memory to spare, V8 lets each thread's heap grow to four times what is live before it collects.
  setFlagsFromString("--heap-growing-percent=150");
  // Later versions of V8 have a cheap middle tier, and not this flag.
  if (process.versions.v8.startsWith("11.3.")) setFlagsFromString("--interrupt-budget=250000");
}
