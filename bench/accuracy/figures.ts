// Prints our figures for one binary of the corpus as JSON, to compare with another scorer's.
import { corpus } from "../support/corpus.ts";
import { Subject } from "./subject.ts";

console.log(JSON.stringify(new Subject(corpus(process.argv[2])).ours()));
