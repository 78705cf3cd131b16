// The encodings of NEON. forms.ts explains the notation.

const SAME_SIZE = `
0.001110 101..... 000111.. ........  mov                       @b Vd Vn ?same
0.a01110 aa1..... 000111.. ........  {a:and|bic|orr|orn|eor|bsl|bit|bif}  @b Vd Vn Vm
0.u01110 ..1..... 00aa01.. ........  {u:s|u}{a:hadd|rhadd|hsub|-}  @size:bhs Vd Vn Vm
0.u01110 ..1..... 0aaa11.. ........  {u:s|u}{a:qadd|-|qsub|-|qshl|qrshl|-|-}  @size:bhsd/bhsd Vd Vn Vm
0.a01110 ..1..... 0011a1.. ........  {a:cmgt|cmge|cmhi|cmhs}   @size:bhsd/d Vd Vn Vm
0.u01110 ..1..... 010a01.. ........  {u:s|u}{a:shl|rshl}       @size:bhsd/d Vd Vn Vm
0.u01110 ..1..... 011aa1.. ........  {u:s|u}{a:max|min|abd|aba}  @size:bhs Vd Vn Vm
0.a01110 ..1..... 1000a1.. ........  {a:add|cmtst|sub|cmeq}    @size:bhsd/d Vd Vn Vm
0.a01110 ..1..... 1001a1.. ........  {a:mla|mul|mls|-}         @size:bhs Vd Vn Vm
0.101110 001..... 100111.. ........  pmul                      @b Vd Vn Vm
0.u01110 ..1..... 1010a1.. ........  {u:s|u}{a:maxp|minp}      @size:bhs Vd Vn Vm
0.a01110 ..1..... 101101.. ........  {a:sqdmulh|sqrdmulh}      @size:hs/hs Vd Vn Vm
0.001110 ..1..... 101111.. ........  addp                      @size:bhsd Vd Vn Vm
0.101110 ..0..... 1000a1.. ........  {a:sqrdmlah|sqrdmlsh}     @size:hs/hs Vd Vn Vm
0.u01110 100..... 100101.. ........  {u:s|u}dot                @s Vd Bytesn Bytesm
`;

const ONE_SOURCE = `
0.001110 ..100000 000010.. ........  rev64                     @size:bhs Vd Vn
0.101110 ..100000 000010.. ........  rev32                     @size:bh Vd Vn
0.001110 00100000 000110.. ........  rev16                     @b Vd Vn
0.u01110 ..100000 0a1010.. ........  {u:s|u}{a:addlp|adalp}    @size:bhs Sumsd Vn
0.a01110 ..100000 0a1110.. ........  {a:suqadd|sqabs|usqadd|sqneg}  @size:bhsd/bhsd Vd Vn
0.a01110 ..100000 010010.. ........  {a:cls|clz}               @size:bhs Vd Vn
0.a01110 0a100000 010110.. ........  {a:cnt|-|mvn|rbit}        @b Vd Vn
0.a01110 ..100000 10aa10.. ........  {a:cmgt|cmeq|cmlt|-|cmge|cmle|-|-}  @size:bhsd/d Vd Vn zero
0.a01110 ..100000 101110.. ........  {a:abs|neg}               @size:bhsd/d Vd Vn
0q001110 ..100001 001010.. ........  xtn{q:|2}                 @size:bhs Vd VVn
0q101110 ..100001 001010.. ........  sqxtun{q:|2}              @size:bhs/bhs Vd VVn
0qu01110 ..100001 010010.. ........  {u:s|u}qxtn{q:|2}         @size:bhs/bhs Vd VVn
0q101110 ..100001 001110.. ........  shll{q:|2}                @size:bhs VVd Vn laneBits
0q001110 0.100001 011010.. ........  fcvtn{q:|2}               @narrow:hs Vd VVn
0q101110 0.100001 011010.. ........  fcvtxn{q:|2}              @narrow:s/s Vd VVn
0q001110 0.100001 011110.. ........  fcvtl{q:|2}               @narrow:hs VVd Vn
0.a01110 10100001 110010.. ........  {a:urecpe|ursqrte}        @s Vd Vn
0.u01110 ..110000 001110.. ........  {u:s|u}addlv              @size:bhs EEd Vn ?fourLanes
0.u01110 ..11000a 101010.. ........  {u:s|u}{a:maxv|minv}      @size:bhs Ed Vn ?fourLanes
0.001110 ..110001 101110.. ........  addv                      @size:bhs Ed Vn ?fourLanes
01101110 a0110000 11nn10.. ........  f{a:max|min}{n:nm|-|-|}v  @s Ed Vn
0.001110 a0110000 11nn10.. ........  f{a:max|min}{n:nm|-|-|}v  @h Ed Vn
01011110 11110001 101110.. ........  addp                      @d Ed Twon
01111110 a.110000 11aa10.. ........  f{a:maxnm|add|-|max|minnm|-|-|min}p  @float:sd Ed Twon
01011110 a0110000 11aa10.. ........  f{a:maxnm|add|-|max|minnm|-|-|min}p  @h Ed Twon
`;

/** Floats of half precision have the same operations as the others, with other bits around them. */
const floats = (sizes: string, scalars: string, binary: string, unary: string, byLane: string) => `
0.a01110 a${binary}aaa1.. ........  f{a:maxnm|mla|add|-|-|-|max|-|minnm|mls|sub|-|-|-|min|-|maxnmp|-|addp|mul|-|-|maxp|div|minnmp|-|-|-|-|-|minp|-}  ${sizes} Vd Vn Vm
0.001110 a${binary}aaa1.. ........  f{a:-|-|-|mulx|cmeq|-|-|recps|-|-|-|-|-|-|-|rsqrts}  ${scalars} Vd Vn Vm
0.101110 a${binary}aaa1.. ........  f{a:-|-|-|-|cmge|acge|-|-|-|-|abd|-|cmgt|acgt|-|-}  ${scalars} Vd Vn Vm
0.r01110 r${unary}1 100r10.. ........  frint{r:n|m|p|z|a|x|-|i}  ${sizes} Vd Vn
0.u01110 r${unary}1 101r10.. ........  fcvt{r:n|m|p|z}{u:s|u}  ${scalars} Vd Vn
0.a01110 a${unary}1 110a10.. ........  {a:fcvtas|scvtf|-|frecpe|fcvtau|ucvtf|-|frsqrte}  ${scalars} Vd Vn
0.101110 1${unary}1 111110.. ........  fsqrt                   ${sizes} Vd Vn
01011110 1${unary}1 111110.. ........  frecpx                  ${sizes} Ed En
0.a01110 1${unary}0 11aa10.. ........  fcm{a:gt|eq|lt|-|ge|le|-|-}  ${scalars} Vd Vn floatZero
0.a01110 1${unary}0 111110.. ........  {a:fabs|fneg}           ${sizes} Vd Vn
0.a01111 ${byLane}...... aa01.0.. ........  {a:fmla|fmls|fmul|-|-|-|fmulx|-}  ${scalars} Vd Vn factorLane
`;

const OTHER_SIZE = `
0qu01110 ..1..... 00a000.. ........  {u:s|u}{a:addl|subl}{q:|2}  @size:bhs VVd Vn Vm
0qu01110 ..1..... 00a100.. ........  {u:s|u}{a:addw|subw}{q:|2}  @size:bhs VVd VVn Vm
0qr01110 ..1..... 01a000.. ........  {r:|r}{a:addhn|subhn}{q:|2}  @size:bhs Vd VVn VVm
0qu01110 ..1..... 01a100.. ........  {u:s|u}{a:abal|abdl}{q:|2}  @size:bhs VVd Vn Vm
0qu01110 ..1..... 1aa000.. ........  {u:s|u}{a:mlal|mlsl|mull|-}{q:|2}  @size:bhs VVd Vn Vm
0q001110 ..1..... 1aa100.. ........  sqd{a:mlal|mlsl|mull|-}{q:|2}  @size:hs/hs VVd Vn Vm
0q001110 ..1..... 111000.. ........  pmull{q:|2}               @size:bd VVd Anyn Anym
0.a01111 ........ aa00.0.. ........  {a:-|-|mul|-|mla|mls|-|-}  @size:hs Vd Vn factorLane
0qu01111 ........ aa10.0.. ........  {u:s|u}{a:mlal|mlsl|mull|-}{q:|2}  @size:hs VVd Vn factorLane
0q001111 ........ aa11.0.. ........  sqd{a:mlal|mlsl|mull|-}{q:|2}  @size:hs/hs VVd Vn factorLane
0.a01111 ........ 11aa.0.. ........  sq{a:dmulh|rdmulh|-|-|-|rdmlah|-|rdmlsh}  @size:hs/hs Vd Vn factorLane
`;

const IMMEDIATES = `
0.a01111 00000... 0..a01.. ........  {a:movi|orr|mvni|bic}     @s Vd laneByte
0.a01111 00000... 10.a01.. ........  {a:movi|orr|mvni|bic}     @h Vd laneByte
0.a01111 00000... 110.01.. ........  {a:movi|mvni}             @s Vd laneOnes
0.001111 00000... 111001.. ........  movi                      @b Vd laneByte
00101111 00000... 111001.. ........  movi                      Dd byteMask
01101111 00000... 111001.. ........  movi                      @d Vd byteMask
0.001111 00000... 111101.. ........  fmov                      @s Vd laneFloat
01101111 00000... 111101.. ........  fmov                      @d Vd laneFloat
0.001111 00000... 111111.. ........  fmov                      @h Vd laneFloat
0.u01111 0....... 00aa01.. ........  {u:s|u}{a:shr|sra|rshr|rsra}  @shift:bhsd/d Vd Vn laneRight
0.101111 0....... 010001.. ........  sri                       @shift:bhsd/d Vd Vn laneRight
0.a01111 0....... 010101.. ........  {a:shl|sli}               @shift:bhsd/d Vd Vn laneLeft
0.a01111 0....... 011a01.. ........  {a:-|sqshl|sqshlu|uqshl}  @shift:bhsd/bhsd Vd Vn laneLeft
0q001111 0....... 1000r1.. ........  {r:|r}shrn{q:|2}          @shift:bhs Vd VVn laneRight
0q101111 0....... 1000r1.. ........  sq{r:|r}shrun{q:|2}       @shift:bhs/bhs Vd VVn laneRight
0qu01111 0....... 1001r1.. ........  {u:s|u}q{r:|r}shrn{q:|2}  @shift:bhs/bhs Vd VVn laneRight
0qu01111 0....... 101001.. ........  {u:s|u}shll{q:|2}         @shift:bhs VVd Vn laneLeft
0.u01111 0....... 111001.. ........  {u:s|u}cvtf               @shift:hsd/hsd Vd Vn laneRight
0.u01111 0....... 111111.. ........  fcvtz{u:s|u}              @shift:hsd/hsd Vd Vn laneRight
`;

const MOVES = `
0.001110 000..... 000001.. ........  dup                       @lane:bhsd Vd Lanen
0.001110 000..... 000011.. ........  dup                       @lane:bhsd Vd Gn
0.001110 000..... 001011.. ........  smov                      @lane:bhs signedLane Lanen
0.001110 000..... 001111.. ........  mov                       @lane:sd Gd Lanen ?wholeLane
00001110 000..... 001111.. ........  umov                      @lane:bh Gd Lanen
01001110 000..... 000111.. ........  mov                       @lane:bhsd Laned Gn
01101110 000..... 0....1.. ........  mov                       @lane:bhsd Laned sourceLane
01011110 000..... 000001.. ........  mov                       @lane:bhsd Ed Lanen
0.001110 ..0..... 0paa10.. ........  {a:-|uzp|trn|zip}{p:1|2}  @size:bhsd Vd Vn Vm
0z101110 000..... 0y...0.. ........  ext                       @b Vd Vn Vm position
0.001110 000..... 0..a00.. ........  {a:tbl|tbx}               @b Vd table Vm
0.001100 .l0..... 0111.... ........  {l:st|ld}1                @structure:bhsd {1}
0.001100 .l0..... 1010.... ........  {l:st|ld}1                @structure:bhsd {2}
0.001100 .l0..... 0110.... ........  {l:st|ld}1                @structure:bhsd {3}
0.001100 .l0..... 0010.... ........  {l:st|ld}1                @structure:bhsd {4}
0.001100 .l0..... 1000.... ........  {l:st|ld}2                @structure:bhsd {2} ?lanes
0.001100 .l0..... 0100.... ........  {l:st|ld}3                @structure:bhsd {3} ?lanes
0.001100 .l0..... 0000.... ........  {l:st|ld}4                @structure:bhsd {4} ?lanes
0.001101 .ln..... 00n..... ........  {l:st|ld}{n:1|3|2|4}      @b {lane}
0.001101 .ln..... 01n..0.. ........  {l:st|ld}{n:1|3|2|4}      @h {lane}
0.001101 .ln..... 10n.00.. ........  {l:st|ld}{n:1|3|2|4}      @s {lane}
0.001101 .ln..... 10n001.. ........  {l:st|ld}{n:1|3|2|4}      @d {lane}
0.001101 .1n..... 11n0.... ........  ld{n:1|3|2|4}r            @structure:bhsd {all}
`;

const CRYPTOGRAPHY = `
01001110 00101000 01aa10.. ........  aes{a:e|d|mc|imc}         @b Vd Vn
01011110 000..... 00aa00.. ........  sha1{a:c|p|m|-}           @s Qd Sn Fullm
01011110 000..... 010a00.. ........  sha256{a:h|h2}            @s Qd Qn Fullm
01011110 000..... 0aaa00.. ........  sha{a:-|-|-|1su0|-|-|256su1|-}  @s Fulld Fulln Fullm
01011110 00101000 000010.. ........  sha1h                     Sd Sn
01011110 00101000 00aa10.. ........  sha{a:-|1su1|256su0|-}    @s Fulld Fulln
11001110 011..... 10000a.. ........  sha512{a:h|h2}            @d Qd Qn Fullm
11001110 011..... 10001a.. ........  {a:sha512su1|rax1}        @d Fulld Fulln Fullm
11001110 11000000 100000.. ........  sha512su0                 @d Fulld Fulln
11001110 00a..... 0....... ........  {a:eor3|bcax}             @b Fulld Fulln Fullm Fulla
11001110 100..... ........ ........  xar                       @d Fulld Fulln Fullm imms
`;

export const VECTOR_ENCODINGS = [
  SAME_SIZE,
  ONE_SOURCE,
  floats("@float:sd", "@float:sd/sd", ".1..... 11", ".10000", "1."),
  floats("@h", "@h/h", "10..... 00", "111100", "00"),
  OTHER_SIZE,
  IMMEDIATES,
  MOVES,
  CRYPTOGRAPHY,
].join("");
