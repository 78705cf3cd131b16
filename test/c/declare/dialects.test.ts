import { expect, test } from "vitest";
import { layoutOf, show } from "../../debug/support.ts";
import { modelOf } from "../support.ts";

const WINDOWS = { architecture: "x86_64", pointerSize: 8, defaultAbi: "Microsoft_x86_64" };
const layoutIn = (text) => layoutOf(modelOf(text, WINDOWS).typeDefinitions.named("item"));
const prototypeIn = (text) => show(modelOf(text, WINDOWS).functions.named("parse").prototype);

test("a header from IDA", () =>
  expect(
    layoutIn(`struct item;
      enum kind : __int16 { SMALL = 0x0 };
      struct __cppobj __unaligned __declspec(align(2)) item { _BYTE gap0[1]; item *next; unsigned __int8 tag; kind sort; _QWORD rest; };`),
  ).toEqual(["gap0@0:[1]Generic1", "next@1:*item", "tag@9:Unsigned1", "sort@10:kind", "rest@12:Generic8"]));

test("a header from Ghidra, with or without its typedefs", () => {
  const body = "struct item { undefined4 first; ulong second; pointer third; };";
  expect(layoutIn(body)).toEqual(["first@0:Generic4", "second@4:Unsigned4", "third@8:*void"]);
  expect(layoutIn(`typedef unsigned int undefined4; ${body}`)[0]).toBe("first@0:undefined4");
});

test.each(['_Pragma("pack(push, 1)")', "__pragma(pack(push, 1))"])(
  "%s packs, with no preprocessor",
  (pragma) =>
    expect(layoutIn(`${pragma} struct item { char tag; long count; };`)).toEqual([
      "tag@0:Char1",
      "count@1:Signed4",
    ]),
);

test.each([
  "_Success_(return != 0) __declspec(dllimport) __int64 __fastcall parse(_In_reads_bytes_(size * 2) char *text, _In_opt_ int size);",
  "WINBASEAPI signed __int64 WINAPI parse(IN char *text, __in int size OPTIONAL);",
  "__int64 __cdecl parse(\r\n  [in] char *text,\r\n  [in, optional] int size\r\n);",
])("annotations say nothing: %s", (text) =>
  expect(prototypeIn(text)).toBe("(text: *Char1, size: Signed4) Signed8"),
);

test("a name that is not reserved keeps the meaning that a header gives it", () =>
  expect(
    layoutIn(
      "typedef short CALLBACK; enum { IN, OUT, OPTIONAL }; struct item { CALLBACK first; char __in, ways[OUT]; };",
    ),
  ).toEqual(["first@0:CALLBACK", "__in@2:Char1", "ways@3:[1]Char1"]));

test("a convention of the user's own is refused", () =>
  expect(() => prototypeIn("int __usercall parse(int a);")).toThrow("changes the calling convention"));
