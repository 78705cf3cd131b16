// `npm start`: a stripped binary becomes C, is edited and searched, and takes its names from another build.
import { execFileSync } from "node:child_process";

const STRIPPED = "inventory-stripped.osteon";
const NAMED = "inventory.osteon";
const CARRIED = "inventory-carried.osteon";
const PROGRAMS = { osteon: ["dist/osteon.js"], tsx: ["--import", "tsx"] };

function show(program, ...args) {
  console.log(`\n$ ${[program, ...args].join(" ")}`);
  execFileSync(process.execPath, [...PROGRAMS[program], ...args], { stdio: "inherit" });
}

const say = (text) => console.log(`\n\n# ${text}`);

say("A stripped binary has no types. Osteon recovers its structs, and prints C with their fields.");
show("osteon", "analyze", "examples/inventory-stripped", "-o", STRIPPED);
show("osteon", "decompile", STRIPPED, "sub_1450");

say("A name that you give shows everywhere, and each field knows its uses.");
show("osteon", "edit", STRIPPED, "rename", "struct_849a", "item");
show("osteon", "edit", STRIPPED, "rename", "item.field_40", "price");
show("osteon", "artifact", "xrefs", STRIPPED, "item.price");

say("Python and TypeScript read and edit the same model. This build has debug info.");
show("osteon", "analyze", "examples/inventory", "-o", NAMED);
show("osteon", "run", "examples/rename_functions.py", NAMED);
show("tsx", "examples/list-functions.ts", NAMED);

say("Names and types travel from one build to another.");
show("osteon", "analyze", "examples/inventory-stripped", "--from", NAMED, "-o", CARRIED);
show("osteon", "decompile", CARRIED, "0x1450");

say(`To go on in the browser: node dist/osteon.js open ${STRIPPED}`);
