/** How the libraries' allocators give memory back. */
import { ANY_CALLEE, type ExpectedCall, type SpellCall } from "./operation.ts";
import type { Content } from "./trial.ts";

export const DELETE = /^_ZdlPvm?$/;

/** Where a container's memory lies in a trial. */
export const HEAP = 0x7000_0000_0000_0020n;

/** From this size on, Microsoft's allocator aligns a block, and keeps the address of the whole before it. */
export const BIG_BLOCK = 4096n;
const BIG_BLOCK_EXTRA = 39n;
const WHOLE_BLOCK = HEAP - 32n;
export const BIG_BLOCK_HEADER: Content = [HEAP - 8n, 8, WHOLE_BLOCK];

/** The call by which Microsoft's frees the `HEAP`. */
export const freeing = (bytes: bigint): ExpectedCall => ({
  to: ANY_CALLEE,
  arguments: bytes >= BIG_BLOCK ? [WHOLE_BLOCK, bytes + BIG_BLOCK_EXTRA] : [HEAP, bytes],
});

/** The same in C. */
export const spellFree = (
  call: SpellCall,
  block: string,
  bytes: string,
): string => `    uint64_t bytes = ${bytes};
    if (bytes >= ${BIG_BLOCK})
      ${call(`((void **)${block})[-1]`, `bytes + ${BIG_BLOCK_EXTRA}`)};
    else
      ${call(block, "bytes")};`;
