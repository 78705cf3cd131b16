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

test("what else IDA writes: C++ names, short pointers, and how to show a value", () =>
  expect(
    layoutIn(`const struct std::exception { char *what; };
      enum __bitmask __hex flags : unsigned __int32 { FIRST = 0x1 };
      struct item { void *__ptr32 map; flags set; std::exception *error; int name __offset(OFF64,0x3C0);
        char text[4] __strlit(C,"UTF-8"); int count __udec; int __hex; };`),
  ).toEqual([
    "map@0:*void",
    "set@4:flags",
    "error@8:*std__exception",
    "name@16:Signed4",
    "text@20:[4]Char1",
    "count@24:Signed4",
    "__hex@28:Signed4",
  ]));

test("Ghidra's odd sizes are those of their names, whatever its typedefs say", () =>
  expect(
    layoutIn(`typedef pointer32 ImageBaseOffset32;\r\ntypedef unsigned int    undefined3;\r
      struct item { undefined field0_0x0; undefined3 field1_0x1; ImageBaseOffset32 field2_0x4; pointer64 field3_0x8; };`),
  ).toEqual([
    "field0_0x0@0:Generic1",
    "field1_0x1@1:[3]Generic1",
    "field2_0x4@4:ImageBaseOffset32",
    "field3_0x8@8:*void",
  ]));

test("a sized integer needs no name after it", () =>
  expect(
    prototypeIn(
      "unsigned __int64 parse(unsigned __int64, signed __int16, const unsigned __int8 *, unsigned __int128, char (*)[sizeof(unsigned __int64)]);",
    ),
  ).toBe("(Unsigned8, Signed2, *const Unsigned1, Unsigned16, *[8]Char1) Unsigned8"));
