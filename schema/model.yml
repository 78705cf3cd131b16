# The model of a binary. After a change, run `osteon generate`.
version: 1
root_type: Binary
definitions:
  - name: Binary
    type: struct
    doc: Everything known about one executable or shared library.
    fields:
      - name: Architecture
        doc: The instruction set.
        type: Architecture
      - name: IsBigEndian
        doc: Whether the most significant byte comes first in memory.
        type: bool
      - name: PointerSize
        doc: The size of an address, in bytes.
        type: uint32_t
        default: 8
      - name: EntryPoint
        doc: Where execution starts, if anywhere.
        type: MetaAddress
      - name: DefaultABI
        doc: The calling convention of the platform.
        type: ABI
      - name: Binaries
        doc: The file that the model describes.
        sequence: { type: SortedVector, elementType: BinaryIdentifier }
      - name: Segments
        doc: The parts of the file that are mapped into memory.
        sequence: { type: SortedVector, elementType: Segment }
      - name: ImportedLibraries
        doc: The shared libraries that the binary needs.
        sequence: { type: SortedVector, elementType: string }
      - name: ImportedDynamicFunctions
        doc: Functions that other libraries provide.
        sequence: { type: SortedVector, elementType: DynamicFunction }
      - name: IsMinGW
        doc: Whether it was built for Windows with mingw, whose `long double` is wider than Microsoft's.
        type: bool
      - name: ForwardedExports
        doc: Names that it exports on behalf of another library.
        sequence: { type: SortedVector, elementType: ForwardedExport }
      - name: HasLibraryAttributes
        doc: >-
          Whether imports from the C library have been given all their attributes. If not, as in a model of
          Osteon 0.1.0, those that decompiling needs are looked up by name.
        type: bool
      - name: ImportedVariables
        doc: Variables that other libraries provide.
        sequence: { type: SortedVector, elementType: ImportedVariable }
      - name: Functions
        doc: The binary's own functions. PLT stubs belong to their imports, and are not here.
        sequence: { type: SortedVector, elementType: Function }
      - name: GlobalVariables
        doc: The binary's own variables.
        sequence: { type: SortedVector, elementType: GlobalVariable }
      - name: Strings
        doc: The read-only strings that code or data refers to.
        sequence: { type: SortedVector, elementType: StringLiteral }
      - name: ClassHierarchy
        doc: The C++ classes. Each one's fields are in the struct that has its name.
        sequence: { type: SortedVector, elementType: CxxClass }
      - name: TypeDefinitions
        doc: Structs, unions, enums, typedefs and prototypes.
        sequence: { type: SortedVector, elementType: TypeDefinition }
      - name: Tags
        doc: Words of your own, which no analysis reads.
        sequence: { type: SortedVector, elementType: string }
      - name: Metadata
        doc: Data of your own, under a key for each tool.
        map: { key: string, value: any }
      - name: History
        doc: What a project records to tell your edits from the results of analysis. Osteon alone writes it.
        type: History
        bookkeeping: true

  - name: History
    type: struct
    doc: Which parts of the model are the user's, and whether that record is complete.
    fields:
      - name: Analysis
        doc: The checksum of the model as the last analysis left it.
        type: string
      - name: Checksum
        doc: That of the last model whose edits are all in `Edits`. If it differs now, another tool has changed the file.
        type: string
      - name: StructureChecksum
        doc: The same, without names and comments.
        type: string
      - name: Edits
        doc: The places that the user has changed. Their values are in the model.
        sequence: { type: SortedVector, elementType: Edit }

  - name: Edit
    type: struct
    doc: A place in the model that is the user's, and that no analysis overwrites.
    key: [Path]
    fields:
      - name: Path
        doc: An attribute, or an element of a list.
        type: string
      - name: Action
        doc: What the user did there.
        type: EditAction
        default: Set
      - name: Was
        doc: What the analysis had said, as text or as JSON. Setting that again ends the edit.
        type: string
      - name: Step
        doc: The user's step that made the edit, if one did.
        type: string
      - name: Author
        doc: Who committed it, if they gave a name. The MCP server gives `agent`.
        type: string
      - name: Waiting
        doc: The value as JSON, for as long as the model has no place for it.
        type: string

  - name: EditAction
    type: enum
    doc: What the user did at a place.
    members:
      - name: Set
        doc: Gave an attribute its value.
      - name: Add
        doc: Added an element. A type definition is then theirs with all that it holds.
      - name: Remove
        doc: Removed an element.

  - name: MetaAddress
    type: scalar
    doc: >-
      An address of the file's own, never rebased, with what lies there, as in `0x9000:Code_x86_64` or
      `0x4010:Generic64`. Empty when unset.
    format: address

  - name: BinaryIdentifier
    type: struct
    doc: Identifies the analysed file, so that a change to it is noticed.
    key: [Index]
    fields:
      - name: Index
        doc: Always 0.
        type: uint32_t
      - name: Hash
        doc: The SHA-256 of the file, in lower-case hex.
        type: string
      - name: Size
        doc: The file's size in bytes.
        type: uint64_t
      - name: Name
        doc: The file's name, without its folder.
        type: string

  - name: Segment
    type: struct
    doc: A range of memory that the loader maps.
    key: [StartAddress, VirtualSize]
    fields:
      - name: StartAddress
        doc: The first address.
        type: MetaAddress
      - name: VirtualSize
        doc: The size in memory.
        type: uint64_t
      - name: StartOffset
        doc: Where the content starts in the file.
        type: uint64_t
      - name: FileSize
        doc: How many bytes come from the file. The rest are zero.
        type: uint64_t
      - name: IsReadable
        doc: Whether it can be read.
        type: bool
      - name: IsWriteable
        doc: Whether it can be written.
        type: bool
      - name: IsExecutable
        doc: Whether it can be executed.
        type: bool
      - name: Name
        doc: The segment's name. Any text will do; C output derives an identifier from it.
        type: string
      - name: Comment
        doc: Free text, printed beside it in C.
        type: string
      - name: Relocations
        doc: Places in it that the loader points at the binary's own addresses.
        sequence: { type: SortedVector, elementType: Relocation }

  - name: Relocation
    type: struct
    doc: A place that the loader fills with an address.
    key: [Address, Type]
    fields:
      - name: Address
        doc: The place.
        type: MetaAddress
      - name: Type
        doc: How it is filled.
        type: RelocationType
      - name: Addend
        doc: What is added to the symbol's address, or to the load address.
        type: int64_t

  - name: RelocationType
    type: enum
    doc: How the loader fills a place.
    members:
      - name: WriteAbsoluteAddress32
        doc: Stores the 32-bit address.
      - name: WriteAbsoluteAddress64
        doc: Stores the 64-bit address.
      - name: AddAbsoluteAddress32
        doc: Adds the 32-bit address.
      - name: AddAbsoluteAddress64
        doc: Adds the 64-bit address.
      - name: WriteRelativeAddress32
        doc: Stores the 32-bit address, relative to the place.
      - name: WriteRelativeAddress64
        doc: Stores the 64-bit address, relative to the place.
      - name: AddRelativeAddress32
        doc: Adds the 32-bit address, relative to the place.
      - name: AddRelativeAddress64
        doc: Adds the 64-bit address, relative to the place.

  - name: ForwardedExport
    type: struct
    doc: An export for which the loader takes another library's.
    key: [Name]
    fields:
      - name: Name
        doc: The name that other binaries import.
        type: string
      - name: Target
        doc: The library and its export, as in `NTDLL.RtlAllocateHeap`.
        type: string

  - name: DynamicFunction
    type: struct
    doc: A function that another library provides.
    key: [Name]
    fields:
      - name: Name
        doc: The symbol that the loader looks up.
        type: string
      - name: Comment
        doc: Free text, printed beside it in C.
        type: string
      - name: SymbolVersion
        doc: The version that the binary asks for, as in `GLIBC_2.14`.
        type: string
      - name: Prototype
        doc: Its C prototype.
        type: Type
      - name: Attributes
        doc: How calls to it behave.
        sequence: { type: SortedVector, elementType: FunctionAttribute }
      - name: Format
        doc: The format that describes its variadic arguments or its `va_list`, if it takes one.
        type: Format
      - name: SizeArguments
        doc: For an allocator, the indices of the arguments whose product is the size of the new block.
        sequence: { type: std::vector, elementType: uint32_t }
      - name: TranslatedArguments
        doc: The indices of the formats of which it returns a translation, as `gettext` does.
        sequence: { type: std::vector, elementType: uint32_t }
      - name: Signature
        doc: Where calls pass its arguments and find its results.
        type: MachineSignature
      - name: Stubs
        doc: The PLT stubs that jump to it.
        sequence: { type: SortedVector, elementType: MetaAddress }
      - name: Relocations
        doc: The places that receive its address.
        sequence: { type: SortedVector, elementType: Relocation }
      - name: Tags
        doc: Words of your own, which no analysis reads.
        sequence: { type: SortedVector, elementType: string }
      - name: Metadata
        doc: Data of your own, under a key for each tool.
        map: { key: string, value: any }

  - name: ImportedVariable
    type: struct
    doc: A variable that another library provides.
    key: [Name]
    fields:
      - name: Name
        doc: The symbol that the loader looks up.
        type: string
      - name: Comment
        doc: Free text, printed beside it in C.
        type: string
      - name: SymbolVersion
        doc: The version that the binary asks for.
        type: string
      - name: Type
        doc: Its type.
        type: Type
      - name: Relocations
        doc: The places that receive its address.
        sequence: { type: SortedVector, elementType: Relocation }
      - name: Tags
        doc: Words of your own, which no analysis reads.
        sequence: { type: SortedVector, elementType: string }
      - name: Metadata
        doc: Data of your own, under a key for each tool.
        map: { key: string, value: any }

  - name: Function
    type: struct
    doc: A function of the binary.
    key: [Entry]
    fields:
      - name: Entry
        doc: Its first instruction.
        type: MetaAddress
      - name: Name
        doc: The function's name. Any text will do; C output derives an identifier from it.
        type: string
      - name: InferredName
        doc: The name that evidence gives it. It is also the `Name`, unless you chose another.
        type: string
      - name: NameReason
        doc: That evidence.
        type: string
      - name: LinkageName
        doc: Its mangled symbol, where that differs from `Name`.
        type: string
      - name: Comment
        doc: Free text, printed beside it in C.
        type: string
      - name: Origin
        doc: Who first said that it exists.
        type: Origin
        default: User
      - name: ExportedNames
        doc: The symbols under which other binaries can find it.
        sequence: { type: SortedVector, elementType: string }
      - name: Prototype
        doc: Its C prototype. It changes how the code is spelled, never what it does.
        type: Type
      - name: Attributes
        doc: How calls to it behave.
        sequence: { type: SortedVector, elementType: FunctionAttribute }
      - name: Format
        doc: The format that describes its variadic arguments or its `va_list`, if it takes one.
        type: Format
      - name: SizeArguments
        doc: For an allocator, the indices of the arguments whose product is the size of the new block.
        sequence: { type: std::vector, elementType: uint32_t }
      - name: TranslatedArguments
        doc: The indices of the formats of which it returns a translation, as `gettext` does.
        sequence: { type: std::vector, elementType: uint32_t }
      - name: StackFrameType
        doc: A struct for the part of its stack frame whose address is taken.
        type: Type
      - name: CodeRanges
        doc: >-
          The bytes that hold its code, `.cold` parts included. A jump that leaves them is a tail call.
        sequence: { type: SortedVector, elementType: CodeRange }
      - name: Signature
        doc: Where the code really takes its arguments and leaves its results.
        type: MachineSignature
      - name: Stubs
        doc: The PLT stubs that jump to it.
        sequence: { type: SortedVector, elementType: MetaAddress }
      - name: JumpTables
        doc: Where its indirect jumps can go.
        sequence: { type: SortedVector, elementType: JumpTable }
      - name: LandingPads
        doc: Where exceptions enter its code.
        sequence: { type: SortedVector, elementType: LandingPad }
      - name: CallSites
        doc: The calls that their callee does not fully describe.
        sequence: { type: SortedVector, elementType: CallSite }
      - name: LocalVariables
        doc: The locals that have a name, a type or a comment.
        sequence: { type: SortedVector, elementType: LocalVariable }
      - name: Comments
        doc: Comments on its statements.
        sequence: { type: SortedVector, elementType: StatementComment }
      - name: ShownLiterals
        doc: Numbers that its C shows in a chosen way.
        sequence: { type: SortedVector, elementType: ShownLiteral }
      - name: SourceFile
        doc: The file that it was compiled from, where Go's tables or Rust's panics tell.
        type: string
      - name: Failure
        doc: Why its code could not be analysed, if it could not.
        type: string
      - name: Tags
        doc: Words of your own, which no analysis reads.
        sequence: { type: SortedVector, elementType: string }
      - name: Metadata
        doc: Data of your own, under a key for each tool.
        map: { key: string, value: any }

  - name: FunctionAttribute
    type: enum
    doc: How calls to a function behave.
    members:
      - name: NoReturn
        doc: It never returns.
      - name: ReturnsTwice
        doc: It can return again later, as `setjmp` does.
      - name: ExitsOnStatus
        doc: It never returns if its first argument is not zero, as `error` does not.
      - name: ChangesRounding
        doc: It can change how floating-point operations round, as `fesetround` does.
      - name: UsesFloatEnvironment
        doc: It reads or changes the floating-point exception flags or traps, as `fetestexcept` does.
      - name: SharesMemory
        doc: It can let another thread, process or signal handler see the caller's memory, as `pthread_create` does.
      - name: CopiesMemory
        doc: Its first three arguments are a destination, a source and a size, as those of `memcpy` are.
      - name: ReturnsFirstArgument
        doc: It returns its first argument, as `strcpy` does.
      - name: ReturnsNewMemory
        doc: Each call gives a new block of any type, as Go's `newobject` does. `SizeArguments` implies it.
      - name: ReachesUpwards
        doc: It only reaches upwards from its pointers, keeps none, and calls nothing back, as `strlen` does.
      - name: EndsWithNull
        doc: A null pointer, and no format, says where its variadic arguments end, as with `execl`.
      - name: RunsMain
        doc: It starts the program, and its first argument is `main`.
      - name: FindsThreadLocal
        doc: It gives the address of a thread-local variable, as `__tls_get_addr` does.
      - name: CountsCalls
        doc: It is a profiler's hook or a probe of the stack, such as `mcount`. It keeps its caller's arguments, and C omits calls to it.
      - name: Dispatches
        doc: It hands its arguments on to a function that it picks, as `objc_msgSend` does. Each call has a signature of its own.

  - name: Format
    type: struct
    doc: A string argument that says which variadic arguments follow.
    fields:
      - name: Style
        doc: Its grammar. Unset if the function takes no format.
        type: FormatStyle
      - name: Argument
        doc: Its index among the arguments, from 0.
        type: uint32_t

  - name: FormatStyle
    type: enum
    doc: The grammar of a format.
    members:
      - name: Printf
        doc: That of `printf`.
      - name: Scanf
        doc: That of `scanf`.
      - name: WidePrintf
        doc: That of `wprintf`, in wide characters.
      - name: WideScanf
        doc: That of `wscanf`, in wide characters.
      - name: Strfmon
        doc: That of `strfmon`.

  - name: CodeRange
    type: struct
    doc: Consecutive bytes of a function's code.
    key: [Start]
    fields:
      - name: Start
        doc: The first byte.
        type: MetaAddress
      - name: Size
        doc: The number of bytes.
        type: uint32_t

  - name: MachineSignature
    type: struct
    doc: >-
      The places through which a call passes values. A place is a register, or an offset into the
      stack arguments, with the number of bytes used, as in `rdi:4`, `xmm0:8` or `stack+16:8`.
    fields:
      - name: Arguments
        doc: The places read on entry.
        sequence: { type: std::vector, elementType: string }
      - name: Results
        doc: The places that hold a result on return.
        sequence: { type: std::vector, elementType: string }
      - name: CautiousArguments
        doc: >-
          All the places that could hold an argument, given that one end of the call is out of sight. Empty if
          they are just `Arguments`. Recompilable C passes them.
        sequence: { type: std::vector, elementType: string }
      - name: CautiousResults
        doc: Likewise, all the places that could hold a result.
        sequence: { type: std::vector, elementType: string }
      - name: IsVariadic
        doc: Whether further arguments may follow.
        type: bool
      - name: PreservedRegisters
        doc: Registers that the convention lets it change, but that it leaves alone and callers rely on.
        sequence: { type: std::vector, elementType: string }
      - name: ABI
        doc: Its calling convention, unless that is the binary's `DefaultABI`.
        type: ABI

  - name: JumpTable
    type: struct
    doc: An indirect jump within a function.
    key: [Address]
    fields:
      - name: Address
        doc: The jump instruction.
        type: MetaAddress
      - name: Targets
        doc: Its destinations, in table order.
        sequence: { type: std::vector, elementType: MetaAddress }
      - name: Table
        doc: The first entry of the table that it reads. Unset where the targets are only a set.
        type: MetaAddress
      - name: EntrySize
        doc: The size of an entry of that table.
        type: uint32_t
      - name: Load
        doc: The instruction that reads the entry.
        type: MetaAddress
      - name: SameAs
        doc: An earlier jump of the function, whose `Targets` this one shares in place of its own.
        type: MetaAddress

  - name: LandingPad
    type: struct
    doc: Code that runs when an exception passes through some of a function's calls.
    key: [Start]
    fields:
      - name: Start
        doc: The first byte of the code that it guards.
        type: MetaAddress
      - name: Size
        doc: The number of bytes that it guards.
        type: uint32_t
      - name: Handler
        doc: Where execution resumes.
        type: MetaAddress

  - name: CallSite
    type: struct
    doc: A call or tail call that is indirect or variadic, or that never returns although its callee can.
    key: [Address]
    fields:
      - name: Address
        doc: The call instruction.
        type: MetaAddress
      - name: Signature
        doc: What this call passes and receives.
        type: MachineSignature
      - name: Prototype
        doc: The C prototype of what it calls.
        type: Type
      - name: Attributes
        doc: How calls to it behave.
        sequence: { type: SortedVector, elementType: FunctionAttribute }

  - name: LocalVariable
    type: struct
    doc: A local of a function.
    key: [Location]
    fields:
      - name: Location
        doc: >-
          Its frame offset, as in `frame-0x28`, or the address of its defining instruction, as in
          `0x9012`. A label is `0x9012.label`, a struct of frame slots `frame-0x28.frame`, and a local that
          no instruction writes `temporary-1`.
        type: string
      - name: Name
        doc: The local's name. Any text will do; C output derives an identifier from it.
        type: string
      - name: AutomaticName
        doc: What C called it when it was first edited, such as `v1`. It holds on to that, whatever its type becomes.
        type: string
      - name: Comment
        doc: Free text, printed beside it in C.
        type: string
      - name: Origin
        doc: Who first said that it exists.
        type: Origin
        default: User
      - name: Type
        doc: Its type.
        type: Type
      - name: Tags
        doc: Words of your own, which no analysis reads.
        sequence: { type: SortedVector, elementType: string }
      - name: Metadata
        doc: Data of your own, under a key for each tool.
        map: { key: string, value: any }

  - name: StatementComment
    type: struct
    doc: A comment in a function's body.
    key: [Address]
    fields:
      - name: Address
        doc: An instruction of the statement.
        type: MetaAddress
      - name: Body
        doc: The text.
        type: string

  - name: ShownLiteral
    type: struct
    doc: How a number is shown in a function's C.
    key: [Address, Value]
    fields:
      - name: Address
        doc: An instruction of its statement, or the function's entry for all statements.
        type: MetaAddress
      - name: Value
        doc: The number.
        type: int128_t
      - name: Style
        doc: One of `hex`, `octal`, `decimal` and `char`, or a family of the system's constants, such as `errno`.
        type: string
      - name: Type
        doc: Instead of a style, the enum whose entries spell it.
        type: Type

  - name: GlobalVariable
    type: struct
    doc: A variable at a fixed address.
    key: [Address]
    fields:
      - name: Address
        doc: Its first byte. A thread-local variable has the address of its initial value.
        type: MetaAddress
      - name: Name
        doc: The variable's name. Any text will do; C output derives an identifier from it.
        type: string
      - name: InferredName
        doc: The name that evidence gives it. It is also the `Name`, unless you chose another.
        type: string
      - name: NameReason
        doc: That evidence.
        type: string
      - name: Constants
        doc: The family of the system's constants that it holds, such as `errno` or `open`, if any.
        type: string
      - name: LinkageName
        doc: Its mangled symbol, where that differs from `Name`.
        type: string
      - name: Comment
        doc: Free text, printed beside it in C.
        type: string
      - name: Origin
        doc: Who first said that it exists.
        type: Origin
        default: User
      - name: ExportedNames
        doc: The symbols under which other binaries can find it.
        sequence: { type: SortedVector, elementType: string }
      - name: Size
        doc: Its size in bytes, or 0 if unknown.
        type: uint64_t
      - name: IsThreadLocal
        doc: Whether each thread has its own.
        type: bool
      - name: Type
        doc: Its type.
        type: Type
      - name: Tags
        doc: Words of your own, which no analysis reads.
        sequence: { type: SortedVector, elementType: string }
      - name: Metadata
        doc: Data of your own, under a key for each tool.
        map: { key: string, value: any }

  - name: StringLiteral
    type: struct
    doc: A string in read-only memory. Its text stays in the binary.
    key: [Address]
    fields:
      - name: Address
        doc: Its first byte.
        type: MetaAddress
      - name: Size
        doc: Its size in bytes, with the final zero if it has one.
        type: uint32_t
      - name: IsCounted
        doc: Whether code passes its length, as in Go and Rust, so that no zero ends it.
        type: bool
      - name: IsTemplate
        doc: Whether it is a format of Rust's, compiled to pieces of text and marks for its arguments.
        type: bool
      - name: CharacterSize
        doc: 2 for UTF-16. Unset for bytes.
        type: uint8_t

  - name: CxxClass
    type: struct
    doc: A C++ class, as RTTI, vtables, constructors and symbols show it.
    key: [Name]
    fields:
      - name: Name
        doc: With its namespace. One that the binary does not name is `class_1`, `class_2` and so on.
        type: string
      - name: TypeInfo
        doc: Its RTTI, if the binary holds any.
        type: MetaAddress
      - name: IsImported
        doc: Whether another library defines it, so that its own bases are unknown.
        type: bool
      - name: Bases
        doc: Its direct bases, in the order of the source.
        sequence: { type: std::vector, elementType: BaseClass }
      - name: VirtualBases
        doc: The virtual bases, indirect ones too, whose place in a complete object is known.
        sequence: { type: std::vector, elementType: BaseClass }
      - name: Vtables
        doc: The tables that a complete object points to.
        sequence: { type: SortedVector, elementType: Vtable }
      - name: Methods
        doc: Its own functions.
        sequence: { type: SortedVector, elementType: Method }

  - name: BaseClass
    type: struct
    doc: A class that another derives from.
    fields:
      - name: Name
        doc: The base's name.
        type: string
      - name: Offset
        doc: Where it lies in the derived class. That of a virtual base is in `VirtualBases` alone.
        type: uint32_t
      - name: IsVirtual
        doc: Whether all that derive from it share one copy.
        type: bool
      - name: IsEmpty
        doc: Whether it is known to take no room.
        type: bool

  - name: Vtable
    type: struct
    doc: A table of virtual functions.
    key: [Address]
    fields:
      - name: Address
        doc: Its first slot, which is what objects point to.
        type: MetaAddress
      - name: Offset
        doc: Where the pointer to it lies in the object.
        type: uint32_t
      - name: Length
        doc: The number of its slots.
        type: uint32_t

  - name: Method
    type: struct
    doc: A function that belongs to a class.
    key: [Entry]
    fields:
      - name: Entry
        doc: The function.
        type: MetaAddress
      - name: Role
        doc: What it does for the class.
        type: MethodRole
        default: Plain

  - name: MethodRole
    type: enum
    doc: What a function does for its class.
    members:
      - name: Plain
        doc: It is called directly.
      - name: Virtual
        doc: It fills a slot of a vtable.
      - name: Constructor
        doc: It makes an object.
      - name: Destructor
        doc: It ends an object.
      - name: DeletingDestructor
        doc: It ends an object, and can free it.
      - name: Thunk
        doc: It takes the address of a later base, and stands for a virtual function of the whole object.

  - name: Origin
    type: enum
    doc: Who said that an entity exists. Analyses refine only what was inferred.
    members:
      - name: User
        doc: A person or their script.
      - name: DebugInfo
        doc: The binary's debug info or symbols.
      - name: Library
        doc: The prototypes of the C library that ship with Osteon.
      - name: Inferred
        doc: An analysis.

  - name: Type
    type: struct
    doc: A use of a type.
    abstract: true
    fields:
      - name: Kind
        doc: Which kind of type it is.
        type: TypeKind
      - name: IsConst
        doc: Whether it is `const`.
        type: bool
      - name: IsVolatile
        doc: Whether it is `volatile`.
        type: bool
      - name: IsAtomic
        doc: Whether it is `_Atomic`, which aligns a type of 2, 4, 8 or 16 bytes to its size.
        type: bool

  - name: PrimitiveType
    type: struct
    doc: >-
      `void`, an integer or a floating-point number.
    inherits: Type
    fields:
      - name: PrimitiveKind
        doc: How its bits are read.
        type: PrimitiveKind
      - name: Size
        doc: Its size in bytes; 0 for `void`.
        type: uint32_t

  - name: PointerType
    type: struct
    doc: A pointer.
    inherits: Type
    fields:
      - name: PointerSize
        doc: Its size in bytes, 4 or 8.
        type: uint32_t
      - name: PointeeType
        doc: What it points to.
        type: Type

  - name: DefinedType
    type: struct
    doc: A use of one of the model's type definitions.
    inherits: Type
    fields:
      - name: Definition
        doc: The definition.
        referenceTo: TypeDefinition

  - name: ArrayType
    type: struct
    doc: An array.
    inherits: Type
    fields:
      - name: ElementCount
        doc: The number of elements; 0 for a flexible array, which takes no room.
        type: uint64_t
      - name: ElementType
        doc: The type of an element.
        type: Type
      - name: IsVector
        doc: >-
          Whether it is a vector, such as `__m128`: a power of two of numbers, aligned as a whole and passed by
          value.
        type: bool

  - name: PrimitiveKind
    type: enum
    doc: How the bits of a primitive are read.
    members:
      - name: Void
        doc: No value.
      - name: Generic
        doc: Nothing is known but the size.
      - name: PointerOrNumber
        doc: An integer or a pointer.
      - name: Number
        doc: An integer of unknown signedness.
      - name: Unsigned
        doc: An unsigned integer.
      - name: Signed
        doc: A signed integer.
      - name: Float
        doc: >-
          `_Float16`, `float`, `double` or, above 8 bytes, `long double`.
      - name: Char
        doc: Plain `char`, the element of text.
      - name: Bool
        doc: >-
          `_Bool`.
      - name: Quad
        doc: An IEEE 128-bit float, where that is not `long double`.
      - name: Complex
        doc: A pair of floats, each of half the size.
      - name: Decimal
        doc: A decimal float, such as `_Decimal64`.

  - name: TypeDefinition
    type: struct
    doc: A type with an identity of its own.
    abstract: true
    key: [ID, Kind]
    fields:
      - name: ID
        doc: Unique among the definitions. Analyses derive it from a stable anchor.
        type: uint64_t
        is_guid: true
      - name: Kind
        doc: Which kind of definition it is.
        type: TypeDefinitionKind
      - name: Name
        doc: The type's name. Any text will do; C output derives an identifier from it.
        type: string
      - name: InferredName
        doc: The name that evidence gives it. It is also the `Name`, unless you chose another.
        type: string
      - name: NameReason
        doc: That evidence.
        type: string
      - name: Comment
        doc: Free text, printed beside it in C.
        type: string
      - name: Origin
        doc: Who first said that it exists.
        type: Origin
        default: User
      - name: Tags
        doc: Words of your own, which no analysis reads.
        sequence: { type: SortedVector, elementType: string }
      - name: Metadata
        doc: Data of your own, under a key for each tool.
        map: { key: string, value: any }

  - name: CABIFunctionDefinition
    type: struct
    doc: A C function prototype.
    inherits: TypeDefinition
    fields:
      - name: ABI
        doc: The calling convention.
        type: ABI
      - name: ReturnType
        doc: What it returns; absent for `void`.
        type: Type
      - name: ReturnValueComment
        doc: Free text on the result.
        type: string
      - name: Arguments
        doc: Its named arguments.
        sequence: { type: SortedVector, elementType: Argument }
      - name: IsVariadic
        doc: Whether it ends in `...`.
        type: bool
      - name: DictionaryPosition
        doc: >-
          A generic function of Go's also gets a dictionary of its types, which its source does not name. This is the
          place of that among the arguments, from 1; otherwise 0.
        type: uint32_t

  - name: Argument
    type: struct
    doc: An argument of a prototype.
    key: [Index]
    fields:
      - name: Index
        doc: Its position, from 0.
        type: uint32_t
      - name: Name
        doc: The argument's name. Any text will do; C output derives an identifier from it.
        type: string
      - name: InferredName
        doc: The name that evidence gives it. It is also the `Name`, unless you chose another.
        type: string
      - name: NameReason
        doc: That evidence.
        type: string
      - name: Constants
        doc: The family of the system's constants that it holds, such as `errno` or `open`, if any.
        type: string
      - name: Comment
        doc: Free text, printed beside it in C.
        type: string
      - name: SourceType
        doc: Its C++ type as the function's symbol gives it, such as `geo::Shape const&`.
        type: string
      - name: Type
        doc: Its type.
        type: Type

  - name: EnumDefinition
    type: struct
    doc: An enumeration.
    inherits: TypeDefinition
    fields:
      - name: UnderlyingType
        doc: The integer type that holds it.
        type: Type
      - name: Entries
        doc: Its named values.
        sequence: { type: SortedVector, elementType: EnumEntry }

  - name: EnumEntry
    type: struct
    doc: A named value of an enumeration.
    key: [Value]
    fields:
      - name: Value
        doc: The value, negative only if the underlying type is signed.
        type: int128_t
      - name: Name
        doc: The entry's name. Any text will do; C output derives an identifier from it.
        type: string
      - name: Aliases
        doc: Further names for the same value.
        sequence: { type: std::vector, elementType: string }
      - name: Comment
        doc: Free text, printed beside it in C.
        type: string

  - name: TypedefDefinition
    type: struct
    doc: Another name for a type.
    inherits: TypeDefinition
    fields:
      - name: UnderlyingType
        doc: The type that it names.
        type: Type
      - name: Alignment
        doc: Its alignment in bytes, which may be above or below that type's; 0 for the same.
        type: uint32_t

  - name: StructDefinition
    type: struct
    doc: A struct or a C++ class. Bytes that no field covers are padding, or unknown.
    inherits: TypeDefinition
    fields:
      - name: Size
        doc: Its size in bytes.
        type: uint64_t
      - name: Alignment
        doc: Its alignment in bytes, which is below its members' if it is packed; 0 for the one that they imply.
        type: uint32_t
      - name: IsIncomplete
        doc: Whether it is only declared, and so has no size and no fields.
        type: bool
      - name: Fields
        doc: Its fields, bit-fields aside.
        sequence: { type: SortedVector, elementType: StructField }
      - name: BitFields
        doc: Its bit-fields.
        sequence: { type: SortedVector, elementType: BitField }

  - name: StructField
    type: struct
    doc: A field of a struct.
    key: [Offset]
    fields:
      - name: Offset
        doc: Its distance in bytes from the start of the struct.
        type: uint64_t
      - name: Name
        doc: The field's name. Any text will do; C output derives an identifier from it.
        type: string
      - name: InferredName
        doc: The name that evidence gives it. It is also the `Name`, unless you chose another.
        type: string
      - name: NameReason
        doc: That evidence.
        type: string
      - name: Constants
        doc: The family of the system's constants that it holds, such as `errno` or `open`, if any.
        type: string
      - name: Comment
        doc: Free text, printed beside it in C.
        type: string
      - name: IsAnonymous
        doc: Whether it is a C11 anonymous member, whose fields count as the parent's.
        type: bool
      - name: IsBaseClass
        doc: Whether it is a C++ base class, whose tail padding later fields may reuse.
        type: bool
      - name: Type
        doc: Its type.
        type: Type
      - name: Tags
        doc: Words of your own, which no analysis reads.
        sequence: { type: SortedVector, elementType: string }
      - name: Metadata
        doc: Data of your own, under a key for each tool.
        map: { key: string, value: any }

  - name: BitField
    type: struct
    doc: A bit-field of a struct.
    key: [BitOffset]
    fields:
      - name: BitOffset
        doc: >-
          Its distance in bits from the start of the struct. Bit 0 is the least significant bit of the
          first byte, or the most significant on a big-endian machine.
        type: uint64_t
      - name: BitSize
        doc: Its width in bits.
        type: uint32_t
      - name: Name
        doc: The field's name. Any text will do; C output derives an identifier from it.
        type: string
      - name: Comment
        doc: Free text, printed beside it in C.
        type: string
      - name: Type
        doc: Its declared integer or enum type.
        type: Type
      - name: Tags
        doc: Words of your own, which no analysis reads.
        sequence: { type: SortedVector, elementType: string }
      - name: Metadata
        doc: Data of your own, under a key for each tool.
        map: { key: string, value: any }

  - name: UnionDefinition
    type: struct
    doc: A union.
    inherits: TypeDefinition
    fields:
      - name: Size
        doc: Its size in bytes where padding makes that more than its largest member's; otherwise 0.
        type: uint64_t
      - name: Alignment
        doc: Its alignment in bytes, which is below its members' if it is packed; 0 for the one that they imply.
        type: uint32_t
      - name: IsIncomplete
        doc: Whether it is only declared, and so has no size and no fields.
        type: bool
      - name: Fields
        doc: Its members.
        sequence: { type: SortedVector, elementType: UnionField }

  - name: UnionField
    type: struct
    doc: A member of a union.
    key: [Index]
    fields:
      - name: Index
        doc: Its position, from 0.
        type: uint32_t
      - name: Name
        doc: The member's name. Any text will do; C output derives an identifier from it.
        type: string
      - name: Comment
        doc: Free text, printed beside it in C.
        type: string
      - name: IsAnonymous
        doc: Whether it is a C11 anonymous member, whose fields count as the parent's.
        type: bool
      - name: BitSize
        doc: Its width in bits if it is a bit-field; otherwise 0.
        type: uint32_t
      - name: Type
        doc: Its type.
        type: Type
      - name: Tags
        doc: Words of your own, which no analysis reads.
        sequence: { type: SortedVector, elementType: string }
      - name: Metadata
        doc: Data of your own, under a key for each tool.
        map: { key: string, value: any }

  - name: Architecture
    type: enum
    doc: An instruction set. All of them import; x86-64 is also lifted.
    members:
      - name: x86
      - name: x86_64
      - name: arm
      - name: aarch64
      - name: mips
      - name: mipsel
      - name: systemz
      - name: mips64
      - name: ppc
      - name: ppc64
      - name: riscv32
      - name: riscv64
      - name: other
        doc: Any other.

  - name: ABI
    type: enum
    doc: A calling convention.
    members:
      - name: SystemV_x86_64
      - name: SystemV_x86
      - name: AAPCS64
      - name: AAPCS
      - name: SystemV_MIPS_o32
      - name: SystemV_MIPSEL_o32
      - name: SystemZ_s390x
      - name: Other
        doc: Any other.
      - name: Microsoft_x86_64
        doc: Microsoft's for x86-64, which `ms_abi` asks for.
      - name: Apple_AAPCS64
        doc: Apple's variant of `AAPCS64`.
      - name: Microsoft_AAPCS64
        doc: Windows' variant of `AAPCS64`.
      - name: Microsoft_x86_cdecl
        doc: The usual one of 32-bit Windows.
      - name: Go_x86_64
        doc: Go's for x86-64, which passes arguments and several results in registers.
      - name: Go_aarch64
        doc: The same for AArch64.
      - name: Go_ABI0_x86_64
        doc: That of Go's assembly and of Go before 1.17, which passes arguments and results on the stack.
      - name: Go_ABI0_aarch64
        doc: The same for AArch64, where Go used it until 1.18.
