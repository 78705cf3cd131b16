# The `syntax` artifact. Nodes refer to each other by index, and to the model by path. After a change, run `osteon generate`.
version: 1
root_type: Syntax
definitions:
  - name: Syntax
    type: struct
    doc: The C of some functions, as trees.
    fields:
      - name: Functions
        doc: The functions that were asked for.
        sequence: { type: std::vector, elementType: FunctionSyntax }
        const: true

  - name: FunctionSyntax
    type: struct
    doc: One function's C.
    key: [Entry]
    fields:
      - name: Entry
        doc: The function's first instruction.
        type: uint64_t
        const: true
      - name: Name
        doc: Its name in C.
        type: string
        const: true
      - name: Failure
        doc: Why it could not be lifted, if it could not. It then has nothing else.
        type: string
        const: true
      - name: Nodes
        doc: Its nodes, each before its children. Node 0 is the function.
        sequence: { type: std::vector, elementType: SyntaxNode }
        const: true

  - name: SyntaxNode
    type: struct
    doc: A function, a statement or an expression.
    key: [Index]
    fields:
      - name: Index
        doc: Its position in `Nodes`.
        type: uint32_t
        const: true
      - name: Kind
        doc: What it is.
        type: NodeKind
        const: true
      - name: Role
        doc: What it is to its parent, where that has parts of several sorts.
        type: NodeRole
        optional: true
        const: true
      - name: ParentIndex
        doc: The node around it.
        type: uint32_t
        optional: true
        const: true
      - name: ChildIndices
        doc: The nodes directly inside it, in the order of the text.
        sequence: { type: std::vector, elementType: uint32_t }
        const: true
      - name: Text
        doc: Its C, as it is printed when it stands alone.
        type: string
        const: true
      - name: Type
        doc: The type of an expression or a declared variable, as C spells it.
        type: string
        const: true
      - name: Operator
        doc: As in `+`, `=` or `->`. `x += 1` is an `=` whose right side is a `+`.
        type: string
        const: true
      - name: Name
        doc: The name of a variable, a function, a field or a label.
        type: string
        const: true
      - name: Constant
        doc: The number, for an integer or a `case`.
        type: int128_t
        optional: true
        const: true
      - name: String
        doc: The text, for a string.
        type: string
        optional: true
        const: true
      - name: Address
        doc: The machine instruction that it came from, or else that of the node around it.
        type: uint64_t
        optional: true
        const: true
      - name: ValueIndex
        doc: The value of the function's `code` that it spells, if one does.
        type: uint32_t
        optional: true
        const: true
      - name: EntityPath
        doc: The function, variable or field that it names, or that it calls.
        type: string
        const: true

  - name: NodeKind
    type: enum
    doc: What a node is.
    members:
      - name: Function
        doc: Its children are its parameters and its body.
      - name: Parameter
      - name: Block
        doc: A list of statements.
      - name: Declaration
        doc: Of a variable, with its initial value if it has one, or of a local type.
      - name: ExpressionStatement
      - name: If
      - name: While
      - name: Do
      - name: For
      - name: Switch
      - name: Case
        doc: One `case` or `default`. The last of several in a row has their body.
      - name: Try
        doc: Its children are its body and its handlers.
      - name: Catch
        doc: One handler. Its `Name` is the C++ type that it takes, or `...`.
      - name: Return
      - name: Break
      - name: Continue
      - name: Goto
        doc: A computed one has a child.
      - name: Label
      - name: Comment
      - name: Integer
      - name: Float
      - name: String
      - name: Variable
        doc: The name of a variable or a function.
      - name: Cast
      - name: Unary
      - name: Binary
      - name: Assignment
      - name: Conditional
      - name: Member
      - name: Subscript
      - name: Call
        doc: Its children are what it calls, and then its arguments.
      - name: Compound
        doc: A compound literal.
      - name: Other
        doc: A type as an operand, or a macro such as `UNDEF`.

  - name: NodeRole
    type: enum
    doc: What a node is to the statement around it.
    members:
      - name: Condition
        doc: What an `if`, a loop or a `switch` tests.
      - name: Body
      - name: Otherwise
        doc: The `else` of an `if`.
      - name: Start
        doc: The first part of a `for`.
      - name: Step
        doc: The third part of a `for`.
