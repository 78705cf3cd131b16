/** The C back end, from optimised IR to named statements. Its order is checked as it is loaded. */
import { Analyses } from "../ir/context.ts";
import { removeUnreachableBlocks } from "../ir/edges.ts";
import { resolveAccesses } from "./access/index.ts";
import { spellDangling } from "./constants/dangling.ts";
import { restoreMacros } from "./constants/macros.ts";
import { nameConstants } from "./constants/name-constants.ts";
import { GraphBuilder } from "./emit/graph.ts";
import { Variables } from "./emit/variables.ts";
import {
  FIND_HANDLERS,
  FORM_TRY_BLOCKS,
  NOTE_CLEANUPS,
  PART_GUARDED_CALLS,
  SPLIT_THROWS,
} from "./exceptions/passes.ts";
import { partLifetimes } from "./frame/lifetimes.ts";
import { promoteLoneSlots } from "./frame/lone-slots.ts";
import { partReusedSlots } from "./frame/reused-slots.ts";
import { type BackEndPass, irPass, pass } from "./pass.ts";
import { joinAlignedMoves } from "./prepare/aligned-moves.ts";
import { joinBlockMoves } from "./prepare/block-moves.ts";
import { countInElements } from "./prepare/counters.ts";
import { unrotateLoops } from "./prepare/loops.ts";
import { LazyMoveFacts } from "./prepare/move-facts.ts";
import { recomputePhis } from "./prepare/phis.ts";
import { returnKnownConstants, splitReturns } from "./prepare/returns.ts";
import { restoreRounding } from "./prepare/rounding.ts";
import { undoSpeculation } from "./prepare/speculation.ts";
import { dropErrnoCalls } from "./prepare/square-roots.ts";
import { sinkSteps } from "./prepare/steps.ts";
import { formSwitches } from "./prepare/switches.ts";
import { mergeTwinBranches } from "./prepare/twins.ts";
import { recoverVariableArguments } from "./prepare/variable-arguments.ts";
import { foldOperations } from "./std/fold.ts";
import { foldLiterals } from "./std/literals.ts";
import { foldVectorSizes, reloadBounds } from "./std/vector-sizes.ts";
import { simplifyGraph } from "./structure/simplify-graph.ts";
import { structure } from "./structure/structure.ts";
import { insertComments } from "./tidy/comments.ts";
import { declareLocals } from "./tidy/declare.ts";
import { foldLocals } from "./tidy/fold-locals.ts";
import { joinIncrements } from "./tidy/increments.ts";
import { nameLabels, nameLocals } from "./tidy/names.ts";
import { propagateDefinitions } from "./tidy/propagate.ts";
import { shareLocals } from "./tidy/share-locals.ts";
import { joinChoices, shapeLastReturn, shapeStatements } from "./tidy/tidy.ts";
import { dropWideLoops } from "./unroll/wide-loops.ts";

/** They undo what compilers do to source. */
const ON_IR = [
  pass({
    name: "promote-lone-slots",
    summary: "Makes values of the slots that lie below all that a pointer is seen to reach.",
    needs: ["code", "environment"],
    run: ({ code, environment }) => environment.splitsFrame && promoteLoneSlots(code, environment),
  }),
  pass({
    name: "drop-wide-loops",
    summary: "Leaves out the vectorised or unrolled copy of a loop whose plain twin does the same.",
    needs: ["code", "environment"],
    run: ({ code, environment }) => environment.isForReader && dropWideLoops(code),
  }),
  pass({
    name: "restore-rounding",
    summary: "Makes floor, ceil and trunc of the arithmetic that a compiler inlined them as.",
    needs: ["code", "environment"],
    run: ({ code, environment }) => environment.isForReader && restoreRounding(code),
  }),
  pass({
    name: "drop-errno-calls",
    summary: "Makes one square root of the instruction and the call beside it that sets errno.",
    needs: ["code", "environment"],
    run: ({ code, environment }) => environment.isForReader && dropErrnoCalls(code),
  }),
  pass({
    name: "join-aligned-moves",
    summary: "Makes one fill or copy of a repeated move and the two words at its ends.",
    needs: ["code", "environment"],
    run: ({ code, environment }) => environment.isForReader && joinAlignedMoves(code),
  }),
  pass({
    name: "undo-speculation",
    summary: "Keeps only the virtual call, where a compiler has inlined its likely target beside it.",
    needs: ["code", "environment"],
    run: ({ code, environment }) => environment.isForReader && undoSpeculation(code, environment),
  }),
  pass({
    name: "count-elements",
    summary: "Makes an index of a counter that steps by the size of an element.",
    needs: ["code", "environment"],
    run: ({ code, environment }) => environment.isForReader && countInElements(code),
  }),
  FIND_HANDLERS,
  SPLIT_THROWS,
  irPass({
    name: "recover-va-arg",
    summary: "Makes va_arg of the choice between a saved register and the stack.",
    preserves: Analyses.None,
    run: recoverVariableArguments,
  }),
  irPass({
    name: "merge-twins",
    summary: "Merges the copies of one test that lead to the same places.",
    preserves: Analyses.None,
    run: mergeTwinBranches,
  }),
  pass({
    name: "fold-library",
    summary: "Makes one call of each inlined operation of C++'s standard library.",
    after: { "merge-twins": "the paths of one operation may each end in a copy of the next one's test" },
    needs: ["code", "environment"],
    run: ({ code, environment }) =>
      environment.standardLibrary !== undefined &&
      [foldOperations, foldLiterals, reloadBounds].filter((fold) => fold(code, environment)).length > 0,
  }),
  irPass({
    name: "unrotate-loops",
    summary: "Moves loop tests back to the top.",
    after: { "merge-twins": "a loop whose test was copied has several latches" },
    preserves: Analyses.ControlFlow,
    run: unrotateLoops,
  }),
  irPass({
    name: "form-switches",
    summary: "Rebuilds each switch from its range checks, compare trees, bit tests and jump tables.",
    after: { "unrotate-loops": "a loop's test that has joined a switch can no longer be moved" },
    preserves: Analyses.None,
    run: formSwitches,
  }),
  irPass({
    name: "split-returns",
    summary: "Gives each path its own return.",
    after: { "unrotate-loops": "a loop's guard is dropped where it shares the loop's exit" },
    preserves: Analyses.None,
    run: splitReturns,
  }),
  irPass({
    name: "remove-unreachable",
    summary: "Removes the blocks that no path reaches any more.",
    after: {
      "unrotate-loops": "a dropped guard leaves its return behind",
      "form-switches": "a switch skips the empty blocks before its cases",
    },
    preserves: Analyses.Cfg,
    run: ({ fn, cfg }) => removeUnreachableBlocks(fn, cfg),
  }),
  irPass({
    name: "recompute-phis",
    summary: "Replaces a phi by the load or operation that all its inputs stand for.",
    after: { "remove-unreachable": "an input from a dead block would spoil the match" },
    preserves: Analyses.ControlFlow,
    run: recomputePhis,
  }),
  irPass({
    name: "return-constants",
    summary: "Returns the constant that a value has just been found equal to.",
    after: { "split-returns": "only a return with one way to it follows a test" },
    preserves: Analyses.ControlFlow,
    run: returnKnownConstants,
  }),
  irPass({
    name: "sink-steps",
    summary: "Moves the step of each counter down to its first use.",
    after: { "unrotate-loops": "a test at the bottom of a loop holds its step in place" },
    preserves: Analyses.ControlFlow,
    run: sinkSteps,
  }),
  pass({
    name: "part-lifetimes",
    summary: "Gives the C++ objects that take turns in one slot a variable for each class.",
    needs: ["code", "handlers", "environment"],
    run: ({ code, handlers, environment }) => {
      const changed = environment.splitsFrame && partLifetimes(code, handlers.destructors, environment);
      if (changed) code.keepOnly(Analyses.ControlFlow);
      return changed;
    },
  }),
  pass({
    name: "part-slots",
    summary: "Gives each struct its own room, where several take turns in one slot.",
    needs: ["code", "environment"],
    run: ({ code, environment }) => {
      const changed = environment.splitsFrame && partReusedSlots(code.fn, environment);
      if (changed) code.keepOnly(Analyses.ControlFlow);
      return changed;
    },
  }),
  pass({
    name: "join-moves",
    summary: "Makes one fill, copy or string of the stores that a compiler inlined it as.",
    needs: ["code", "environment"],
    run: ({ code, environment }) =>
      environment.isForReader && joinBlockMoves(code.fn, new LazyMoveFacts(code, environment)),
  }),
  PART_GUARDED_CALLS,
];

/** They type the values, and spell them as C. */
export const RESOLVING_PASSES = [
  pass({
    name: "choose-variables",
    summary: "Types each value, and folds it into its use or gives it a variable.",
    needs: ["code", "environment"],
    usesUp: "code",
    gives: "variables",
    run: ({ code, environment }) => new Variables(code.fn, code.cfg, environment),
  }),
  pass({
    name: "build-graph",
    summary: "Spells each block as C statements, and each phi as copies on its edges.",
    needs: ["variables", "origins"],
    gives: "graph",
    run: ({ variables, origins }) => new GraphBuilder(variables, origins).graph,
  }),
  pass({
    name: "resolve-accesses",
    summary: "Spells addresses as fields, elements and bit-fields.",
    needs: ["graph", "environment", "origins"],
    gives: "addresses",
    run: ({ graph, environment, origins }) =>
      resolveAccesses(graph.nodes, environment.table, environment.isForReader, origins),
  }),
];

const ON_GRAPH = [
  FORM_TRY_BLOCKS,
  pass({
    name: "simplify-graph",
    summary: "Joins chains of nodes into one, and tests into && and ||.",
    after: { "resolve-accesses": "a condition is limited by the size that it prints with" },
    needs: ["graph"],
    run: ({ graph }) => simplifyGraph(graph),
  }),
  pass({
    name: "structure",
    summary: "Nests the nodes by dominators and loops, with as few gotos as it can.",
    after: {
      "resolve-accesses": "a store that has moved into a condition cannot be split by field",
      "simplify-graph": "tests that are not joined need gotos",
    },
    needs: ["graph"],
    usesUp: "graph",
    gives: "body",
    run: ({ graph }) => structure(graph),
  }),
];

const ON_TREE = [
  pass({
    name: "shape-statements",
    summary: "Makes while, do and for headers, ?: and early exits.",
    needs: ["body"],
    run: ({ body }) => shapeStatements(body),
  }),
  pass({
    name: "shape-ending",
    summary: "Turns the branches before the last return into early returns.",
    after: { "shape-statements": "a branch that can be a ?: needs no return of its own" },
    needs: ["body"],
    run: ({ body }) => shapeLastReturn(body),
  }),
  pass({
    name: "join-increments",
    summary: "Makes *p++ of an access and the step after it.",
    after: { "shape-statements": "a step that can go in a for header reads better there" },
    needs: ["body"],
    run: ({ body }) => joinIncrements(body),
  }),
  pass({
    name: "join-choices",
    summary: "Makes ?: of the branches that have since become simple.",
    after: { "join-increments": "it makes one statement of two" },
    needs: ["body"],
    run: ({ body }) => joinChoices(body),
  }),
  pass({
    name: "propagate-definitions",
    summary: "Folds a variable into the statement that follows each of its definitions.",
    after: { "shape-statements": "a ?: makes one definition of two" },
    needs: ["body"],
    run: ({ body }) => propagateDefinitions(body),
  }),
  pass({
    name: "fold-locals",
    summary: "Names a field again, where a local only holds what was read from it or stored in it.",
    after: { "propagate-definitions": "it leaves fewer reads of each variable" },
    needs: ["body", "variables", "environment"],
    run: ({ body, variables, environment }) =>
      environment.isForReader && !variables.isResumed && foldLocals(body),
  }),
  pass({
    name: "restore-macros",
    summary: "Makes errno, the tests of ctype.h and S_ISDIR of what they expand to.",
    after: { "fold-locals": "it would take errno for a variable, and isdigit for a call" },
    needs: ["body", "environment"],
    run: ({ body, environment }) => restoreMacros(body, environment),
  }),
  pass({
    name: "spell-dangling",
    summary: "Shows the small numbers that Rust keeps in the pointers of empty collections as what they are.",
    needs: ["body", "environment"],
    run: ({ body, environment }) => spellDangling(body, environment),
  }),
  pass({
    name: "fold-vector-sizes",
    summary: "Makes std_vector_size of the distance between a vector's pointers.",
    after: { "propagate-definitions": "it would take the macro for a call that may change anything" },
    needs: ["body", "environment"],
    run: ({ body, environment }) => foldVectorSizes(body, environment),
  }),
  pass({
    name: "name-constants",
    summary: "Shows flags, error numbers and the like by the system's names for them.",
    after: { "restore-macros": "errno has a family of constants" },
    needs: ["body", "environment"],
    run: ({ body, environment }) => nameConstants(body, environment),
  }),
  pass({
    name: "share-locals",
    summary: "Gives one variable to the locals that play one part in turn.",
    after: {
      "fold-locals": "it folds only what is set once",
      "name-constants": "a family of constants would spread from one use to the others",
    },
    needs: ["body", "variables", "environment"],
    run: ({ body, variables, environment }) => !variables.isResumed && shareLocals(body, environment),
  }),
  pass({
    name: "declare-locals",
    summary: "Declares each local in the innermost block that holds it.",
    after: {
      "shape-ending": "it moves statements to other blocks",
      "join-increments": "it matches assignments, not declarations",
      "propagate-definitions": "it removes variables",
    },
    needs: ["body", "environment"],
    gives: "locals",
    run: ({ body, environment }) => declareLocals(body, environment.table),
  }),
  pass({
    name: "name-locals",
    summary: "Names each local after its use, its source or its type.",
    after: { "propagate-definitions": "it leaves alone a variable that has a name" },
    needs: ["body", "locals", "variables", "environment"],
    run: ({ body, locals, variables, environment }) =>
      nameLocals(body, locals, environment, variables.callees()),
  }),
  pass({
    name: "insert-comments",
    summary: "Puts comments before their statements.",
    after: { "propagate-definitions": "a comment would part a definition from its use" },
    needs: ["body", "variables"],
    run: ({ body, variables }) => insertComments(body, variables.comments()),
  }),
  NOTE_CLEANUPS,
  pass({
    name: "name-labels",
    summary: "Gives labels the names that the model has for them.",
    needs: ["body", "environment"],
    gives: "labels",
    run: ({ body, environment }) => nameLabels(body, environment),
  }),
];

export const C_PASSES: readonly BackEndPass[] = [...ON_IR, ...RESOLVING_PASSES, ...ON_GRAPH, ...ON_TREE];
