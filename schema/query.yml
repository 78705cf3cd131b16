# The answers to questions about a whole program. They refer to the model by path. After a change, run `osteon generate`.
version: 1
root_type: Answer
definitions:
  - name: Answer
    type: struct
    doc: What one question found.
    fields:
      - name: Calls
        doc: Calls, in the order of their callers.
        sequence: { type: std::vector, elementType: Call }
        const: true
      - name: References
        doc: References, in the order of their addresses.
        sequence: { type: std::vector, elementType: Reference }
        const: true
      - name: Flows
        doc: One flow for each pair of a source and a sink that has any.
        sequence: { type: std::vector, elementType: Flow }
        const: true
      - name: Limits
        doc: What cut the search for flows short.
        sequence: { type: std::vector, elementType: Limit }
        const: true

  - name: Call
    type: struct
    doc: One instruction's call.
    fields:
      - name: Address
        doc: The instruction.
        type: uint64_t
        const: true
      - name: CallerPath
        doc: The function that holds it.
        type: string
        const: true
      - name: CalleePath
        doc: What it calls. For an indirect call, the function that was asked about, if any.
        type: string
        const: true
      - name: IsTail
        doc: Whether it is a jump that stands for a call and a return.
        type: bool
        const: true
      - name: IsIndirect
        doc: Whether it goes through a pointer.
        type: bool
        const: true
      - name: Arguments
        doc: In C's order.
        sequence: { type: std::vector, elementType: CallValue }
        const: true
      - name: Result
        doc: What it returns.
        type: CallValue
        const: true

  - name: CallValue
    type: struct
    doc: An argument or the result of one call.
    fields:
      - name: Position
        doc: The argument's position from 0, or -1 for the result.
        type: int32_t
        const: true
      - name: Constant
        doc: The number, if it is an integer constant. It is negative only if its type is signed.
        type: int128_t
        optional: true
        const: true
      - name: String
        doc: The text, if it points to a string that the program cannot change.
        type: string
        optional: true
        const: true
      - name: Target
        doc: The address, if it is a fixed one in the binary.
        type: uint64_t
        optional: true
        const: true

  - name: Reference
    type: struct
    doc: One use of an address, an import or a field.
    fields:
      - name: Address
        doc: The instruction, or the pointer in data.
        type: uint64_t
        const: true
      - name: Kind
        doc: What it does.
        type: ReferenceKind
        const: true
      - name: HolderPath
        doc: The function or variable that holds it, if the model has one.
        type: string
        const: true
      - name: Target
        doc: The address that it refers to, unless that is an import or a field.
        type: uint64_t
        optional: true
        const: true
      - name: Size
        doc: How many bytes of a field it moves, which may be more than the field has.
        type: uint32_t
        const: true
      - name: Through
        doc: If it refers to a table that leads to the target, the pointer in that table.
        type: uint64_t
        optional: true
        const: true

  - name: ReferenceKind
    type: enum
    doc: What a reference does.
    members:
      - name: Call
      - name: TailCall
      - name: IndirectCall
        doc: It calls through a pointer that may lead there.
      - name: Read
      - name: Write
      - name: Address
        doc: It takes the address.
      - name: Pointer
        doc: It is a pointer that data starts with.

  - name: Flow
    type: struct
    doc: A way for data to get from a source to a sink.
    fields:
      - name: SourceIndex
        doc: The source's position among those that were given.
        type: uint32_t
        const: true
      - name: SinkIndex
        doc: The sink's position among those that were given.
        type: uint32_t
        const: true
      - name: Steps
        doc: From the source to the sink.
        sequence: { type: std::vector, elementType: FlowStep }
        const: true

  - name: FlowStep
    type: struct
    doc: One instruction that moves the data on.
    fields:
      - name: Kind
        doc: What it does.
        type: StepKind
        const: true
      - name: Address
        doc: The instruction.
        type: uint64_t
        const: true
      - name: FunctionPath
        doc: The function that holds it.
        type: string
        const: true
      - name: Name
        doc: The function that it calls or the variable that it accesses, if it names one.
        type: string
        const: true

  - name: StepKind
    type: enum
    doc: How a step moves the data.
    members:
      - name: Source
      - name: Load
      - name: Store
      - name: Call
        doc: Into a function, or to where its pointer leads.
      - name: Return
        doc: Back to the call.
      - name: Library
        doc: A library function copies or converts it.
      - name: Global
        doc: Another function finds it in a variable.
      - name: Field
        doc: Another function finds it in the same field of the same type.
      - name: Sink

  - name: Limit
    type: struct
    doc: A place past which the data was not followed.
    fields:
      - name: Kind
        doc: Why not.
        type: LimitKind
        const: true
      - name: Address
        doc: The instruction.
        type: uint64_t
        const: true
      - name: FunctionPath
        doc: The function that holds it.
        type: string
        const: true
      - name: Name
        doc: The function that it calls, if it names one.
        type: string
        const: true

  - name: LimitKind
    type: enum
    doc: Why a search stopped.
    members:
      - name: Budget
        doc: It had taken as many steps as it may.
      - name: Depth
        doc: The data lay behind too many pointers.
      - name: UnknownCallee
        doc: The data went to an indirect call with no known target.
      - name: NotLifted
        doc: The data went to a function that cannot be lifted.
      - name: UnknownImport
        doc: The data went to an import that may pass it on, and nothing says how.
