// Prints our figures for one binary of the corpus as JSON, to compare with another scorer's.
import { Subject } from "./subject.ts";

console.log(JSON.stringify(new Subject(process.argv[2]).ours()));
