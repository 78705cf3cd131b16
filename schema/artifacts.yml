# The artifacts. The command line, both languages' accessors and the docs follow this table.
#
#   on            the structs that have an accessor for it; on Binary it covers the whole program
#   mixinOn       one of those whose accessor a mixin defines
#   takesAnyName  whether it looks up what it is asked for by itself: also fields, strings and bare addresses
#   canHide       whether, on the whole binary, it leaves out the functions that have a tag of the option `hide`
#   format        what its text is: c, text, yaml, svg, html or java; an elf is bytes, and its text is C
#   model         the schema in this folder of which it is also a typed model
#   needsCode     whether it reads the binary's bytes, and so cannot be made from a model file alone
#   ignoresTypes  whether it reads no type definition, and so stays cached when one changes
#   readsHistory  whether it reads the record of edits, which a commit changes
artifacts:
  - name: header
    doc: C declarations, with the types that they need.
    on: [Binary, Function, TypeDefinition]
    format: c
  - name: overview
    doc: What the binary is, how much is in it, and where to start reading.
    on: [Binary]
    format: text
  - name: search
    doc: A list of the functions, variables, types, fields, constants and strings that match words or an address.
    on: [Binary]
    mixinOn: Binary
    takesAnyName: true
    format: text
  - name: edits
    doc: A list of the edits that are on record, with their authors and what the analysis had said.
    on: [Binary]
    format: text
    readsHistory: true
  - name: functions
    doc: A list of functions, with their addresses, sizes and prototypes.
    on: [Binary, Function]
    canHide: true
    format: text
  - name: strings
    doc: A list of strings, with the functions that use them.
    on: [Binary, Function]
    canHide: true
    format: text
    needsCode: true
    ignoresTypes: true
  - name: data
    doc: Variables with their initial values, as C. For a function, those that it names.
    on: [Binary, Function, GlobalVariable]
    format: c
    needsCode: true
  - name: classes
    doc: C++ classes, with their bases, vtables and methods.
    on: [Binary, TypeDefinition]
    format: text
    model: classes
    needsCode: true
  - name: xrefs
    doc: A list of the calls and other references to functions, data, strings and fields.
    on: [Binary, Function, GlobalVariable, DynamicFunction]
    takesAnyName: true
    format: text
    needsCode: true
  - name: disassemble
    doc: Assembly, with names for what it refers to.
    on: [Binary, Function]
    canHide: true
    format: text
    model: disassembly
    needsCode: true
    ignoresTypes: true
  - name: ir
    doc: The optimised intermediate representation.
    on: [Binary, Function]
    canHide: true
    format: text
    needsCode: true
  - name: code
    doc: Blocks and values in SSA form, with their types and the fields that they access.
    on: [Binary, Function]
    canHide: true
    mixinOn: Function
    format: yaml
    model: code
    needsCode: true
  - name: syntax
    doc: The C as a tree, with the address and the value of each expression.
    on: [Binary, Function]
    canHide: true
    mixinOn: Function
    format: yaml
    model: syntax
    needsCode: true
  - name: cfg
    doc: Control-flow graphs, with their calls and string references.
    on: [Binary, Function]
    canHide: true
    format: yaml
    model: cfg
    needsCode: true
    ignoresTypes: true
  - name: regions
    doc: Trees of single-entry, single-exit regions, with each block's instructions.
    on: [Binary, Function]
    canHide: true
    format: yaml
    model: regions
    needsCode: true
  - name: decompile
    doc: C with field accesses.
    on: [Binary, Function]
    canHide: true
    format: c
    needsCode: true
  - name: recompilable
    doc: One C file that builds into a program or library with the same behaviour.
    on: [Binary]
    format: c
    needsCode: true
  - name: evidence
    doc: The instructions that read and write each field of a struct.
    on: [Binary, TypeDefinition]
    format: yaml
    model: evidence
    needsCode: true
  - name: layout-svg
    doc: A struct as a map of its bytes.
    on: [TypeDefinition]
    format: svg
  - name: types-svg
    doc: Which types point to and contain which.
    on: [Binary, TypeDefinition]
    format: svg
  - name: cfg-svg
    doc: A function's control flow, with its regions as nested boxes.
    on: [Function]
    format: svg
    needsCode: true
    ignoresTypes: true
  - name: calls-svg
    doc: The call graph around a function.
    on: [Function]
    format: svg
    needsCode: true
    ignoresTypes: true
  - name: report
    doc: One HTML file with every function and type, linked and searchable.
    on: [Binary]
    format: html
    needsCode: true
  - name: debug-elf
    doc: The binary with the model as its symbols and DWARF, and the C that a debugger steps through.
    on: [Binary]
    canHide: true
    format: elf
    needsCode: true
  - name: ghidra-script
    doc: A script that gives the same binary in Ghidra the model's types, prototypes, names and comments.
    on: [Binary]
    format: java
    needsCode: true
