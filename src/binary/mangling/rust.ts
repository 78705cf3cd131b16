// Rust's symbols, in either of its manglings.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { ByteReader } from "../reader.ts";

/** What the WebAssembly module of gecko-profiler-demangle exports. Its own wrapper loads only through a bundler. */
interface Demangler {
  readonly memory: { readonly buffer: ArrayBuffer };
  demangle_any(address: number, length: number): [address: number, length: number];
  __wbindgen_malloc(length: number, alignment: number): number;
  __wbindgen_free(address: number, length: number, alignment: number): void;
}

/** The part of this global that we use: TypeScript declares it only with the DOM. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: Demangler };
};

const MEMORY_SECTION = 5;
/** In pages of 64 KiB, of which the module starts with 17. */
const MAX_MEMORY_PAGES = 32;

let compiled: object | undefined;
let instance: Demangler | undefined;

/** Back-references let a short symbol stand for gigabytes of text. A cap on the module's memory ends that early. */
function withMemoryLimit(module: Buffer): Buffer {
  const reader = new ByteReader(module, { isBigEndian: false, pointerSize: 4, addressBias: 0 }, 8);
  while (reader.u8() !== MEMORY_SECTION) reader.skip(reader.uleb());
  const start = reader.position;
  const [memoryCount, , initialPages] = reader.take(reader.uleb());
  const hasMaximum = 1;
  const section = [memoryCount, hasMaximum, initialPages, MAX_MEMORY_PAGES];
  return Buffer.concat([
    module.subarray(0, start),
    Buffer.of(section.length, ...section),
    module.subarray(reader.position),
  ]);
}

function instantiate(): Demangler {
  const path = createRequire(import.meta.url).resolve("gecko-profiler-demangle/index_bg.wasm");
  compiled ??= new WebAssembly.Module(withMemoryLimit(readFileSync(path)));
  // The table that this would fill is for passing objects, and we pass only text.
  return new WebAssembly.Instance(compiled, { "./index_bg.js": { __wbindgen_init_externref_table() {} } })
    .exports;
}

/** As in `core::fmt::write`. What cannot be read comes back as it is. */
export function demangleRust(symbol: string): string {
  instance ??= instantiate();
  const demangler = instance;
  try {
    const input = Buffer.from(symbol);
    const inputAddress = demangler.__wbindgen_malloc(input.length, 1);
    Buffer.from(demangler.memory.buffer).set(input, inputAddress);
    const [address, length] = demangler.demangle_any(inputAddress, input.length);
    const text = Buffer.from(demangler.memory.buffer, address, length).toString();
    demangler.__wbindgen_free(address, length, 1);
    // What the library cannot parse, it gives back without the leading underscore.
    return text === symbol.slice(1) ? symbol : text;
  } catch {
    // It aborts when it runs out of memory or stack, and is then in no known state.
    instance = undefined;
    return symbol;
  }
}
