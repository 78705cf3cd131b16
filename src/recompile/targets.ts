// What building for an architecture takes.
import type { Architecture } from "../../generated/typescript/model.ts";
import type { Image } from "../binary/image.ts";
import { present } from "../support/errors.ts";

interface BuildTarget {
  /** The compiler, with any flags that keep it from changing what the code computes. */
  readonly compiler: string;
  /** The largest that its kernels use. */
  readonly pageSize: number;
  /** What an atomic operation on 16 bytes needs. */
  readonly pairFlags: readonly string[];
}

const TARGETS: Partial<Record<Architecture, BuildTarget>> = {
  x86_64: { compiler: "gcc", pageSize: 1 << 12, pairFlags: ["-mcx16"] },
  aarch64: { compiler: "aarch64-linux-gnu-gcc -ffp-contract=off", pageSize: 1 << 16, pairFlags: [] },
};

const WINDOWS: BuildTarget = { compiler: "x86_64-w64-mingw32-gcc", pageSize: 1 << 12, pairFlags: ["-mcx16"] };

export function targetOf({ architecture, format }: Image): BuildTarget {
  if (format === "PE") return WINDOWS;
  return present(TARGETS[architecture], "a compiler for an architecture that is lifted");
}
