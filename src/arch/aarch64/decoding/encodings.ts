// The encodings of AArch64, other than those on vectors. forms.ts explains the notation.

/** The loads and stores of general registers, where `infix` is what follows `ld` and `st`. */
const transfers = (infix: string) =>
  `{a:${"strb ldrb ldrsb ldrsb strh ldrh ldrsh ldrsh str ldr ldrsw - str ldr - -".replaceAll("r", infix).replaceAll(" ", "|")}}`;
const SIZED = "{s:b|h||}";
const ORDERED = "{o:|l|a|al}";

const IMMEDIATES = `
0..10000 ........ ........ ........  adr                       Xd address
1..10000 ........ ........ ........  adrp                      Xd page
.0010001 00000000 000000.. ........  mov                       Pd Pn ?stack
.a110001 0....... ........ ...11111  {a:cmn|cmp}               Pn imm12
.a010001 0....... ........ ........  {a:add|sub}               Pd Pn imm12
.a110001 0....... ........ ........  {a:adds|subs}             Rd Pn imm12
z1110010 0y...... ........ ...11111  tst                       Rn mask
z0110010 0y...... ......11 111.....  mov                       Pd movedMask
z1110010 0y...... ........ ........  ands                      Rd Rn mask
zaa10010 0y...... ........ ........  {a:and|orr|eor|-}         Pd Rn mask
z.010010 1y...... ........ ........  mov                       Rd wide
z1110010 1y...... ........ ........  movk                      Rd half
za010011 0zy..... z11111.. ........  {a:asr|lsr}               Rd Rn immr
z0010011 0z000000 00a111.. ........  {a:sxtb|sxth}             Rd Wn
10010011 01000000 011111.. ........  sxtw                      Xd Wn
01010011 00000000 00a111.. ........  {a:uxtb|uxth}             Wd Wn
z1010011 0zy..... y....... ........  lsl                       Rd Rn leftShift
zaa10011 0zy..... y....... ........  {a:sbfiz|bfi|ubfiz|-}     Rd Rn inserted
zaa10011 0zy..... y....... ........  {a:sbfx|bfxil|ubfx|-}     Rd Rn extracted
z0010011 1z0..... y....... ........  ror                       Rd Rn imms ?same
z0010011 1z0..... y....... ........  extr                      Rd Rn Rm imms
`;

const REGISTERS = `
.0101010 000..... 00000011 111.....  mov                       Rd Rm
z0101010 ..1..... y.....11 111.....  mvn                       Rd shifted
z1101010 ..0..... y....... ...11111  tst                       Rn shifted
zaa01010 ..a..... y....... ........  {a:and|bic|orr|orn|eor|eon|ands|bics}  Rd Rn shifted
za101011 ..0..... y....... ...11111  {a:cmn|cmp}               Rn shifted ?noRotation
z1a01011 ..0..... y.....11 111.....  {a:neg|negs}              Rd shifted ?noRotation
zaa01011 ..0..... y....... ........  {a:add|adds|sub|subs}     Rd Rn shifted ?noRotation
.a101011 001..... ........ ...11111  {a:cmn|cmp}               Pn extended
.a001011 001..... ........ ........  {a:add|sub}               Pd Pn extended
.a101011 001..... ........ ........  {a:adds|subs}             Rd Pn extended
.aa11010 000..... 000000.. ........  {a:adc|adcs|sbc|sbcs}     Rd Rn Rm
.a111010 010..... ....00.. ...0....  {a:ccmn|ccmp}             Rn Rm flags condition
.a111010 010..... ....10.. ...0....  {a:ccmn|ccmp}             Rn imm5 flags condition
.a011010 10011111 ....0a11 111.....  {a:-|cset|csetm|-}        Rd opposite
.a011010 100..... ....0a.. ........  {a:-|cinc|cinv|cneg}      Rd Rn opposite ?same
.a011010 100..... ....0a.. ........  {a:csel|csinc|csinv|csneg}  Rd Rn Rm condition
.0011010 110..... 00001a.. ........  {a:udiv|sdiv}             Rd Rn Rm
.0011010 110..... 0010aa.. ........  {a:lsl|lsr|asr|ror}       Rd Rn Rm
00011010 110..... 010css.. ........  crc32{c:|c}{s:b|h|w|-}    Wd Wn Wm
10011010 110..... 010c11.. ........  crc32{c:|c}x              Wd Wn Xm
10011010 110..... 001100.. ........  pacga                     Xd Xn Pm
z1011010 11000000 00001z.. ........  rev                       Rd Rn
.1011010 11000000 000aaa.. ........  {a:rbit|rev16|rev32|-|clz|cls|-|-}  Rd Rn
11011010 11000001 000akk.. ........  {a:pac|aut}{k:ia|ib|da|db}  Xd Pn
11011010 11000001 001akk11 111.....  {a:pac|aut}{k:iza|izb|dza|dzb}  Xd
11011010 11000001 01000k11 111.....  xpac{k:i|d}               Xd
.0011011 000..... a11111.. ........  {a:mul|mneg}              Rd Rn Rm
.0011011 000..... a....... ........  {a:madd|msub}             Rd Rn Rm Ra
10011011 u01..... a11111.. ........  {u:s|u}{a:mull|mnegl}     Xd Wn Wm
10011011 u01..... a....... ........  {u:s|u}{a:maddl|msubl}    Xd Wn Wm Xa
10011011 u10..... 0....... ........  {u:s|u}mulh               Xd Xn Xm
`;

const CONTROL = `
00000000 00000000 ........ ........  udf                       udf16
a00101.. ........ ........ ........  {a:b|bl}                  far
01010100 ........ ........ ...0cccc  b.{c:eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le|al|nv}  near
.011010a ........ ........ ........  {a:cbz|cbnz}              Rd near
.011011a ........ ........ ........  {a:tbz|tbnz}              Rd bit nearer
11010110 01011111 00000011 11000000  ret
11010110 0aa11111 000000.. ...00000  {a:br|blr|ret|-}          Xn
11010110 01011111 00001k11 11111111  reta{k:a|b}
11010110 00a11111 00001k.. ...11111  {a:br|blr}a{k:a|b}z       Xn
11010111 00a11111 00001k.. ........  {a:br|blr}a{k:a|b}        Xn Pd
11010110 10011111 00000011 11100000  eret
11010100 000..... ........ ...000aa  {a:-|svc|hvc|smc}         imm16
11010100 0aa..... ........ ...00000  {a:-|brk|hlt|-}           imm16
11010101 00000011 00100000 aaa11111  {a:nop|yield|wfe|wfi|sev|sevl|-|xpaclri}
11010101 00000011 00100001 ak011111  {a:pac|aut}i{k:a|b}1716
11010101 00000011 00100011 aks11111  {a:pac|aut}i{k:a|b}{s:z|sp}
11010101 00000011 00100100 ..011111  bti                       branchKinds
11010101 00000011 00100010 10011111  csdb
11010101 00000011 0010.... ...11111  hint                      hint
11010101 00000011 00111111 a1011111  {a:clrex|isb}
11010101 00000011 0011.... 10a11111  {a:dsb|dmb}               barrier
11010101 00000011 0100.... 11.11111  msr                       interrupts imm4
11010101 00001011 0111.... 001.....  dc                        dataCache Xd
11010101 00001011 01110101 001.....  ic                        ivau Xd
11010101 00001... ........ ........  sys                       systemOperation Xd
11010101 00101... ........ ........  sysl                      Xd systemOperation
11010101 0001.... ........ ........  msr                       systemRegister Xd
11010101 0011.... ........ ........  mrs                       Xd systemRegister
`;

const MEMORY = `
11111001 10...... ........ ........  prfm                      @access:d prefetch [u12]
11111000 101..... .1..10.. ........  prfm                      @access:d prefetch [index]
11111000 100..... ....00.. ........  prfum                     @access:d prefetch [s9]
11011000 ........ ........ ........  prfm                      @d prefetch literal
aa111001 aa...... ........ ........  ${transfers("r")}         @access:bhsd loaded [u12]
aa111000 aa1..... .1..10.. ........  ${transfers("r")}         @access:bhsd loaded [index]
aa111000 aa0..... .....1.. ........  ${transfers("r")}         @access:bhsd loaded [s9]
aa111000 aa0..... ....00.. ........  ${transfers("ur")}        @access:bhsd loaded [s9]
aa111000 aa0..... ....10.. ........  ${transfers("tr")}        @access:bhsd loaded [s9]
aa011001 aa0..... ....00.. ........  ${transfers("ur").replaceAll("st", "stl").replaceAll("ld", "ldap")}  @access:bhsd loaded [s9]
..111101 .l...... ........ ........  {l:str|ldr}               @access:bhsdq Ed [u12]
..111100 .l1..... .1..10.. ........  {l:str|ldr}               @access:bhsdq Ed [index]
..111100 .l0..... .....1.. ........  {l:str|ldr}               @access:bhsdq Ed [s9]
..111100 .l0..... ....00.. ........  {l:stur|ldur}             @access:bhsdq Ed [s9]
0.011000 ........ ........ ........  ldr                       @pair:sd Gd literal
10011000 ........ ........ ........  ldrsw                     @s Xd literal
..011100 ........ ........ ........  ldr                       @pair:sdq Ed literal
11111000 k.1..... .....1.. ........  ldra{k:a|b}               @d Xd [s10]
0010100n nl...... ........ ........  {l:st|ld}{n:np|p|p|p}     @s Wd Wa [s7]
1010100n nl...... ........ ........  {l:st|ld}{n:np|p|p|p}     @d Xd Xa [s7]
0110100n n1...... ........ ........  {n:-|ldpsw|ldpsw|ldpsw}   @s Xd Xa [s7]
..10110n nl...... ........ ........  {l:st|ld}{n:np|p|p|p}     @pair:sdq Ed Ea [s7]
ss001000 000..... o....... ........  st{o:|l}xr${SIZED}        @access:bhsd Wm Gd []
ss001000 010..... o....... ........  ld{o:|a}xr${SIZED}        @access:bhsd Gd []
1.001000 001..... o....... ........  st{o:|l}xp                @exclusive:sd Wm Gd Ga [pair]
1.001000 011..... o....... ........  ld{o:|a}xp                @exclusive:sd Gd Ga [pair]
ss001000 1a0..... a....... ........  {a:stllr|stlr|ldlar|ldar}${SIZED}  @access:bhsd Gd []
ss111000 10111111 110000.. ........  ldapr${SIZED}             @access:bhsd Gd []
ss001000 1o1..... o11111.. ........  cas${ORDERED}${SIZED}     @access:bhsd Gm Gd []
0.001000 0o1..... o11111.. ........  casp${ORDERED}            @exclusive:sd Pairm Paird [pair]
ss111000 oo1..... 0aaa00.. ........  ld{a:add|clr|eor|set|smax|smin|umax|umin}${ORDERED}${SIZED}  @access:bhsd Gm Gd []
ss111000 oo1..... 100000.. ........  swp${ORDERED}${SIZED}     @access:bhsd Gm Gd []
`;

/** Allocators use these where the processor has memory tags. */
const TAGS = `
1a010001 10...... ........ ........  {a:addg|subg}             Pd Pn tagOffsets
10011010 110..... 000100.. ........  irg                       Pd Pn Xm
10011010 110..... 000101.. ........  gmi                       Xd Pn Xm
10011010 110..... 000000.. ........  subp                      Xd Pn Pm
11011001 011..... ....00.. ........  ldg                       @q Xd [tag]
11011001 aa1..... .....1.. ........  {a:stg|stzg|st2g|stz2g}   @q Pd [tag]
11011001 aa1..... ....10.. ........  {a:stg|stzg|st2g|stz2g}   @q Pd [tag]
`;

const FLOATS = `
00011110 00100110 000000.. ........  fmov                      Wd Sn
00011110 00100111 000000.. ........  fmov                      Sd Wn
10011110 01100110 000000.. ........  fmov                      Xd Dn
10011110 01100111 000000.. ........  fmov                      Dd Xn
.0011110 11100110 000000.. ........  fmov                      Rd Hn
.0011110 11100111 000000.. ........  fmov                      Hd Rn
10011110 10101110 000000.. ........  fmov                      Xd Uppern
10011110 10101111 000000.. ........  fmov                      Upperd Xn
00011110 01111110 000000.. ........  fjcvtzs                   Wd Dn
.0011110 ..1rr00u 000000.. ........  fcvt{r:n|p|m|z}{u:s|u}    @type:hsd Rd En
.0011110 ..10010u 000000.. ........  fcvta{u:s|u}              @type:hsd Rd En
.0011110 ..10001u 000000.. ........  {u:s|u}cvtf               @type:hsd Ed Rn
.0011110 ..01100u ........ ........  fcvtz{u:s|u}              @type:hsd Rd En fractionBits
.0011110 ..00001u ........ ........  {u:s|u}cvtf               @type:hsd Ed Rn fractionBits
00011110 ..10000a a10000.. ........  {a:fmov|fabs|fneg|fsqrt}  @type:hsd Ed En
00011110 ..100010 010000.. ........  fcvt                      @type:hd Sd En
00011110 ..100010 110000.. ........  fcvt                      @type:hs Dd En
00011110 ..100011 110000.. ........  fcvt                      @type:sd Hd En
00011110 ..1001rr r10000.. ........  frint{r:n|p|m|z|a|-|x|i}  @type:hsd Ed En
00011110 ..10100r r10000.. ........  frint{r:32z|32x|64z|64x}  @type:sd Ed En
00011110 ..1..... 001000.. ...e0000  fcmp{e:|e}                @type:hsd En Em
00011110 ..1..... 001000.. ...e1000  fcmp{e:|e}                @type:hsd En floatZero
00011110 ..1..... ...10000 000.....  fmov                      @type:hsd Ed float
00011110 ..1..... ....01.. ...e....  fccmp{e:|e}               @type:hsd En Em flags condition
00011110 ..1..... 0aaa10.. ........  {a:fmul|fdiv|fadd|fsub|fmax|fmin|fmaxnm|fminnm}  @type:hsd Ed En Em
00011110 ..1..... 100010.. ........  fnmul                     @type:hsd Ed En Em
00011110 ..1..... ....11.. ........  fcsel                     @type:hsd Ed En Em condition
00011111 ..a..... a....... ........  {a:fmadd|fmsub|fnmadd|fnmsub}  @type:hsd Ed En Em Ea
`;

export const ENCODINGS = IMMEDIATES + REGISTERS + CONTROL + MEMORY + TAGS + FLOATS;
