// `npm start`: a binary becomes a model, Python edits it, TypeScript reads it, and C comes out.
import { execFileSync } from "node:child_process";

const PROJECT = "inventory.osteon";
const PROGRAMS = { osteon: ["dist/osteon.js"], tsx: ["--import", "tsx"] };

function show(program, ...args) {
  console.log(`\n$ ${[program, ...args].join(" ")}`);
  execFileSync(process.execPath, [...PROGRAMS[program], ...args], { stdio: "inherit" });
}

show("osteon", "analyze", "examples/inventory", "-o", PROJECT);
show("osteon", "run", "examples/rename_functions.py", PROJECT);
show("tsx", "examples/list-functions.ts", PROJECT);
show("osteon", "artifact", "header", PROJECT, "struct item");
show("osteon", "decompile", "examples/inventory-stripped", "sub_1450");
