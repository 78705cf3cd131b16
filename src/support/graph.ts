// Orders and loops of any directed graph. Nothing here recurses, so a graph may be as deep as it is large.

/**
 * The nodes that `root` reaches, each after its successors but for cycles.
 * `successorAt` is asked for a node's edges 0, 1, … until it gives nothing. `enter` is told of the root and
 * then of each edge, in the order of the search, and says whether the target is new, marking it if so.
 */
export function postorder<Node>(
  root: Node,
  successorAt: (node: Node, index: number) => Node | undefined,
  enter: (target: Node, source: Node | undefined) => boolean,
): Node[] {
  const order: Node[] = [];
  const path = [root];
  const followed = [0];
  enter(root, undefined);
  while (path.length > 0) {
    const top = path.length - 1;
    const node = path[top];
    const target = successorAt(node, followed[top]++);
    if (target === undefined) {
      order.push(node);
      path.pop();
      followed.pop();
    } else if (enter(target, node)) {
      path.push(target);
      followed.push(0);
    }
  }
  return order;
}

/** An `enter` for `postorder` that marks the nodes in `seen`, by number. */
export function firstVisits<Node>(
  seen: Uint8Array,
  numberOf: (node: Node) => number,
): (node: Node) => boolean {
  return (node) => {
    const number = numberOf(node);
    const isNew = seen[number] === 0;
    seen[number] = 1;
    return isNew;
  };
}

interface NestedLoop<Node, Loop> {
  readonly header: Node;
  /** The sources of its back edges. */
  readonly latches: readonly Node[];
  parent: Loop | null | undefined;
}

/**
 * Finds a loop's body by walking back from its latches. Call it for inner loops first: it adopts those that
 * it meets, and goes on from their headers. `claim` puts a node that is in no loop yet in this one, and
 * gives nothing; for any other node it gives the innermost loop.
 */
export function growLoop<Node, Loop extends NestedLoop<Node, Loop>>(
  loop: Loop,
  claim: (node: Node) => Loop | undefined,
  predecessorsOf: (member: Node) => readonly Node[],
): void {
  claim(loop.header);
  const pending = [...loop.latches];
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    let inner = claim(node);
    while (inner?.parent) inner = inner.parent;
    if (inner === loop) continue;
    if (inner !== undefined) inner.parent = loop;
    for (const source of predecessorsOf(inner?.header ?? node)) pending.push(source);
  }
}

/** The strongly connected components, each after those that it leads to, by Kosaraju's algorithm. */
export function components<Node>(successors: ReadonlyMap<Node, readonly Node[]>): Node[][] {
  const predecessors = new Map(Array.from(successors.keys(), (node): [Node, Node[]] => [node, []]));
  for (const [source, targets] of successors)
    for (const target of targets) predecessors.get(target)?.push(source);
  const search = (roots: Iterable<Node>, edges: typeof successors): Node[][] => {
    const seen = new Set<Node>();
    const enter = (node: Node): boolean => seen.size < seen.add(node).size;
    const trees: Node[][] = [];
    for (const root of roots)
      if (!seen.has(root)) trees.push(postorder(root, (node, index) => edges.get(node)?.[index], enter));
    return trees;
  };
  return search(search(successors.keys(), predecessors).flat().reverse(), successors);
}
