/**
 * Dominators of any directed graph, by Georgiadis's Semi-NCA algorithm. The tree hangs from a virtual root,
 * which queries show as null.
 */

type Edges<Node> = (node: Node) => readonly Node[];

export class Dominators<Node extends { readonly id: number }> {
  /** The nodes by search number, from 1. Number 0 is the virtual root. */
  readonly #nodes: (Node | null)[] = [null];
  /** Search numbers by node ID; 0 for a node outside the tree. */
  readonly #number: number[];
  readonly #parent: number[] = [0];
  /** A subtree is the interval of this size from this start, in a pre-order of the tree. */
  readonly #start: number[];
  readonly #size: number[];
  #children: Node[][] | undefined;

  /** The nodes' IDs are below `idCount`. Exchange the two kinds of edges for post-dominators. */
  constructor(
    idCount: number,
    roots: readonly Node[],
    successorsOf: Edges<Node>,
    predecessorsOf: Edges<Node>,
  ) {
    this.#number = new Array(idCount).fill(0);
    this.#search(roots, successorsOf);
    this.#findParents(roots, predecessorsOf);
    const count = this.#nodes.length;
    const parent = this.#parent;
    const size = new Array<number>(count).fill(1);
    for (let number = count - 1; number > 0; number--) size[parent[number]] += size[number];
    const start = new Array<number>(count).fill(0);
    const nextFree = new Array<number>(count).fill(1);
    for (let number = 1; number < count; number++) {
      start[number] = nextFree[parent[number]];
      nextFree[parent[number]] += size[number];
      nextFree[number] = start[number] + 1;
    }
    this.#start = start;
    this.#size = size;
  }

  /** The immediate dominator. Null for a root, and for a node outside the tree. */
  parent(node: Node): Node | null {
    return this.#nodes[this.#parent[this.#number[node.id]]];
  }

  children(node: Node): readonly Node[] {
    if (this.#children === undefined) {
      this.#children = this.#nodes.map(() => []);
      for (let number = 1; number < this.#nodes.length; number++)
        this.#children[this.#parent[number]].push(this.#nodes[number] as Node);
    }
    const number = this.#number[node.id];
    return number > 0 ? this.#children[number] : [];
  }

  /** In constant time. A node dominates itself; one outside the tree dominates nothing else. */
  dominates(above: Node, below: Node): boolean {
    if (above === below) return true;
    const top = this.#number[above.id];
    const bottom = this.#number[below.id];
    if (!(top > 0 && bottom > 0)) return false;
    const distance = this.#start[bottom] - this.#start[top];
    return distance > 0 && distance < this.#size[top];
  }

  /** The nearest node that dominates both, or null if only the virtual root does. */
  commonDominator(first: Node, second: Node): Node | null {
    let node: Node | null = first;
    while (node !== null && !this.dominates(node, second)) node = this.parent(node);
    return node;
  }

  /** All nodes of the tree, each directly followed by its descendants. */
  preOrder(): Node[] {
    const order = new Array<Node>(this.#nodes.length - 1);
    for (let number = 1; number < this.#nodes.length; number++)
      order[this.#start[number] - 1] = this.#nodes[number] as Node;
    return order;
  }

  /** Numbers the nodes depth first, and leaves the search's own tree in `#parent`. */
  #search(roots: readonly Node[], successorsOf: Edges<Node>): void {
    const pending = [...roots];
    const finders = roots.map(() => 0);
    for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
      const finder = finders.pop() as number;
      if (this.#number[node.id] > 0) continue;
      const number = this.#nodes.length;
      this.#number[node.id] = number;
      this.#nodes.push(node);
      this.#parent.push(finder);
      const targets = successorsOf(node);
      for (let index = targets.length - 1; index >= 0; index--) {
        if (this.#number[targets[index].id] > 0) continue;
        pending.push(targets[index]);
        finders.push(number);
      }
    }
  }

  #findParents(roots: readonly Node[], predecessorsOf: Edges<Node>): void {
    const parent = this.#parent;
    const count = parent.length;
    const semi = parent.slice();
    const ancestor = parent.slice();
    /** The least semidominator on the compressed path from a node up to `ancestor`. */
    const least = parent.slice();
    const path: number[] = [];
    for (const root of roots) semi[this.#number[root.id]] = 0;
    for (let number = count - 1; number > 0; number--) {
      const node = this.#nodes[number] as Node;
      for (const source of predecessorsOf(node)) {
        const from = this.#number[source.id];
        if (from === 0) continue;
        if (from <= number) {
          if (from < semi[number]) semi[number] = from;
          continue;
        }
        for (let link = from; ancestor[link] > number; link = ancestor[link]) path.push(link);
        for (let link = path.pop(); link !== undefined; link = path.pop()) {
          least[link] = Math.min(least[link], least[ancestor[link]]);
          ancestor[link] = ancestor[ancestor[link]];
        }
        if (least[from] < semi[number]) semi[number] = least[from];
      }
      least[number] = semi[number];
    }
    for (let number = 1; number < count; number++)
      while (parent[number] > semi[number]) parent[number] = parent[parent[number]];
  }
}
