#!/usr/bin/env node
import module from "node:module";
import { userCachePath } from "../support/user-cache.ts";

// Node has a compile cache from version 22.8. It serves only the modules that load after this call.
(module as { enableCompileCache?(folder: string): unknown }).enableCompileCache?.(userCachePath("node"));
const { runCommand } = await import("./program.ts");
await runCommand(process.argv.slice(2));
