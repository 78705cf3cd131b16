# What `match` gives. After a change, run `osteon generate`.
version: 1
root_type: Matching
definitions:
  - name: Matching
    type: struct
    doc: Which function, variable and type of an old binary is which of a new one.
    fields:
      - name: Functions
        doc: The pairs of functions, by their old addresses.
        sequence: { type: std::vector, elementType: Pair }
        const: true
      - name: Removed
        doc: The old functions that have no pair.
        sequence: { type: std::vector, elementType: Unpaired }
        const: true
      - name: Added
        doc: The new functions that have no pair.
        sequence: { type: std::vector, elementType: Unpaired }
        const: true
      - name: Variables
        doc: The pairs of variables, by their old addresses.
        sequence: { type: std::vector, elementType: Pair }
        const: true
      - name: Types
        doc: The pairs of structs, by their old IDs.
        sequence: { type: std::vector, elementType: TypePair }
        const: true

  - name: TypePair
    type: struct
    doc: One struct, in both models. Paired functions, variables or fields use them in the same way.
    fields:
      - name: OldID
        doc: Its ID in the old model.
        type: uint64_t
        const: true
      - name: NewID
        doc: Its ID in the new model.
        type: uint64_t
        const: true
      - name: OldName
        doc: What the old project's C calls it.
        type: string
        const: true
      - name: NewName
        doc: What the new project's C calls it.
        type: string
        const: true
      - name: Similarity
        doc: The paired fields' share of all fields, from 0 to 1.
        type: double
        const: true
      - name: Fields
        doc: The pairs of fields, by their old offsets.
        sequence: { type: std::vector, elementType: FieldPair }
        const: true

  - name: FieldPair
    type: struct
    doc: One field, in both structs.
    fields:
      - name: OldOffset
        doc: Where it was.
        type: uint64_t
        const: true
      - name: NewOffset
        doc: Where it is.
        type: uint64_t
        const: true
      - name: OldName
        doc: Its name in the old model, or its automatic one.
        type: string
        const: true
      - name: NewName
        doc: The same in the new model.
        type: string
        const: true

  - name: Pair
    type: struct
    doc: One function or variable, in both binaries.
    fields:
      - name: OldAddress
        doc: Where it was.
        type: uint64_t
        const: true
      - name: NewAddress
        doc: Where it is.
        type: uint64_t
        const: true
      - name: OldName
        doc: What the old project's C calls it.
        type: string
        const: true
      - name: NewName
        doc: What the new project's C calls it.
        type: string
        const: true
      - name: Similarity
        doc: How alike their content is, from 0 to 1. Only the same code, addresses aside, has 1.
        type: double
        const: true
      - name: Reason
        doc: The main evidence.
        type: Reason
        const: true

  - name: Unpaired
    type: struct
    doc: A function that only one binary has, or whose pair is in doubt.
    fields:
      - name: Address
        doc: Its entry.
        type: uint64_t
        const: true
      - name: Name
        doc: What its project's C calls it.
        type: string
        const: true

  - name: Reason
    type: enum
    doc: Why two things are taken for one.
    members:
      - name: Symbol
        doc: They have the same export or symbol, or you gave them the same name.
      - name: SameCode
        doc: Their code is the same but for addresses.
      - name: Strings
        doc: They use the same strings, or stand beside them in a table.
      - name: SimilarCode
        doc: They share operations, constants and offsets.
      - name: References
        doc: They use other pairs, or other pairs use them.
      - name: Position
        doc: They lie between the same pairs in the file.
      - name: SameValue
        doc: Their initial bytes are the same, and rare in both files.
