import { afterAll } from "vitest";
import { runCleanUps } from "./clean-ups.ts";

afterAll(runCleanUps);
