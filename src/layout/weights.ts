/**
 * The weights of every decision that layout analysis makes under doubt. Each is what one unit of a sign adds to the
 * natural logarithm of the odds. `npm run fit-layouts` finds them by logistic regression, and rewrites the numbers here.
 * Signs overlap, so a weight says what its sign adds once all the others are known.
 */
import { Scorecard } from "./scorecard.ts";

/** What is asked of the odds. A join that is put off is weighed again, but a wrong one may do harm first. */
export const BARS = {
  /** The log-odds for a join along data flow, round by round, and again after the cuts. */
  flow: [3.5, 2.5, 2, 1.5, 1, 0.5, 0, 0],
  afterCuts: [2.5, 1.5, 0.5, 0],
  likeness: [1.5, 0.3, -0.5, -1],
  /** How much more is asked for two mature classes, where a mistake costs most, and for likeness where few structs are shared. */
  flowCaution: 1,
  likenessCaution: 1.5,
  field: -0.3,
};

/**
 * Whether two classes that data flow connects have one type. The columns are for a pair of which the less known class
 * is blank, young and mature: see `Maturity`. The signs of the junction come first, and from `junctions` on the pair's.
 */
export const FLOW = new Scorecard({
  /** The junction is a parameter, and the class is passed to it. */
  argument: [2.28, 2.26, 1.26],
  /** It is a function's result, and the class is returned as it. */
  returned: [2.27, 2.09, 0.73],
  /** It is a function's result, and the class is what a caller gets. */
  received: [3.53, 2.95, 1.37],
  /** It is a phi. */
  choice: [2.64, 2.3, 0.8],
  /** It is the values of one field. */
  field: [1.21, 2.03, 0.07],
  /** It is the values of one global variable. */
  variable: [1.68, 3.37, 0.12],
  /** It is the values of one slot of a frame, which compilers reuse. */
  frameSlot: [0.41, 1.14, -0.82],
  /** It is the addresses of one member. */
  member: [1.22, 1.74, 0.35],
  /** It is an array and the address of one of its elements. */
  element: [1.74, 1.47, -0.27],
  /** It is a member's field and the same bytes of its container, or the two ends of a block copy. */
  nested: [0.75, 0.69, 0.29],
  /** It is one argument of the functions that a pointer may call. */
  slot: [0.88, 1.76, -0.61],
  /** One class is copied to the other as a block. */
  copy: [0.17, 0.16, 0.16],
  /** They are tables with the same function in the same place. */
  table: [0, 1.12, 0.14],
  /** One holds a function whose first parameter is the other. */
  method: [-0.09, -0.09, -0.42],
  /** The nested field lies past the next member of the container. */
  beyondRoom: [-0.25, 0.01, -0.32],
  /** The field lies past the base that all objects of its class share. */
  contested: [-0.67, -1.11, -0.65],
  /** The logarithm of the number of classes in the junction. */
  spread: [-0.07, -0.11, -0.14],
  /** Nothing ever looks behind the hub's pointer, so any pointer would do. */
  unread: [-1.1, 0.25, 0.24],
  /** The spread of such a hub. */
  unreadSpread: [-0.15, -0.14, -0.45],
  /** The hub's pointer is only stored, or handed to code that is not at hand. */
  passedOn: [-1.88, 0.04, 0.03],
  /** The spread of such a hub. */
  passedOnSpread: [0.18, -0.42, -0.05],
  /** The spread of a hub behind which just one scalar is used. */
  scalarSpread: [0.28, -0.15, -0.36],
  /** The share of the junction's nodes that this class has. */
  share: [2.1, 0.57, 0.56],
  /** The share that the class at its centre has already. */
  held: [1.37, 0.31, 0.08],
  /** The logarithm of the lesser of those two counts. */
  backing: [0.54, 0.57, 0.34],
  /** The share in other classes that are well known. */
  rivals: [0.72, 1.26, 1.15],
  /** The root of the share in classes that conflict with the junction's heaviest. */
  discord: [-3.94, -2.68, -1.03],
  /** The same, for a class that reaches past the centre's end, as derived types do past their base. */
  forks: [0, -2, -1],
  /** The chance that the two nodes came into their classes by a wrong join. */
  shaky: [-1.42, -1.64, -1.35],
  /** The logarithm of the number of junctions in which the two classes meet. */
  junctions: [0.66, 0.5, 0.19],
  /** Their share of all the junctions of the class that has fewer. */
  exclusiveness: [0.13, -0.54, -0.22],
  /** The logarithm of the number of nodes in the smaller class. Large classes are apart for a reason. */
  population: [-0.6, -0.64, -0.33],
  /** Nothing is known of either. */
  bothBlank: [0.44, 0, 0],
  /** One is a library's struct. */
  named: [0.03, -0.76, -0.18],
  /** The logarithm of the evidence that its name would then cover. */
  namedOverEvidence: [0.05, 0.04, -0.59],
  /** The logarithm of the fields that both have, by their rarity. */
  agreement: [0, 0.89, 0.64],
  /** The Bhattacharyya coefficient of how often each uses each field. */
  similarity: [0, 0.83, 1.07],
  /** Their agreement, if they use the fields very nearly alike. */
  twins: [0, 0, 0],
  /** How much likelier the lesser class's fields are under the other's type than under any, twice logarithmic. */
  likelihood: [0, 0.22, 0.18],
  /** The logarithm of the number of functions that access the less known class. */
  bothSupported: [0, 0.46, 0.37],
  /** The logarithm of the fields whose boundaries contradict each other. */
  clashes: [0, -0.27, -0.75],
  /** The logarithm of the words that are a pointer in one and a number in the other. */
  otherKinds: [0, -0.66, -0.36],
  /** The same, where the accesses themselves show that. */
  sureKinds: [0, -2, -1],
  /** The share of those conflicts among all that the two have to compare. */
  conflictShare: [0, 0.24, -0.6],
  /** The logarithm of the fields that point to one struct in both. Siblings have these too. */
  samePointees: [0, -0.27, 0.39],
  /** The same, for structs that are alike. */
  alikePointees: [0, 0.16, -0.15],
  /** The same, for structs that differ. */
  otherPointees: [0, -0.79, -0.82],
  /** The logarithm of the fields that the larger lacks, as far as it is well known. */
  newFields: [0, 0.35, 0.06],
  /** The share of the larger's accesses that the smaller never makes, by the smaller's support. */
  unusedFields: [0, 0.36, -0.12],
  /** The same, for those past the smaller's end, as with a base. */
  unusedTail: [0, 0.01, -0.38],
  /** How well the better known class is known, if the other reaches past its end. */
  growsPast: [0, 0.13, 0.01],
  /** A class that few functions access reaches past the base of one whose objects differ after that. */
  castOfBase: [0, -0.55, 0.05],
  /** The same, for a class that many access. */
  castPastBase: [0, -0.3, -0.82],
  /** The share of accesses past the smaller's end, where values go from the larger to it. */
  upcast: [0, -1.47, 0.91],
  /** The same, where they go from the smaller to the larger. */
  downcast: [0, -0.24, 0.03],
  /** Both are called, or one is and the other is blank. */
  functions: [0.62, 1.72, 0],
  /** One is called and the other accessed. */
  codeAndData: [0, -1.75, 0],
  /** Both are bytes, or one is and the other is blank. */
  bothBytes: [-0.01, 2.51, 2.01],
  /** One is a string and the other a struct. */
  textAndRecord: [0, 0.56, 0.45],
  /** One is other bytes and the other a struct. */
  bytesAndRecord: [0, 0.27, 1.04],
  /** One is a single scalar and the other a struct. */
  scalarAndRecord: [0, 0.23, -1.11],
  /** They are allocated, declared or stepped through with one size. */
  sameSize: [0, 0.33, -1.02],
  /** With different sizes. */
  otherSize: [0, -0.3, -0.98],
  /** The logarithm of the accesses to one that lie past the other's size. */
  overrun: [0, -0.52, -0.31],
  /** One is a member of the other. */
  containsItself: [-0.31, -0.78, -1.23],
  /** One is an address past the other's end, as of the next element. */
  steps: [-0.23, -0.65, -0.37],
  /** The share of one's places that are too small for the other. */
  noRoom: [-0.82, -1.06, -0.87],
  /** The share in which the other would run over the next address that code takes. */
  littleRoom: [-1.74, -2.43, -0.38],
  /** The agreement of one with the containers of the other, which any dense struct has. */
  fitsPlace: [0.22, -0.15, -0.33],
  /** Its conflicts with those. */
  clashesInPlace: [-1.08, -1.23, -0.51],
});

/**
 * Whether a class that no data flow connects has a candidate's type, for a young and for a mature class. The signs
 * without a comment are those of `FLOW`.
 */
export const LIKENESS = new Scorecard({
  /** The odds before any sign. */
  match: [-1.57, -1.05],
  /** How few functions share a struct in this binary, as far as data flow tells. */
  fewShared: [-3.32, 0.34],
  /** Nothing is known of the class. */
  blank: [-1.21, 0],
  /** It may be a number. */
  unknownKind: [-0.71, 0],
  /** The root of the candidate's share among the neighbouring functions' parameters at the same position. */
  aligned: [2.76, 0.74],
  /** That share, for a blank class. */
  alignedAndBlank: [-1.04, 0],
  /** The root of its share at any position. */
  anywhere: [2.16, 0.96],
  /** The root of its share among the neighbours that agree in another parameter too. */
  parallel: [0.82, 0.35],
  /** The geometric mean of its shares before and after. */
  surrounded: [-0.17, -0.1],
  /** It is another parameter of the same function. */
  beside: [-0.76, -0.15],
  /** The share of the neighbours' types that conflict with the class. */
  mixedNeighbours: [0.18, -0.69],
  /** The root of the candidate's share of all parameters. A popular one is near everything by chance. */
  popularity: [-2.65, -0.93],
  /** The share of the class's uses that are first parameters. */
  comesFirst: [0.47, -0.8],
  /** The share that are results. */
  isResult: [0.23, -0.25],
  /** Neither is a struct yet. */
  bothScalars: [-0.55, 0.59],
  /** The candidate's share of all that point to the same struct from the same offset. */
  ownPointee: [0.3, 0.64],
  /** Its share of the uses of all candidates that have each of the class's fields. */
  onlyFit: [-0.17, 0.58],
  likelihood: [0.94, 0.21],
  population: [-0.32, -0.18],
  named: [-0.86, -0.39],
  namedOverEvidence: [-0.43, -0.7],
  agreement: [-0.48, 0.44],
  clashes: [0.07, -0.74],
  otherKinds: [-0.18, 0.31],
  conflictShare: [-0.92, -0.52],
  samePointees: [1.47, 0.56],
  alikePointees: [1.34, 0.4],
  otherPointees: [-1.55, -0.22],
  newFields: [0.39, -0.06],
  unusedFields: [-0.08, -0.19],
  unusedTail: [-0.5, -0.21],
  scalarAndRecord: [-1.37, -0.5],
  sameSize: [-0.21, 0.72],
  otherSize: [-0.07, -0.65],
  overrun: [-0.61, -0.04],
  containsItself: [-0.69, -0.51],
  noRoom: [-2.33, -0.76],
  littleRoom: [-1.57, -0.59],
  clashesInPlace: [-1.3, -0.68],
  similarity: [1.05, 0.25],
  twins: [0, 0],
  castOfBase: [0.06, -0.02],
  castPastBase: [0.02, -0.35],
  growsPast: [-0.07, 0.05],
});

/** Whether a part of a class is a field of its type. */
export const FIELD = new Scorecard({
  /** Code accesses it through the class. */
  accessed: [2.82],
  /** Only a container or the other end of a copy shows it. */
  borrowed: [1.7],
  /** And it lies past all that the class shows itself. */
  borrowedBeyond: [-1.08],
  /** The logarithm of the number of functions that access it. */
  support: [-0.05],
  /** The same, for the whole class. */
  classSupport: [0.5],
  /** The logarithm of the number of the class's parts. */
  classFields: [-0.45],
  /** The logarithm of how much rarer it is than the class's average part. */
  rareInLarge: [-0.9],
  /** It lies at offset 0. */
  first: [0.24],
  /** It is both read and written. */
  written: [0.41],
  /** It is only copied or cleared, so it may be several fields. */
  moved: [-0.1],
  /** It is what remains of a wider move. */
  piece: [-0.87],
  /** And it is narrower than a word. */
  narrowPiece: [-1.81],
  /** The share of narrow fields around a word that is only moved. */
  movedAmongNarrow: [-1.01],
  /** Only some of its bits are used, so the compiler may have narrowed it. */
  masked: [-1.93],
  /** It is one byte. */
  byte: [0.12],
  /** It is indexed. */
  indexed: [-0.3],
  /** Its offset is no multiple of its size. */
  misaligned: [-2.96],
  /** It holds a pointer. */
  pointer: [0.03],
  /** How evenly it is used as a pointer and as a number. */
  twoKinds: [-0.18],
  /** The logarithm of the words between it and the last field. */
  gap: [-0.1],
  /** The logarithm of how small a share of the class's support lies from here on. */
  tail: [-0.55],
  /** The logarithm of the overlaps before it, as follow the end of a base. */
  afterContest: [-0.4],
  /** The logarithm of the support that was refused since the last field. */
  afterStrays: [-0.05],
  /** It lies past the base that all objects of the class share, so it may be in a union. */
  pastBase: [0.27],
  /** And how much those objects vary in size, as derived types do and a union does not. */
  pastVaryingBase: [-1.02],
  /** The logarithm of how much more support a wider access to its bytes has. */
  widerRival: [-1.21],
  /** The same, for a narrower one. */
  narrowerRival: [-1.96],
  /** The same, for a wider move. */
  widerMove: [-1.22],
  /** The logarithm of the support that both it and a rival have, if it is read and written: a union's member. */
  ownWay: [0],
  /** It only reads the low bytes of a wider field. */
  truncates: [-0.66],
  /** It lies within a pointer. */
  insidePointer: [0.04],
  /** It is one byte of a number, as code that swaps bytes takes. */
  byteOfNumber: [-0.36],
  /** It is a pointer, and has a rival. */
  pointerOverNarrower: [-0.42],
  /** The logarithm of the allocations that end before it does. */
  pastAllocations: [-1.71],
  /** Their share of all. */
  pastAllocationShare: [0.76],
  /** The logarithm of those that hold it. */
  inAllocations: [-0.35],
  /** The logarithm of the class's places that end before it does. */
  outsideContainers: [-0.59],
  /** The same, for those where code takes another address before its end. */
  pastRooms: [-0.41],
  /** The logarithm of the containers that have it too. */
  shownInContainers: [-0.09],
  /** The logarithm of those that contradict it. */
  clashesInContainers: [-0.99],
});

/** Whether a class that is accessed past its start is a struct, and not an array of scalars. */
export const FORM = new Scorecard({
  /** The odds before any sign. */
  struct: [1.89],
  /** The logarithm of the number of functions that access it. */
  support: [0.65],
  /** The logarithm of the number of its fields that are wider than a byte. */
  fields: [-0.34],
  /** The share of its support that is for single bytes. */
  bytes: [-1.22],
  /** The root of the share that takes it for a string. */
  text: [-3.48],
  /** The share that steps from one scalar to the next. */
  indexed: [-3.35],
  /** The root of the share that is misaligned. */
  misaligned: [-3.49],
  /** The share that only copies or clears. */
  moved: [-1.04],
  /** The root of the share that finds a pointer past its start. */
  pointers: [0.67],
  /** The share that has its commonest size. */
  uniform: [-2.62],
  /** The root of the share that lies past its first scalar. */
  pastFirst: [2.74],
  /** Nothing is accessed at its start. */
  noFirst: [0.78],
  /** The root of the share that picks bytes out of wider accesses. */
  overlapping: [-1.63],
  /** It is an array of bytes. */
  byteSteps: [0],
  /** It is an array of its commonest scalar. */
  scalarSteps: [-0.24],
  /** It is an array of something larger. */
  largerSteps: [-0.3],
  /** It is allocated with about the size that is accessed. */
  allocated: [-0.5],
  /** The logarithm of the number of its places. */
  places: [-0.39],
  /** Some of its values are computed with as numbers. */
  alsoNumber: [1.13],
});

/** Whether a member's field is also a field of one of its containers. */
export const MEMBER = new Scorecard({
  /** The odds before any sign. */
  lent: [1.74],
  /** The member is a base. */
  ofBase: [0.25],
  /** Its type is declared. */
  ofDeclared: [1.97],
  /** It is an array of bytes. */
  ofBytes: [2.73],
  /** Those are a string. */
  ofText: [-3.41],
  /** The field is at the member's start. */
  atStart: [0.25],
  /** It lies before the member, as `container_of` reaches. */
  before: [1.02],
  /** Its width is sure. */
  firm: [0.6],
  /** The logarithm of its support in the member. */
  support: [-0.35],
  /** The logarithm of how few of the member's functions access it. */
  rarity: [-0.45],
  /** The logarithm of the number of the member's places. */
  containers: [0.02],
  /** The logarithm of the fields that the member and this container share. */
  agreement: [-0.08],
  /** The logarithm of their conflicts. */
  conflict: [-0.78],
  /** The container has a move or a narrowed access there. */
  overlapped: [-1.37],
  /** It lies past the next address that code takes in the container. */
  pastNextMember: [-0.57],
  /** It lies past the container's size. */
  pastRoom: [-0.27],
  /** It lies past the container's last field. */
  pastExtent: [-1.3],
  /** The logarithm of the member's earlier fields that were refused. */
  afterRefused: [-0.21],
});
