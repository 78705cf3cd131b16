// The coarsest partition of a graph in which the nodes of a class are alike and point, slot by slot, into
// the same classes. This is DFA minimisation, in O(m log n), by the method of Valmari and Lehtinen.

/** A partition of 0..size-1 that can be refined in time proportional to the elements marked. */
class RefinablePartition {
  count = 0;
  readonly setOf: Int32Array;
  /** Each set's elements are consecutive here, from `first` to `past`, the marked ones leading. */
  readonly elements: Int32Array;
  readonly first: Int32Array;
  readonly past: Int32Array;
  private readonly positionOf: Int32Array;
  private readonly marked: Int32Array;
  private readonly touched: number[] = [];

  /** Elements with equal keys start in one set. Keys are small natural numbers. */
  constructor(keys: ArrayLike<number>) {
    const size = keys.length;
    this.setOf = new Int32Array(size);
    this.elements = new Int32Array(size);
    this.first = new Int32Array(size);
    this.past = new Int32Array(size);
    this.positionOf = new Int32Array(size);
    this.marked = new Int32Array(size);
    const { starts, items } = groupByKey(keys);
    this.elements.set(items);
    for (let key = 0; key + 1 < starts.length; key++) {
      if (starts[key] === starts[key + 1]) continue;
      this.first[this.count] = starts[key];
      this.past[this.count] = starts[key + 1];
      for (let position = starts[key]; position < starts[key + 1]; position++) {
        this.setOf[items[position]] = this.count;
        this.positionOf[items[position]] = position;
      }
      this.count++;
    }
  }

  /** An element may be marked once between splits. */
  mark(element: number): void {
    const set = this.setOf[element];
    const from = this.positionOf[element];
    const to = this.first[set] + this.marked[set];
    this.elements[from] = this.elements[to];
    this.positionOf[this.elements[from]] = from;
    this.elements[to] = element;
    this.positionOf[element] = to;
    if (this.marked[set]++ === 0) this.touched.push(set);
  }

  /** Parts each set's marked elements from the rest. The smaller part becomes a new set. */
  split(): void {
    for (let set = this.touched.pop(); set !== undefined; set = this.touched.pop()) {
      const border = this.first[set] + this.marked[set];
      this.marked[set] = 0;
      if (border === this.past[set]) continue;
      const added = this.count++;
      if (border - this.first[set] <= this.past[set] - border) {
        this.first[added] = this.first[set];
        this.past[added] = border;
        this.first[set] = border;
      } else {
        this.first[added] = border;
        this.past[added] = this.past[set];
        this.past[set] = border;
      }
      for (let at = this.first[added]; at < this.past[added]; at++) this.setOf[this.elements[at]] = added;
    }
  }
}

/** A counting sort: the indices with key `k` are `items[starts[k]]` up to `items[starts[k + 1]]`. */
function groupByKey(keys: ArrayLike<number>, keyCount = 0): { starts: Int32Array; items: Int32Array } {
  let limit = keyCount;
  for (let index = 0; index < keys.length; index++) limit = Math.max(limit, keys[index] + 1);
  const starts = new Int32Array(limit + 1);
  for (let index = 0; index < keys.length; index++) starts[keys[index]]++;
  for (let key = 1; key <= limit; key++) starts[key] += starts[key - 1];
  const items = new Int32Array(keys.length);
  for (let index = keys.length - 1; index >= 0; index--) items[--starts[keys[index]]] = index;
  return { starts, items };
}

/** Edge `i` leaves `sources[i]` through its slot `slots[i]`, for `targets[i]`. A slot has at most one edge. */
interface Edges {
  readonly sources: ArrayLike<number>;
  readonly slots: ArrayLike<number>;
  readonly targets: ArrayLike<number>;
}

/** The class of each node. Nodes share one exactly when no walk from them can tell their labels apart. */
export function equivalenceClasses(
  labels: ArrayLike<number>,
  { sources, slots, targets }: Edges,
): Int32Array {
  const nodes = new RefinablePartition(labels);
  const bundles = new RefinablePartition(slots);
  const incoming = groupByKey(targets, labels.length);
  // One class need not split the bundles: its edges are those that the others leave.
  for (let bundle = 0, nodeClass = 1; bundle < bundles.count; bundle++) {
    for (let at = bundles.first[bundle]; at < bundles.past[bundle]; at++)
      nodes.mark(sources[bundles.elements[at]]);
    nodes.split();
    for (; nodeClass < nodes.count; nodeClass++) {
      for (let at = nodes.first[nodeClass]; at < nodes.past[nodeClass]; at++) {
        const node = nodes.elements[at];
        for (let edge = incoming.starts[node]; edge < incoming.starts[node + 1]; edge++)
          bundles.mark(incoming.items[edge]);
      }
      bundles.split();
    }
  }
  return nodes.setOf;
}
