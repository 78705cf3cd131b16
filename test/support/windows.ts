import { mingwBuild, msvcBuild } from "../../bench/support/windows.ts";
import { scratch } from "./programs.ts";

export const buildWithMingw = (files, output, ...flags) => mingwBuild(scratch(), files, output, flags);
export const buildForMsvc = (files, output, build = {}) => msvcBuild(scratch(), files, output, build);
