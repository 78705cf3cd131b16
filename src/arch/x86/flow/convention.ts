export { SYSTEM_V } from "../../../abi/system-v-x64.ts";
