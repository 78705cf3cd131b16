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
  likeness: [2, 1, 0.3, 0],
  /** How much more is asked for two mature classes, where a mistake costs most. */
  flowCaution: 1,
  likenessCaution: 2,
  field: 0,
};

/**
 * Whether two classes that data flow connects have one type. The columns are for a pair of which the less known class
 * is blank, young and mature: see `Maturity`. The signs of the junction come first, and from `junctions` on the pair's.
 */
export const FLOW = new Scorecard({
  /** The junction is a parameter, and the class is passed to it. */
  argument: [3.33, 2.69, 1.18],
  /** It is a function's result, and the class is returned as it. */
  returned: [3.23, 2.27, 1.78],
  /** It is a function's result, and the class is what a caller gets. */
  received: [4.6, 3.33, 2.14],
  /** It is a phi. */
  choice: [3.43, 2.2, 0.71],
  /** It is the values of one field. */
  field: [2.04, 2.16, 0.14],
  /** It is the values of one global variable. */
  variable: [2.58, 3.46, -0.71],
  /** It is the values of one slot of a frame, which compilers reuse. */
  frameSlot: [1.24, 1.21, -0.6],
  /** It is the addresses of one member. */
  member: [1.73, 2.1, -1.28],
  /** It is an array and the address of one of its elements. */
  element: [1.83, 1.18, 0.33],
  /** It is a member's field and the same bytes of its container, or the two ends of a block copy. */
  nested: [0.97, 0.48, -0.07],
  /** It is one argument of the functions that a pointer may call. */
  slot: [1.94, 2.02, -0.22],
  /** One class is copied to the other as a block. */
  copy: [1.06, -0.7, 0.25],
  /** They are tables with the same function in the same place. */
  table: [0, 2.78, 1.82],
  /** One holds a function whose first parameter is the other. */
  method: [0.35, -0.24, -0.76],
  /** The nested field lies past the next member of the container. */
  beyondRoom: [-0.14, 0.25, -1.22],
  /** The field lies past the base that all objects of its class share. */
  contested: [-1.14, -1.33, -1.47],
  /** The logarithm of the number of classes in the junction. */
  spread: [-0.24, -0.23, -0.19],
  /** Nothing ever looks behind the hub's pointer, so any pointer would do. */
  unread: [-0.8, -0.33, 1.07],
  /** The spread of such a hub. */
  unreadSpread: [-0.25, -0.16, -1.13],
  /** The hub's pointer is only stored, or handed to code that is not at hand. */
  passedOn: [-1.54, -0.16, 0.6],
  /** The spread of such a hub. */
  passedOnSpread: [0.1, -0.41, -0.35],
  /** The spread of a hub behind which just one scalar is used. */
  scalarSpread: [0.19, -0.19, -0.03],
  /** The share of the junction's nodes that this class has. */
  share: [0.42, 0.31, -0.27],
  /** The share that the class at its centre has already. */
  held: [0.46, -0.2, 0.22],
  /** The logarithm of the lesser of those two counts. */
  backing: [0.6, 0.49, 0.33],
  /** The share in other classes that are well known. */
  rivals: [0.88, 0.97, 1.97],
  /** The root of the share in classes that conflict with the junction's heaviest. */
  discord: [-3.65, -2.06, -1.93],
  /** The chance that the two nodes came into their classes by a wrong join. */
  shaky: [-1.99, -2.48, -0.92],
  /** The logarithm of the number of junctions in which the two classes meet. */
  junctions: [0.86, 0.74, 0.19],
  /** Their share of all the junctions of the class that has fewer. */
  exclusiveness: [0.13, 0.24, -0.24],
  /** The logarithm of the number of nodes in the smaller class. Large classes are apart for a reason. */
  population: [-0.63, -0.55, -0.3],
  /** Nothing is known of either. */
  bothBlank: [0.54, 0, 0],
  /** One is a declared struct. */
  named: [-0.07, -0.98, -0.06],
  /** The logarithm of the evidence that its name would then cover. */
  namedOverEvidence: [-0.3, 0.26, -0.66],
  /** The logarithm of the fields that both have, by their rarity. */
  agreement: [0, 0.81, 0.71],
  /** The Bhattacharyya coefficient of how often each uses each field. */
  similarity: [0, 0.49, 1.58],
  /** How much likelier the lesser class's fields are under the other's type than under any, twice logarithmic. */
  likelihood: [0, 0.29, 0.22],
  /** The logarithm of the number of functions that access the less known class. */
  bothSupported: [0, 0.42, 0.14],
  /** The logarithm of the fields whose boundaries contradict each other. */
  clashes: [0, 0.12, -0.53],
  /** The logarithm of the words that are a pointer in one and a number in the other. */
  otherKinds: [0, -0.26, -0.48],
  /** The share of those conflicts among all that the two have to compare. */
  conflictShare: [0, -0.32, -1.38],
  /** The logarithm of the fields that point to one struct in both. Siblings have these too. */
  samePointees: [0, -0.21, 0.54],
  /** The same, for structs that are alike. */
  alikePointees: [0, 0, -0.45],
  /** The same, for structs that differ. */
  otherPointees: [0, -0.87, -0.78],
  /** The logarithm of the fields that the larger lacks, as far as it is well known. */
  newFields: [0, 0.25, -0.03],
  /** The share of the larger's accesses that the smaller never makes, by the smaller's support. */
  unusedFields: [0, 0.06, 0.02],
  /** The same, for those past the smaller's end, as with a base. */
  unusedTail: [0, 0.12, -0.18],
  /** How well the better known class is known, if the other reaches past its end. */
  growsPast: [0, 0.09, 0],
  /** A class that few functions access reaches past the base of one whose objects differ after that. */
  castOfBase: [0, -0.68, 0.2],
  /** The same, for a class that many access. */
  castPastBase: [0, -1.53, -0.75],
  /** The share of accesses past the smaller's end, where values go from the larger to it. */
  upcast: [0, -0.2, 0.61],
  /** The same, where they go from the smaller to the larger. */
  downcast: [0, -0.06, 0.81],
  /** Both are called, or one is and the other is blank. */
  functions: [0.18, 1.79, 0],
  /** One is called and the other accessed. */
  codeAndData: [0, -3.35, 0],
  /** Both are bytes, or one is and the other is blank. */
  bothBytes: [0, 2.91, 3.27],
  /** One is a string and the other a struct. */
  textAndRecord: [0, 0.02, 1.52],
  /** One is other bytes and the other a struct. */
  bytesAndRecord: [0, 0.11, 0.09],
  /** One is a single scalar and the other a struct. */
  scalarAndRecord: [0, -0.17, -1.15],
  /** They are allocated, declared or stepped through with one size. */
  sameSize: [0, -0.02, -1.31],
  /** With different sizes. */
  otherSize: [0, -0.81, -0.69],
  /** The logarithm of the accesses to one that lie past the other's size. */
  overrun: [0, -0.3, -0.31],
  /** One is a member of the other. */
  containsItself: [-1.48, -0.83, -1.62],
  /** One is an address past the other's end, as of the next element. */
  steps: [-0.66, -1.23, -1.72],
  /** The share of one's places that are too small for the other. */
  noRoom: [-1.55, -0.67, -1.86],
  /** The share in which the other would run over the next address that code takes. */
  littleRoom: [-2.41, -2.57, -0.83],
  /** The agreement of one with the containers of the other, which any dense struct has. */
  fitsPlace: [0.37, -0.14, -0.13],
  /** Its conflicts with those. */
  clashesInPlace: [-1.48, -1.32, -0.18],
});

/**
 * Whether a class that no data flow connects has a candidate's type, for a young and for a mature class. The signs
 * without a comment are those of `FLOW`.
 */
export const LIKENESS = new Scorecard({
  /** The odds before any sign. */
  match: [-2.04, -1.5],
  /** Nothing is known of the class. */
  blank: [-1.72, 0],
  /** It may be a number. */
  unknownKind: [-0.38, 0],
  /** The root of the candidate's share among the neighbouring functions' parameters at the same position. */
  aligned: [2.81, 1.32],
  /** That share, for a blank class. */
  alignedAndBlank: [-2.23, 0],
  /** The root of its share at any position. */
  anywhere: [3.28, 2.17],
  /** The root of its share among the neighbours that agree in another parameter too. */
  parallel: [0.29, -0.02],
  /** The geometric mean of its shares before and after. */
  surrounded: [1.54, 0.15],
  /** It is another parameter of the same function. */
  beside: [-0.19, 0.44],
  /** The share of the neighbours' types that conflict with the class. */
  mixedNeighbours: [-0.02, -0.32],
  /** The root of the candidate's share of all parameters. A popular one is near everything by chance. */
  popularity: [-3.54, -1.49],
  /** The share of the class's uses that are first parameters. */
  comesFirst: [0.9, -0.62],
  /** The share that are results. */
  isResult: [0.61, -0.42],
  /** Neither is a struct yet. */
  bothScalars: [-0.18, 0.79],
  /** The candidate's share of all that point to the same struct from the same offset. */
  ownPointee: [0, 0],
  /** Its share of the uses of all candidates that have each of the class's fields. */
  onlyFit: [0, 0],
  likelihood: [0.83, 0.35],
  population: [-0.06, -0.24],
  named: [-1.07, -0.75],
  namedOverEvidence: [-0.93, -1.21],
  agreement: [-0.38, 0.66],
  clashes: [0.27, -0.25],
  otherKinds: [-0.62, 0.05],
  conflictShare: [-1.9, -1.43],
  samePointees: [1.77, 0.27],
  alikePointees: [1.81, -0.96],
  otherPointees: [-1.65, -0.59],
  newFields: [0.07, -0.26],
  unusedFields: [-0.3, 0],
  unusedTail: [-0.8, -0.11],
  scalarAndRecord: [-1.71, -0.27],
  sameSize: [-0.33, -0.21],
  otherSize: [-0.12, -0.45],
  overrun: [-0.2, 0.03],
  containsItself: [-1.88, -2.09],
  noRoom: [-2.03, -1.55],
  littleRoom: [-2.05, -1.83],
  clashesInPlace: [-1.08, -0.13],
  similarity: [0.78, 0.34],
  castOfBase: [0.15, 0.05],
  castPastBase: [-0.21, 0.27],
  growsPast: [0.03, -0.09],
});

/** Whether a part of a class is a field of its type. */
export const FIELD = new Scorecard({
  /** Code accesses it through the class. */
  accessed: [2.25],
  /** Only a container or the other end of a copy shows it. */
  borrowed: [0.89],
  /** And it lies past all that the class shows itself. */
  borrowedBeyond: [-1.37],
  /** The logarithm of the number of functions that access it. */
  support: [0.08],
  /** The same, for the whole class. */
  classSupport: [0.47],
  /** The logarithm of the number of the class's parts. */
  classFields: [-0.37],
  /** The logarithm of how much rarer it is than the class's average part. */
  rareInLarge: [-0.23],
  /** It lies at offset 0. */
  first: [0.06],
  /** It is both read and written. */
  written: [0.65],
  /** It is only copied or cleared, so it may be several fields. */
  moved: [0.16],
  /** It is what remains of a wider move. */
  piece: [-0.5],
  /** And it is narrower than a word. */
  narrowPiece: [-2.15],
  /** The share of narrow fields around a word that is only moved. */
  movedAmongNarrow: [-2.05],
  /** Only some of its bits are used, so the compiler may have narrowed it. */
  masked: [-2.96],
  /** It is one byte. */
  byte: [1.28],
  /** It is indexed. */
  indexed: [-0.53],
  /** Its offset is no multiple of its size. */
  misaligned: [-4.26],
  /** It holds a pointer. */
  pointer: [0.27],
  /** How evenly it is used as a pointer and as a number. */
  twoKinds: [1.15],
  /** The logarithm of the words between it and the last field. */
  gap: [-0.2],
  /** The logarithm of how small a share of the class's support lies from here on. */
  tail: [-0.56],
  /** The logarithm of the overlaps before it, as follow the end of a base. */
  afterContest: [-0.2],
  /** The logarithm of the support that was refused since the last field. */
  afterStrays: [0.22],
  /** It lies past the base that all objects of the class share, so it may be in a union. */
  pastBase: [-0.39],
  /** And how much those objects vary in size, as derived types do and a union does not. */
  pastVaryingBase: [-0.79],
  /** The logarithm of how much more support a wider access to its bytes has. */
  widerRival: [-1.28],
  /** The same, for a narrower one. */
  narrowerRival: [-2.02],
  /** The same, for a wider move. */
  widerMove: [-1.03],
  /** The logarithm of the support that both it and a rival have, if it is read and written: a union's member. */
  ownWay: [0.33],
  /** It only reads the low bytes of a wider field. */
  truncates: [-0.51],
  /** It lies within a pointer. */
  insidePointer: [-0.41],
  /** It is one byte of a number, as code that swaps bytes takes. */
  byteOfNumber: [-0.63],
  /** It is a pointer, and has a rival. */
  pointerOverNarrower: [-0.81],
  /** The logarithm of the allocations that end before it does. */
  pastAllocations: [-1.66],
  /** Their share of all. */
  pastAllocationShare: [-0.98],
  /** The logarithm of those that hold it. */
  inAllocations: [-0.64],
  /** The logarithm of the class's places that end before it does. */
  outsideContainers: [-1.17],
  /** The same, for those where code takes another address before its end. */
  pastRooms: [0.55],
  /** The logarithm of the containers that have it too. */
  shownInContainers: [0.08],
  /** The logarithm of those that contradict it. */
  clashesInContainers: [-1.14],
});

/** Whether a member's field is also a field of one of its containers. */
export const MEMBER = new Scorecard({
  /** The odds before any sign. */
  lent: [-0.13],
  /** The member is a base. */
  ofBase: [-0.64],
  /** Its type is declared. */
  ofDeclared: [2.27],
  /** It is an array of bytes. */
  ofBytes: [1.43],
  /** Those are a string. */
  ofText: [-0.59],
  /** The field is at the member's start. */
  atStart: [0],
  /** It lies before the member, as `container_of` reaches. */
  before: [-1.34],
  /** Its width is sure. */
  firm: [0.89],
  /** The logarithm of its support in the member. */
  support: [-0.11],
  /** The logarithm of how few of the member's functions access it. */
  rarity: [-0.34],
  /** The logarithm of the number of the member's places. */
  containers: [0.08],
  /** The logarithm of the fields that the member and this container share. */
  agreement: [0.64],
  /** The logarithm of their conflicts. */
  conflict: [-1.23],
  /** The container has a move or a narrowed access there. */
  overlapped: [-1.43],
  /** It lies past the next address that code takes in the container. */
  pastNextMember: [-1.44],
  /** It lies past the container's size. */
  pastRoom: [2.28],
  /** It lies past the container's last field. */
  pastExtent: [-1.15],
  /** The logarithm of the member's earlier fields that were refused. */
  afterRefused: [-0.57],
});
