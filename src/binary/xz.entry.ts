// The thread behind `expandXz`: the library offers only a stream.
import xz from "xz-decompress";
import { serve } from "../support/blocking-worker.ts";

serve(async ({ compressed, limit }: { compressed: Uint8Array<ArrayBuffer>; limit: number }) => {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of new xz.XzReadableStream(new Blob([compressed]).stream())) {
    size += chunk.length;
    if (size > limit) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
});
