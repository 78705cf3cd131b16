/** The engine as Python sees it: a table of methods behind one function from text to text. */

import { present } from "../../support/errors.ts";
import { Handles } from "./handles.ts";
import { rewriterMethods } from "./lent-plugins.ts";
import { type CallPython, type Exchange, pythonCaller, type Request, replyWith } from "./messages.ts";
import { modelMethods } from "./model-methods.ts";
import { projectMethods } from "./project-methods.ts";
import { questionMethods } from "./question-methods.ts";
import { scheduleMethods } from "./schedule-methods.ts";
import { storeMethods } from "./store-methods.ts";

export interface Engine {
  /** Answers a request of Python's. It never throws. */
  readonly answer: Exchange;
  readonly callPython: CallPython;
  readonly handles: Handles;
}

export function createEngine(python: Exchange): Engine {
  const handles = new Handles();
  const callPython = pythonCaller(python);
  const methods = new Map<string, (parameters: never) => unknown>(
    Object.entries({
      ...modelMethods(handles),
      ...storeMethods(handles),
      ...questionMethods(handles),
      ...projectMethods(handles, callPython),
      ...rewriterMethods,
      ...scheduleMethods(handles, callPython),
    }),
  );
  function serve({ method, arguments: parameters, released = [] }: Request): unknown {
    for (const handle of released) handles.release(handle);
    return present(methods.get(method), `the method ${method}`)(parameters as never);
  }
  return { answer: (request) => replyWith(() => serve(JSON.parse(request))), callPython, handles };
}
